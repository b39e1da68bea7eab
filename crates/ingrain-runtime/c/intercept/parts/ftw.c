/* ---- nftw and ftw ----------------------------------------------------------------------------
 *
 * The C library's own read the disk directly. Ours reads a folder whole before it goes on, so it holds no descriptor.
 */

#undef BINDING
#define BINDING YIELDING

typedef int (*walk_visitor)(const char *path, const struct stat *found, int type, struct FTW *position);

/* glibc's values for FTW_ACTIONRETVAL and its answers. */
enum { VISITOR_STEERS = 16, SKIP_SUBTREE = 2, SKIP_SIBLINGS = 3 };

typedef struct tree_walk {
    walk_visitor visit;
    int flags;
    dev_t device;
    void *seen_folders; /* A tsearch tree of identities, so that links lead into no folder twice. */
    char path[PATH_MAX];
} tree_walk;

/* Whether a walk from `path` could meet a packed file. */
SLOW_PATH int may_walk_into_tree(const char *path, int follows_links) {
    place where;
    if (!is_programs_call()) return 0;
    locate(AT_FDCWD, path, FOLLOW, &where);
    return follows_links || touches_tree(&where);
}

/* Packed files and the disk's folders lie among each other, so they count as one file system. */
static int is_on_device(const struct stat *found, dev_t device) {
    return found->st_dev == device || found->st_dev == PACKED_DEVICE || device == PACKED_DEVICE;
}

static int is_not_a_dot(const struct dirent *entry) {
    return !is_dot(entry->d_name, strlen(entry->d_name)) && !is_dot_dot(entry->d_name, strlen(entry->d_name));
}

static void free_entries(struct dirent **entries, int count) {
    const int cause = errno;
    while (count > 0) free(entries[--count]);
    free(entries);
    errno = cause;
}

