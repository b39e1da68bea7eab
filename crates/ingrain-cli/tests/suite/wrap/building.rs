//! What goes into a wrapped program, and what is refused.

use super::{GLIBC, run, script};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, GLIBC:
        it_needs_no_compiler_and_gives_the_same_bytes_anywhere,
        the_other_commands_read_it,
        a_dry_run_says_why_each_file_is_in,
        the_choice_of_files_spares_what_the_program_needs,
        a_dictionary_serves_the_program,
        what_cannot_run_is_refused_with_the_reason,
        a_sysroot_keeps_its_own_links_and_an_old_loader_is_refused,
        ingrains_library_loads_into_the_oldest_glibc_that_is_accepted,
    );
    let needs = &format!("{GLIBC} make");
    cases!(suite, needs: make_wraps_again_when_a_library_changes);
    let needs = &format!("{GLIBC} cmake ninja");
    cases!(suite, needs: cmake_wraps_a_target_with_its_libraries);
}

fn it_needs_no_compiler_and_gives_the_same_bytes_anywhere(dir: &Scratch) {
    dir.write("one/data/a", "packed");
    let said = run(
        dir,
        "probe one/game; cp -r one two; touch -d 2001-01-01 two/data/a; ingrain=$(command -v ingrain)
         (cd one; env -i $ingrain wrap game data -o ../first); PATH= $ingrain wrap two/data/../game ./two/data/ -o second
         cmp first second; ./first read ^/data/a
         ingrain extract first -o all; (( $(stat -c %s first) < $(cat $(find all -type f) | wc -c) * 2 / 3 ))",
    );
    assert_eq!(said, "packed");
}

fn the_other_commands_read_it(dir: &Scratch) {
    dir.write("data/a", "old");
    dir.write("new", "new");
    let said = run(
        dir,
        "probe game; wrap game data; ingrain verify root/app > /dev/null; ingrain list root/app | grep -c libc.so.6
         ingrain cat root/app game | cmp - game; ingrain extract root/app -o out; out/game read ^/data/a
         ingrain cat root/app .ingrain/LICENSE-NOTICES.txt | grep -c '= Zstandard ='
         ingrain update root/app data/a=new data/b=new --add; bare read ^/data/a list ^/data",
    );
    assert_eq!(said, "1 old 1 new a,b,");
}

fn a_dry_run_says_why_each_file_is_in(dir: &Scratch) {
    dir.write("data/a", "1234");
    dir.write("data/b", "");
    let said = run(dir, "probe game; wrap game data --exclude b --dry-run --depfile rule");
    for part in ["in  game  (the program; from game, ", "in  data/a  (an input; from data/a, 4", "out data/b"] {
        assert!(said.contains(part), "{part} is not in {said}");
    }
    assert!(said.contains("libc.so.6  (needed by game; from /") && said.contains("(the loader; from /"), "{said}");
    assert!(!dir.path("root/app").exists() && !dir.path("rule").exists());
}

fn the_choice_of_files_spares_what_the_program_needs(dir: &Scratch) {
    dir.write("build/a.txt", "packed");
    dir.write("build/a.o", "");
    let said = run(
        dir,
        "probe build/game -DWITH_TEXT; wrap build/game build --include '*.txt' --exclude gconv
         bare list ^; ingrain list root/app | grep -c -e gconv -e libc.so.6",
    );
    assert_eq!(said, "a.txt,game, 1");
}

fn a_dictionary_serves_the_program(dir: &Scratch) {
    for number in 0..200 {
        dir.write(
            format!("data/{number}"),
            format!("record {number} holds the same long words as the others do, {number}"),
        );
    }
    let said = run(
        dir,
        "probe game; wrap game data; plain=$(stat -c %s root/app); wrap game data --dictionary
         (( plain != $(stat -c %s root/app) )); bare read ^/data/7",
    );
    assert_eq!(said, "record 7 holds the same long words as the others do, 7");
}

