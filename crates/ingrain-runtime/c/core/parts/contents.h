/* ---- Getting a file's contents --------------------------------------------------------------- */

INGRAIN_INLINE_ void ingrain_copy_(void *to, const unsigned char *from, size_t size) {
#ifdef INGRAIN_HOSTED_
    if (size > 0) memcpy(to, from, size);
#else
    while (size-- > 0) ((unsigned char *)to)[size] = from[size];
#endif
}

INGRAIN_INLINE_ ingrain_status ingrain_decode_(const ingrain_bundle *bundle, const ingrain_file *file, void *out) {
    const ingrain_engine *engine;
    ingrain_frame whole;
    ingrain_status status;
    if (!ingrain_has_decoder_(bundle, file->encoding, &engine)) return INGRAIN_NO_DECODER;
    if (!engine)
        return bundle->functions_[ingrain_codec_of_(file->encoding)](file->stored, file->stored_size, out, file->size);
    status = ingrain_whole_(bundle, file, &whole);
    return status == INGRAIN_OK ? engine->decode(&whole, out) : status;
}

INGRAIN_INLINE_ ingrain_status ingrain_read(const ingrain_bundle *bundle, const ingrain_file *file, void *buffer,
                                            size_t capacity) {
    if (!file->stored) return INGRAIN_NOT_FOUND;
    if (capacity < file->size) return INGRAIN_BUFFER_TOO_SMALL;
    if (!file->data) return ingrain_decode_(bundle, file, buffer);
    ingrain_copy_(buffer, file->data, file->size);
    return INGRAIN_OK;
}

INGRAIN_INLINE_ ingrain_status ingrain_open_n(const ingrain_bundle *bundle, const char *overlay_dir, const char *path,
                                              size_t path_size, ingrain_file *file) {
    const ingrain_engine *engine;
    ingrain_status status;
#ifdef INGRAIN_OVERLAY_
    if (overlay_dir && *overlay_dir) {
        status = ingrain_read_below_(overlay_dir, 0, path, path_size, file);
        if (status != INGRAIN_NOT_FOUND) return status;
    }
#else
    (void)overlay_dir;
#endif
    status = ingrain_find_n(bundle, path, path_size, file);
    if (status != INGRAIN_COMPRESSED) return status;
    if (!ingrain_has_decoder_(bundle, file->encoding, &engine)) return ingrain_no_file_(file, INGRAIN_NO_DECODER);
#ifdef INGRAIN_HOSTED_
    file->owned_ = malloc(file->size + 1);
#endif
    status = file->owned_ ? ingrain_read(bundle, file, file->owned_, file->size) : INGRAIN_NO_MEMORY;
    if (status == INGRAIN_OK) {
        ((unsigned char *)file->owned_)[file->size] = 0;
        file->data = (const unsigned char *)file->owned_;
    } else {
        ingrain_close(file);
    }
    return status;
}

INGRAIN_INLINE_ ingrain_status ingrain_open(const ingrain_bundle *bundle, const char *overlay_dir, const char *path,
                                            ingrain_file *file) {
    return ingrain_open_n(bundle, overlay_dir, path, ingrain_length_(path), file);
}
