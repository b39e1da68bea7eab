/* Usage: probe [COMMAND OPERAND]...
 *
 * Prints one line for each command. In an operand, a leading ^ stands for the folder of /proc/self/exe. */
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <langinfo.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#ifdef WITH_NAMES
#include <netdb.h>
#include <pwd.h>
#endif
#ifdef WITH_TEXT
#include <iconv.h>
#include <locale.h>
#endif

#ifdef WITH_LIBRARY
const char *answer(void);
#endif

static void print_file(const char *path) {
    char line[256] = "";
    FILE *file = fopen(path, "r");
    if (file && fgets(line, sizeof line, file)) line[strcspn(line, "\n")] = '\0';
    puts(file ? line : strerror(errno));
    if (file) fclose(file);
}

static void print_folder(const char *path) {
    struct dirent **entries;
    const int count = scandir(path, &entries, NULL, alphasort);
    for (int at = 0; at < count; at++)
        if (entries[at]->d_name[0] != '.') printf("%s,", entries[at]->d_name);
    puts(count < 0 ? strerror(errno) : "");
}

static void print_descriptors(void) {
    for (int descriptor = 0; descriptor < 1024; descriptor++)
        if (fcntl(descriptor, F_GETFD) >= 0) printf("%d,", descriptor);
    puts("");
}

static void run(const char *command, const char *operand, char **rest) {
#define IS(name) (strcmp(command, name) == 0)
    char text[PATH_MAX] = "";
    if (IS("say")) puts(operand);
    if (IS("read")) print_file(operand);
    if (IS("list")) print_folder(operand);
    if (IS("write")) puts(close(creat(operand, 0644)) == 0 ? "written" : "refused");
    if (IS("variable")) puts(getenv(operand) ? getenv(operand) : "unset");
    if (IS("link")) puts(readlink(operand, text, sizeof text - 1) > 0 ? text : strerror(errno));
    if (IS("descriptors")) print_descriptors();
    if (IS("process")) printf("%d\n", (int)getpid());
    if (IS("exit")) exit(atoi(operand));
    if (IS("raise")) raise(atoi(operand));
    if (IS("system")) printf("%d\n", system(operand));
    if (IS("exec")) {
        execv(operand, rest - 1);
        puts(strerror(errno));
    }
    if (IS("daemon"))
        for (int descriptor = 3; descriptor < 4096; descriptor++) syscall(SYS_close, descriptor);
    if (IS("user")) puts(geteuid() != 0 || setuid((uid_t)atoi(operand)) == 0 ? "ordinary" : strerror(errno));
    if (IS("raw")) {
        /* As Go does: the C library sees neither call. */
        syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", text, sizeof text / 2);
        strcpy(strrchr(text, '/') + 1, operand);
        const int descriptor = (int)syscall(SYS_openat, AT_FDCWD, text, O_RDONLY);
        memset(text, 0, sizeof text);
        puts(read(descriptor, text, sizeof text - 1) > 0 ? text : "absent");
        close(descriptor);
    }
#ifndef STATIC
    if (IS("load")) {
        void *library = dlopen(operand, RTLD_NOW);
        puts(library ? ((const char *(*)(void))dlsym(library, "answer"))() : dlerror());
    }
#endif
#ifdef WITH_LIBRARY
    Dl_info found;
    if (IS("call")) puts(answer());
    if (IS("where")) puts(dladdr(answer(), &found) ? found.dli_fname : "nowhere");
#endif
#ifdef WITH_NAMES
    struct addrinfo *address;
    if (IS("account")) puts(getpwnam(operand) ? getpwnam(operand)->pw_dir : "nobody");
    if (IS("host") && getaddrinfo(operand, NULL, NULL, &address) == 0)
        getnameinfo(address->ai_addr, address->ai_addrlen, text, sizeof text, NULL, 0, NI_NUMERICHOST);
    if (IS("host")) puts(text);
#endif
#ifdef WITH_TEXT
    if (IS("charset")) puts(setlocale(LC_ALL, "") ? nl_langinfo(CODESET) : "no locale");
    if (IS("convert")) {
        char in[] = "\xe4", *from = in, *to = text;
        size_t left = 1, room = sizeof text;
        const iconv_t converter = iconv_open("UTF-8", operand);
        puts(converter == (iconv_t)-1 || iconv(converter, &from, &left, &to, &room) != 0 ? "cannot convert" : text);
    }
#endif
}

int main(int argc, char **argv) {
    char folder[PATH_MAX] = "", path[2 * PATH_MAX];
    if (readlink("/proc/self/exe", folder, sizeof folder - 1) > 0) *strrchr(folder, '/') = '\0';
    setvbuf(stdout, NULL, _IONBF, 0);
    for (int at = 1; at + 1 < argc; at += 2) {
        snprintf(path, sizeof path, "%s%s", folder, argv[at + 1] + (argv[at + 1][0] != '\0'));
        if (strcmp(argv[at], "name") == 0) puts(argv[0]);
        run(argv[at], argv[at + 1][0] == '^' ? path : argv[at + 1], argv + at + 2);
    }
    return 0;
}
