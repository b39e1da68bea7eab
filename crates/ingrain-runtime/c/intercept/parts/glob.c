/* ---- glob ------------------------------------------------------------------------------------ */

typedef int (*glob_error_handler)(const char *path, int cause);

#ifdef __GLIBC__

static void *glob_opendir(const char *path) { return wrap_opendir(path); }
static struct dirent *glob_readdir(void *dir) { return wrap_readdir((DIR *)dir); }
static void glob_closedir(void *dir) { wrap_closedir((DIR *)dir); }

/* glibc's own takes the functions with which it reads. */
WRAP(int, glob, (const char *pattern, int flags, glob_error_handler on_error, glob_t *found)) {
    int result;
    if (!found || flags & GLOB_ALTDIRFUNC) return REAL(glob)(pattern, flags, on_error, found);
    found->gl_opendir = glob_opendir;
    found->gl_readdir = glob_readdir;
    found->gl_closedir = glob_closedir;
    found->gl_stat = wrap_stat;
    found->gl_lstat = wrap_lstat;
    result = REAL(glob)(pattern, flags | GLOB_ALTDIRFUNC, on_error, found);
    if (result == 0) found->gl_flags &= ~GLOB_ALTDIRFUNC;
    return result;
}

#else

typedef struct glob_walk {
    int flags;
    glob_error_handler on_error;
    glob_t *found;
    char path[PATH_MAX + 1];
} glob_walk;

/* Only musl knows how its globfree wants a path allocated. So musl adds a pattern of the same length that matches
 * nothing, and the path is written over that. */
static int add_match(glob_walk *search, const char *path) {
    const size_t size = strlen(path);
    const int flags = GLOB_APPEND | GLOB_NOCHECK | GLOB_NOSORT | (search->flags & GLOB_DOOFFS);
    glob_t *found = search->found;
    char *blank = strdup(path);
    int result = blank ? REAL(glob)((char *)memset(blank, 1, size), flags, NULL, found) : GLOB_NOSPACE;
    free(blank);
    if (result == 0)
        memcpy(found->gl_pathv[(flags & GLOB_DOOFFS ? found->gl_offs : 0) + found->gl_pathc - 1], path, size);
    return result;
}

static int report_error(const glob_walk *search) {
    if (errno == ENOTDIR) return 0;
    return (search->on_error && search->on_error(search->path, errno)) || search->flags & GLOB_ERR ? GLOB_ABORTED : 0;
}

static int add_if_there(glob_walk *search, size_t size) {
    struct stat found;
    if (wrap_lstat(search->path, &found) != 0) return errno == ENOENT ? 0 : report_error(search);
    if (search->flags & GLOB_MARK && search->path[size - 1] != '/' && wrap_stat(search->path, &found) == 0 &&
        S_ISDIR(found.st_mode))
        memcpy(search->path + size, "/", 2);
    return add_match(search, search->path);
}

/* Matches `pattern` below the first `size` bytes of the path. It recurses once for each part with a wildcard. */
static int match_below(glob_walk *search, size_t size, const char *pattern) {
    const int flags =
        (search->flags & GLOB_NOESCAPE ? FNM_NOESCAPE : 0) | (search->flags & GLOB_PERIOD ? 0 : FNM_PERIOD);
    const struct dirent *entry;
    int result = 0;
    char *part;
    DIR *dir;
    while (*pattern && strcspn(pattern, "/") <= strcspn(pattern, "*?[")) {
        do {
            if (*pattern == '\\' && pattern[1] && !(flags & FNM_NOESCAPE)) pattern++;
            if (size == PATH_MAX - 1) return 0;
            search->path[size++] = *pattern++;
        } while (*pattern && pattern[-1] != '/');
    }
    search->path[size] = '\0';
    if (!*pattern) return add_if_there(search, size);

    dir = wrap_opendir(size > 0 ? search->path : ".");
    if (!dir) return report_error(search);
    part = strndup(pattern, strcspn(pattern, "/"));
    while (part && result == 0 && (entry = wrap_readdir(dir)) != NULL) {
        const size_t name_size = strlen(entry->d_name);
        if (name_size >= PATH_MAX - size || fnmatch(part, entry->d_name, flags) != 0) continue;
        memcpy(search->path + size, entry->d_name, name_size);
        result = match_below(search, size + name_size, pattern + strlen(part));
    }
    wrap_closedir(dir);
    if (!part) return GLOB_NOSPACE;
    free(part);
    return result;
}

static int compare_matches(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* Whether the folder before the pattern's first wildcard is of the tree. */
static int starts_in_tree(const char *pattern, char *folder) {
    size_t size = strcspn(pattern, "*?[\\");
    place where;
    while (pattern[size] && size > 0 && pattern[size - 1] != '/') size--;
    if (size >= PATH_MAX) return 0;
    memcpy(folder, pattern, size);
    folder[size] = '\0';
    resolve(AT_FDCWD, size > 0 ? folder : ".", FOLLOW, &where);
    return touches_tree(&where);
}

/* musl's own reads the disk directly. */
WRAP(int, glob, (const char *pattern, int flags, glob_error_handler on_error, glob_t *found)) {
    const int starts_at_home = *pattern == '~' && flags & (GLOB_TILDE | GLOB_TILDE_CHECK);
    glob_walk search;
    size_t before;
    int result;
    if (!*pattern || starts_at_home || !starts_in_tree(pattern, search.path))
        return REAL(glob)(pattern, flags, on_error, found);
    search.flags = flags;
    search.on_error = on_error;
    search.found = found;
    /* The empty pattern matches nothing, and sets the struct up. */
    REAL(glob)("", flags & (GLOB_APPEND | GLOB_DOOFFS), NULL, found);
    before = found->gl_pathc;
    result = match_below(&search, 0, pattern);
    if (result == 0 && found->gl_pathc == before)
        return flags & GLOB_NOCHECK ? add_match(&search, pattern) : GLOB_NOMATCH;
    if (found->gl_pathc > before && !(flags & GLOB_NOSORT)) {
        char **first = found->gl_pathv + (flags & GLOB_DOOFFS ? found->gl_offs : 0) + before;
        qsort(first, found->gl_pathc - before, sizeof *first, compare_matches);
    }
    return result;
}

#endif
