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
static const char *path_under(const char *folder, const char *path) {
    const size_t size = strlen(folder);
    if (size == 1) return path + 1;
    if (strncmp(path, folder, size) != 0) return NULL;
    return path[size] == '/' ? path + size + 1 : path[size] ? NULL : path + size;
}

/* Returns whether the working folder has a path. It is the kernel's, whatever the program believes. */
static int read_working_folder(clean_path *path) {
    if (!REAL(getcwd)(path->text, PATH_MAX) || path->text[0] != '/') return 0;
    path->size = strlen(path->text);
    return 1;
}

/* Replaces the path by one with no links, if it exists on the disk. */
static int resolve_links(clean_path *path) {
    char resolved[PATH_MAX];
    return REAL(realpath)(path->text, resolved) && follow_steps(path, resolved);
}

typedef char descriptor_link[sizeof "/proc/self/fd/-2147483648"];

static const char *link_to(int descriptor, descriptor_link link_path) {
    snprintf(link_path, sizeof(descriptor_link), "/proc/self/fd/%d", descriptor);
    return link_path;
}
