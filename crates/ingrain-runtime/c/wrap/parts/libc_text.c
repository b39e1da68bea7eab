/* ---- Text ------------------------------------------------------------------------------------ */

int memcmp(const void *left, const void *right, size_t size) {
    for (const unsigned char *a = left, *b = right; size > 0; size--, a++, b++)
        if (*a != *b) return *a - *b;
    return 0;
}

/* Clang calls this where only equality matters. */
int bcmp(const void *left, const void *right, size_t size) { return memcmp(left, right, size); }

void *memchr(const void *bytes, int wanted, size_t size) {
    for (const char *at = bytes; size > 0; size--, at++)
        if (*at == (char)wanted) return (void *)at;
    return NULL;
}

size_t strlen(const char *text) {
    const char *end = text;
    while (*end) end++;
    return (size_t)(end - text);
}

int strncmp(const char *left, const char *right, size_t size) {
    for (; size > 0 && (*left || *right); size--, left++, right++)
        if (*left != *right) return (unsigned char)*left - (unsigned char)*right;
    return 0;
}

int strcmp(const char *left, const char *right) { return strncmp(left, right, SIZE_MAX); }

char *strchr(const char *text, int wanted) {
    for (; *text != (char)wanted; text++)
        if (!*text) return NULL;
    return (char *)text;
}

char *strrchr(const char *text, int wanted) {
    const char *last = NULL;
    do last = *text == (char)wanted ? text : last;
    while (*text++);
    return (char *)last;
}

char *strstr(const char *text, const char *wanted) {
    for (const size_t size = strlen(wanted); strncmp(text, wanted, size) != 0; text++)
        if (!*text) return NULL;
    return (char *)text;
}

static size_t span(const char *text, const char *letters, int are_wanted) {
    size_t size = 0;
    while (text[size] && (strchr(letters, text[size]) != NULL) == are_wanted) size++;
    return size;
}

size_t strspn(const char *text, const char *letters) { return span(text, letters, 1); }
size_t strcspn(const char *text, const char *letters) { return span(text, letters, 0); }

/* Knows %s, and %u and %x with `l` and a width of one digit, which is filled with zeros. */
int snprintf(char *out, size_t capacity, const char *format, ...) {
    size_t size = 0;
    va_list rest;
    va_start(rest, format);
    for (; *format; format++) {
        char digits[24] = {*format}, *end = digits + sizeof digits - 1, *text = digits;
        if (*format == '%') {
            int width = 1, is_long = 0;
            for (format++; *format >= '0' && *format <= '9'; format++) width = *format - '0';
            for (; *format == 'l'; format++) is_long = 1;
            if (*format == 's') {
                text = va_arg(rest, char *);
            } else {
                unsigned long number = is_long ? va_arg(rest, unsigned long) : va_arg(rest, unsigned);
                const unsigned base = *format == 'x' ? 16 : 10;
                for (text = end; number > 0 || end - text < width; number /= base)
                    *--text = "0123456789abcdef"[number % base];
            }
        }
        for (; *text; text++, size++)
            if (size + 1 < capacity) out[size] = *text;
    }
    va_end(rest);
    if (capacity > 0) out[size < capacity ? size : capacity - 1] = '\0';
    return (int)size;
}

char *strerror(int cause) {
    static char other[24];
    switch (cause) {
    case ENOENT: return "No such file or directory";
    case EACCES: return "Permission denied";
    case EPERM: return "Operation not permitted";
    case EROFS: return "Read-only file system";
    case ENOSPC: return "No space left on device";
    case EDQUOT: return "Disk quota exceeded";
    case ENOMEM: return "Cannot allocate memory";
    case EMFILE: return "Too many open files";
    case ENOEXEC: return "Exec format error";
    default: return snprintf(other, sizeof other, "error %u", (unsigned)cause), other;
    }
}
