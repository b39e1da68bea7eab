/* ---- The index -------------------------------------------------------------------------------
 *
 *     header | contents, each followed by a NUL | slots | entries | hashes | names | settings | dictionary
 *
 * Numbers are little-endian and unaligned, so they are read one byte at a time. Structs are filled in
 * member by member, since assigning a whole one may call memcpy.
 */

/* Under an operating system the compiler may merge byte loads into one unaligned load. On bare metal
 * `volatile` forbids that: the core may be set to trap unaligned loads, or have its MMU off. */
#ifdef INGRAIN_HAS_OS_
typedef const unsigned char ingrain_byte_;
#else
typedef const volatile unsigned char ingrain_byte_;
#endif

/* On bare metal these functions are not inlined, which would double the code size of a look-up. */
#if defined(__GNUC__) && !defined(INGRAIN_HAS_OS_)
#define INGRAIN_LOADER_ __attribute__((__unused__, __noinline__)) static
#else
#define INGRAIN_LOADER_ INGRAIN_INLINE_
#endif

enum { INGRAIN_HEADER_SIZE_ = 80, INGRAIN_SLOT_SIZE_ = 4, INGRAIN_ENTRY_SIZE_ = 32, INGRAIN_HASHES_SIZE_ = 48 };

/* A compact index has shorter entries, and two hashes for the whole bundle. */
enum { INGRAIN_COMPACT_ENTRY_SIZE_ = 16, INGRAIN_COMPACT_HASHES_SIZE_ = 64 };

#define INGRAIN_POSITION_MASK_ UINT32_C(0xffffff)
#define INGRAIN_COMPACT_PATH_MASK_ UINT32_C(0xfffffff)
#define INGRAIN_MAX_DICTIONARY_ UINT32_C(0x1000000)
#define INGRAIN_BUNDLE_MAGIC_ UINT64_C(0x6c646272676e6989)

