/* ---- Leading the C library to its own data ---------------------------------------------------
 *
 * It opens time zones, locales and converters through private functions, at paths that variables of the environment
 * can choose. So it is lent such a variable, which names a copy.
 */

/* Chooses what to unpack from a folder, by one of its names. Writes the path under the folder to PATH_MAX bytes. */
typedef int (*part_chooser)(const char *name, const void *context, char *part);

static int choose_all(const char *name, UNUSED const void *context, char *part) { return join(part, "", 0, name); }

/* Unpacks the parts of a packed folder that `choose` gives, and writes the folder's real path to PATH_MAX bytes.
 * Returns 1, or 0 if it has no such part, or -1 if they cannot be unpacked. errno stays as it is. */
SLOW_PATH int unpack_chosen(const char *folder, part_chooser choose, const void *context, char *out) {
    const int cause = errno;
    name_list list = {NULL, 0, 0};
    char key[PATH_MAX], name[NAME_MAX + 1];
    place where;
    int outcome = 0;
    if (resolve(AT_FDCWD, folder, FOLLOW, &where) != PACKED_FOLDER || !key_of(&where.node, where.path.text, key))
        return 0;
    if (!list_names(&where, &list)) outcome = -1;
    for (size_t number = 0; outcome >= 0 && number < list.count; number++) {
        ingrain_listing listing;
        ingrain_file file;
        snprintf(name, sizeof name, "%.*s", (int)list.names[number].size, list.names[number].text);
        if (!choose(name, context, out) || !join(out, key, strlen(key), out)) continue;
        if (ingrain_find(where.node.mount->given->bundle, out, &file) != INGRAIN_NOT_FOUND ||
            ingrain_list(where.node.mount->given->bundle, out, &listing) == INGRAIN_OK)
            outcome = unpack(where.node.mount, out) ? 1 : -1;
    }
    free(list.names);
    if (outcome > 0 && !path_in_cache(where.node.mount, key, out)) outcome = -1;
    errno = cause;
    return outcome;
}

/* Gives "NAME=" and the folders in NAME, with the copy of each packed one before it, and then the copies of the packed
 * ones among `usual`. NULL if none is packed. */
SLOW_PATH const char *assign_copies(const char *name, const char *usual, part_chooser choose, const void *context) {
    const char *lists[2] = {trusted_variable(name), usual};
    char assignment[2 * PATH_MAX], folder[PATH_MAX], copy[PATH_MAX];
    size_t size = (size_t)snprintf(assignment, sizeof assignment, "%s=", name);
    int is_any_packed = 0;
    for (size_t at = 0; at < 2 && is_programs_call(); at++) {
        while (lists[at] && size < sizeof assignment) {
            const char *entry = lists[at];
            if (!join(folder, entry, take_entry(&lists[at]), "")) continue;
            if (may_be_ours(AT_FDCWD, folder) && unpack_chosen(folder, choose, context, copy) > 0) {
                is_any_packed = 1;
                size += (size_t)snprintf(assignment + size, sizeof assignment - size, "%s:", copy);
            }
            if (at == 0 && size < sizeof assignment)
                size += (size_t)snprintf(assignment + size, sizeof assignment - size, "%s:", folder);
        }
    }
    if (!is_any_packed || size >= sizeof assignment) return NULL;
    assignment[size - 1] = '\0';
    return lasting_text(assignment);
}
