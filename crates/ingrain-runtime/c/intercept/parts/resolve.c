/* ---- Following a path, as the kernel would ---------------------------------------------------
 *
 * Names are gathered with no look-up until a ".." or the end. Only if that leads to the disk, and the kernel says that
 * a link lies on the way, is the path followed again one name at a time: the link may lead into a bundle.
 */

enum { MAX_LINKS = 40 };

typedef struct path_walker {
    place *where;
    int how, reads_disk_links, links_passed;
    const char *steps; /* What is left of the path. */
    char spliced[PATH_MAX];
} path_walker;

/* The kernel's, which older headers lack. The number is the same on every 64-bit architecture but Alpha and MIPS. */
enum { OPENAT2 = 437, RESOLVE_WITHOUT_LINKS = 4 };

typedef struct open_options {
    uint64_t flags, mode, resolve;
} open_options;

/* Whether the disk may have a link on this path. errno stays as it is. */
static int may_pass_disk_link(int at, const char *path, int how) {
    const open_options options = {(uint64_t)(O_PATH | O_CLOEXEC | (how & FOLLOW ? 0 : O_NOFOLLOW)), 0,
                                  RESOLVE_WITHOUT_LINKS};
    const int cause = errno, descriptor = (int)syscall(OPENAT2, at, path, &options, sizeof options);
    const int may_pass = descriptor < 0 && errno != ENOENT && errno != ENOTDIR && errno != EACCES;
    if (descriptor >= 0) syscall(SYS_close, descriptor);
    errno = cause;
    return may_pass;
}

/* The rest of a clean path in this process's folder in /proc; else NULL. */
static const char *path_in_own_proc(const char *path) {
    const char *rest = after("/proc/", path);
    if (rest && after("thread-self/", rest)) return after("thread-self/", rest);
    if (!rest || after("self/", rest)) return rest ? after("self/", rest) : NULL;
    return read_number(&rest) == (uint64_t)getpid() && *rest == '/' ? rest + 1 : NULL;
}

/* For the links in /proc that the kernel would answer with a stand-in or a copy. Returns whether `path` is one. */
static int read_own_link(const char *path, clean_path *target) {
    const char *name = path_in_own_proc(path), *digits = name ? after("fd/", name) : NULL;
    known_folder folder;
    int at = AT_FDCWD;
    if (name && strcmp(name, "exe") == 0) return tree.setup.program && read_program_path(target);
    if (digits && *digits) at = (int)(read_number(&digits) & INT_MAX);
    if (digits ? *digits : !name || strcmp(name, "cwd") != 0) return 0;
    folder = folder_of(at);
    return folder.is_stand_in ? follow_steps(target, folder.path) : at >= 0 && find_path_of_copy(at, target);
}

/* Goes on with `target` in place of the link that the first `link_size` bytes of the path name. */
static int splice_link(path_walker *walker, size_t link_size, const char *target) {
    clean_path *path = &walker->where->path;
    const size_t target_size = strlen(target), behind = path->size - link_size, left = strlen(walker->steps);
    if (++walker->links_passed > MAX_LINKS) return fail(ELOOP);
    if (target_size + behind + left >= PATH_MAX) return fail(ENAMETOOLONG);
    memmove(walker->spliced + target_size + behind, walker->steps, left + 1);
    memcpy(walker->spliced + target_size, path->text + link_size, behind);
    memcpy(walker->spliced, target, target_size);
    walker->steps = walker->spliced;
    walker->where->has_passed_link = 1;
    cut_path(path, *target == '/' ? 1 : parent_size(path->text, link_size));
    return 1;
}

SLOW_PATH int splice_disk_link(path_walker *walker) {
    place *where = walker->where;
    clean_path target;
    if (read_own_link(where->path.text, &target)) {
        reroute(where);
    } else {
        /* A link in /proc leads to an open file, whatever its path may mean by now. */
        const int is_opaque =
            after("/proc/", where->path.text) && !(*walker->steps && path_in_own_proc(where->path.text));
        if (is_opaque || !read_link(where->path.text, &target)) return 0;
    }
    return splice_link(walker, where->path.size, target.text);
}

/* Looks the path so far up. Returns 1 if a link's target has been put before the steps, else 0; or -1 and errno. */
static int settle(path_walker *walker) {
    place *where = walker->where;
    const int follows = *walker->steps || walker->how & FOLLOW;
    find_place(where, walker->how);
    if (where->kind == ON_DISK && walker->reads_disk_links && follows) return splice_disk_link(walker);
    if (where->kind != PACKED_LINK) return 0;
    if (!follows && where->node.link_size == where->path.size) {
        /* A walk of the host's root must enter the host's own /lib. */
        if (where->node.mount->folder_size == 1 &&
            S_ISDIR(type_on_disk(&where->path, where->path.size, AT_SYMLINK_NOFOLLOW)))
            where->kind = ON_DISK;
        return 0;
    }
    /* Where the disk has its own /lib, say, our link of that name leads only to packed files. */
    if (!type_on_disk(&where->path, where->node.link_size, AT_SYMLINK_NOFOLLOW)) reroute(where);
    return splice_link(walker, where->node.link_size, where->node.mark + 1);
}

