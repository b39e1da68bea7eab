/* ---- Who wins, the bundle or the disk -----------------------------------------------------------
 *
 * Every hook asks ingrain_lua_locate_ where its path leads.
 *
 *   the path lies                        reading           writing
 *   in the working folder                the disk wins     goes to the disk, starting from the packed contents
 *   beside an isolated program           the bundle wins   fails
 *
 * In a setuid program every packed file is of the second kind.
 */

#include <errno.h>

#ifdef _WIN32
#include <direct.h>
#define INGRAIN_LUA_GETCWD_(buffer) _getcwd(buffer, (int)sizeof buffer)
#define INGRAIN_LUA_MKDIR_(path) _mkdir(path)
#define INGRAIN_LUA_IS_SETUID_() 0
#elif defined(__unix__) || defined(__APPLE__)
#include <sys/stat.h>
#include <unistd.h>
#define INGRAIN_LUA_GETCWD_(buffer) getcwd(buffer, sizeof buffer)
#define INGRAIN_LUA_MKDIR_(path) mkdir(path, 0777)
#define INGRAIN_LUA_IS_SETUID_() (getuid() != geteuid() || getgid() != getegid())
#else
#define INGRAIN_LUA_GETCWD_(buffer) ((void)(buffer), (char *)NULL)
#define INGRAIN_LUA_MKDIR_(path) ((void)(path), -1)
#define INGRAIN_LUA_IS_SETUID_() 0
#endif

typedef enum ingrain_lua_kind_ { INGRAIN_LUA_ABSENT_, INGRAIN_LUA_FILE_, INGRAIN_LUA_FOLDER_ } ingrain_lua_kind_;

typedef struct ingrain_lua_place_ {
    const char *packed; /* The path in the bundle, or NULL if it cannot be in one. */
    const char *disk;   /* The path to give the disk. */
    ingrain_lua_kind_ kind;
    size_t size;
    int is_fixed; /* The bundle wins, and nothing is written. */
    int is_on_disk;
} ingrain_lua_place_;

/* MSVC's /sdl refuses fopen and strerror. */
INGRAIN_INLINE_ FILE *ingrain_lua_fopen_(const char *path, const char *mode) {
#ifdef _WIN32
    FILE *file = NULL;
    errno = fopen_s(&file, path, mode);
    return file;
#else
    return fopen(path, mode);
#endif
}

/* Returns nil, a message and the error's number to Lua, as the io library does. */
INGRAIN_INLINE_ int ingrain_lua_fail_with_(lua_State *L, const char *path, int error) {
#ifdef _WIN32
    char reason[96];
    strerror_s(reason, sizeof reason, error);
#else
    const char *reason = strerror(error);
#endif
    lua_pushnil(L);
    lua_pushfstring(L, "%s: %s", path, reason);
    lua_pushinteger(L, error);
    return 3;
}

INGRAIN_INLINE_ int ingrain_lua_is_on_disk_(const char *path) {
    FILE *file = ingrain_lua_fopen_(path, "rb");
    return file ? (fclose(file), 1) : errno != ENOENT && errno != ENOTDIR;
}

/* What the bundles or their overlays have at `path`, which may be NULL. It sets `size` for a file. A file that cannot
 * be read counts, so that opening it reports why. */
INGRAIN_INLINE_ ingrain_lua_kind_ ingrain_lua_kind_of_(lua_State *L, const char *path, size_t *size) {
    const ingrain_bundle no_bundle = {NULL, NULL, 0, {NULL}, {NULL}};
    const ingrain_lua_mount_ *mount;
    int position;
    for (position = 0; path && (mount = ingrain_lua_mount_at_(L, position)) != NULL; position++) {
        ingrain_listing listing;
        ingrain_file file;
        /* The index answers without decompressing, so only the overlay's file is opened. */
        ingrain_status status = ingrain_open(&no_bundle, mount->overlay, path, &file);
        if (status == INGRAIN_NOT_A_BUNDLE) status = ingrain_find(&mount->bundle, path, &file);
        *size = file.size;
        ingrain_close(&file);
        if (status != INGRAIN_NOT_FOUND) return INGRAIN_LUA_FILE_;
        if (ingrain_list(&mount->bundle, path, &listing) == INGRAIN_OK) return INGRAIN_LUA_FOLDER_;
    }
    return INGRAIN_LUA_ABSENT_;
}

/* The rest of an absolute path in the working folder, or in the one that the launcher started in; or NULL. */
INGRAIN_INLINE_ const char *ingrain_lua_path_in_working_folder_(lua_State *L, const char *path) {
    char buffer[4096];
    const char *clean = ingrain_lua_push_clean_path_(L, path), *folder = INGRAIN_LUA_GETCWD_(buffer);
    const char *rest = folder ? ingrain_lua_below_(clean, ingrain_lua_push_clean_path_(L, folder)) : NULL;
    lua_getfield(L, LUA_REGISTRYINDEX, "ingrain.start");
    if (rest || !lua_isstring(L, -1)) return rest;
    return ingrain_lua_below_(clean, ingrain_lua_push_clean_path_(L, lua_tostring(L, -1)));
}

