/* ---- Locales in a packed locale-archive ------------------------------------------------------
 *
 * No variable leads glibc to another archive. So the wanted locales are written out as folders in the cache.
 */

#ifdef __GLIBC__

typedef struct mapped_archive {
    const char *bytes;
    size_t size;
} mapped_archive;

static const void *archive_part(const mapped_archive *archive, uint64_t offset, uint64_t size, uint64_t alignment) {
    return part_of_mapping(archive->bytes, archive->size, offset, size, alignment);
}

/* Another process may be reading the file, so it appears whole. Returns whether it is there. */
static int write_category(place *where, const void *bytes, size_t size) {
    char draft[PATH_MAX];
    struct stat found;
    int descriptor, is_written;
    if (REAL_FSTATAT(AT_FDCWD, where->path.text, &found, 0) == 0 && (size_t)found.st_size == size) return 1;
    if (!fits_size_limit(size) || snprintf(draft, sizeof draft, "%s.XXXXXX", where->path.text) >= PATH_MAX) return 0;
    descriptor = make_folders_above(where) ? REAL(mkostemps)(draft, 0, O_CLOEXEC) : -1;
    if (descriptor < 0) return 0;
    is_written = write(descriptor, bytes, size) == (ssize_t)size && REAL(fdatasync)(descriptor) == 0 &&
                 REAL(renameat)(AT_FDCWD, draft, AT_FDCWD, where->path.text) == 0;
    if (!is_written) REAL(unlink)(draft);
    close(descriptor);
    return is_written;
}

SLOW_PATH int write_locale(const mapped_archive *archive, uint32_t offset, const char *folder, const char *name) {
    const archive_record *record = (const archive_record *)archive_part(archive, offset, sizeof *record, 4);
    place where;
    if (!record || *name == '.' || strchr(name, '/')) return 0;
    for (int at = 0; at < CATEGORY_COUNT; at++) {
        const void *bytes = archive_part(archive, record->categories[at].offset, record->categories[at].size, 1);
        if (at == LC_ALL) continue;
        where.path.size = (size_t)snprintf(where.path.text, PATH_MAX, "%s/%s/%s", folder, name, category_files[at]);
        if (!bytes || where.path.size >= PATH_MAX || !write_category(&where, bytes, record->categories[at].size))
            return 0;
    }
    return 1;
}

typedef int (*locale_chooser)(const char *name, const char *wanted);

/* Returns whether any was written. */
static int write_locales(const mapped_archive *archive, const char *folder, locale_chooser choose, const char *wanted) {
    const archive_header *header = (const archive_header *)archive_part(archive, 0, sizeof *header, 4);
    const archive_slot *slots;
    int is_any_written = 0;
    if (!header || header->magic != ARCHIVE_MAGIC) return 0;
    slots = (const archive_slot *)archive_part(archive, header->slots.offset, header->slots.size * sizeof *slots, 4);
    for (size_t number = 0; slots && number < header->slots.size; number++) {
        const uint32_t at = slots[number].name_offset;
        const char *name = at ? (const char *)archive_part(archive, at, 1, 1) : NULL;
        if (name && memchr(name, '\0', archive->size - at) && choose(name, wanted))
            is_any_written |= write_locale(archive, slots[number].record_offset, folder, name);
    }
    return is_any_written;
}

/* Gives "LOCPATH=" and a folder with the chosen locales; or NULL if no packed archive has one. */
SLOW_PATH const char *assign_archived_locales(locale_chooser choose, const char *wanted) {
    const int cause = errno;
    char assignment[PATH_MAX + sizeof "LOCPATH=.split"] = "LOCPATH=", *folder = assignment + strlen(assignment);
    void *mapped = MAP_FAILED;
    mapped_archive archive;
    place where;
    int is_any_written = 0;
    /* With LOCPATH set, glibc reads no archive. */
    if (is_programs_call() && !trusted_variable("LOCPATH") && may_be_ours(AT_FDCWD, ARCHIVE_PATH) &&
        resolve(AT_FDCWD, ARCHIVE_PATH, FOLLOW, &where) == PACKED_FILE && find_cached(&where.node, folder)) {
        const int descriptor = REAL(openat)(AT_FDCWD, folder, O_RDONLY | O_CLOEXEC);
        archive.size = where.node.file.size;
        mapped = mmap(NULL, archive.size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        close(descriptor);
    }
    if (mapped != MAP_FAILED) {
        archive.bytes = (const char *)mapped;
        is_any_written = write_locales(&archive, strcat(folder, ".split"), choose, wanted);
        munmap(mapped, archive.size);
    }
    errno = cause;
    return is_any_written ? lasting_text(assignment) : NULL;
}

#else
#define assign_archived_locales(choose, wanted) NULL
#endif
