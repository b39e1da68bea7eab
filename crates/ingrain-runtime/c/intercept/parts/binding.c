/* ---- dlsym and dlvsym, which would give the C library's functions in place of our wrappers ---- */

#ifdef REBINDS

INGRAIN_EXTERN_C_ __attribute__((__visibility__("hidden"))) const listed_wrapper __start_ingrain_wrappers[];
INGRAIN_EXTERN_C_ __attribute__((__visibility__("hidden"))) const listed_wrapper __stop_ingrain_wrappers[];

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

/* Whether the code at `caller` may be another wrapper, behind ours. Given ours, that one would call itself. */
UNCHECKED static int may_be_behind_wrappers(const void *caller) {
    const char *name = name_of_object_at(caller);
    for (const struct link_map *object = own_object()->l_next; object; object = object->l_next) {
        if (is_c_library(object->l_name)) break;
        if (object->l_name != name) continue;
        FOR_EACH_WRAPPER(wrapper)
            if (find_export(object, wrapper->name)) return 1;
    }
    return 0;
}

/* The wrapper that the code at `caller` may get for `name`; or NULL. */
UNCHECKED static void *wrapper_for(void *handle, const char *name, const void *caller) {
    /* Until our constructor has run, it is sanitizers and allocators that search with no handle. */
    if ((handle == RTLD_NEXT || handle == RTLD_DEFAULT) && !LOAD(has_started)) return NULL;
    FOR_EACH_WRAPPER(wrapper) {
        if (!is_same_text(wrapper->name, name)) continue;
        if (handle == RTLD_NEXT && name_of_object_at(caller) == name_of_object_at(&tree)) return NULL;
        return may_be_behind_wrappers(caller) ? NULL : __extension__(void *) wrapper->function;
    }
    return NULL;
}

static void *choose_function(void *handle, void *found, void *wrapper) {
    return found && (handle == RTLD_NEXT || is_c_library(name_of_object_at(found))) ? wrapper : found;
}

/* RTLD_NEXT and RTLD_DEFAULT search from the caller, so the real function is reached by a jump. */
#define WRAP_SEARCH(function, parameters, arguments)                                                                   \
    WRAP(WEAK ENDS_IN_JUMP UNCHECKED void *, function, parameters) {                                                   \
        typedef void *(*search)parameters;                                                                             \
        static void *known;                                                                                            \
        const search real = __extension__(search) find_next_export(&known, #function);                                 \
        void *wrapper = real ? wrapper_for(handle, name, __builtin_return_address(0)) : NULL;                          \
        if (!real || wrapper) return real ? choose_function(handle, real arguments, wrapper) : NULL;                   \
        JUMP real arguments;                                                                                           \
    }

WRAP_SEARCH(dlsym, (void *handle, const char *name), (handle, name))
IF_GLIBC(WRAP_SEARCH(dlvsym, (void *handle, const char *name, const char *version), (handle, name, version)))

#endif