/* Finds where the argument at `index` leads. It pushes values, which keep the result alive. */
INGRAIN_INLINE_ ingrain_lua_place_ ingrain_lua_locate_(lua_State *L, int index) {
    ingrain_lua_place_ place = {NULL, NULL, INGRAIN_LUA_ABSENT_, 0, 0, 0};
    const char *path = place.disk = lua_isstring(L, index) ? lua_tostring(L, index) : "";
    const int is_absolute = ingrain_lua_is_absolute_(path);
    luaL_checkstack(L, 30, "ingrain");
    if (!*path) return place;

    place.packed = is_absolute ? ingrain_lua_path_in_working_folder_(L, path) : ingrain_lua_push_clean_path_(L, path);
    place.kind = ingrain_lua_kind_of_(L, place.packed, &place.size);
    if (place.kind == INGRAIN_LUA_ABSENT_ && ingrain_lua_is_set_(L, "ingrain.isolated")) {
        const char *in_home = ingrain_lua_path_in_home_(L, path);
        place.kind = ingrain_lua_kind_of_(L, in_home, &place.size);
        if (place.kind != INGRAIN_LUA_ABSENT_) place.packed = in_home, place.is_fixed = 1;
    }
    if (place.kind == INGRAIN_LUA_FILE_ && ingrain_names_folder_(path, strlen(path))) place.kind = INGRAIN_LUA_ABSENT_;
    if (place.kind == INGRAIN_LUA_ABSENT_) return place;

    place.is_on_disk = ingrain_lua_is_on_disk_(path);
    /* The disk cannot follow `..` out of a folder that only the bundle has. */
    if (!place.is_on_disk && !place.is_fixed && !is_absolute) {
        place.disk = *place.packed ? place.packed : ".";
        place.is_on_disk = ingrain_lua_is_on_disk_(place.disk);
    }
    place.is_fixed |= INGRAIN_LUA_IS_SETUID_();
    return place;
}

/* Puts the path that the disk is to get in place of the argument at `index`. */
INGRAIN_INLINE_ void ingrain_lua_redirect_(lua_State *L, int index, const ingrain_lua_place_ *place) {
    if (place->kind == INGRAIN_LUA_ABSENT_) return;
    lua_pushstring(L, place->disk);
    lua_replace(L, index);
}

/* Makes the folders on the way to `path`. If that fails, so does the call that needs them, with the reason. */
INGRAIN_INLINE_ void ingrain_lua_make_folders_(lua_State *L, const char *path) {
    size_t size;
    for (size = 1; path[size - 1] && path[size]; size++) {
        if (!ingrain_is_separator_(path[size])) continue;
        lua_pushlstring(L, path, size);
        if (INGRAIN_LUA_MKDIR_(lua_tostring(L, -1)) != 0) errno = 0;
        lua_pop(L, 1);
    }
}

/* Writes a packed file to the disk, whole or not at all. Returns 0, or the error's number. */
INGRAIN_INLINE_ int ingrain_lua_copy_out_(lua_State *L, const ingrain_lua_place_ *place) {
    ingrain_file *file = ingrain_lua_push_file_(L);
    FILE *copy;
    int error = 0;
    if (ingrain_lua_open_(L, place->packed, strlen(place->packed), file) != INGRAIN_OK) return EIO;
#ifdef _WIN32
    copy = ingrain_lua_fopen_(place->disk, "wb");
#else
    /* Another process may have made the file meanwhile. */
    copy = ingrain_lua_fopen_(place->disk, "wbx");
#endif
    if (!copy) return errno == EEXIST ? 0 : errno;
    if (fwrite(file->data, 1, file->size, copy) != file->size) error = errno;
    if (fclose(copy) != 0 && !error) error = errno;
    if (error) remove(place->disk);
    ingrain_close(file);
    return error;
}

/* Readies the disk for a call that writes to the path at `index`: it gets the folders that only the bundle has, and
 * with `keeps_contents` a copy of the file. Returns 0, or the number of the error that the call must give. */
INGRAIN_INLINE_ int ingrain_lua_prepare_write_(lua_State *L, int index, int keeps_contents) {
    ingrain_lua_place_ place = ingrain_lua_locate_(L, index);
    const char *parent = place.packed ? strrchr(place.packed, '/') : NULL;
    int error = 0;
    if (place.is_fixed) return EACCES;
    if (parent) {
        lua_pushlstring(L, place.packed, (size_t)(parent - place.packed));
        if (ingrain_lua_kind_of_(L, lua_tostring(L, -1), &place.size) == INGRAIN_LUA_FOLDER_)
            ingrain_lua_make_folders_(L, place.disk);
    }
    /* The call then meets a folder, as it would on the disk. */
    if (place.kind == INGRAIN_LUA_FOLDER_ && !place.is_on_disk && INGRAIN_LUA_MKDIR_(place.disk) != 0) return errno;
    if (place.kind == INGRAIN_LUA_FILE_ && !place.is_on_disk && keeps_contents)
        error = ingrain_lua_copy_out_(L, &place);
    ingrain_lua_redirect_(L, index, &place);
    return error;
}
