/* ---- INGRAIN_TRACE --------------------------------------------------------------------------- */

/* One write for each line, so that threads and processes can share the file. No descriptor is kept. */
SLOW_PATH void write_trace(const char *verdict, const char *path) {
    char line[PATH_MAX + 16];
    size_t size = (size_t)snprintf(line, sizeof line, "%s\t", verdict);
    int descriptor;
    for (; *path && size + 5 < sizeof line; path++) {
        const unsigned char byte = (unsigned char)*path;
        if (byte < ' ' || byte == '\\' || byte == 0x7f)
            size += (size_t)snprintf(line + size, 5, "\\%03o", byte);
        else
            line[size++] = *path;
    }
    line[size++] = '\n';
    descriptor = REAL(openat)(AT_FDCWD, tree.trace_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (descriptor >= 0 && write(descriptor, line, size)) close(descriptor);
}

/* A path that is relative to a descriptor is written in full. */
static void trace(int at, const char *path, const place *where) {
    const int cause = errno;
    const char *verdict = where->kind == UNREACHABLE ? "missing" : "packed";
    struct stat found;
    if (!is_ours(where->kind) && REAL_FSTATAT(where->at, where->disk_path, &found, AT_SYMLINK_NOFOLLOW) == 0)
        verdict = "disk";
    else if (where->kind == ON_DISK)
        verdict = "missing";
    write_trace(verdict, at == AT_FDCWD || *path == '/' || where->path.size == 0 ? path : where->path.text);
    errno = cause;
}