fn what_cannot_run_is_refused_with_the_reason(dir: &Scratch) {
    dir.write("script", "#!/bin/sh\necho ran\n");
    dir.write("data/.env", "KEY=1");
    let fixtures = Scratch::repository().join("crates/ingrain-cli/tests/fixtures/patchers");
    run(dir, "probe game; library lib.so; install -D -m 4755 game helpers/raised; head -c 2000 game > cut");
    let refuses = |arguments: &str, status, words: &[&str]| {
        dir.refuses(&script(&format!("ingrain wrap {arguments} -o app")), status, words);
    };
    let mach_o = dir.sh(&format!("LC_ALL=C grep -rlaP '^\\xcf\\xfa\\xed\\xfe' '{}' | sed -n 1p", fixtures.display()));
    refuses(&format!("'{}'", mach_o.trim()), 1, &["Mach-O"]);
    refuses("helpers/raised", 1, &["helpers/raised", "setuid"]);
    refuses("game helpers", 1, &["raised", "setuid", "--exclude"]);
    refuses("lib.so", 1, &["lib.so", "is a library"]);
    refuses("cut", 1, &["cut", "damaged"]);
    refuses("data", 1, &["data", "not a file"]);
    refuses("script", 1, &["is a script", "ingrain wrap /bin/sh script=script --arg {app}/script"]);
    run(dir, "probe a:b/game '-Wl,-rpath,$ORIGIN'");
    refuses("a:b/game script", 1, &["a:b", "colon"]);
    refuses("game absent", 1, &["absent"]);
    refuses("game data", 1, &[".env", "--allow-secret"]);
    refuses("game $PWD/script --unpack", 1, &["script", "--unpack", ".root/"]);
    refuses("game .cwd/a=script --unpack", 1, &[".cwd/a"]);
    refuses("game game=script", 1, &["would both be 'game'"]);
    refuses("game --env NAME", 2, &["NAME=VALUE"]);
    refuses("game --compress gzip", 1, &["gzip", "zstd"]);
    refuses("game --library-path absent", 1, &["absent"]);
    refuses("game script --depfile script", 1, &["script"]);
    dir.refuses("ingrain wrap game -o game", 1, &["is an input too"]);
    assert_eq!(run(dir, "wrap /bin/sh script=script --arg {app}/script; bare"), "ran");
}

fn a_sysroot_keeps_its_own_links_and_an_old_loader_is_refused(dir: &Scratch) {
    dir.write("system/etc/passwd", "the system's own");
    let said = run(
        dir,
        "probe game; wrap game; ingrain extract root/app -o all; cp -a all/.root/. system; install -D game system/opt/game
         loader=$(readelf -l game | grep -o '/.*ld-linux[^]]*'); install -D $(readlink -f $loader) loader
         rm -rf system${loader%/*}; install -D loader system$loader
         mkdir system/opt/data; ln -s /etc/passwd system/opt/data/link; ln -s /absent system/opt/data/dangling
         wrap /opt/game /opt/data --sysroot system; bare read /opt/data/link link /opt/data/dangling
         LC_ALL=C sed -i 's/release version 2.[0-9][0-9]/release version 2.28/' $(find system -name libc.so.6)",
    );
    assert_eq!(said, "the system's own /absent");
    dir.refuses("ingrain wrap /opt/game --sysroot system -o app", 1, &["glibc 2.28", "2.34"]);
}

fn ingrains_library_loads_into_the_oldest_glibc_that_is_accepted(dir: &Scratch) {
    let newest = run(
        dir,
        "probe game; wrap game; ingrain cat root/app .ingrain/wrap.so > ours.so
         { echo GLIBC_2.34; readelf -V ours.so | grep -o 'GLIBC_[0-9.]*[0-9]'; } | sort -V | tail -1",
    );
    assert_eq!(newest, "GLIBC_2.34");
}

fn make_wraps_again_when_a_library_changes(dir: &Scratch) {
    dir.write("Makefile", "app:\n\t@ingrain wrap game data -o app --depfile app.d --compress none\n-include app.d\n");
    dir.write("data/a", "");
    let said = run(
        dir,
        r"library libone.so -DTEXT=old; probe game -DWITH_LIBRARY -L. -lone '-Wl,-rpath,$ORIGIN'
          make; make -q; ./app call -; library libone.so -DTEXT=new; make; ./app call -
          touch data/b; make; make -q; ./app list ^/data",
    );
    assert_eq!(said, "old new a,b,");
}

fn cmake_wraps_a_target_with_its_libraries(dir: &Scratch) {
    dir.write("data/a", "old");
    dir.write("CMakeLists.txt", include_str!("project.cmake"));
    let said = run(
        dir,
        &format!(
            "cp '{0}/probe.c' '{0}/library.c' .; ingrain runtime runtime
             cmake -G Ninja -B build -Dingrain_DIR=$PWD/runtime/cmake > log; ninja -C build > log
             cp build/wrapped/game root/app; bare call -
             ninja -C build | grep -c 'no work'; echo new > data/a; ninja -C build > log; build/wrapped/game",
            super::SOURCES
        ),
    );
    assert_eq!(said, "old one 1 new");
}
