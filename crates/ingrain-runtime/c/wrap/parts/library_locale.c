/* ---- A UTF-8 locale with no folder to write in -----------------------------------------------
 *
 * glibc reads a locale from a folder, or from the archive at one fixed path, which it maps once and keeps. Only the
 * archive can be a memfd. So for the length of one call, that path in the packed glibc's constants names a memfd.
 */

#ifdef __GLIBC__

#define LOCALE_NAME "C.utf8"

enum { NAME_SLOTS = 3, MEMFD_CLOEXEC = 1 };

typedef struct locale_archive {
    archive_header header;
    archive_slot slots[NAME_SLOTS];
    archive_record record;
    char name[sizeof LOCALE_NAME];
} locale_archive;

static uint32_t hash_of_name(const char *name) {
    uint32_t hash = (uint32_t)strlen(name);
    for (; *name; name++) hash = (hash << 9 | hash >> 23) + (unsigned char)*name;
    return hash;
}

/* Returns the file's size, or 0. */
static uint32_t write_category(int archive, const char *category, uint32_t offset) {
    char path[96];
    ingrain_file file;
    snprintf(path, sizeof path, ROOT_SUBTREE "/usr/lib/locale/" LOCALE_NAME "/%s", category);
    if (ingrain_open(&bundle, NULL, path, &file) != INGRAIN_OK) return 0;
    const ssize_t size = pwrite(archive, file.data, file.size, offset);
    ingrain_close(&file);
    return size > 0 ? (uint32_t)size : 0;
}

static int write_archive(int archive) {
    const uint32_t hash = hash_of_name(LOCALE_NAME);
    locale_archive head = {.header.magic = ARCHIVE_MAGIC, .record.users = 1, .name = LOCALE_NAME};
    head.header.slots.offset = offsetof(locale_archive, slots);
    head.header.slots.size = NAME_SLOTS;
    head.slots[hash % NAME_SLOTS].hash = hash;
    head.slots[hash % NAME_SLOTS].name_offset = offsetof(locale_archive, name);
    head.slots[hash % NAME_SLOTS].record_offset = offsetof(locale_archive, record);
    uint32_t end = sizeof head;
    for (int at = 0; at < CATEGORY_COUNT; at++) {
        if (at == LC_ALL) continue;
        head.record.categories[at].offset = end = (end + 15) & ~15u;
        head.record.categories[at].size = write_category(archive, category_files[at], end);
        if (head.record.categories[at].size == 0) return 0;
        end += head.record.categories[at].size;
    }
    return pwrite(archive, &head, sizeof head, 0) == sizeof head;
}

typedef struct constant {
    char *text;
    int protection;
} constant;

static int find_archive_path(struct dl_phdr_info *loaded, size_t size, void *context) {
    constant *found = context;
    (void)size;
    if (!strstr(loaded->dlpi_name, "/libc.so.6")) return 0;
    for (const Elf64_Phdr *load = loaded->dlpi_phdr + loaded->dlpi_phnum; !found->text && load-- > loaded->dlpi_phdr;) {
        if (load->p_type != PT_LOAD || load->p_flags & PF_W) continue;
        found->text =
            memmem((void *)(loaded->dlpi_addr + load->p_vaddr), load->p_filesz, ARCHIVE_PATH, sizeof ARCHIVE_PATH);
        found->protection = PROT_READ | (load->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return found->text != NULL;
}

static int overwrite(constant path, const char *text) {
    char *page = (char *)((uintptr_t)path.text & -getauxval(AT_PAGESZ));
    const size_t size = (size_t)(path.text - page) + sizeof ARCHIVE_PATH;
    if (mprotect(page, size, path.protection | PROT_WRITE) != 0) return 0;
    strcpy(path.text, text);
    return mprotect(page, size, path.protection) == 0;
}

static int is_utf8_locale_loaded;

static void load_archive(void) {
    locale_t (*real_newlocale)(int, const char *, locale_t);
    constant path = {NULL, 0};
    char link[sizeof ARCHIVE_PATH];
    const int cause = errno, archive = (int)syscall(SYS_memfd_create, "locale-archive", MEMFD_CLOEXEC);
    *(void **)&real_newlocale = dlsym(RTLD_NEXT, "newlocale");
    snprintf(link, sizeof link, "/proc/self/fd/%d", archive);
    if (archive >= 0 && write_archive(archive) && dl_iterate_phdr(find_archive_path, &path) && overwrite(path, link)) {
        is_utf8_locale_loaded = real_newlocale(LC_CTYPE_MASK, LOCALE_NAME, (locale_t)0) != (locale_t)0;
        overwrite(path, ARCHIVE_PATH);
    }
    if (archive >= 0) close(archive);
    errno = cause;
}

static int load_utf8_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_archive);
    return is_utf8_locale_loaded;
}

#endif
