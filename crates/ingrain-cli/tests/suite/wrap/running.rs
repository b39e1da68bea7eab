//! What a wrapped program sees.

use super::{GLIBC, SOURCES, run};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, GLIBC:
        relative_inputs_lie_beside_the_program_with_no_writable_folder,
        absolute_inputs_are_closed_and_the_folders_above_show_the_disk,
        the_users_own_file_wins_in_the_working_folder,
        arguments_and_variables_apply_only_when_the_app_starts,
        streams_status_signals_and_the_process_are_the_programs_own,
        it_can_be_moved_renamed_linked_to_and_stripped,
        packed_programs_and_scripts_see_the_same_files,
        a_packed_child_finds_relative_files_where_its_parent_does,
        relative_files_stay_out_of_the_users_other_folders,
        a_child_starts_in_the_folder_that_a_descriptor_names,
        a_program_of_the_hosts_gets_the_working_folder_once_the_disk_has_it,
        the_trace_says_where_each_path_led,
        an_unpacked_dynamic_program_finds_real_files,
    );
    let needs = &format!("{GLIBC} links:cc,-static");
    cases!(suite, needs: a_static_program_is_unpacked_and_stays_one_process);
}

fn relative_inputs_lie_beside_the_program_with_no_writable_folder(dir: &Scratch) {
    dir.write("build/data/a", "packed");
    let said = run(
        dir,
        "probe build/game; probe build/fixed -no-pie; mkdir build/data/empty; ln -s a build/data/b
         wrap build/game build/data; bare read ^/data/a list ^ list ^/data link ^/data/b write ^/data/new descriptors -
         wrap build/fixed build/data; bare read ^/data/a
         (cd build; ingrain wrap game . -o ../root/app --compress none); bare read /proc/ingrain/data/a",
    );
    assert_eq!(said, "packed data,game, a,b,empty, a refused 0,1,2, packed packed");
}

fn absolute_inputs_are_closed_and_the_folders_above_show_the_disk(dir: &Scratch) {
    dir.write("share/game/level", "packed");
    let said = run(
        dir,
        "probe game; ln -s share/game alias; wrap $PWD/game $PWD/alias
         echo changed > share/game/level; touch share/game/later share/beside
         root/app read $PWD/alias/level list share/game list $PWD/share write share/game/new write share/new
         bare read $PWD/alias/level read $PWD/share/game/level name - link /proc/self/exe | sed s,$PWD,,",
    );
    assert_eq!(said, "packed level, beside,game, refused written packed packed /game /game");
}

fn the_users_own_file_wins_in_the_working_folder(dir: &Scratch) {
    dir.write("defaults", "packed");
    let said = run(
        dir,
        "probe game; wrap game .cwd/settings=defaults; mkdir elsewhere; cd elsewhere
         ../root/app read settings; echo mine > settings; ../root/app read settings",
    );
    assert_eq!(said, "packed mine");
}

fn arguments_and_variables_apply_only_when_the_app_starts(dir: &Scratch) {
    dir.write("data", "packed");
    let said = run(
        dir,
        "probe game; wrap game data --arg read --arg {app}/data --arg say --arg -x --env MODE=a=b --env EMPTY=
         bare MODE=callers OTHER=kept variable MODE variable OTHER exec /proc/self/exe say again variable MODE",
    );
    assert_eq!(said, "packed -x a=b kept again a=b");
}

fn streams_status_signals_and_the_process_are_the_programs_own(dir: &Scratch) {
    let said = run(
        dir,
        r#"probe game; wrap game; echo piped | root/app read /dev/stdin say '' say 'two words'
           root/app exit 7 || echo $?
           (root/app raise 15 || echo $?) 2> /dev/null
           sh -c 'echo $$; exec root/app process -' | uniq | wc -l
           root/app read /proc/self/comm; diff <(./game descriptors - <&-) <(root/app descriptors - <&-)"#,
    );
    assert_eq!(said, "piped  two words 7 143 1 game");
}

fn it_can_be_moved_renamed_linked_to_and_stripped(dir: &Scratch) {
    dir.write("data", "packed");
    let said = run(
        dir,
        "probe game; wrap game data; rm data game; mkdir 'a b'; mv root/app 'a b/other'; ln -s 'a b/other' soft
         ln 'a b/other' hard; strip -o root/app hard
         ./soft read ^/data; ./hard exec ^/game read ^/data; bare read ^/data; ingrain verify root/app > /dev/null",
    );
    assert_eq!(said, "packed packed packed");
}