static int compare_identities(const void *left, const void *right) {
    return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

static void free_nothing(UNUSED void *identity) {}

/* Returns 1 the first time, then 0; or -1. */
static int is_first_visit(tree_walk *walk, const struct stat *found) {
    const void *identity = (const void *)(uintptr_t)identity_in(found);
    if (walk->flags & FTW_PHYS) return 1;
    if (tfind(identity, &walk->seen_folders, compare_identities)) return 0;
    return tsearch(identity, &walk->seen_folders, compare_identities) ? 1 : fail(ENOMEM);
}

static int walk_entry(tree_walk *walk, struct FTW position);

static int walk_children(tree_walk *walk, struct FTW position, struct dirent **entries, int count) {
    const size_t size = strlen(walk->path);
    int number, result = 0;
    position.base = (int)size + (walk->path[size - 1] != '/');
    position.level++;
    for (number = 0; result == 0 && number < count; number++)
        result = join(walk->path, walk->path, size, entries[number]->d_name) ? walk_entry(walk, position)
                                                                             : fail(ENAMETOOLONG);
    walk->path[size] = '\0';
    return walk->flags & VISITOR_STEERS && result == SKIP_SIBLINGS ? 0 : result;
}

static int walk_folder(tree_walk *walk, struct FTW position, const char *name, const struct stat *found) {
    struct dirent **entries = NULL;
    const int count = scan_dir_at(AT_FDCWD, name, &entries, is_not_a_dot, NULL);
    int result = 0, above = -1;
    if (count < 0) return errno == EACCES ? walk->visit(walk->path, found, FTW_DNR, &position) : -1;
    if (!(walk->flags & FTW_DEPTH)) result = walk->visit(walk->path, found, FTW_D, &position);
    if (result == 0 && walk->flags & FTW_CHDIR) {
        above = open_at(AT_FDCWD, ".", O_PATH | O_DIRECTORY | O_CLOEXEC, 0);
        result = above < 0 ? -1 : wrap_chdir(name);
    }
    if (result == 0) result = walk_children(walk, position, entries, count);
    if (result == 0 && walk->flags & FTW_DEPTH) result = walk->visit(walk->path, found, FTW_DP, &position);
    if (above >= 0 && wrap_fchdir(above) != 0 && result == 0) result = -1;
    if (above >= 0) close_and_fail(above);
    free_entries(entries, count);
    return result;
}

static int walk_entry(tree_walk *walk, struct FTW position) {
    const char *name = walk->flags & FTW_CHDIR && walk->path[position.base] ? walk->path + position.base : walk->path;
    const int is_physical = walk->flags & FTW_PHYS;
    struct stat found;
    int type, result;
    memset(&found, 0, sizeof found);
    if (wrap_fstatat(AT_FDCWD, name, &found, is_physical ? AT_SYMLINK_NOFOLLOW : 0) == 0)
        type = S_ISDIR(found.st_mode) ? FTW_D : S_ISLNK(found.st_mode) ? FTW_SL : FTW_F;
    else if (errno != EACCES && errno != ENOENT)
        return -1;
    else
        type = !is_physical && wrap_lstat(name, &found) == 0 && S_ISLNK(found.st_mode) ? FTW_SLN : FTW_NS;
    if (position.level == 0 && type == FTW_NS) return -1;
    if (position.level == 0) walk->device = found.st_dev;
    if (type != FTW_NS && walk->flags & FTW_MOUNT && !is_on_device(&found, walk->device)) return 0;
    if (type != FTW_D)
        result = walk->visit(walk->path, &found, type, &position);
    else if ((result = is_first_visit(walk, &found)) > 0)
        result = walk_folder(walk, position, name, &found);
    return walk->flags & VISITOR_STEERS && result == SKIP_SUBTREE ? 0 : result;
}

/* With FTW_CHDIR, the visitor is called from the folder that holds each file, the first one too. */
static int walk_from_top(tree_walk *walk) {
    struct FTW position = {(int)start_of_last_name(walk->path), 0};
    const char first = walk->path[position.base];
    int result, start;
    if (!(walk->flags & FTW_CHDIR) || position.base == 0) return walk_entry(walk, position);
    start = open_at(AT_FDCWD, ".", O_PATH | O_DIRECTORY | O_CLOEXEC, 0);
    if (start < 0) return -1;
    walk->path[position.base] = '\0';
    result = wrap_chdir(walk->path);
    walk->path[position.base] = first;
    if (result == 0) result = walk_entry(walk, position);
    wrap_fchdir(start);
    close_and_fail(start);
    return result;
}

WRAP(int, nftw, (const char *path, walk_visitor visit, int descriptor_limit, int flags)) {
    tree_walk walk;
    size_t size = strlen(path);
    int result;
    if (size == 0 || size >= PATH_MAX || !may_walk_into_tree(path, !(flags & FTW_PHYS)))
        return REAL(nftw)(path, visit, descriptor_limit, flags);
#ifdef __GLIBC__
    while (size > 1 && path[size - 1] == '/') size--;
#else
    flags &= ~FTW_CHDIR; /* musl ignores it. */
#endif
    join(walk.path, path, size, "");
    walk.visit = visit;
    walk.flags = flags;
    walk.seen_folders = NULL;
    result = walk_from_top(&walk);
    tdestroy(walk.seen_folders, free_nothing);
    return flags & VISITOR_STEERS && result == SKIP_SIBLINGS ? 0 : result;
}

typedef int (*plain_visitor)(const char *path, const struct stat *found, int type);

PER_THREAD plain_visitor current_plain_visitor;

static int visit_plainly(const char *path, const struct stat *found, int type, UNUSED struct FTW *position) {
    return current_plain_visitor(path, found, type == FTW_SLN ? FTW_NS : type);
}

WRAP(int, ftw, (const char *path, plain_visitor visit, int descriptor_limit)) {
    const plain_visitor outer = current_plain_visitor;
    int result;
    current_plain_visitor = visit;
#ifdef __GLIBC__
    result = wrap_nftw(path, visit_plainly, descriptor_limit, 0);
#else
    result = wrap_nftw(path, visit_plainly, descriptor_limit, FTW_PHYS);
#endif
    current_plain_visitor = outer;
    return result;
}
