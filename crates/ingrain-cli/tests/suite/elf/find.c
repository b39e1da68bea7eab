/* Prints the injected resources that its arguments name. It finds them by postject's rules. */
#define _GNU_SOURCE
#include <link.h>
#include <stdio.h>
#include <string.h>

static volatile const char fuse[] = "POSTJECT_SENTINEL_fce680ab2cc467b6e072b8b5df1996b2:0";

static size_t padded(size_t size) { return (size + 3) / 4 * 4; }

/* The program comes first, and only it is searched. */
static int print(struct dl_phdr_info *image, size_t size, void *name) {
    (void)size;
    for (const ElfW(Phdr) *segment = image->dlpi_phdr; segment < image->dlpi_phdr + image->dlpi_phnum; segment++) {
        const char *at = (const char *)(image->dlpi_addr + segment->p_vaddr), *end = at + segment->p_memsz;
        while (segment->p_type == PT_NOTE && at + sizeof(ElfW(Nhdr)) <= end) {
            const ElfW(Nhdr) *note = (const void *)at;
            const char *owner = (const char *)(note + 1), *data = owner + padded(note->n_namesz);
            if (note->n_namesz && note->n_descsz && strncmp(owner, name, sizeof name) == 0) {
                fwrite(data, 1, note->n_descsz, stdout);
                return 1;
            }
            at = data + padded(note->n_descsz);
        }
    }
    return 2;
}

int main(int argc, char **argv) {
    for (int n = 1; n < argc; n++) {
        if (fuse[sizeof fuse - 2] != '1' || dl_iterate_phdr(print, argv[n]) != 1) return 3;
    }
    return 0;
}