fn packed_programs_and_scripts_see_the_same_files(dir: &Scratch) {
    dir.write("tools/data", "packed");
    dir.write("tools/script", "#!/bin/sh\nread line < \"${0%/*}/data\"; echo script $line\n");
    let said = run(
        dir,
        r#"probe game; probe tools/helper; ln -s helper tools/alias; chmod +x tools/script
           wrap game tools /bin/sh --env 'TOOLS={app}/tools'
           bare exec ^/tools/alias read ^/data link /proc/self/exe
           bare exec ^/tools/script
           bare system 'cd $TOOLS; ./helper read data; exit 1' exec ^/tools/data"#,
    );
    assert_eq!(said, "packed /proc/ingrain/tools/helper script packed packed 256 Permission denied");
}

fn a_packed_child_finds_relative_files_where_its_parent_does(dir: &Scratch) {
    dir.write("data/a", "packed\n");
    run(dir, "wrap $(type -P bash cat ls) .cwd/data=data; mkdir -p start/below elsewhere");
    for (moves, file, names) in [
        ("cd .", "data/a", " below data"),
        ("cd data", "a", " a"),
        ("cd below", "../data/a", ""),
        ("cd ../elsewhere", "data/a", ""),
        ("cd ../elsewhere; cd data", "a", " a"),
        ("cd ../elsewhere; cd data; cd ../../start/below", "$OLDPWD/a", ""),
    ] {
        let commands = format!("{moves}; read line < {file}; echo $line *; cat {file}; ls");
        let said = run(dir, &format!("cd start; ../root/app -O nullglob -c '{commands}'"));
        assert_eq!(said, format!("packed{names} packed{names}"), "{commands}");
    }
    assert_eq!(run(dir, "cd start; ../root/app -c 'cd below; cat data/a'"), "packed");
}

fn relative_files_stay_out_of_the_users_other_folders(dir: &Scratch) {
    dir.write("data/a", "packed");
    dir.write("start/below/data/mine", "");
    let said = run(
        dir,
        "wrap $(type -P bash) .cwd/data=data; mkdir gone; cd start
         ../root/app -c 'cd below; echo data/*; cd ../../gone; test -e data/a; cd ..; rm -r gone; test ! -e gone/data/a'",
    );
    assert_eq!(said, "data/mine");
}

fn a_child_starts_in_the_folder_that_a_descriptor_names(dir: &Scratch) {
    dir.write("data/a", "packed\n");
    dir.write("start/other/a", "mine\n");
    let said = run(
        dir,
        &format!(
            "cc -Wall '{SOURCES}/spawning.c' -o spawning; cat=$(type -P cat); wrap spawning $cat .cwd/data=data
             cd start; ../root/app . data $cat a; ../root/app data ../other $cat a"
        ),
    );
    assert_eq!(said, "packed mine");
}

fn a_program_of_the_hosts_gets_the_working_folder_once_the_disk_has_it(dir: &Scratch) {
    dir.write("data/a", "packed");
    let said = run(
        dir,
        "wrap $(type -P bash) .cwd/data=data; mkdir start; cd start; ../root/app -c 'cd data; echo mine > new; cat new; ls'",
    );
    assert_eq!(said, "mine new");
}

fn the_trace_says_where_each_path_led(dir: &Scratch) {
    dir.write("in", "");
    dir.write("out", "");
    let said = run(
        dir,
        "probe game; wrap game $PWD/in; INGRAIN_TRACE=$PWD/trace root/app read $PWD/in read $PWD/out read $PWD/no > log
         grep $PWD trace | sed \"s,\t$PWD,,\"",
    );
    assert_eq!(said, "packed/in disk/out missing/no");
}

fn an_unpacked_dynamic_program_finds_real_files(dir: &Scratch) {
    dir.write("data", "packed");
    let said = run(
        dir,
        r#"library libone.so -DTEXT=one; probe game -DWITH_LIBRARY -L. -lone '-Wl,-rpath,$ORIGIN'
           wrap game data --unpack --arg say --arg first; rm data libone.so; mkdir root/tmp
           bare raw data call - exec /proc/self/exe raw data descriptors -
           sh -c 'echo $$; exec root/app process -' | sort -u | wc -l
           echo real > data; wrap /bin/bash data --unpack --env A={app}; root/app -c 'cd $A; /bin/cat data'"#,
    );
    assert_eq!(said, "first packed one packed 0,1,2, 2 real");
}

fn a_static_program_is_unpacked_and_stays_one_process(dir: &Scratch) {
    dir.write("data", "packed");
    let said = run(
        dir,
        "probe game -static -DSTATIC; wrap game data --env AT={app}; rm data
         sh -c 'echo $$; exec root/app process -' | uniq | wc -l
         bare say - 2>&1 || echo $?; mkdir root/tmp; bare read ^/data descriptors -",
    );
    let refusal = "/app: cannot unpack into a cache folder: No such file or directory; set XDG_CACHE_HOME to a folder";
    assert_eq!(said, format!("1 {refusal} of your own 127 packed 0,1,2,"));
}