/* Takes a ".." step from a settled place: only out of a folder, and out of a link's target. */
static int step_out(place *where) {
    clean_path *path = &where->path;
    mode_t type = 0;
    if (where->kind == UNREACHABLE || where->kind == PACKED_FILE)
        return fail(where->kind == UNREACHABLE ? where->error : ENOTDIR);
    if (!where->is_closed) type = type_on_disk(path, path->size, AT_SYMLINK_NOFOLLOW);
    if (S_ISLNK(type)) type = resolve_links(path) ? type_on_disk(path, path->size, 0) : 0;
    if (!S_ISDIR(type) && where->kind == ON_DISK) return fail(type ? ENOTDIR : errno);
    if (!S_ISDIR(type)) reroute(where);
    cut_path(path, parent_size(path->text, path->size));
    return 0;
}

/* Sets the path to that of `where->at`, and returns whether it has one. */
static int start_from_descriptor(place *where) {
    const known_folder folder = folder_of(where->at);
    clean_path *path = &where->path;
    descriptor_link link_path;
    if (folder.is_stand_in) reroute(where);
    if (folder.path) return follow_steps(path, folder.path);
    if (where->at != AT_FDCWD) return read_link(link_to(where->at, link_path), path) && path->text[0] == '/';
    if (!read_working_folder(path)) return 0;
    /* chdir is not the only way to move: someone may rename the folder. */
    if (!LOAD(has_moved) && strcmp(path->text, tree.first_working_folder) != 0) STORE(has_moved, 1);
    return 1;
}

/* Returns -1 and sets errno if the path leads nowhere, or to where we cannot follow. */
static int walk(path_walker *walker) {
    place *where = walker->where;
    int must_be_folder = 0, outcome;
    if (strlen(walker->steps) >= PATH_MAX) return fail(ENAMETOOLONG);
    if (*walker->steps == '/' ? !follow_steps(&where->path, "/") : !start_from_descriptor(where)) return fail(ENOENT);
    for (;;) {
        const char *name = walker->steps + strspn(walker->steps, "/");
        const size_t size = strcspn(name, "/");
        if (size == 0 || is_dot_dot(name, size)) {
            /* `spliced` has a slash before the steps that follow a link's target. */
            must_be_folder |= *walker->steps != '\0';
            if (name == walker->steps && size > 0) {
                if (!join(walker->spliced, "/", 1, name)) return fail(ENAMETOOLONG);
                walker->steps = walker->spliced;
                continue;
            }
            if ((outcome = settle(walker)) < 0) return -1;
            if (outcome > 0) continue;
            if (size == 0) break;
            if (step_out(where) != 0) return -1;
            walker->steps = name + size;
        } else if (is_dot(name, size)) {
            /* A final "." acts as a final slash does. */
            walker->steps = name[1] ? name + 1 : "/";
        } else {
            if (!push_name(&where->path, name, size)) return fail(ENAMETOOLONG);
            must_be_folder = 0;
            walker->steps = name + size;
            if (walker->reads_disk_links && *walker->steps && settle(walker) < 0) return -1;
        }
    }
    if (must_be_folder && where->kind == PACKED_FILE) unreachable_for(where, ENOTDIR);
    if (must_be_folder && where->kind == ON_DISK) memcpy(where->path.text + where->path.size, "/", 2);
    return 0;
}

static void leave_to_disk(int at, const char *path, place *where) {
    where->kind = where->folder_kind = ON_DISK;
    where->at = at;
    where->disk_path = path;
    where->is_closed = where->packed_depth = where->has_passed_link = 0;
    cut_path(&where->path, 0);
}

/* Returns whether it stopped halfway, at something on the disk. */
SLOW_PATH int follow_path(int at, const char *path, int how, int reads_disk_links, place *where) {
    path_walker walker;
    int is_on_disk;
    walker.where = where;
    walker.how = how;
    walker.reads_disk_links = reads_disk_links;
    walker.links_passed = 0;
    walker.steps = path;
    leave_to_disk(at, path, where);
    if (walk(&walker) == 0) return 0;
    is_on_disk = where->kind == ON_DISK;
    /* The kernel gives the right error, unless it could not get this far. */
    if (is_ours(where->kind) || is_rerouted(where) || (where->packed_depth && errno != ENOENT)) {
        where->packed_depth = 0;
        unreachable_for(where, errno);
    } else {
        leave_to_disk(at, path, where);
    }
    return is_on_disk;
}

/* For paths that the program did not ask for. errno stays as it is. */
static place_kind locate(int at, const char *path, int how, place *where) {
    const int cause = errno;
    leave_to_disk(at, path, where);
    if (!path || !*path || own_call_depth) return ON_DISK;
    if (follow_path(at, path, how, 0, where) || (where->kind == ON_DISK && (how & FOLLOW || strchr(path, '/')) &&
                                                 may_pass_disk_link(where->at, where->disk_path, how)))
        follow_path(at, path, how, 1, where);
    errno = cause;
    return where->kind;
}
