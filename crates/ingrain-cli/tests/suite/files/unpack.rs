//! `ingrain_unpack`, `Bundle::unpack`, and `--executable`.

use super::{SANITIZED, SOURCES, STRICT};
use crate::runtime::twin::{self, in_c_and_rust};
use crate::streams::prose;
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    in_c_and_rust!(suite, "host:linux sanitizers:cc":
        the_folder_is_named_by_the_hash_and_written_once,
        what_a_cleaner_took_or_cut_short_comes_back,
        many_processes_at_once_all_get_the_whole_folder,
        a_full_disk_or_damage_leaves_nothing,
        a_folder_that_others_can_write_to_is_passed_over,
        old_versions_go_unless_they_are_in_use,
        executable_files_follow_the_rule_through_an_update,
    );
    in_c_and_rust!(suite, "host:linux sanitizers:cc strace": a_kill_at_any_step_is_mended_by_the_next_run);
    cases!(suite, "host:linux cc cargo": c_and_rust_trust_and_spare_each_others_folders);
    cases!(suite, "host:linux x86_64-w64-mingw32-gcc wine": it_works_on_windows);
}

const ENVIRONMENT: &str = "export HOME=$PWD/home TMPDIR=$PWD/tmp; mkdir -p tmp; unset XDG_CACHE_HOME";

fn prepare_with(dir: &Scratch, compiler: &str) {
    dir.write("tree/bin/tool", "#!/bin/sh\necho ran\n");
    dir.write("tree/deep/größe/story", prose(1, 300_000));
    dir.write("tree/empty", "");
    let compile = format!("{compiler} {STRICT} -Irt '{SOURCES}/unpack.c' rt/ingrain_{{fs,inflate}}.c -o unpack.exe");
    dir.sh(&if twin::is_provided(dir) {
        "cp twin unpack.exe".into()
    } else {
        format!("ingrain runtime rt; {compile}")
    });
    dir.sh("ingrain pack tree -o a.ingrain --compress gzip --executable bin");
}

fn prepare(dir: &Scratch) {
    prepare_with(dir, &format!("cc {SANITIZED}"));
}

fn run(dir: &Scratch, script: &str) -> String {
    dir.sh(&format!("{ENVIRONMENT}; unpack() {{ ./unpack.exe \"${{1-a}}.ingrain\" game \"${{@:2}}\"; }}\n{script}"))
}

fn the_folder_is_named_by_the_hash_and_written_once(dir: &Scratch) {
    prepare(dir);
    let hash: String = dir.read("a.ingrain")[48..80].iter().map(|byte| format!("{byte:02x}")).collect();
    let top = dir.sh("pwd -P");
    let top = top.trim();
    assert_eq!(run(dir, "ulimit -n 16; unpack"), format!("{top}/home/.cache/game/{hash}\n"));
    assert_eq!(run(dir, "XDG_CACHE_HOME=$PWD/x/y unpack"), format!("{top}/x/y/game/{hash}\n"));
    assert_eq!(run(dir, "XDG_CACHE_HOME=relative unpack"), run(dir, "unpack"));
    let state = "diff -r tree $(unpack); find home -type f -printf '%i %T@\n'";
    assert_eq!(run(dir, state), run(dir, state));
    assert_eq!(run(dir, "$(unpack)/bin/tool; find home -type f -perm /111 -printf %f"), "ran\ntool");
    assert_eq!(run(dir, "for name in '' .. a/b; do ./unpack.exe a.ingrain \"$name\"; done"), "EINVAL\n".repeat(3));
}

fn what_a_cleaner_took_or_cut_short_comes_back(dir: &Scratch) {
    prepare(dir);
    let harms = ["rm -f bin/tool", "rm -rf deep", "chmod u+w bin/tool; truncate -s 3 bin/tool", "chmod -x bin/tool"];
    for harm in
        harms.into_iter().chain(["rm -f empty; mkdir -p empty/x", "rm -f empty; ln -s bin/tool empty", "rm -rf $PWD"])
    {
        assert_eq!(
            run(dir, &format!("(cd $(unpack); {harm}); diff -r tree $(unpack); $(unpack)/bin/tool")),
            "ran\n",
            "{harm}"
        );
    }
}

fn many_processes_at_once_all_get_the_whole_folder(dir: &Scratch) {
    prepare(dir);
    let script = "for n in {1..8}; do unpack a 'diff -r tree home/.cache/game/*' >out$n & pids+=($!); done
        for pid in ${pids[@]}; do wait $pid; done; sort -u out* | wc -l; ls -A home/.cache/game | tr -d . | sort -u | wc -l";
    assert_eq!(run(dir, script), "1\n1\n");
}