INGRAIN_LOADER_ uint32_t ingrain_u32_(ingrain_byte_ *at) {
    return (uint32_t)at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

INGRAIN_LOADER_ uint64_t ingrain_u64_(const unsigned char *at) {
    return ingrain_u32_(at) | (uint64_t)ingrain_u32_(at + 4) << 32;
}

/* A 64-bit size or offset. One that a size_t cannot hold becomes SIZE_MAX, which fails every check. */
INGRAIN_LOADER_ size_t ingrain_size_(const unsigned char *at) {
    uint64_t size = ingrain_u64_(at);
    return (size_t)size == size ? (size_t)size : SIZE_MAX;
}

INGRAIN_INLINE_ size_t ingrain_length_(const char *text) {
#ifdef INGRAIN_HAS_OS_
    return strlen(text);
#else
    /* Two bytes per iteration, since compilers replace the plain loop with a call to strlen. */
    size_t size = 0;
    for (; text[size]; size += 2)
        if (!text[size + 1]) return size + 1;
    return size;
#endif
}

INGRAIN_INLINE_ int ingrain_equal_(const unsigned char *left, const unsigned char *right, size_t size) {
    size_t at = 0;
#ifdef INGRAIN_HAS_OS_ /* Fast paths, left out on bare metal to save code. */
    if (size > 16) return memcmp(left, right, size) == 0;
    if (size >= 8) {
        at = size - 8;
        return ingrain_u64_(left) == ingrain_u64_(right) && ingrain_u64_(left + at) == ingrain_u64_(right + at);
    }
#endif
    while (at < size && left[at] == right[at]) at++;
    return at == size;
}

INGRAIN_LOADER_ uint64_t ingrain_mix_(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

INGRAIN_INLINE_ uint64_t ingrain_path_hash_(const unsigned char *path, size_t size) {
    uint64_t hash = size, last = 0;
    size_t at = 0;
    if (size < 8) {
        for (at = size; at > 0; at--) last = last << 8 | path[at - 1];
    } else {
#ifdef INGRAIN_HAS_OS_ /* Unrolled, which takes a tenth off the look-up of a long path. */
        for (; at + 32 < size; at += 32) {
            hash = ingrain_mix_(ingrain_mix_(hash, ingrain_u64_(path + at)), ingrain_u64_(path + at + 8));
            hash = ingrain_mix_(ingrain_mix_(hash, ingrain_u64_(path + at + 16)), ingrain_u64_(path + at + 24));
        }
#endif
        for (; at + 8 < size; at += 8) hash = ingrain_mix_(hash, ingrain_u64_(path + at));
        at = size - 8;
        last = ingrain_u64_(path + at);
    }
    return ingrain_mix_(ingrain_mix_(hash, last), 0);
}

INGRAIN_INLINE_ void ingrain_skip_slash_(const char **path, size_t *size) {
    if (*size > 0 && **path == '/') {
        ++*path;
        --*size;
    }
}

/* Clang turns the usual `n & (n - 1)` into a population count, which is long on a core that has none. */
INGRAIN_INLINE_ int ingrain_has_one_bit_at_most_(uint32_t number) { return (number ^ (number - 1)) >= number - 1; }

/* Checks the header and locates the index. Handles are constant, so every call does this again. */
INGRAIN_INLINE_ ingrain_status ingrain_load_(const ingrain_bundle *bundle, ingrain_index_ *table) {
    size_t available = bundle->size_;
    const unsigned char *bytes = bundle->locate_ ? bundle->locate_(&available) : bundle->bytes_;
    uint32_t version, count, slot_count, names_size, settings_size, entries_size, hashes_size;
    size_t index_offset, size;
    uint64_t tables_size, dictionary_size;

    if (available < 8 || ingrain_u64_(bytes) != INGRAIN_BUNDLE_MAGIC_) return INGRAIN_NOT_A_BUNDLE;
    if (available < INGRAIN_HEADER_SIZE_) return INGRAIN_DAMAGED;
    version = ingrain_u32_(bytes + 8);
    if (version != 1 && version != 2) return INGRAIN_UNKNOWN_VERSION;
    count = ingrain_u32_(bytes + 12);
    slot_count = ingrain_u32_(bytes + 16);
    names_size = ingrain_u32_(bytes + 20);
    settings_size = ingrain_u32_(bytes + 24);
    index_offset = ingrain_size_(bytes + 32);
    size = ingrain_size_(bytes + 40);
    if (count > INGRAIN_POSITION_MASK_ || !ingrain_has_one_bit_at_most_(slot_count)) return INGRAIN_DAMAGED;
    if (size > available || index_offset > size || index_offset < INGRAIN_HEADER_SIZE_) return INGRAIN_DAMAGED;

    if (slot_count > count) {
        entries_size = count * INGRAIN_ENTRY_SIZE_;
        hashes_size = count * INGRAIN_HASHES_SIZE_;
    } else if (slot_count == 0 && version == 2) {
        entries_size = count * INGRAIN_COMPACT_ENTRY_SIZE_;
        hashes_size = INGRAIN_COMPACT_HASHES_SIZE_;
    } else {
        return INGRAIN_DAMAGED;
    }
    tables_size = (uint64_t)slot_count * INGRAIN_SLOT_SIZE_ + (entries_size + hashes_size);
    /* If the other parts do not fit, this wraps round to a huge number. */
    dictionary_size = size - index_offset - (tables_size + names_size + settings_size);
    if (dictionary_size > (version - 1) * INGRAIN_MAX_DICTIONARY_) return INGRAIN_DAMAGED;

    table->count = (size_t)count;
    table->slot_count = (size_t)slot_count;
    table->names_size = (size_t)names_size;
    table->settings_size = (size_t)settings_size;
    table->dictionary_size = (size_t)dictionary_size;
    table->bytes = bytes;
    table->slots = bytes + index_offset;
    table->entries = table->slots + table->slot_count * INGRAIN_SLOT_SIZE_;
    table->hashes = table->entries + entries_size;
    table->names = table->hashes + hashes_size;
    return INGRAIN_OK;
}

/* An entry's path, or NULL unless it and its NUL lie among the names. */
INGRAIN_LOADER_ const unsigned char *ingrain_path_(const ingrain_index_ *table, size_t position, size_t *size) {
    size_t offset;
    if (table->slot_count) {
        ingrain_byte_ *entry = table->entries + position * INGRAIN_ENTRY_SIZE_;
        offset = ingrain_u32_(entry + 24);
        *size = (size_t)entry[28] | (size_t)entry[29] << 8;
    } else {
        /* A path ends where the next one starts. */
        ingrain_byte_ *field = table->entries + position * INGRAIN_COMPACT_ENTRY_SIZE_ + 12;
        size_t end = table->names_size;
        if (position + 1 < table->count)
            end = ingrain_u32_(field + INGRAIN_COMPACT_ENTRY_SIZE_) & INGRAIN_COMPACT_PATH_MASK_;
        offset = ingrain_u32_(field) & INGRAIN_COMPACT_PATH_MASK_;
        *size = end - offset - 1;
        if (*size > UINT16_MAX) return NULL;
    }
    if (offset >= table->names_size || *size >= table->names_size - offset) return NULL;
    return table->names[offset + *size] ? NULL : table->names + offset;
}
