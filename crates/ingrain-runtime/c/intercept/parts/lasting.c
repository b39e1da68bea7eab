/* ---- Memory, texts and locks that last -------------------------------------------------------
 *
 * None of this calls malloc: an allocator may be the caller, and so may a signal handler or a child of vfork.
 */

enum { CHUNK_SIZE = 1 << 16, ALIGNMENT = 16, TEXT_BUCKETS = 1 << 9 };

/* Zeros that are never freed; or NULL and errno. A chunk starts with the count of its bytes that are taken. */
static void *lasting_memory(size_t size) {
    static size_t *newest_chunk;
    size_t *chunk = LOAD(newest_chunk), start;
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    start = chunk ? __atomic_fetch_add(chunk, size, __ATOMIC_RELAXED) : (size_t)CHUNK_SIZE;
    if (start + size <= CHUNK_SIZE) return (char *)chunk + start;
    chunk = (size_t *)mmap(NULL, CHUNK_SIZE + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (chunk == MAP_FAILED) return NULL;
    *chunk = ALIGNMENT + size;
    STORE(newest_chunk, chunk);
    return (char *)chunk + ALIGNMENT;
}

typedef struct text_link {
    struct text_link *next; /* The text follows. */
} text_link;

static uint64_t hash_of(const char *text) { return ingrain_path_hash_((const unsigned char *)text, strlen(text)); }

/* A copy that is never freed, and that equal texts share; or NULL and errno. */
static const char *lasting_text(const char *text) {
    static text_link *buckets[TEXT_BUCKETS];
    text_link **bucket = &buckets[hash_of(text) % TEXT_BUCKETS], *link;
    for (link = LOAD(*bucket); link; link = link->next)
        if (strcmp((const char *)(link + 1), text) == 0) return (const char *)(link + 1);
    link = (text_link *)lasting_memory(sizeof *link + strlen(text) + 1);
    if (!link) return NULL;
    strcpy((char *)(link + 1), text);
    link->next = LOAD(*bucket);
    while (!SWAP_IF(*bucket, link->next, link)) continue;
    return (const char *)(link + 1);
}

/* Holds the id of the process that has it. So a child of fork can take a lock whose thread it did not inherit. */
typedef pid_t process_lock;

static void take_lock(process_lock *lock) {
    const pid_t process = getpid();
    while (__atomic_exchange_n(lock, process, __ATOMIC_ACQUIRE) == process) {
        const int cause = errno;
        struct timespec pause = {0, 20000};
        syscall(SYS_nanosleep, &pause, NULL); /* The C library's is a point of cancellation. */
        errno = cause;
    }
}

static void release_lock(process_lock *lock) { STORE(*lock, 0); }
