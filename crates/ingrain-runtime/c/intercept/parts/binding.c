/* ---- dlsym and dlvsym, which would give the C library's functions in place of our wrappers ---- */

#ifndef INGRAIN_WRAP

INGRAIN_EXTERN_C_ HIDDEN const listed_wrapper __start_ingrain_wrappers[];
INGRAIN_EXTERN_C_ HIDDEN const listed_wrapper __stop_ingrain_wrappers[];

#define FOR_EACH_WRAPPER(wrapper)                                                                                      \
    for (const listed_wrapper *wrapper = __start_ingrain_wrappers;                                                     \
         (uintptr_t)wrapper < (uintptr_t)__stop_ingrain_wrappers; wrapper++)

static int is_c_library(const char *path) {
    const char *name = last_part(path);
    return after("libc.so", name) || after("libdl.so", name) || after("ld-musl-", name);
}

/* The very text that the loader's list has for the object; or "". */
static const char *name_of_object_at(const void *address) {
    Dl_info found;
    return REAL(dladdr)(address, &found) && found.dli_fname ? found.dli_fname : "";
}

typedef struct object_search {
    const char *name;
    size_t position;
} object_search;

static int count_up_to_object(struct dl_phdr_info *loaded, UNUSED size_t size, void *context) {
    object_search *search = (object_search *)context;
    if (loaded->dlpi_name == search->name) return 1;
    search->position++;
    return 0;
}

/* In the loader's list. For NULL, the length of that list. */
static size_t position_of_object(const char *name) {
    object_search search = {name, 0};
    dl_iterate_phdr(count_up_to_object, &search);
    return search.position;
}

/* 0 until our constructor has run. */
static size_t objects_at_start;

__attribute__((__constructor__(102))) static void count_objects_at_start(void) {
    STORE(objects_at_start, position_of_object(NULL));
}

static int is_loaded_at_start(const char *name) {
    return !LOAD(objects_at_start) || position_of_object(name) < LOAD(objects_at_start);
}

/* Whether the library `asker` may be, or may serve, another wrapper behind ours. Given ours, that one would call itself. */
UNCHECKED static int may_be_behind_wrappers(const char *asker, const char *name) {
    for (const struct link_map *object = own_object()->l_next; object; object = object->l_next) {
        if (is_c_library(object->l_name)) break;
        if (find_export(object, name) && is_loaded_at_start(asker)) return 1;
        if (object->l_name != asker) continue;
        FOR_EACH_WRAPPER(wrapper)
            if (find_export(object, wrapper->name)) return 1;
    }
    return 0;
}

/* Whether a search from the library `asker` may end in that library or in one of its needs, other than the C library. */
static int has_own_function(void *handle, const char *asker, const char *name) {
    static void *real;
    void *library = REAL(dlopen)(asker, RTLD_LAZY | RTLD_NOLOAD), *found = NULL;
    if (library)
        found = (__extension__(void *(*)(void *, const char *)) find_next_export(&real, "dlsym"))(library, name);
    if (!found) dlerror();
    if (library) dlclose(library);
    return found && !is_c_library(name_of_object_at(found)) &&
           (handle != RTLD_NEXT || name_of_object_at(found) != asker);
}

/* The wrapper that the code at `caller` may get for `name`; or NULL, which leaves the search to the loader. */
UNCHECKED static void *wrapper_for(void *handle, const char *name, const void *caller) {
    const int starts_at_caller = handle == RTLD_NEXT || handle == RTLD_DEFAULT;
    /* So early, it is sanitizers and allocators that search in this way. */
    if (starts_at_caller && !LOAD(objects_at_start)) return NULL;
    FOR_EACH_WRAPPER(wrapper) {
        const char *asker;
        if (!is_same_text(wrapper->name, name)) continue;
        asker = name_of_object_at(caller);
        if (asker == name_of_object_at(&tree)
                ? handle == RTLD_NEXT
                : may_be_behind_wrappers(asker, name) || (starts_at_caller && has_own_function(handle, asker, name)))
            return NULL;
        return __extension__(void *) wrapper->function;
    }
    return NULL;
}

static void *choose_function(void *handle, void *found, void *wrapper) {
    return found && (handle == RTLD_NEXT || is_c_library(name_of_object_at(found))) ? wrapper : found;
}

/* RTLD_NEXT and RTLD_DEFAULT search from the caller, so a search that is left to the loader ends in a jump. */
#define WRAP_SEARCH(function, parameters, ...)                                                                         \
    WRAP_LOADER(weak, UNCHECKED, function, parameters) {                                                               \
        typedef void *(*search)parameters;                                                                             \
        static void *known;                                                                                            \
        const search real = __extension__(search) find_next_export(&known, #function);                                 \
        void *wrapper = real ? wrapper_for(handle, name, CALLER) : NULL;                                               \
        if (!real || wrapper) return real ? choose_function(handle, real(__VA_ARGS__), wrapper) : NULL;                \
        JUMP(real, __VA_ARGS__);                                                                                       \
    }

WRAP_SEARCH(dlsym, (void *handle, const char *name), handle, name)
IF_GLIBC(WRAP_SEARCH(dlvsym, (void *handle, const char *name, const char *version), handle, name, version))

#endif
