/* ---- Running the unpacked program on Windows --------------------------------------------------
 *
 * Windows cannot replace a process, so APP waits for the program, and passes its exit status on.
 */

#ifdef _WIN32

static wchar_t *widen(const char *text) {
    const int count = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = allocate((size_t)count * sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
    return wide;
}

static char *with_backslashes(char *path) {
    for (char *slash = path; (slash = strchr(slash, '/'));) *slash = '\\';
    return path;
}

/* As the C runtime reads it back: backslashes are doubled only before a quote. */
static const char *quote(const char *argument) {
    if (*argument && !strpbrk(argument, " \t\n\v\"")) return argument;
    char *quoted = allocate(2 * strlen(argument) + 3), *out = quoted;
    *out++ = '"';
    for (size_t backslashes = 0;; argument++) {
        if (*argument == '"' || !*argument)
            for (size_t count = backslashes + (*argument == '"'); count > 0; count--) *out++ = '\\';
        if (!*argument) break;
        backslashes = *argument == '\\' ? backslashes + 1 : 0;
        *out++ = *argument;
    }
    *out = '"';
    return quoted;
}

/* The caller's command line after its first word. It is passed on as it is, since programs split it in their own ways. */
static const wchar_t *callers_arguments(void) {
    const wchar_t *line = GetCommandLineW();
    for (int is_quoted = 0; *line && (is_quoted || (*line != L' ' && *line != L'\t')); line++)
        is_quoted ^= *line == L'"';
    return line;
}

static wchar_t *command_line(const char *program, const char *folder) {
    const char *ours = concatenate("\"", program, "\"");
    for (size_t at = 0; at < manifest.arguments.count; at++)
        ours = concatenate(ours, " ", quote(expand(manifest.arguments.items[at], folder)));
    const wchar_t *head = widen(ours), *tail = callers_arguments();
    wchar_t *line = allocate((wcslen(head) + wcslen(tail) + 1) * sizeof *line);
    return wcscat(wcscpy(line, head), tail);
}

static void set_variables(const char *folder) {
    for (size_t at = 0; at < manifest.variables.count; at++) {
        const char *variable = manifest.variables.items[at], *equals = strchr(variable, '=');
        if (equals)
            SetEnvironmentVariableW(widen(cut(variable, (size_t)(equals - variable))),
                                    widen(expand(equals + 1, folder)));
    }
}

/* The program shares our console, so it gets Ctrl+C too, and decides what follows. */
static BOOL WINAPI leave_to_program(DWORD event) {
    /* After any other event, Windows ends this process as soon as the handler returns. */
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
    return TRUE;
}

/* Ends the program if APP is killed. The programs that it starts are free to outlive both. */
static void tie_to_this_process(HANDLE process) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {0};
    const HANDLE job = CreateJobObjectW(NULL, NULL);
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_BREAKAWAY_OK | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK;
    if (job && SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits))
        AssignProcessToJobObject(job, process);
}

int main(void) {
    read_manifest();
    app_name = file_name(manifest.program);
    char *folder = with_backslashes(unpack_or_stop(""));
    const char *program = with_backslashes(concatenate(folder, "/", manifest.unpack));
    set_variables(folder);

    STARTUPINFOW startup;
    PROCESS_INFORMATION child;
    DWORD status = CANNOT_START;
    GetStartupInfoW(&startup);
    SetConsoleCtrlHandler(leave_to_program, TRUE);
    if (!CreateProcessW(widen(program), command_line(program, folder), NULL, NULL, TRUE, CREATE_SUSPENDED, NULL, NULL,
                        &startup, &child)) {
        char number[16];
        snprintf(number, sizeof number, "%lu", GetLastError());
        stop("cannot start ", program, ": Windows error ", number, NULL);
    }
    tie_to_this_process(child.hProcess);
    ResumeThread(child.hThread);
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
    ExitProcess(status);
}

#endif
