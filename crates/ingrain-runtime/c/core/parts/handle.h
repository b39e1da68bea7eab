/* ---- Anchors and handles --------------------------------------------------------------------- */

#define INGRAIN_ANCHOR_MAGIC_ UINT64_C(0x6e696172676e6989)

/* The start of an anchor, which is aligned and in the target's own byte order. */
typedef struct ingrain_anchor_ {
    unsigned char magic[8], version, kind, flags, decoders;
    int32_t near_offset;
    union {
        ptrdiff_t word;
        unsigned char field[8];
    } far_offset;
    size_t size;
} ingrain_anchor_;

/* Adds integers, not pointers: a compiler may assume that a pointer to the anchor stays inside it. */
INGRAIN_INLINE_ const unsigned char *ingrain_payload_(const void *address, size_t *size) {
    const ingrain_anchor_ *anchor = (const ingrain_anchor_ *)address;
    *size = anchor->size;
    return (const unsigned char *)((uintptr_t)address + (uintptr_t)(intptr_t)anchor->near_offset +
                                   (uintptr_t)anchor->far_offset.word);
}

INGRAIN_INLINE_ ingrain_status ingrain_from_memory(const void *bytes, size_t size, const ingrain_decoders *decoders,
                                                   ingrain_bundle *bundle) {
    ingrain_index_ table;
    int codec;
    bundle->locate_ = NULL;
    bundle->bytes_ = (const unsigned char *)bytes;
    bundle->size_ = bytes ? size : 0;
    for (codec = 0; codec < INGRAIN_CODEC_COUNT_; codec++) {
        /* Volatile, or the loop becomes a call to memset. */
        volatile ingrain_bundle *empty = bundle;
        empty->engines_[codec] = NULL;
        empty->functions_[codec] = NULL;
    }
    if (decoders) {
        bundle->engines_[INGRAIN_ENCODING_ZSTD - 1] = decoders->zstd;
        bundle->engines_[INGRAIN_ENCODING_GZIP - 1] = decoders->gzip;
    }
    return ingrain_load_(bundle, &table);
}

INGRAIN_INLINE_ ingrain_status ingrain_from_symbol(const void *symbol, const ingrain_decoders *decoders,
                                                   ingrain_bundle *bundle) {
    const ingrain_anchor_ *anchor = symbol ? (const ingrain_anchor_ *)*(const void *const *)symbol : NULL;
    const unsigned char *bytes;
    size_t size;
    ingrain_from_memory(NULL, 0, NULL, bundle); /* After a failure, the handle is safe and holds nothing. */
    if (!anchor) return INGRAIN_NOT_FOUND;
    if (ingrain_u64_(anchor->magic) != INGRAIN_ANCHOR_MAGIC_) return INGRAIN_NOT_A_BUNDLE;
    if (anchor->version != 1) return INGRAIN_UNKNOWN_VERSION;
    if (anchor->kind != 1) return INGRAIN_NOT_A_BUNDLE;
    bytes = ingrain_payload_(anchor, &size);
    return ingrain_from_memory(bytes, size, decoders, bundle);
}

/* For generated headers, which end the call with an engine for each codec. `name` is an array of one handle, so it
 * is a constant and decays to a pointer. */
#define INGRAIN_DEFINE_BUNDLE_AT(name, bytes, size, ...)                                                               \
    INGRAIN_INLINE_ const unsigned char *ingrain_locate_##name(size_t *ingrain_size_out) {                             \
        *ingrain_size_out = size;                                                                                      \
        return bytes;                                                                                                  \
    }                                                                                                                  \
    INGRAIN_ALLOWING_NULL_(INGRAIN_MAYBE_UNUSED_ static const ingrain_bundle name[1] = {                               \
                               {ingrain_locate_##name, NULL, 0, {__VA_ARGS__}, {NULL}}};)

/* Here ingrain_payload_ sets the size. */
#define INGRAIN_DEFINE_BUNDLE(name, anchor, ...)                                                                       \
    INGRAIN_DEFINE_BUNDLE_AT(name, ingrain_payload_(anchor, ingrain_size_out), 0, __VA_ARGS__)
