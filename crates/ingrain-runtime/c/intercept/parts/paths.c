/* ---- Absolute paths, as text ----------------------------------------------------------------- */

/* It has no empty, "." or ".." part. There is always room for one more slash. */
typedef struct clean_path {
    size_t size;
    char text[PATH_MAX + 1];
} clean_path;

static int is_dot(const char *name, size_t size) { return size == 1 && name[0] == '.'; }

static int is_dot_dot(const char *name, size_t size) { return size == 2 && name[0] == '.' && name[1] == '.'; }

static void cut_path(clean_path *path, size_t size) { path->text[path->size = size] = '\0'; }

/* The size of the path of the folder that holds `path`. The root holds itself. */
static size_t parent_size(const char *path, size_t size) {
    while (size > 1 && path[--size] != '/') continue;
    return size;
}

/* Returns whether it fits. */
static int push_name(clean_path *path, const char *name, size_t size) {
    const size_t start = path->size > 1 ? path->size + 1 : 1;
    if (size >= PATH_MAX - start) return 0;
    path->text[start - 1] = '/';
    memcpy(path->text + start, name, size);
    cut_path(path, start + size);
    return 1;
}

/* Follows `steps` from `path`, or from the root if they start with a slash, as if nothing on the way were a link. */
static int follow_steps(clean_path *path, const char *steps) {
    if (*steps == '/') {
        path->text[0] = '/';
        cut_path(path, 1);
    }
    while (*steps) {
        const size_t size = strcspn(steps, "/");
        if (is_dot_dot(steps, size))
            cut_path(path, parent_size(path->text, path->size));
        else if (size > 0 && !is_dot(steps, size) && !push_name(path, steps, size))
            return 0;
        steps += steps[size] ? size + 1 : size;
    }
    return 1;
}

/* The rest of `path` if it is `folder` or lies under it, with no slash before it; else NULL. Both are clean. */
static const char *path_under(const char *folder, size_t folder_size, const char *path) {
    if (folder_size == 1) return *path ? path + 1 : path;
    if (strncmp(path, folder, folder_size) != 0) return NULL;
    return path[folder_size] == '/' ? path + folder_size + 1 : path[folder_size] ? NULL : path + folder_size;
}

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Slashes at the end of the path do not count. */
static size_t start_of_last_name(const char *path) {
    size_t start = strlen(path);
    while (start > 1 && path[start - 1] == '/') start--;
    while (start > 0 && path[start - 1] != '/') start--;
    return start;
}

/* The rest of `text` if it starts with `start`; else NULL. */
static const char *after(const char *start, const char *text) {
    return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

/* What follows "$ORIGIN", if that is the first part of `path`; else NULL. */
static const char *after_origin(const char *path) {
    const char *rest = after("$ORIGIN", path) ? after("$ORIGIN", path) : after("${ORIGIN}", path);
    return rest && (*rest == '/' || !*rest) ? rest : NULL;
}

/* Writes FOLDER/NAME to PATH_MAX bytes, or only one of the two if the other is empty. Returns whether it fits. */
static int join(char *out, const char *folder, size_t folder_size, const char *name) {
    const size_t name_size = strlen(name), slashes = folder_size > 0 && name_size > 0 && folder[folder_size - 1] != '/';
    if (folder_size + slashes + name_size >= PATH_MAX) return 0;
    memmove(out + folder_size + slashes, name, name_size + 1);
    memmove(out, folder, folder_size);
    if (slashes) out[folder_size] = '/';
    return 1;
}

/* Steps through a list such as PATH. Gives the first entry's size, and moves `*list` on, to NULL after the last. */
static size_t take_entry(const char **list) {
    const size_t size = strcspn(*list, ":");
    *list = (*list)[size] ? *list + size + 1 : NULL;
    return size;
}

/* Returns whether the working folder has a path. It is the kernel's, whatever the program believes. */
static int read_working_folder(clean_path *path) {
    if (!REAL(getcwd)(path->text, PATH_MAX) || path->text[0] != '/') return 0;
    path->size = strlen(path->text);
    return 1;
}

/* Returns whether the disk has such a link, and it fits. */
static int read_link(const char *link_path, clean_path *target) {
    const ssize_t size = REAL(readlink)(link_path, target->text, PATH_MAX);
    if (size > 0 && size < PATH_MAX) cut_path(target, (size_t)size);
    return size > 0 && size < PATH_MAX;
}

/* Replaces the path by one with no links, if it exists on the disk. */
SLOW_PATH int resolve_links(clean_path *path) {
    char resolved[PATH_MAX];
    int is_there;
    own_call_depth++;
    is_there = REAL(realpath)(path->text, resolved) != NULL;
    own_call_depth--;
    return is_there && follow_steps(path, resolved);
}

/* The type of what the disk has at the first `size` bytes of the path, or 0 and errno. */
static mode_t type_on_disk(clean_path *path, size_t size, int flags) {
    const char cut = path->text[size];
    struct stat found;
    int result;
    path->text[size] = '\0';
    result = REAL_FSTATAT(AT_FDCWD, path->text, &found, flags);
    path->text[size] = cut;
    return result == 0 ? found.st_mode & S_IFMT : 0;
}
