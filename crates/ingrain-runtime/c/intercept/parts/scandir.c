/* ---- scandir --------------------------------------------------------------------------------- */

typedef int (*entry_filter)(const struct dirent *);
typedef int (*entry_order)(const struct dirent **, const struct dirent **);

/* Returns 0 or an errno. Either way the entries are the caller's to free. */
static int collect_entries(DIR *dir, entry_filter is_wanted, struct dirent ***entries, size_t *count) {
    size_t capacity = 0;
    for (;;) {
        struct dirent *entry, *copy;
        errno = 0;
        entry = wrap_readdir(dir);
        if (!entry) return errno;
        if (is_wanted && !is_wanted(entry)) continue;
        if (*count == capacity) {
            void *larger = realloc(*entries, (capacity = 2 * capacity + 16) * sizeof **entries);
            if (!larger) return ENOMEM;
            *entries = (struct dirent **)larger;
        }
        copy = (struct dirent *)calloc(1, sizeof *copy);
        if (!copy) return ENOMEM;
        (*entries)[(*count)++] = (struct dirent *)memcpy(copy, entry, entry_size(entry));
    }
}

static int scan_dir_at(int at, const char *path, struct dirent ***out, entry_filter is_wanted, entry_order order) {
    const int cause = errno;
    DIR *dir = open_dir_at(at, path);
    struct dirent **entries = NULL;
    size_t count = 0;
    int error;
    if (!dir) return -1;
    error = collect_entries(dir, is_wanted, &entries, &count);
    wrap_closedir(dir);
    if (error) {
        while (count > 0) free(entries[--count]);
        free(entries);
        return fail(error);
    }
    if (order && count > 0)
        qsort(entries, count, sizeof *entries, (int (*)(const void *, const void *))(void (*)(void))order);
    *out = entries;
    errno = cause;
    return (int)count;
}

WRAP_PATH(int, scandir, AT_FDCWD, (const char *path, struct dirent ***out, entry_filter is_wanted, entry_order order),
          (path, out, is_wanted, order)) {
    return scan_dir_at(AT_FDCWD, path, out, is_wanted, order);
}
