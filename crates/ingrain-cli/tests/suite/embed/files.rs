//! The output as a file: its permissions, and bytes that depend on nothing but the input.

use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux": permissions_follow_the_umask, a_link_to_the_output_stays_a_link);
    cases!(suite, "host:linux taskset": the_bytes_ignore_the_folder_the_clock_and_the_cores);
    cases!(suite, "host:linux strace taskset": a_file_system_may_refuse_every_short_cut, no_other_program_is_run);
}

fn permissions_follow_the_umask(dir: &Scratch) {
    dir.sh("echo 1 > f && chmod 500 f");
    for (umask, modes) in [("022", "644 644 644"), ("077", "600 600 600"), ("002", "664 664 664")] {
        dir.sh(&format!("umask {umask}; ingrain embed s{umask}=f -o f.o --depfile f.d"));
        assert_eq!(dir.sh("echo -n $(stat -c %a f.o f.h f.d)"), modes);
    }
}

fn a_link_to_the_output_stays_a_link(dir: &Scratch) {
    dir.sh("echo 1 > f && mkdir store && ln -s store/real.o soft.o && ingrain embed f -o soft.o");
    dir.sh("echo 2 > f && ingrain embed f -o soft.o && ingrain embed f && test -L soft.o && cmp f.o store/real.o");
}

/// Runs a command on the first core that this process may use.
const ONE_CORE: &str = "taskset -c $(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)";

fn the_bytes_ignore_the_folder_the_clock_and_the_cores(dir: &Scratch) {
    dir.write("a/big", noise(1, 9_000_001));
    dir.write("a/small", "1");
    dir.sh("cp -r a b && touch -t 200101010000 b/* && chmod 700 b/*");
    for flags in ["", "--updatable", "--section mine"] {
        dir.sh(&format!("cd a && ingrain embed big small -o one.o {flags}"));
        dir.sh(&format!("TZ=UTC-9 {ONE_CORE} ingrain embed \"$PWD\"/b/{{big,small}} -o two.o {flags}"));
        dir.sh("cmp a/one.o two.o && cmp a/one.h two.h");
    }
}

fn a_file_system_may_refuse_every_short_cut(dir: &Scratch) {
    dir.write("big", noise(1, 9_000_001));
    dir.sh("ingrain embed big && mkdir out");
    for fault in [
        "-e inject=fallocate:error=EOPNOTSUPP",
        "-e inject=copy_file_range:error=EXDEV",
        "-e inject=copy_file_range:retval=0",
        "-e inject=fallocate,copy_file_range,ioctl:error=ENOSYS",
        "-P \"$PWD/out\" -e inject=open,openat:error=EOPNOTSUPP",
    ] {
        dir.sh(&format!("umask 022; {ONE_CORE} strace -f -o log {fault} ingrain embed big -o out/big.o"));
        assert!(dir.text("log").contains("INJECTED"), "{fault}");
        let left = dir.sh("cmp big.o out/big.o && ls -A out && stat -c %a out/big.o");
        assert_eq!(left, "big.h\nbig.o\n644\n", "{fault}");
    }
}

fn no_other_program_is_run(dir: &Scratch) {
    dir.sh("echo 1 > f && strace -f -o log -e trace=execve ingrain embed f");
    assert_eq!(dir.text("log").matches("execve(").count(), 1);
}
