/* What the test programs need, with no SDK. */
#include <stddef.h>
#include <stdint.h>

long write(int descriptor, const void *bytes, size_t size);

struct header {
    uint32_t magic, cpu, subtype, type, command_count, commands_size, flags, reserved;
};
struct segment {
    uint32_t command, command_size;
    char name[16];
    uint64_t address, size, offset, file_size;
    uint32_t most_access, access, section_count, flags;
};
struct section {
    char name[16], segment[16];
    uint64_t address, size;
    uint32_t rest[8];
};

extern const struct header _mh_execute_header;

static inline int is_named(const char field[16], const char *name) {
    for (int at = 0; at < 16; at++) {
        if (field[at] != name[at]) return 0;
        if (!name[at]) break;
    }
    return 1;
}

/* Finds a section as getsectiondata does: only the first segment of that name is searched. */
static inline int print_section(const char *segment_name, const char *name) {
    const char *base = (const char *)&_mh_execute_header, *next = base + sizeof _mh_execute_header;
    uint64_t linked_base = 0;
    for (uint32_t left = _mh_execute_header.command_count; left; left--) {
        const struct segment *segment = (const struct segment *)next;
        const struct section *sections = (const struct section *)(segment + 1);
        next += segment->command_size;
        if (segment->command != 0x19) continue;
        if (is_named(segment->name, "__TEXT")) linked_base = segment->address;
        if (!is_named(segment->name, segment_name)) continue;
        for (uint32_t at = 0; at < segment->section_count; at++) {
            if (!is_named(sections[at].name, name) || !is_named(sections[at].segment, segment_name)) continue;
            write(1, (const void *)((uintptr_t)base + (sections[at].address - linked_base)), sections[at].size);
            return 1;
        }
        break;
    }
    return 0;
}

/* Each of these ends main with its own status if what it expects is not so. */
#define PRINT(name)                                                                                                    \
    write(1, name, name##_size);                                                                                       \
    if (name[name##_size]) return 2
#define ALIGNED(name, to)                                                                                              \
    {                                                                                                                  \
        const void *volatile at = name;                                                                                \
        if ((uintptr_t)at % (to)) return 3;                                                                            \
    }
#define PRINT_SECTION(segment, name)                                                                                   \
    if (!print_section(segment, name)) return 4
#define FLIPPED(name)                                                                                                  \
    static const volatile char fuse[] = name ":0";                                                                     \
    if (fuse[sizeof fuse - 2] != '1') return 5
/* With chained fixups, these can be all of __DATA: a segment with no bytes in the file. */
#define USE_ZEROS()                                                                                                    \
    static volatile char zeros[100000];                                                                                \
    if (zeros[99999]) return 6
