//! Which cache `ingrain_unpack` takes, and which files it trusts there.

use super::{SOURCES, STRICT};
use crate::runtime::twin::{self, in_c_and_rust};
use crate::streams::prose;
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    in_c_and_rust!(suite, "host:linux cc":
        a_file_that_was_edited_or_never_synced_is_written_again,
        without_a_private_home_the_temporary_folder_serves,
        a_daemon_that_closes_its_descriptors_keeps_its_folder,
        a_program_that_runs_from_the_folder_keeps_it,
    );
    cases!(suite, "host:linux cc": one_part_is_unpacked_alone_and_leaves_no_descriptor);
    in_c_and_rust!(suite, "host:linux cc strace": every_file_is_synced_before_it_gets_its_name);
    in_c_and_rust!(suite, "host:linux cc unshare setpriv mount":
        a_cache_that_is_noexec_read_only_or_full_is_passed_over,
        a_user_namespace_has_a_cache_and_trusts_no_other_user,
    );
    for compiler in ["cc", "musl-gcc"] {
        let name = format!("files::cache::skipping_through_a_compressed_file_decodes_it_once::{compiler}");
        suite.add(&name, &format!("host:linux {compiler}"), move |dir| skipping_decodes_once(dir, compiler));
    }
}

fn prepare(dir: &Scratch) {
    dir.write("tree/bin/tool", "#!/bin/sh\necho ran\n");
    dir.write("tree/deep/er/story", "once");
    dir.write("tree/top", "top");
    if twin::is_provided(dir) {
        dir.sh("mkdir home tmp; cp twin app; ingrain update app --add tree");
        return;
    }
    dir.sh(&format!(
        "mkdir home tmp; ingrain runtime .; ingrain pack tree -o assets.o --executable bin
         cc {STRICT} -I. -c '{SOURCES}/cache.c' ingrain_fs.c; cc cache.o ingrain_fs.o assets.o -o app"
    ));
}

