/* Usage: jail ROOT PROGRAM [ARGUMENT...]
 *
 * Runs a program as an ordinary user in a read-only root, with /proc and a few devices. If the root has a folder `work`,
 * that is writable, and the program starts there. If it has `tmp`, that is a new file system, noexec with $NOEXEC.
 * With $AS_ROOT, a caller that is root stays root. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { ORDINARY_USER = 4242 };

static void check(int result, const char *what) {
    if (result >= 0) return;
    perror(what);
    exit(125);
}

static void write_setting(const char *path, const char *format, unsigned id) {
    const int descriptor = open(path, O_WRONLY);
    check(dprintf(descriptor, format, id, id), path);
    close(descriptor);
}

static void bind_from_outside(const char *path) { check(mount(path, path + 1, NULL, MS_BIND | MS_REC, NULL), path); }

int main(int argc, char **argv) {
    static const char *const devices[] = {"/dev/null", "/dev/zero", "/dev/urandom"};
    const unsigned user = geteuid(), group = getegid();
    struct statvfs outside;
    if (argc < 3) return 125;
    check(unshare(CLONE_NEWNS | (user ? CLONE_NEWUSER : 0)), "unshare");
    if (user) {
        write_setting("/proc/self/setgroups", "deny", 0);
        write_setting("/proc/self/uid_map", "%u %u 1", user);
        write_setting("/proc/self/gid_map", "%u %u 1", group);
    }
    check(mount(NULL, "/", NULL, MS_PRIVATE | MS_REC, NULL), "/");
    check(mount(argv[1], argv[1], NULL, MS_BIND, NULL), argv[1]);
    check(chdir(argv[1]), argv[1]);
    mkdir("proc", 0755);
    mkdir("dev", 0755);
    bind_from_outside("/proc");
    for (size_t at = 0; at < sizeof devices / sizeof *devices; at++) {
        close(open(devices[at] + 1, O_CREAT | O_RDONLY, 0644));
        bind_from_outside(devices[at]);
    }
    const int has_work = mount("work", "work", NULL, MS_BIND, NULL) == 0;
    if (has_work && !user) check(chown("work", ORDINARY_USER, ORDINARY_USER), "work");
    if (access("tmp", F_OK) == 0) check(mount("none", "tmp", "tmpfs", getenv("NOEXEC") ? MS_NOEXEC : 0, NULL), "tmp");
    /* A user namespace may not clear the flags that the mount came with. */
    check(statvfs(".", &outside), ".");
    check(mount(NULL, ".", NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | (outside.f_flag & (ST_NOSUID | ST_NODEV)), NULL),
          ".");
    check(chroot("."), "chroot");
    check(chdir(has_work ? "/work" : "/"), "chdir");
    if (!user && !getenv("AS_ROOT"))
        check(setgroups(0, NULL) | setgid(ORDINARY_USER) | setuid(ORDINARY_USER), "setuid");
    for (int descriptor = 3; descriptor < 1024; descriptor++) close(descriptor);
    execv(argv[2], argv + 2);
    check(-1, argv[2]);
}
