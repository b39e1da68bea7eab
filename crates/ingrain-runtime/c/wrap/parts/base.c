/* ---- Errors, text and lists ------------------------------------------------------------------
 *
 * The stub runs once, so it frees little, and stops at the first failure.
 */

/* A shell's status for a program that it cannot start. */
enum { CANNOT_START = 127 };
enum { MAX_LINE_SIZE = 4096 };

static const char *app_name = "ingrain";

#ifdef _WIN32
/* A program with windows has no standard error, unless its caller gave it one. */
static void show_error(const char *line) {
    typedef int(WINAPI * message_box)(HWND, const wchar_t *, const wchar_t *, UINT);
    DWORD written;
    if (WriteFile(GetStdHandle(STD_ERROR_HANDLE), line, (DWORD)strlen(line), &written, NULL)) return;
    /* Loaded only here, since user32 would slow every start. */
    const HMODULE user32 = LoadLibraryExW(L"user32.dll", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    const message_box show = user32 ? (message_box)(void (*)(void))GetProcAddress(user32, "MessageBoxW") : NULL;
    wchar_t wide[MAX_LINE_SIZE];
    if (show && MultiByteToWideChar(CP_UTF8, 0, line, -1, wide, MAX_LINE_SIZE)) show(NULL, wide, NULL, MB_ICONERROR);
}
#else
static void show_error(const char *line) { ingrain_write_all_(STDERR_FILENO, line, strlen(line)); }
#endif

/* Shows one line, made of the texts up to a NULL, and exits. */
__attribute__((__noreturn__, __sentinel__)) static void stop(const char *first, ...) {
    char line[MAX_LINE_SIZE];
    va_list rest;
    va_start(rest, first);
    snprintf(line, sizeof line - 1, "%s: ", app_name);
    for (const char *text = first; text; text = va_arg(rest, const char *))
        snprintf(line + strlen(line), sizeof line - 1 - strlen(line), "%s", text);
    memcpy(line + strlen(line), "\n", 2);
    show_error(line);
    _exit(CANNOT_START);
}

static void *allocate(size_t size) {
    void *block = calloc(1, size);
    if (!block) stop("out of memory", NULL);
    return block;
}

static char *cut(const char *text, size_t size) { return memcpy(allocate(size + 1), text, size); }

static char *concatenate(const char *first, const char *second, const char *third) {
    const size_t sizes[] = {strlen(first), strlen(second), strlen(third)};
    char *text = allocate(sizes[0] + sizes[1] + sizes[2] + 1);
    memcpy(text, first, sizes[0]);
    memcpy(text + sizes[0], second, sizes[1]);
    memcpy(text + sizes[0] + sizes[1], third, sizes[2]);
    return text;
}

/* What follows `prefix`, or NULL if the text does not start with it. */
static const char *after(const char *prefix, const char *text) {
    const size_t size = strlen(prefix);
    return strncmp(text, prefix, size) == 0 ? text + size : NULL;
}

static const char *replace_all(const char *text, const char *mark, const char *replacement) {
    const char *found = strstr(text, mark);
    if (!found) return text;
    return concatenate(cut(text, (size_t)(found - text)), replacement,
                       replace_all(found + strlen(mark), mark, replacement));
}

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* It always ends in a NULL, as argv does. */
typedef struct text_list {
    const char **items;
    size_t count, capacity;
} text_list;

static void push(text_list *list, const char *text) {
    if (list->count + 1 >= list->capacity) {
        const char **items = allocate((list->capacity = 2 * list->capacity + 16) * sizeof *items);
        if (list->count > 0) memcpy(items, list->items, list->count * sizeof *items);
        list->items = items;
    }
    list->items[list->count++] = text;
}
