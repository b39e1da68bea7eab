/* ---- exec ------------------------------------------------------------------------------------ */

static int run_by_exec(UNUSED const ingrain_start_ *start, const char *path, char *const *arguments,
                       char *const *environment) {
    REAL(execve)(path, arguments, environment);
    return errno;
}

SLOW_PATH int exec_file(const char *path, int searches, char *const *arguments, char *const *environment) {
    ingrain_start_ start;
    begin_start(&start, environment);
    start.run = run_by_exec;
    return fail(searches ? start_from_search_path(&start, path, arguments) : start_file(&start, path, arguments, 0));
}

/* In a static program, posix_spawn calls this on a small stack. */
WRAP(int, execve, (const char *path, char *const *arguments, char *const *environment)) {
    return own_call_depth ? REAL(execve)(path, arguments, environment) : exec_file(path, 0, arguments, environment);
}

WRAP(int, execvpe, (const char *name, char *const *arguments, char *const *environment)) {
    return exec_file(name, 1, arguments, environment);
}

WRAP(int, execv, (const char *path, char *const *arguments)) { return exec_file(path, 0, arguments, environ); }
WRAP(int, execvp, (const char *name, char *const *arguments)) { return exec_file(name, 1, arguments, environ); }

static int exec_list(const char *path, int searches, int has_environment, char *first, va_list *rest) {
    size_t count = 0;
    char **arguments;
    va_list counted;
    va_copy(counted, *rest);
    for (const char *argument = first; argument; argument = va_arg(counted, char *)) count++;
    va_end(counted);
    arguments = (char **)__builtin_alloca((count + 1) * sizeof *arguments);
    arguments[0] = first;
    for (size_t number = 1; number <= count; number++) arguments[number] = va_arg(*rest, char *);
    return exec_file(path, searches, arguments, has_environment ? va_arg(*rest, char **) : environ);
}

#define WRAP_EXEC_LIST(name, searches, has_environment)                                                                \
    WRAP(int, name, (const char *path, char *first, ...)) {                                                            \
        va_list rest;                                                                                                  \
        va_start(rest, first);                                                                                         \
        exec_list(path, searches, has_environment, first, &rest);                                                      \
        va_end(rest);                                                                                                  \
        return -1;                                                                                                     \
    }

WRAP_EXEC_LIST(execl, 0, 0)
WRAP_EXEC_LIST(execlp, 1, 0)
WRAP_EXEC_LIST(execle, 0, 1)

WRAP(int, fexecve, (int descriptor, char *const *arguments, char *const *environment)) {
    clean_path path;
    if (!is_programs_call() || !find_path_of_copy(descriptor, &path))
        return REAL(fexecve)(descriptor, arguments, environment);
    return exec_file(path.text, 0, arguments, environment);
}

#ifdef SYS_execveat
#define EXECVEAT_CALL SYS_execveat
#else
#define EXECVEAT_CALL -1
#endif

WRAP(WEAK int, execveat, (int at, const char *path, char *const *arguments, char *const *environment, int flags)) {
    place where;
    if (is_descriptor_meant(path, flags)) return wrap_fexecve(at, arguments, environment);
    if (resolve(at, path, how_for(flags) | FOR_CODE, &where) == ON_DISK)
        return (int)syscall(EXECVEAT_CALL, where.at, where.disk_path, arguments, environment, flags);
    if (where.kind == UNREACHABLE || where.kind == PACKED_LINK)
        return fail(where.kind == UNREACHABLE ? where.error : ELOOP);
    return exec_file(where.path.text, 0, arguments, environment);
}
