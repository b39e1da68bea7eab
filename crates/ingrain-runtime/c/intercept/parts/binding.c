/* ---- dlsym, which on a handle would pass our wrappers by ------------------------------------- */

#ifdef REBINDS

INGRAIN_EXTERN_C_ __attribute__((__visibility__("hidden"))) const char __start_ingrain_wrapped_names[];
INGRAIN_EXTERN_C_ __attribute__((__visibility__("hidden"))) const char __stop_ingrain_wrapped_names[];

/* Gives the first for NULL, and NULL after the last. The linker may have put more zeros between them. */
static const char *next_wrapped_name(const char *name) {
    name = name ? name + strlen(name) : __start_ingrain_wrapped_names;
    while ((uintptr_t)name < (uintptr_t)__stop_ingrain_wrapped_names && !*name) name++;
    return (uintptr_t)name < (uintptr_t)__stop_ingrain_wrapped_names ? name : NULL;
}

typedef void *(*symbol_finder)(void *handle, const char *name);

/* Sanitizers and allocators call dlsym before anything is set up, so this calls nothing else. */
static symbol_finder real_dlsym(void) {
    static void *real;
    if (!LOAD(real)) {
        const symbol_finder glibcs = __extension__(symbol_finder) dlvsym(RTLD_NEXT, "dlsym", OLDEST_GLIBC);
        STORE(real, glibcs ? glibcs(RTLD_NEXT, "dlsym") : NULL);
    }
    return __extension__(symbol_finder) LOAD(real);
}

/* The object that this file is in. */
static const struct link_map *own_object(void) {
    Dl_info found;
    void *object = NULL;
    REAL(dladdr1)(&tree, &found, &object, RTLD_DL_LINKMAP);
    return (const struct link_map *)object;
}

static void *find_wrapper(const char *name) {
    static void *own_handle;
    if (!LOAD(own_handle)) STORE(own_handle, REAL(dlopen)(own_object()->l_name, RTLD_LAZY | RTLD_NOLOAD));
    return real_dlsym()(LOAD(own_handle), name);
}

static int is_in_c_library(const void *address) {
    Dl_info found;
    return REAL(dladdr)(address, &found) && (strcmp(last_part(found.dli_fname), "libc.so.6") == 0 ||
                                             strcmp(last_part(found.dli_fname), "libdl.so.2") == 0);
}

/* For a handle of dlopen's, with which the caller's address does not matter. */
SLOW_PATH void *find_in_handle(void *handle, const char *name) {
    const char *wrapped = next_wrapped_name(NULL);
    void *next, *wrapper, *found;
    while (wrapped && strcmp(wrapped, name) != 0) wrapped = next_wrapped_name(wrapped);
    if (!wrapped) return real_dlsym()(handle, name);
    /* Where another library's wrapper is behind ours, it may be the one that asks, and would then call itself. */
    next = real_dlsym()(RTLD_NEXT, name);
    wrapper = next && is_in_c_library(next) ? find_wrapper(name) : NULL;
    found = real_dlsym()(handle, name); /* Last, since it sets dlerror. */
    return wrapper && found == next ? wrapper : found;
}

/* RTLD_NEXT and RTLD_DEFAULT search from the caller. */
WRAP(WEAK ENDS_IN_JUMP void *, dlsym, (void *handle, const char *name)) {
    const symbol_finder real = real_dlsym();
    if (!real) return NULL;
    if (handle != RTLD_NEXT && handle != RTLD_DEFAULT) return find_in_handle(handle, name);
    JUMP real(handle, name);
}

#endif
