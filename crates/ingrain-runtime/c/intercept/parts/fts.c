/* ---- fts -------------------------------------------------------------------------------------
 *
 * The C library's own reads the disk directly. Ours never changes the working folder, as with FTS_NOCHDIR. fts_set only writes
 * to the entry, so the library's serves for both.
 */

#ifdef FTS_PHYSICAL

/* With musl, fts may lie in a library that is not loaded, so ours serves every walk. */
#ifdef __GLIBC__
#define LEAVE_TO_GLIBC(condition, call)                                                                                \
    if (condition) return call
#else
#define LEAVE_TO_GLIBC(condition, call) (void)(condition)
#endif

typedef int (*fts_order)(const FTSENT **, const FTSENT **);

/* Among fts_options, above glibc's private bits. */
enum { FTS_IS_OURS = 1 << 24 };

/* One block holds the entry, its name, its status and its path. */
static FTSENT *new_fts_entry(FTSENT *parent, const char *name) {
    const size_t name_size = strlen(name), status_at = (sizeof(FTSENT) + name_size + 16) / 16 * 16;
    const size_t above = parent ? parent->fts_pathlen : 0;
    const size_t name_at = above + (above > 0 && parent->fts_path[above - 1] != '/');
    char *block = NULL;
    FTSENT *entry;
    errno = ENAMETOOLONG;
    if (name_at + name_size < USHRT_MAX)
        block = (char *)calloc(1, status_at + sizeof(struct stat) + name_at + name_size + 1);
    if (!block) return NULL;
    entry = (FTSENT *)(void *)block;
    entry->fts_parent = parent;
    entry->fts_level = (short)(parent ? parent->fts_level + 1 : FTS_ROOTPARENTLEVEL);
    entry->fts_instr = FTS_NOINSTR;
    entry->fts_statp = (struct stat *)(void *)(block + status_at);
    entry->fts_path = entry->fts_accpath = (char *)(entry->fts_statp + 1);
    entry->fts_pathlen = (unsigned short)(name_at + name_size);
    entry->fts_namelen = (unsigned short)name_size;
    memcpy(block + offsetof(FTSENT, fts_name), name, name_size);
    if (above > 0) memcpy(entry->fts_path, parent->fts_path, above);
    if (name_at > above) entry->fts_path[above] = '/';
    memcpy(entry->fts_path + name_at, name, name_size);
    return entry;
}

static void free_fts_list(FTSENT *entry) {
    while (entry) {
        FTSENT *next = entry->fts_link;
        free(entry);
        entry = next;
    }
}

static unsigned short classify_fts_entry(const FTS *walk, FTSENT *entry, int follows) {
    const char *name = last_part(entry->fts_path);
    struct stat *found = entry->fts_statp;
    FTSENT *above;
    follows |= walk->fts_options & FTS_LOGICAL;
    if (wrap_fstatat(AT_FDCWD, entry->fts_path, found, follows ? 0 : AT_SYMLINK_NOFOLLOW) != 0) {
        const int cause = errno;
        if (follows && wrap_lstat(entry->fts_path, found) == 0) return FTS_SLNONE;
        entry->fts_errno = cause;
        memset(found, 0, sizeof *found);
        return FTS_NS;
    }
    if (!S_ISDIR(found->st_mode))
        return S_ISLNK(found->st_mode) ? FTS_SL : S_ISREG(found->st_mode) ? FTS_F : FTS_DEFAULT;
    entry->fts_dev = found->st_dev;
    entry->fts_ino = found->st_ino;
    entry->fts_nlink = found->st_nlink;
    if (entry->fts_level > FTS_ROOTLEVEL && (is_dot(name, strlen(name)) || is_dot_dot(name, strlen(name))))
        return FTS_DOT;
    for (above = entry->fts_parent; above->fts_level >= FTS_ROOTLEVEL; above = above->fts_parent)
        if (above->fts_ino == entry->fts_ino && above->fts_dev == entry->fts_dev) entry->fts_cycle = above;
    return entry->fts_cycle ? FTS_DC : FTS_D;
}

/* Makes the sorted list of entries for `count` names; or gives NULL and errno. */
static FTSENT *make_fts_list(const FTS *walk, FTSENT *parent, char *const *roots, struct dirent **names, size_t count) {
    FTSENT **entries = (FTSENT **)malloc(count * sizeof *entries), *first = NULL;
    size_t made;
    for (made = 0; entries && made < count; made++) {
        FTSENT *entry = entries[made] = new_fts_entry(parent, roots ? roots[made] : names[made]->d_name);
        if (!entry) break;
        entry->fts_info = classify_fts_entry(walk, entry, roots && walk->fts_options & FTS_COMFOLLOW);
        if (!roots && (walk->fts_options & (FTS_NOSTAT | FTS_LOGICAL)) == FTS_NOSTAT &&
            !S_ISDIR(entry->fts_statp->st_mode))
            entry->fts_info = FTS_NSOK;
    }
    if (made == count && walk->fts_compar)
        qsort(entries, count, sizeof *entries, (int (*)(const void *, const void *))(void (*)(void))walk->fts_compar);
    for (size_t at = made; at-- > 0; first = entries[at]) entries[at]->fts_link = first;
    if (made < count) free_fts_list(first);
    free(entries);
    return made < count ? NULL : first;
}