/// `where` gives the cache that the program took, if the files there are right.
fn run(dir: &Scratch, script: &str) -> String {
    dir.sh(&format!(
        r#"cd -P .; export HOME=$PWD/home TMPDIR=$PWD/tmp; unset XDG_CACHE_HOME
        where() {{ folder=$("$@" ./app); diff -r tree $folder; folder=${{folder#$PWD/}}; echo ${{folder%/game/*}}; }}
        export -f where
        {script}"#
    ))
    .replace(&format!("ingrain-{}", dir.sh("id -u").trim()), "ingrain-UID")
}

/// After a power cut, a file of the 0.1 runtime may be zeros of the right size. Its time is that of its last write.
fn a_file_that_was_edited_or_never_synced_is_written_again(dir: &Scratch) {
    prepare(dir);
    let script = r"folder=$(./app); chmod -R u+w $folder; exec 3<$folder/top
        printf '\0\0\0\0' >$folder/deep/er/story; printf TOP >$folder/top; where; ls -A home/.cache/game | wc -l
        cat <&3";
    assert_eq!(run(dir, script), "home/.cache\n2\nTOP");
}

fn every_file_is_synced_before_it_gets_its_name(dir: &Scratch) {
    prepare(dir);
    let calls = r"strace -o calls -e trace=write,fsync,syncfs,/^rename ./app >/dev/null
        sed -En '/^write.1,/d; s/^(write|fsync|syncfs|rename).*/\1/p' calls | xargs";
    assert_eq!(run(dir, calls), format!("{}rename\n", "write fsync ".repeat(3)));
    assert_eq!(run(dir, calls), "\n");
    assert!(run(dir, &format!("rm -f $(./app)/top; {calls}")).starts_with("write fsync rename"));

    dir.sh("for n in {1..50}; do echo $n >tree/$n; done; ingrain update app --add tree");
    let many = run(dir, calls);
    assert!(many.ends_with("write write syncfs rename\n"), "{many}");
}

fn without_a_private_home_the_temporary_folder_serves(dir: &Scratch) {
    prepare(dir);
    for before in ["unset HOME", "HOME=/dev/null/none", "(umask 002; mkdir home/.cache)"] {
        assert_eq!(run(dir, &format!("{before}; where")), "tmp/ingrain-UID\n", "{before}");
    }
    assert_eq!(run(dir, "ls -A home/.cache; chmod g-w home/.cache; XDG_CACHE_HOME=/dev/null where"), "home/.cache\n");

    let taken = run(dir, "unset HOME; chmod 777 tmp/*; where; where; ls tmp | wc -l");
    let [first, second, "2"] = taken.lines().collect::<Vec<_>>()[..] else { panic!("{taken}") };
    assert!(first == second && first.starts_with("tmp/ingrain-UID-"), "{taken}");
}

fn a_cache_that_is_noexec_read_only_or_full_is_passed_over(dir: &Scratch) {
    prepare(dir);
    for options in ["noexec", "ro", "size=4k"] {
        let script = format!(
            "unshare -Urm bash -ec 'mount -t tmpfs -o {options},mode=700 none home; where; $(./app)/bin/tool' | tr -d 0"
        );
        assert_eq!(run(dir, &script), "tmp/ingrain-\nran\n", "{options}");
    }
}

/// In the namespace, root and every other user seem to be the same one. Only root can set up the other user.
fn a_user_namespace_has_a_cache_and_trusts_no_other_user(dir: &Scratch) {
    prepare(dir);
    let is_root = dir.sh("id -u") == "0\n";
    let user = if is_root { "setpriv --reuid 12345 --regid 12345 --clear-groups" } else { "" };
    if is_root {
        dir.sh("chown -R 12345 .");
    }
    for unshare in ["unshare -Ur", "unshare -U"] {
        assert_eq!(run(dir, &format!("where {user} {unshare}")), "home/.cache\n");
        for folder in ["home", "home/.cache/game"].iter().filter(|_| is_root) {
            let script =
                format!("chmod -R a+rX home; chown 23456 {folder}; where {user} {unshare}; chown 12345 {folder}");
            assert!(run(dir, &script).starts_with("tmp/"), "{unshare} {folder}");
        }
    }
}

fn a_daemon_that_closes_its_descriptors_keeps_its_folder(dir: &Scratch) {
    prepare(dir);
    let script = "for n in 1 2 3 4; do echo $n >top; cp app app$n; ingrain update app$n top=top; done
        folder=$(./app daemon 'for n in 1 2 3 4; do sleep .02; ./app$n >/dev/null; done'); diff -r tree $folder
        ./app4 >/dev/null; test ! -e $folder; ls -A home/.cache/game | wc -l";
    assert_eq!(run(dir, script), "6\n");
}

fn a_program_that_runs_from_the_folder_keeps_it(dir: &Scratch) {
    prepare(dir);
    let script = r#"for n in 1 2 3 4; do echo $n >top; cp app app$n; ingrain update app$n top=top; done
        ingrain update app --add bin/bash=$BASH; folder=$(./app)
        $folder/bin/bash -c 'for n in 1 2 3 4; do sleep .02; ./app$n >/dev/null; done; true'; cat $folder/top"#;
    assert_eq!(run(dir, script), "top");
}

fn one_part_is_unpacked_alone_and_leaves_no_descriptor(dir: &Scratch) {
    prepare(dir);
    let files = |part| run(dir, &format!("find $(./app part {part}) -type f -printf '%P %m\n' | sort"));
    assert_eq!(files("deep"), "deep/er/story 400\n");
    assert_eq!(files("bin/tool"), "bin/tool 500\ndeep/er/story 400\n");
    assert_eq!(run(dir, "./app part absent; where"), "not found\nhome/.cache\n");
}

fn skipping_decodes_once(dir: &Scratch, compiler: &str) {
    dir.write("tree/story", prose(1, 1_500_000));
    let restarts = dir.sh(&format!(
        "ingrain runtime .; ingrain pack tree -o assets.o --compress gzip --standalone
         {compiler} {STRICT} -O1 -I. '{SOURCES}/seeking.c' ingrain_inflate.c assets.o; ./a.out"
    ));
    assert!(restarts.parse::<u32>().unwrap() <= 4, "the decoder started {restarts} times");
}
