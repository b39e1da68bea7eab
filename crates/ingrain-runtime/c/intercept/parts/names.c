/* ---- realpath, readlink, chdir and getcwd ---------------------------------------------------- */

SLOW_PATH char *resolve_for_realpath(const char *path, char *out) {
    struct stat found;
    place where;
    int is_packed;
    resolve(AT_FDCWD, path, FOLLOW, &where);
    is_packed = is_only_packed(&where, &found, 0);
    if (is_packed < 0) return NULL;
    /* A packed folder keeps its path even where the disk has a link, since the link's target lacks the packed files. */
    if (is_packed || where.kind == PACKED_FOLDER) return strcpy(out, where.path.text);
    own_call_depth++;
    out = REAL(realpath)(where.disk_path, out);
    own_call_depth--;
    return out;
}

static char *realpath_into(const char *path, char *out) {
    RETURN_FILTERED(char *, may_be_ours, AT_FDCWD, NULL, REAL(realpath)(path, out), resolve_for_realpath(path, out));
}

/* Before glibc 2.36, dlsym finds a version of realpath that cannot allocate. */
WRAP(char *, realpath, (const char *path, char *out)) {
    char *buffer = out ? out : (char *)malloc(PATH_MAX), *result = buffer ? realpath_into(path, buffer) : NULL;
    if (out) return result;
    if (result) result = strdup(result);
    free(buffer);
    return result;
}

static ssize_t give_link(const char *target, char *out, size_t capacity) {
    const size_t size = strlen(target) < capacity ? strlen(target) : capacity;
    memcpy(out, target, size);
    return capacity > 0 ? (ssize_t)size : fail(EINVAL);
}

SLOW_PATH ssize_t resolve_and_readlink(int at, const char *path, char *out, size_t capacity) {
    struct stat found;
    clean_path target;
    place where;
    int is_packed;
    if (resolve(at, path, NO_FOLLOW, &where) == PACKED_LINK) return give_link(where.node.mark + 1, out, capacity);
    if (where.kind == ON_DISK && read_own_link(where.path.text, &target)) return give_link(target.text, out, capacity);
    is_packed = is_only_packed(&where, &found, AT_SYMLINK_NOFOLLOW);
    if (is_packed) return is_packed < 0 ? -1 : fail(EINVAL);
    return REAL(readlinkat)(where.at, where.disk_path, out, capacity);
}

WRAP_PATH(ssize_t, readlink, AT_FDCWD, (const char *path, char *out, size_t capacity), (path, out, capacity)) {
    return resolve_and_readlink(AT_FDCWD, path, out, capacity);
}

WRAP(ssize_t, readlinkat, (int at, const char *path, char *out, size_t capacity)) {
    if (path && !*path && folder_of(at).is_stand_in == STANDS_FOR_LINK) path = folder_of(at).path;
    RETURN_FILTERED(ssize_t, may_be_ours, at, -1, REAL(readlinkat)(at, path, out, capacity),
                    resolve_and_readlink(at, path, out, capacity));
}

/* Passes on the result of a change to a folder that the disk has. */
static int after_moving(int result, known_folder left) {
    if (result != 0) return result;
    STORE(has_moved, 1);
    note_working_folder(left);
    return 0;
}

static int enter_packed_folder(const char *path, known_folder left) {
    const int cause = errno;
    if (!lasting_text(path) || enter_stand_in() != 0) return -1;
    STORE(has_moved, 1);
    set_working_folder(left, describe_open_folder(AT_FDCWD, path, 1, 1));
    errno = cause;
    return 0;
}

SLOW_PATH void enter_if_on_disk(known_folder folder) {
    const int cause = errno;
    struct stat found;
    place where;
    locate(AT_FDCWD, folder.path, FOLLOW, &where);
    if (is_only_packed(&where, &found, 0) == 0) after_moving(REAL(chdir)(where.disk_path), folder);
    errno = cause;
}

/* The disk may have gained the working folder since it was entered, and a program of the host's needs the real one. */
static void try_to_leave_stand_in(void) {
    const known_folder folder = is_programs_call() ? folder_of(AT_FDCWD) : no_folder;
    if (folder.is_stand_in) enter_if_on_disk(folder);
}

WRAP(int, fchdir, (int descriptor)) {
    const known_folder left = is_programs_call() ? folder_of(AT_FDCWD) : no_folder;
    const known_folder wanted = descriptor < 0 ? no_folder : folder_of(descriptor);
    return wanted.is_stand_in ? enter_packed_folder(wanted.path, left) : after_moving(REAL(fchdir)(descriptor), left);
}

WRAP(int, chdir, (const char *path)) {
    known_folder left;
    struct stat found;
    place where;
    int is_packed;
    resolve(AT_FDCWD, path, FOLLOW, &where);
    left = folder_of(AT_FDCWD);
    is_packed = is_only_packed(&where, &found, 0);
    if (is_packed <= 0) return is_packed < 0 ? -1 : after_moving(REAL(chdir)(where.disk_path), left);
    return S_ISDIR(found.st_mode) ? enter_packed_folder(where.path.text, left) : fail(ENOTDIR);
}

WRAP(char *, getcwd, (char *out, size_t capacity)) {
    const known_folder folder = folder_of(AT_FDCWD);
    size_t size;
    if (!folder.is_stand_in || (out && capacity == 0)) return REAL(getcwd)(out, capacity);
    size = strlen(folder.path) + 1;
    if (capacity > 0 && capacity < size) {
        errno = ERANGE;
        return NULL;
    }
    if (!out) out = (char *)malloc(capacity > 0 ? capacity : size);
    return out ? (char *)memcpy(out, folder.path, size) : NULL;
}

/* It keeps the spelling in PWD, if that names the working folder. */
WRAP(char *, get_current_dir_name, (void)) {
    const char *named = getenv("PWD");
    struct stat here, there;
    if (named && wrap_stat(named, &there) == 0 && wrap_stat(".", &here) == 0 &&
        identity_in(&here) == identity_in(&there))
        return strdup(named);
    return wrap_getcwd(NULL, 0);
}
