/* Maps a linked Mach-O file as a loader would, at whatever address malloc gives.
 *
 *     macho FILE run SCRIPT [OVERLAY]    installs the searcher and runs the script
 *     macho FILE mutate                  damages the load commands and walks them
 */

#include <stdlib.h>

#include "ingrain_lua.h"

static unsigned char file[1 << 20];

static size_t number(size_t at, size_t width) {
    uint64_t value = 0;
    memcpy(&value, file + at, width);
    return (size_t)value;
}

/* The block ends with the last segment, so that the sanitizer sees a read past it. */
static unsigned char *map(size_t *size) {
    size_t word = file[0] == 0xcf ? 8 : 4, at = 24 + word, count = number(16, 4), base = 0;
    unsigned char *image = NULL;
    for (; count > 0; count--, at += number(at + 4, 4)) {
        size_t address, offset, stored;
        if (number(at, 4) != (word == 8 ? 0x19u : 0x1u)) continue;
        address = number(at + 24, word), offset = number(at + 24 + 2 * word, word);
        stored = number(at + 24 + 3 * word, word);
        if (stored == 0) continue;
        if (offset == 0) base = address;
        *size = address - base + number(at + 24 + word, word);
        image = (unsigned char *)realloc(image, *size);
        memcpy(image + (address - base), file + offset, stored);
    }
    return image;
}

static uint32_t next(uint32_t *state) {
    *state ^= *state << 13, *state ^= *state >> 17, *state ^= *state << 5;
    return *state;
}

/* Prints how often the section was still found, and how often it was not. */
static int mutate(const unsigned char *image, size_t size) {
    static const uint32_t edges[] = {0, 1, 7, 8, 0x19, 56, 72, 0x7fffffff, 0x80000000, 0xfffffff8, 0xffffffff};
    const size_t commands = 32 + number(20, 4);
    uint32_t state = 1;
    int round, found = 0, rounds = 30000;
    for (round = 0; round < rounds; round++) {
        size_t limit = round % 8 ? size : next(&state) % (commands + 8), length = 0;
        static unsigned char *whole;
        unsigned char *copy = limit < size ? (unsigned char *)malloc(limit) : whole ? whole : (whole = malloc(size));
        const unsigned char *section;
        uint32_t changes = 1 + next(&state) % 8;
        memcpy(copy, image, limit < commands ? limit : commands);
        while (changes-- > 0) {
            size_t at = next(&state) % (commands / 4) * 4;
            uint32_t value = next(&state) % 2 ? next(&state) : edges[next(&state) % (sizeof edges / sizeof *edges)];
            if (at + 4 <= limit) memcpy(copy + at, &value, 4);
        }
        section = ingrain_macho_section_(copy, limit, "Lua", "foo.bar", &length);
        if (section && (section < copy || length > limit || (size_t)(section - copy) > limit - length)) return 1;
        found += section != NULL;
        if (copy != whole) free(copy);
    }
    printf("%d %d\n", found, rounds - found);
    return 0;
}

static int run(const unsigned char *image, const char *script, const char *overlay) {
    lua_State *L = luaL_newstate();
    int failed;
    luaL_openlibs(L);
    if (ingrain_lua_install_macho(L, "\177ELF", NULL) || !ingrain_lua_install_macho(L, image, overlay)) return 2;
    failed = luaL_dostring(L, script);
    if (failed) fprintf(stderr, "%s\n", lua_tostring(L, -1));
    lua_close(L);
    return failed;
}

int main(int argc, char **argv) {
    FILE *stream = fopen(argv[1], "rb");
    size_t size = fread(file, 1, sizeof file, stream);
    unsigned char *image = map(&size);
    int status = argc == 3 ? mutate(image, size) : run(image, argv[3], argv[4]);
    fclose(stream);
    free(image);
    return status;
}