/* NULL, with errno 0, for an empty folder. */
static FTSENT *read_fts_folder(const FTS *walk, FTSENT *folder) {
    struct dirent **names = NULL;
    const int count =
        scan_dir_at(AT_FDCWD, folder->fts_path, &names, walk->fts_options & FTS_SEEDOT ? NULL : is_not_a_dot, NULL);
    FTSENT *first = count > 0 ? make_fts_list(walk, folder, NULL, names, (size_t)count) : NULL;
    if (count == 0 || first) errno = 0;
    free_entries(names, count);
    return first;
}

WRAP(int, fts_close, (FTS * walk)) {
    FTSENT *entry = walk->fts_cur;
    LEAVE_TO_GLIBC(!(walk->fts_options & FTS_IS_OURS), REAL(fts_close)(walk));
    free_fts_list(walk->fts_child);
    while (entry) {
        FTSENT *parent = entry->fts_parent;
        free_fts_list(entry);
        entry = parent;
    }
    free(walk);
    return 0;
}

/* The walk starts at an entry of FTS_INIT, which the roots follow. */
WRAP(FTS *, fts_open, (char *const *roots, int options, fts_order order)) {
    int is_ours = 0, is_valid = !(options & ~FTS_OPTIONMASK);
    size_t count;
    FTSENT *top;
    FTS *walk;
    for (count = 0; roots[count]; count++) {
        is_valid = is_valid && *roots[count];
        is_ours = is_ours || may_walk_into_tree(roots[count], options & FTS_LOGICAL);
    }
    LEAVE_TO_GLIBC(!is_ours || !is_valid, REAL(fts_open)(roots, options, order));
    walk = (FTS *)calloc(1, sizeof *walk);
    if (!walk) return NULL;
    walk->fts_options = options | FTS_NOCHDIR | FTS_IS_OURS;
    walk->fts_compar = (__typeof__(walk->fts_compar))(void (*)(void))order;
    top = walk->fts_cur = new_fts_entry(NULL, "");
    if (top && (walk->fts_cur = new_fts_entry(top, "")) == NULL) free(top);
    if (walk->fts_cur) {
        walk->fts_cur->fts_info = FTS_INIT;
        walk->fts_cur->fts_link = make_fts_list(walk, top, roots, NULL, count);
        if (walk->fts_cur->fts_link || count == 0) return walk;
    }
    wrap_fts_close(walk);
    return NULL;
}

/* Goes to `entry`, or to the first after it that is not skipped, or else up to `parent`. */
static FTSENT *arrive_at(FTS *walk, FTSENT *entry, FTSENT *parent) {
    while (entry && entry->fts_instr == FTS_SKIP && entry->fts_level > FTS_ROOTLEVEL) {
        FTSENT *next = entry->fts_link;
        free(entry);
        entry = next;
    }
    walk->fts_cur = entry ? entry : parent;
    if (!entry) {
        parent->fts_info = FTS_DP;
        errno = 0;
        return parent->fts_level < FTS_ROOTLEVEL ? NULL : parent;
    }
    if (entry->fts_level == FTS_ROOTLEVEL) {
        /* A root is sorted by its whole path, and then named by its last part. */
        const char *name = entry->fts_pathlen > 1 ? last_part(entry->fts_path) : entry->fts_path;
        entry->fts_namelen = (unsigned short)strlen(strcpy((char *)entry + offsetof(FTSENT, fts_name), name));
        walk->fts_dev = entry->fts_dev;
    } else if (entry->fts_instr == FTS_FOLLOW) {
        entry->fts_info = classify_fts_entry(walk, entry, 1);
        entry->fts_instr = FTS_NOINSTR;
    }
    return entry;
}

WRAP(FTSENT *, fts_read, (FTS * walk)) {
    FTSENT *entry = walk->fts_cur, *next, *parent;
    int instruction;
    LEAVE_TO_GLIBC(!(walk->fts_options & FTS_IS_OURS), REAL(fts_read)(walk));
    if (entry->fts_level < FTS_ROOTLEVEL) return NULL;
    instruction = entry->fts_instr;
    entry->fts_instr = FTS_NOINSTR;
    if (instruction == FTS_AGAIN ||
        (instruction == FTS_FOLLOW && (entry->fts_info == FTS_SL || entry->fts_info == FTS_SLNONE))) {
        entry->fts_info = classify_fts_entry(walk, entry, instruction == FTS_FOLLOW);
        return entry;
    }
    next = walk->fts_child;
    walk->fts_child = NULL;
    if (entry->fts_info != FTS_D) {
        free_fts_list(next);
        next = entry->fts_link;
        parent = entry->fts_parent;
        free(entry);
        return arrive_at(walk, next, parent);
    }
    if (instruction == FTS_SKIP || (walk->fts_options & FTS_XDEV && !is_on_device(entry->fts_statp, walk->fts_dev))) {
        free_fts_list(next);
        return arrive_at(walk, NULL, entry);
    }
    if (next || (next = read_fts_folder(walk, entry)) != NULL || errno == 0) return arrive_at(walk, next, entry);
    entry->fts_errno = errno;
    entry->fts_info = FTS_DNR;
    return entry;
}

WRAP(FTSENT *, fts_children, (FTS * walk, int instruction)) {
    LEAVE_TO_GLIBC(!(walk->fts_options & FTS_IS_OURS), REAL(fts_children)(walk, instruction));
    errno = instruction == 0 || instruction == FTS_NAMEONLY ? 0 : EINVAL;
    if (errno == 0 && walk->fts_cur->fts_info == FTS_INIT) return walk->fts_cur->fts_link;
    if (errno != 0 || walk->fts_cur->fts_info != FTS_D) return NULL;
    free_fts_list(walk->fts_child);
    return walk->fts_child = read_fts_folder(walk, walk->fts_cur);
}

#endif
