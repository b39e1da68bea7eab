/* ---- Finding a library by its name, as the loader would -------------------------------------- */

#if defined(__x86_64__)
#define MULTIARCH_FOLDER "/usr/lib/x86_64-linux-gnu"
#elif defined(__aarch64__)
#define MULTIARCH_FOLDER "/usr/lib/aarch64-linux-gnu"
#else
#define MULTIARCH_FOLDER "/usr/lib"
#endif

#ifndef INGRAIN_WRAP

/* A library or program that asks for a library. */
typedef struct library_user {
    const char *path; /* As the program sees it. */
    dynamic_view dynamic;
    const struct library_user *loaded_by;
} library_user;

typedef struct library_search {
    place where;
    const library_user *origin; /* Whose $ORIGIN led there, if any. */
} library_search;

#define USUAL_LIBRARY_PATH "/usr/local/lib:" MULTIARCH_FOLDER ":/usr/lib64:/usr/lib:/lib64:/lib"

/* `path` has PATH_MAX bytes, and may start with $ORIGIN. Returns whether a file is there. */
static int try_library(char *path, const library_user *user, int only_packed, library_search *search) {
    const char *rest = after_origin(path);
    place *where = &search->where;
    search->origin = rest ? user : NULL;
    if (rest && !join(path, user->path, parent_size(user->path, strlen(user->path)), rest)) return 0;
    if (locate(AT_FDCWD, path, FOLLOW | FOR_CODE, where) != PACKED_FILE &&
        (only_packed || where->kind != ON_DISK || REAL(faccessat)(where->at, where->disk_path, R_OK, 0) != 0))
        return 0;
    if (tree.trace_path) trace(AT_FDCWD, path, where);
    return 1;
}

SLOW_PATH int search_folders(const char *folders, const char *name, const library_user *user, int only_packed,
                             library_search *search) {
    char path[PATH_MAX];
    while (folders) {
        const char *folder = folders;
        if (join(path, folder, take_entry(&folders), name) && try_library(path, user, only_packed, search)) return 1;
    }
    return 0;
}

static int search_run_paths(const char *name, const library_user *user, library_search *search) {
    const char *chosen = trusted_variable("LD_LIBRARY_PATH");
    const library_user *above;
#ifdef __GLIBC__
    const char *run_path = dynamic_text(&user->dynamic, DT_RUNPATH);
    for (above = user; above && !run_path; above = above->loaded_by)
        if (!dynamic_text(&above->dynamic, DT_RUNPATH) &&
            search_folders(dynamic_text(&above->dynamic, DT_RPATH), name, above, 0, search))
            return 1;
    return search_folders(chosen, name, user, 0, search) || search_folders(run_path, name, user, 0, search);
#else
    if (search_folders(chosen, name, user, 0, search)) return 1;
    for (above = user; above; above = above->loaded_by)
        if (search_folders(dynamic_text(&above->dynamic, DT_RUNPATH), name, above, 0, search) ||
            search_folders(dynamic_text(&above->dynamic, DT_RPATH), name, above, 0, search))
            return 1;
    return 0;
#endif
}

/* Returns whether it found a file, packed or on the disk. If not, the loader may still know one. */
static int search_library(const char *name, const library_user *user, library_search *search) {
    const ingrain_setup_ *setup = &tree.setup;
    const char *known;
    if (strchr(name, '/')) return search_folders("", name, user, 0, search);
    if (setup->is_hosts_library && setup->is_hosts_library(name)) return 0;
    if (search_run_paths(name, user, search)) return 1;
    known = setup->find_library ? setup->find_library(name) : NULL;
    if (known && search_folders("", known, user, 1, search)) return 1;
    if (search_folders(setup->library_path ? setup->library_path : USUAL_LIBRARY_PATH, name, user, 1, search)) return 1;
    /* The loader tells nobody what it finds, so the trace has what the usual folders hold. */
    if (tree.trace_path && !search_folders(USUAL_LIBRARY_PATH, name, user, 0, search)) write_trace("missing", name);
    return 0;
}

#endif
