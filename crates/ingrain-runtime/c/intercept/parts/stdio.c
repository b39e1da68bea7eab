/* ---- fopen ----------------------------------------------------------------------------------- */

/* -1 for a mode that fopen refuses. */
static int flags_of_mode(const char *mode) {
    const size_t size = strcspn(mode, ",");
    int flags = *mode == 'r' ? 0 : *mode == 'w' ? O_CREAT | O_TRUNC : *mode == 'a' ? O_CREAT | O_APPEND : -1;
    if (flags < 0) return -1;
    if (memchr(mode, 'x', size)) flags |= O_EXCL;
    if (memchr(mode, 'e', size)) flags |= O_CLOEXEC;
    return flags | (memchr(mode, '+', size) ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY);
}

/* freopen, or fopen if `old` is NULL. */
static FILE *real_stdio_open(const char *path, const char *mode, FILE *old) {
    FILE *file = old ? REAL(freopen)(path, mode, old) : REAL(fopen)(path, mode);
    if (file) forget_folder_of(fileno(file));
    return file;
}

/* freopen closes the old file even when it fails. */
static FILE *fail_stdio_open(const char *mode, FILE *old) {
    const int cause = errno;
    if (old) REAL(freopen)("", mode, old);
    errno = cause;
    return NULL;
}

SLOW_PATH FILE *resolve_and_fopen(const char *path, const char *mode, FILE *old) {
    const int flags = flags_of_mode(mode);
    descriptor_link link_path;
    place where;
    FILE *file;
    int descriptor;
    if (flags < 0) return real_stdio_open(path, mode, old);
    resolve_to_open(AT_FDCWD, path, flags, &where);
    if (prepare_to_open(&where, flags) != 0) return fail_stdio_open(mode, old);
    if (where.kind == ON_DISK) return real_stdio_open(where.disk_path, mode, old);
    descriptor = open_place(&where, flags, 0, 1);
    if (descriptor < 0) return fail_stdio_open(mode, old);
    /* fdopen ignores an encoding, as in "r,ccs=UTF-16LE". */
    if (!old && !strchr(mode, ',')) {
        file = fdopen(descriptor, mode);
        if (!file) close_and_fail(descriptor);
        return file;
    }
    file = real_stdio_open(where.kind == PACKED_FILE ? link_to(descriptor, link_path) : LIVE_STAND_IN, mode, old);
    if (file && where.kind != PACKED_FILE) wrap_dup3(descriptor, fileno(file), flags & O_CLOEXEC);
    close_and_fail(descriptor);
    return file;
}

WRAP(FILE *, fopen, (const char *path, const char *mode)) {
    RETURN_FILTERED(FILE *, (*mode == 'r' ? may_be_ours : may_be_made_in_ours), AT_FDCWD, NULL,
                    real_stdio_open(path, mode, NULL), resolve_and_fopen(path, mode, NULL));
}

/* A failed freopen has closed the file, so there is no second try. */
WRAP(FILE *, freopen, (const char *path, const char *mode, FILE *old)) {
    return path ? resolve_and_fopen(path, mode, old) : real_stdio_open(path, mode, old);
}

WRAP(FILE *, setmntent, (const char *path, const char *mode)) {
    char buffer[PATH_MAX];
    const char *opened = flags_of_mode(mode) < 0 ? path : path_to_open(path, flags_of_mode(mode), buffer);
    return opened ? REAL(setmntent)(opened, mode) : NULL;
}