fn a_kill_at_any_step_is_mended_by_the_next_run(dir: &Scratch) {
    prepare_with(dir, "cc");
    for (call, times) in [("write", 3), ("mkdir", 7), ("chmod", 1), ("rename", 1), ("flock", 3)] {
        for when in 1..=times {
            let kill =
                format!("strace -o /dev/null -e inject=/^{call}:signal=KILL:when={when} ./unpack.exe a.ingrain game");
            let script = format!(
                "rm -rf home; if ({kill}; exit) 2>/dev/null; then echo survived; fi
                 for folder in home/.cache/game/*; do if [ -e $folder ]; then diff -r tree $folder; fi; done
                 diff -r tree $(unpack); $(unpack)/bin/tool; ls -A home/.cache/game | tr -d . | sort -u | wc -l"
            );
            assert_eq!(run(dir, &script), "ran\n1\n", "{call} {when}");
        }
    }
}

fn a_full_disk_or_damage_leaves_nothing(dir: &Scratch) {
    prepare(dir);
    assert_eq!(run(dir, "(trap '' XFSZ; ulimit -f 100; unpack); ls -A home/.cache/game"), "EFBIG\n");
    let mut bytes = dir.read("a.ingrain");
    bytes[5000] ^= 1;
    dir.write("damaged.ingrain", bytes);
    assert_eq!(run(dir, "unpack damaged; ls -A home/.cache/game"), "the bundle is damaged\n");

    let mut bytes = dir.read("a.ingrain");
    let at = bytes.windows(6).position(|window| window == b"empty\0").unwrap();
    bytes[at..at + 5].copy_from_slice(b"../up");
    dir.write("climbing.ingrain", bytes);
    assert_eq!(run(dir, "unpack climbing; ls -A home/.cache/game"), "EINVAL\n");
}

fn a_folder_that_others_can_write_to_is_passed_over(dir: &Scratch) {
    prepare(dir);
    let mut changes = vec!["chmod o+w", "chmod g+w"];
    changes.extend((dir.sh("id -u") == "0\n").then_some("chown 12345"));
    for change in changes {
        for folder in ["home", "home/.cache", "home/.cache/game", "home/.cache/game/*", "home/.cache/game/*/deep"] {
            let taken = run(dir, &format!("rm -rf home; unpack >/dev/null; {change} {folder}; unpack"));
            assert!(taken.contains("/tmp/ingrain-") && !taken.contains("/.cache/"), "{folder}: {taken}");
        }
    }
    run(dir, "rm -rf home; mkdir -p home/.cache other; ln -s ../../other home/.cache/game; unpack; rmdir other");
    run(dir, "rm -rf home; mkdir -m 1777 home; diff -r tree $(unpack)");
}

const VERSIONS: &str = "for n in {1..6}; do echo $n >version; ingrain pack version -o $n.ingrain; done";

fn old_versions_go_unless_they_are_in_use(dir: &Scratch) {
    prepare(dir);
    let script = format!(
        "{VERSIONS}; mkdir -p home/.cache/game/saves; echo mine >home/.cache/game/saves/version
         versions() {{ cat home/.cache/game/*/version | sort | xargs; }}
         unpack 1 'for n in 2 3 4 5 6; do sleep .02; ./unpack.exe $n.ingrain game; done' >/dev/null; versions
         sleep .02; unpack 4 >/dev/null; sleep .02; unpack 2 >/dev/null; versions"
    );
    assert_eq!(run(dir, &script), "1 4 5 6 mine\n2 4 6 mine\n");
}

fn c_and_rust_trust_and_spare_each_others_folders(dir: &Scratch) {
    prepare_with(dir, "cc");
    twin::provide(dir);
    dir.sh(VERSIONS);
    for [first, second] in [["twin", "unpack.exe"], ["unpack.exe", "twin"]] {
        let state = |program| run(dir, &format!("find $(./{program} a.ingrain game) -type f -printf '%p %i %m\\n'"));
        assert_eq!(state(first), state(second));
        let others = format!("for n in 2 3 4 5 6; do sleep .02; ./{second} $n.ingrain game; done");
        let script =
            format!("./{first} 1.ingrain game '{others}' >/dev/null; cat home/.cache/game/*/version; rm -rf home");
        assert_eq!(run(dir, &format!("({script}) | sort | xargs")), "1 4 5 6\n");
    }
}

fn executable_files_follow_the_rule_through_an_update(dir: &Scratch) {
    prepare(dir);
    dir.write("new", "new");
    dir.sh("chmod +x new; ingrain update a.ingrain --add bin/new=new other=new --remove bin/tool; ingrain extract a.ingrain -o out");
    assert_eq!(run(dir, "find out $(unpack) -type f -perm /111 -printf '%P\n'"), "bin/new\nbin/new\n");
    assert!(dir.sh("ingrain pack tree -o b.ingrain --executable tree/bin 2>&1").contains("try '/bin'"));
}

fn it_works_on_windows(dir: &Scratch) {
    prepare_with(dir, "x86_64-w64-mingw32-gcc");
    dir.sh(&format!("{VERSIONS}; mkdir local"));
    let batch = |lines: &str| {
        dir.write("run.bat", format!("@echo off\r\nset LOCALAPPDATA=local\r\nset TEMP=temp\r\n{lines}\r\n"));
        String::from_utf8_lossy(&dir.wine("cmd /c run.bat")).into_owned()
    };
    for harm in [
        "true",
        "rm -r local/game/*/deep",
        "truncate -s 1 local/game/*/bin/tool",
        "sed -i s/ran/RAN/ local/game/*/bin/tool",
    ] {
        dir.sh(harm);
        assert!(batch("unpack.exe a.ingrain game").contains("local/game/"));
        dir.sh("diff -r tree local/game/*");
    }
    let inodes = || dir.sh("find local -type f -printf '%i %C@\n'");
    let before = inodes();
    batch("unpack.exe a.ingrain game");
    assert_eq!(inodes(), before);
    dir.write("others.bat", "@for %%n in (2 3 4 5 6) do @unpack.exe %%n.ingrain game\r\n");
    batch("unpack.exe 1.ingrain game others.bat");
    assert_eq!(dir.sh("cat local/game/*/version | sort | xargs; ls local/game | wc -l"), "1 4 5 6\n4\n");
    dir.sh("chmod 777 local/game");
    assert_eq!(batch("unpack.exe a.ingrain game"), "EACCES\r\n");
    dir.sh("mkdir temp");
    assert!(batch("unpack.exe a.ingrain game").contains("temp/ingrain/game/"));

    dir.sh("chmod 700 local/game; ingrain pack README=version readme=unpack.exe -o case.ingrain; ingrain pack aux.txt=version -o device.ingrain");
    assert_eq!(batch("unpack.exe case.ingrain game\r\nunpack.exe device.ingrain game"), "?\r\nEINVAL\r\n");
}
