/* ---- The heap, and copying --------------------------------------------------------------------
 *
 * A small block has a size that is a power of two, and goes to a list for that size when it is freed. A large one is a
 * mapping of its own, so that the program does not inherit a decoder's buffers.
 */

enum { SMALLEST_ORDER = 5, LARGEST_ORDER = 15, ARENA_SIZE = 1 << 18 };

typedef struct block {
    size_t size; /* With this header. */
    struct block *next_free;
} block;

static block *free_blocks[LARGEST_ORDER + 1];

static void *map_zeros(size_t size) {
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return bytes == MAP_FAILED ? NULL : bytes;
}

static int order_of(size_t size) {
    int order = SMALLEST_ORDER;
    while (order <= LARGEST_ORDER && (size_t)1 << order < size) order++;
    return order;
}

static block *take_small_block(int order) {
    static char *arena;
    static size_t left;
    const size_t size = (size_t)1 << order;
    block *reused = free_blocks[order];
    if (reused) {
        free_blocks[order] = reused->next_free;
        return memset(reused, 0, size);
    }
    if (left < size) left = (arena = map_zeros(ARENA_SIZE)) ? ARENA_SIZE : 0;
    return left < size ? NULL : (block *)(arena + (left -= size));
}

/* The block is full of zeros. */
void *malloc(size_t size) {
    if (size > SIZE_MAX / 2) return errno = ENOMEM, NULL;
    size += sizeof(block);
    const int order = order_of(size);
    block *taken = order > LARGEST_ORDER ? map_zeros(size) : take_small_block(order);
    if (taken) taken->size = size;
    return taken ? taken + 1 : NULL;
}

void *calloc(size_t count, size_t size) {
    return malloc(size > 0 && count > SIZE_MAX / size ? SIZE_MAX : count * size);
}

void free(void *bytes) {
    if (!bytes) return;
    block *freed = (block *)bytes - 1;
    const int order = order_of(freed->size);
    if (order > LARGEST_ORDER) {
        munmap(freed, freed->size);
    } else {
        freed->next_free = free_blocks[order];
        free_blocks[order] = freed;
    }
}

void *realloc(void *old, size_t size) {
    void *bytes = malloc(size);
    if (!bytes || !old) return bytes;
    const size_t old_size = ((block *)old - 1)->size - sizeof(block);
    memcpy(bytes, old, old_size < size ? old_size : size);
    free(old);
    return bytes;
}

/* The decoder moves every byte of the code through these, so they take 16 at a time. */
typedef char sixteen_bytes __attribute__((__vector_size__(16), __aligned__(1), __may_alias__));

void *memmove(void *to, const void *from, size_t size) {
    char *out = to;
    const char *in = from;
    if ((uintptr_t)to - (uintptr_t)from < size) {
        while (size-- > 0) out[size] = in[size];
        return to;
    }
    for (; size >= 16; size -= 16, out += 16, in += 16) *(sixteen_bytes *)out = *(const sixteen_bytes *)in;
    while (size-- > 0) *out++ = *in++;
    return to;
}

void *memcpy(void *to, const void *from, size_t size) { return memmove(to, from, size); }

void *memset(void *to, int value, size_t size) {
    char *out = to;
    for (; size >= 16; size -= 16, out += 16) *(sixteen_bytes *)out = (sixteen_bytes){0} + (char)value;
    while (size-- > 0) *out++ = (char)value;
    return to;
}
