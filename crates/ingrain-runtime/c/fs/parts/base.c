/* ---- What the other parts share -------------------------------------------------------------- */

/* A folder on disk that serves as a layer. */
typedef struct disk_folder {
    char *path; /* Absolute, so that chdir does not move it. */
    int follows_links;
} disk_folder;

/* A file or folder on disk. */
typedef struct disk_info {
    int is_folder;
    uint64_t size, stamp;
    int64_t changed_at; /* In nanoseconds, by the clock that file_clock reads. */
} disk_info;

/* A .ingrain file in memory. Its layer and its streams each count as a user. */
typedef struct ingrain_fs_mapping_ {
    void *bytes;
    size_t size;
    long users;
    unsigned char header[INGRAIN_HEADER_SIZE_]; /* As it was at first. */
    void *handle;                               /* On Windows, it keeps writers out. */
} file_mapping;

/* Called for each name in a folder. Any status but INGRAIN_OK ends the listing. */
typedef ingrain_status (*name_visitor)(void *context, const char *name, size_t name_size, int is_folder);

#define NANOSECONDS_PER_MILLISECOND INT64_C(1000000)
#define NANOSECONDS_PER_SECOND INT64_C(1000000000)
#define NANOSECONDS_PER_MINUTE (60 * NANOSECONDS_PER_SECOND)

/* Returns the new value. */
static long add_atomically(long *number, long amount) {
#ifdef INGRAIN_WINDOWS_
    return InterlockedExchangeAdd(number, amount) + amount;
#else
    return __atomic_add_fetch(number, amount, __ATOMIC_ACQ_REL);
#endif
}

static void free_keeping_errno(void *block) {
    int cause = errno;
    free(block);
    errno = cause;
}

/* The status for a call that has just set errno. */
static ingrain_status system_error(void) { return errno == ENOMEM ? INGRAIN_NO_MEMORY : INGRAIN_IO_ERROR; }

/* The same for a call that looked for a file. */
static ingrain_status lookup_error(void) { return ingrain_is_absent_() ? INGRAIN_NOT_FOUND : system_error(); }

static void set_errno(ingrain_status status) {
    if (status == INGRAIN_NOT_FOUND)
        errno = ENOENT;
    else if (status == INGRAIN_NO_MEMORY)
        errno = ENOMEM;
    else if (status == INGRAIN_NO_DECODER)
        errno = ENOSYS;
    else if (status != INGRAIN_IO_ERROR)
        errno = EIO;
}

/* A copy with a NUL, on the heap; or NULL. */
static char *copy_text(const char *text, size_t size) {
    char *copy = (char *)malloc(size + 1);
    if (!copy) return NULL;
    memcpy(copy, text, size);
    copy[size] = '\0';
    return copy;
}

/* FOLDER/NAME, on the heap; or NULL and errno. */
static char *join_path(const char *folder, const char *name) {
    size_t folder_size = strlen(folder), name_size = strlen(name);
    char *path = (char *)malloc(folder_size + name_size + 2);
    if (!path) {
        errno = ENOMEM;
        return NULL;
    }
    memcpy(path, folder, folder_size);
    if (folder_size > 0 && !ingrain_is_separator_(folder[folder_size - 1])) path[folder_size++] = '/';
    memcpy(path + folder_size, name, name_size + 1);
    return path;
}

static int is_dot_or_dot_dot(const char *name) { return strcmp(name, ".") == 0 || strcmp(name, "..") == 0; }

/* Calls `act` on each folder on the way to `path` that ends at `start` or later, until one call returns 0. */
static int for_each_parent(char *path, size_t start, int (*act)(const char *folder)) {
    char *slash;
    for (slash = strchr(path + start, '/'); slash; slash = strchr(slash + 1, '/')) {
        int has_succeeded;
        *slash = '\0';
        has_succeeded = act(path);
        *slash = '/';
        if (!has_succeeded) return 0;
    }
    return 1;
}
