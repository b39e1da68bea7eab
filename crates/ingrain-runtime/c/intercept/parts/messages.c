/* ---- gettext and catopen ---------------------------------------------------------------------
 *
 * A domain whose catalogues are packed is bound to their copies in the cache.
 */

#define MESSAGE_FOLDER "/usr/share/locale"

/* Each domain that we have bound, or have found no reason to. The newest record of a domain counts. */
typedef struct domain_binding {
    struct domain_binding *next;
    const char *domain;
    const char *folder; /* As the program named it; NULL unless the domain is bound to a copy. */
} domain_binding;

static domain_binding *domain_bindings;

static const domain_binding *binding_of(const char *domain) {
    const domain_binding *binding = LOAD(domain_bindings);
    while (binding && strcmp(binding->domain, domain) != 0) binding = binding->next;
    return binding;
}

static void note_binding(const char *domain, const char *folder) {
    const domain_binding *old = binding_of(domain);
    domain_binding *added = old && old->folder == folder ? NULL : (domain_binding *)lasting_memory(sizeof *added);
    if (!added || !(added->domain = lasting_text(domain))) return;
    added->folder = folder;
    added->next = LOAD(domain_bindings);
    while (!SWAP_IF(domain_bindings, added->next, added)) continue;
}

static int choose_catalogue(const char *language, const void *domain, char *part) {
    return snprintf(part, PATH_MAX, "%s/LC_MESSAGES/%s.mo", language, (const char *)domain) < PATH_MAX;
}

/* gettext has no way to fail: it would only answer in the wrong language. */
static void warn_of_no_cache(const char *folder) {
    static int has_warned;
    if (!__atomic_exchange_n(&has_warned, 1, __ATOMIC_RELAXED))
        dprintf(STDERR_FILENO, "ingrain: the C library cannot read %s, since there is no folder to unpack it in\n",
                folder);
}

/* Returns whether the domain is now bound to a copy of `folder`. */
SLOW_PATH int bind_to_copy(const char *domain, const char *folder) {
    char copy[PATH_MAX];
    const int outcome = unpack_chosen(folder, choose_catalogue, domain, copy);
    const int is_bound = outcome > 0 && REAL(bindtextdomain)(domain, copy);
    if (outcome < 0) warn_of_no_cache(folder);
    note_binding(domain, is_bound ? lasting_text(folder) : NULL);
    /* A catalogue may have another encoding than the locale. */
    if (is_bound) prepare_converters_for("any");
    /* Root may become a user who cannot read root's cache. A look-up that misses loads each of the locale's catalogues. */
    if (is_bound && tree.user == 0) REAL(dcgettext)(domain, "\1", LC_MESSAGES);
    return is_bound;
}

WRAP(char *, bindtextdomain, (const char *domain, const char *folder)) {
    const domain_binding *binding;
    if (!domain || !*domain || !is_programs_call() || (folder && !bind_to_copy(domain, folder)))
        return REAL(bindtextdomain)(domain, folder);
    binding = binding_of(domain);
    return binding && binding->folder ? (char *)(uintptr_t)binding->folder : REAL(bindtextdomain)(domain, NULL);
}

/* A domain that the program does not bind lies in glibc's usual folder. */
static const char *bind_if_unbound(const char *domain) {
#ifdef __GLIBC__
    if (domain && *domain && is_programs_call() && !binding_of(domain)) bind_to_copy(domain, MESSAGE_FOLDER);
#endif
    return domain;
}

WRAP(char *, textdomain, (const char *domain)) { return REAL(textdomain)(bind_if_unbound(domain)); }

WRAP(char *, dcgettext, (const char *domain, const char *text, int category)) {
    return REAL(dcgettext)(bind_if_unbound(domain), text, category);
}

WRAP(char *, dcngettext, (const char *domain, const char *one, const char *many, unsigned long count, int category)) {
    return REAL(dcngettext)(bind_if_unbound(domain), one, many, count, category);
}

WRAP(char *, dgettext, (const char *domain, const char *text)) { return wrap_dcgettext(domain, text, LC_MESSAGES); }

WRAP(char *, dngettext, (const char *domain, const char *one, const char *many, unsigned long count)) {
    return wrap_dcngettext(domain, one, many, count, LC_MESSAGES);
}

/* Each entry of NLSPATH is a pattern. The folder before its first "%" is unpacked whole. */
SLOW_PATH const char *assign_catalogue_patterns(void) {
    const char *patterns = trusted_variable("NLSPATH");
    char assignment[2 * PATH_MAX] = "NLSPATH=", folder[PATH_MAX], copy[PATH_MAX];
    size_t size = strlen(assignment);
    int is_any_packed = 0;
    while (patterns && size < sizeof assignment) {
        const char *pattern = patterns;
        const size_t pattern_size = take_entry(&patterns);
        size_t fixed = strcspn(pattern, "%:");
        while (fixed > 0 && pattern[fixed] != '/') fixed--;
        if (fixed > 0 && join(folder, pattern, fixed, "") && unpack_chosen(folder, choose_all, NULL, copy) > 0)
            is_any_packed = 1;
        else
            fixed = 0, *copy = '\0';
        size += (size_t)snprintf(assignment + size, sizeof assignment - size, "%s%.*s%s", copy,
                                 (int)(pattern_size - fixed), pattern + fixed, patterns ? ":" : "");
    }
    return is_any_packed && size < sizeof assignment ? lasting_text(assignment) : NULL;
}

WRAP(nl_catd, catopen, (const char *name, int flags)) {
    char buffer[PATH_MAX];
    const int is_path = strchr(name, '/') != NULL;
    if (is_path && !(name = path_to_open(name, O_RDONLY, buffer))) return (nl_catd)-1;
    {
        RETURN_WITH_VARIABLE(nl_catd, is_path ? NULL : assign_catalogue_patterns(), REAL(catopen)(name, flags));
    }
}
