/* Prints all the data that it holds: for each item its name, a NUL, its size in 8 bytes, and its contents. */
#ifndef _WIN32
#define _GNU_SOURCE
#include <link.h>
#include <stdio.h>
#endif

#include "docs.h"
#include "fixed.h"
#include "resources.h"
#include "site.h"

volatile const char fuse[] = "POSTJECT_SENTINEL_fce680ab2cc467b6e072b8b5df1996b2:0";
static const char *const injected[] = {"ALPHA", "BRAVO", "DELTA"};
static volatile unsigned char zeros[100000];

static void put(const void *bytes, size_t size);

static void put_text(const char *text) {
    for (; *text; text++) put(text, 1);
}

static void print(const char *folder, const char *name, const void *bytes, uint64_t size) {
    put_text(folder);
    put_text(name);
    put("", 1);
    put(&size, 8);
    put(bytes, size);
}

#ifdef _WIN32
__declspec(dllimport) void *GetStdHandle(int which);
__declspec(dllimport) int WriteFile(void *file, const void *bytes, unsigned size, unsigned *written, void *overlapped);
__declspec(dllimport) void ExitProcess(unsigned status);
__declspec(dllimport) void *FindResourceA(void *module, const char *name, size_t type);
__declspec(dllimport) void *LoadResource(void *module, void *resource);
__declspec(dllimport) unsigned SizeofResource(void *module, void *resource);

static void put(const void *bytes, size_t size) {
    enum { STD_OUTPUT_HANDLE = -11 };
    unsigned written;
    WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), bytes, (unsigned)size, &written, NULL);
}

static void print_injected(const char *name) {
    enum { RT_RCDATA = 10 };
    void *found = FindResourceA(NULL, name, RT_RCDATA);
    if (found) print("injected/", name, LoadResource(NULL, found), SizeofResource(NULL, found));
}

/* Its item is the comment that it starts with. */
static void print_manifest(void) {
    enum { RT_MANIFEST = 24 };
    void *found = FindResourceA(NULL, "#1", RT_MANIFEST);
    if (found) {
        const char *comment = (const char *)LoadResource(NULL, found) + sizeof "<!--" - 1, *end = comment;
        while (*end != '-') end++;
        print("", "manifest", comment, (uint64_t)(end - comment));
    }
}
#else
static void put(const void *bytes, size_t size) { fwrite(bytes, 1, size, stdout); }

/* The program comes first, and only it is searched. */
static int print_note(struct dl_phdr_info *image, size_t size, void *name) {
    (void)size;
    for (const ElfW(Phdr) *segment = image->dlpi_phdr; segment < image->dlpi_phdr + image->dlpi_phnum; segment++) {
        const char *at = (const char *)(image->dlpi_addr + segment->p_vaddr), *end = at + segment->p_memsz;
        while (segment->p_type == PT_NOTE && at + sizeof(ElfW(Nhdr)) <= end) {
            const ElfW(Nhdr) *note = (const void *)at;
            const char *owner = (const char *)(note + 1), *data = owner + (note->n_namesz + 3) / 4 * 4;
            if (note->n_namesz && note->n_descsz && strcmp(owner, name) == 0) {
                print("injected/", name, data, note->n_descsz);
                return 1;
            }
            at = data + (note->n_descsz + 3) / 4 * 4;
        }
    }
    return 1;
}

static void print_injected(const char *name) { dl_iterate_phdr(print_note, (void *)name); }
#endif

/* The model knows no item of these names, so each is a failure. */
static void check_placement(const char *name, const void *stored, const unsigned char *end) {
    if ((uintptr_t)stored % ALIGN) print("misaligned/", name, "", 0);
    if (*end) print("unterminated/", name, "", 0);
}

static void print_resource(const char *name, const unsigned char *bytes, size_t size) {
    print("", name, bytes, size);
    check_placement(name, bytes, bytes + size);
}

static void print_bundle(const char *folder, const ingrain_bundle *bundle) {
    ingrain_listing listing;
    if (ingrain_list(bundle, "", &listing) != INGRAIN_OK) print("unreadable/", folder, "", 0);
    for (size_t position = 0; position < ingrain_count(bundle); position++) {
        ingrain_file listed, file;
        ingrain_at(bundle, position, &listed);
        if (ingrain_open(bundle, NULL, listed.path, &file) != INGRAIN_OK) continue;
        print(folder, file.path, file.data, file.size);
        check_placement(file.path, file.stored, file.data + file.size);
        ingrain_close(&file);
    }
}

static void print_all(void) {
    print_bundle("docs/", docs);
    print_bundle("site/", site);
    print_resource("fixed", fixed, fixed_size);
    print_resource("font", font, font_size);
    print_resource("icon", icon, icon_size);
    print_resource("logo", logo, logo_size);
    for (size_t at = 0; at < sizeof injected / sizeof *injected && fuse[sizeof fuse - 2] == '1'; at++)
        print_injected(injected[at]);
    for (size_t at = 0; at < sizeof zeros; at += 100)
        if (zeros[at]++) print("", "dirty .bss", "", 0);
}

#ifdef _WIN32
void start(void) {
    print_all();
    print_manifest();
    ExitProcess(0);
}
#else
int main(void) {
    print_all();
    return 0;
}
#endif
