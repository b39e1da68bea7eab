/* ---- Statuses in words ----------------------------------------------------------------------- */

INGRAIN_INLINE_ const char *ingrain_status_text(ingrain_status status) {
    switch (status) {
    case INGRAIN_OK: return "success";
    case INGRAIN_NOT_FOUND: return "not found";
    case INGRAIN_COMPRESSED: return "the file is compressed; use ingrain_open or ingrain_read";
    case INGRAIN_END: return "no more entries";
    case INGRAIN_NOT_A_BUNDLE: return "not a bundle";
    case INGRAIN_UNKNOWN_VERSION: return "the bundle has a format version that this program does not know";
    case INGRAIN_DAMAGED: return "the bundle is damaged";
    case INGRAIN_NO_DECODER: return "the program has no decoder for the file's compression";
    case INGRAIN_BUFFER_TOO_SMALL: return "the buffer is too small";
    case INGRAIN_NO_MEMORY: return "out of memory";
    case INGRAIN_IO_ERROR: return "cannot read or write a file on the disk";
    default: return "unknown status";
    }
}
