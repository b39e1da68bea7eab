/* ---- What a bundle knows beyond its files' contents ------------------------------------------
 *
 * The setting `tree` gives the size of the settings that follow it: the marks. Each has the key "/PATH", and they are
 * sorted part by part, so they are searched where they lie. docs/format.md has the values.
 */

enum { MARK_LINK = 'l', MARK_CLOSED = 'c', MARK_EXECUTABLE = 'x', MARK_TIME = 't' };

typedef struct mark_table {
    const char *start, *end;
} mark_table;

static inline uint64_t read_number(const char **text) {
    uint64_t number = 0;
    for (; **text >= '0' && **text <= '9'; ++*text) number = number * 10 + (uint64_t)(**text - '0');
    return number;
}

/* Returns whether the table is whole. A bundle need not have one. */
static inline int load_marks(const ingrain_bundle *bundle, const ingrain_index_ *index, mark_table *marks) {
    const char *settings_end = (const char *)index->names + index->names_size + index->settings_size;
    const char *value = ingrain_next_setting_(bundle, "tree", NULL);
    uint64_t size;
    if (!value) return 1;
    size = read_number(&value);
    if (*value++ || size > (uint64_t)(settings_end - value) || (size > 0 && value[size - 1])) return 0;
    marks->start = value;
    marks->end = value + size;
    return 1;
}

static inline const char *path_of_mark(const char *mark) { return *mark ? mark + 1 : mark; }

static inline const char *value_of_mark(const mark_table *marks, const char *mark) {
    const char *value = mark + strlen(mark) + 1;
    return value < marks->end ? value : value - 1;
}

static inline const char *next_mark(const mark_table *marks, const char *mark) {
    return strchr(value_of_mark(marks, mark), '\0') + 1;
}

/* Where a marked path lies, seen from another path. They are in this order in the table. */
typedef enum mark_order { MARK_BEFORE, MARK_ABOVE, MARK_AT, MARK_UNDER, MARK_AFTER } mark_order;

static inline mark_order order_of_mark(const char *mark, const char *path, size_t size) {
    const unsigned char *marked = (const unsigned char *)path_of_mark(mark), *wanted = (const unsigned char *)path;
    size_t at = 0;
    while (at < size && marked[at] == wanted[at]) at++;
    if (at == size) return !marked[at] ? MARK_AT : marked[at] == '/' || size == 0 ? MARK_UNDER : MARK_AFTER;
    if (!marked[at]) return wanted[at] == '/' ? MARK_ABOVE : MARK_BEFORE;
    return marked[at] == '/' || (wanted[at] != '/' && marked[at] < wanted[at]) ? MARK_BEFORE : MARK_AFTER;
}

/* The first mark whose order is at least `least`, or the table's end. `*previous` gets the one before it, or NULL. */
static inline const char *bisect_marks(const mark_table *marks, const char *path, size_t size, mark_order least,
                                       const char **previous) {
    const char *low = marks->start, *high = marks->end;
    *previous = NULL;
    while (low < high) {
        /* A key starts with a slash, and no value does. */
        const char *mark = low + (high - low) / 2;
        while (mark > low && (mark[-1] || *mark != '/')) mark--;
        if (order_of_mark(mark, path, size) >= least) {
            high = mark;
        } else {
            *previous = mark;
            low = next_mark(marks, mark);
        }
    }
    return low;
}

/* What the table says of one path. */
typedef struct mark_search {
    const char *value; /* Of the path's own mark, or of a link above it; else "". */
    size_t size;       /* Of the path that has that mark. */
    int has_marks_under;
} mark_search;

/* Nothing under a link is marked, so a link above the path is the mark just before it. */
static inline mark_search search_marks(const mark_table *marks, const char *path, size_t size) {
    const char *previous, *mark = bisect_marks(marks, path, size, MARK_AT, &previous);
    const mark_order order = mark < marks->end ? order_of_mark(mark, path, size) : MARK_AFTER;
    mark_search found = {"", size, order == MARK_UNDER};
    if (order == MARK_AT) {
        found.value = value_of_mark(marks, mark);
    } else if (previous && order_of_mark(previous, path, size) == MARK_ABOVE &&
               *value_of_mark(marks, previous) == MARK_LINK) {
        found.value = value_of_mark(marks, previous);
        found.size = strlen(path_of_mark(previous));
    }
    return found;
}

/* The target of the link at `path`, or NULL if there is none. */
static inline const char *ingrain_link_(const ingrain_bundle *bundle, const char *path) {
    mark_table marks = {NULL, NULL};
    ingrain_index_ index;
    mark_search found;
    if (ingrain_load_(bundle, &index) != INGRAIN_OK || !load_marks(bundle, &index, &marks)) return NULL;
    found = search_marks(&marks, path, strlen(path));
    return *found.value == MARK_LINK && found.size == strlen(path) ? found.value + 1 : NULL;
}
