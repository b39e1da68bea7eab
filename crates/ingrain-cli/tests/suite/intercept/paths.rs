//! Where the files lie, and who wins: the bundle or the disk.

use super::{Comparison, OWN_CACHE, PROGRAMS, build, link, without_cache, write_tree};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux cc":
        packed_files_are_read_only_and_other_names_are_the_disks,
        under_a_relative_path_the_users_files_win_and_writes_are_kept,
        files_can_be_made_in_the_folders_on_the_way,
        a_relative_path_follows_the_working_folder,
        a_packed_working_folder_lasts_and_leads_direct_calls_nowhere,
        origin_is_the_programs_folder_wherever_that_is_moved,
        shared_libraries_see_it_before_main_in_threads_and_after_fork,
        several_bundles_share_a_program_and_an_update_shows,
        a_link_an_encoding_a_size_limit_and_a_small_stack_are_honoured,
        any_text_can_be_the_path,
        a_trace_says_where_each_path_was_found,
        a_large_file_is_copied_once_and_descriptors_stay_bounded,
    );
    cases!(suite, "host:linux c++": the_cxx_library_reads_and_walks_it);
}

fn packed_files_are_read_only_and_other_names_are_the_disks(dir: &Scratch) {
    build(dir, "writing.c", "$PWD/share/data", "");
    assert_eq!(dir.sh("./app refused; find share -type f"), "share/data/sub/deep/saves/one\n");
}

fn under_a_relative_path_the_users_files_win_and_writes_are_kept(dir: &Scratch) {
    build(dir, "writing.c", "share/data", "");
    let saved =
        dir.sh("mkdir -p share/data; echo mine >share/data/b; ./app users_own; find share -type f | sort | xargs");
    assert_eq!(saved.replace("share/data/", ""), "a b sub/a sub/b sub/deep/a tool\n");
}

fn files_can_be_made_in_the_folders_on_the_way(dir: &Scratch) {
    build(dir, "writing.c", "share/data", "");
    assert_eq!(dir.sh("./app on_the_way; find share -type f"), "share/new\n");
}

fn a_relative_path_follows_the_working_folder(dir: &Scratch) {
    dir.sh("mkdir -p elsewhere/below start; ln -s ../elsewhere start");
    for path in ["data", "./share/data/", "../data", "."] {
        build(dir, "moving.c", path, &format!("-DAT='\"{path}\"'"));
        dir.sh("cd start; ../app follows");
    }
}

fn a_packed_working_folder_lasts_and_leads_direct_calls_nowhere(dir: &Scratch) {
    build(dir, "moving.c", "data", r#"-DAT='"data"'"#);
    dir.sh("./app leads_nowhere; ./app after_vfork");
    assert_eq!(dir.sh("mkdir start one two; cd start; ../app outlives | cat"), "b");
}

fn origin_is_the_programs_folder_wherever_that_is_moved(dir: &Scratch) {
    dir.sh("mkdir -p moved/bin moved/data; echo stranger >moved/data/a");
    for path in ["'$ORIGIN/../data'", "'${ORIGIN}/../data/'"] {
        build(dir, "show.c", path, "");
        assert_eq!(dir.sh("mv app moved/bin; ln -sf moved/bin/app link; ./link moved/data/{a,b} data/a"), "a b ?\n");
    }
}

fn shared_libraries_see_it_before_main_in_threads_and_after_fork(dir: &Scratch) {
    dir.write("tree/large", vec![0; 1 << 20]);
    dir.sh(&format!("cc -shared -fPIC '{PROGRAMS}/early.c' -o libearly.so"));
    dir.sh(&format!("cc -shared -fPIC '{PROGRAMS}/early.c' -Wl,-Bsymbolic -o plugin.so"));
    build(dir, "threads.c", "'/opt/no such'", "./libearly.so -pthread -ldl");
    dir.sh(&format!("{OWN_CACHE}; ./app"));
}

fn several_bundles_share_a_program_and_an_update_shows(dir: &Scratch) {
    dir.write("extra", "x");
    dir.sh("ingrain pack extra -o inner.o --intercept /opt/game/sub/more; ingrain pack extra -o same.c --intercept /opt/game/");
    build(dir, "show.c", "/opt/game", "same.c");
    let show = "./app /opt/game/{sub,a,extra,sub/more/extra}";
    assert_eq!(dir.sh(show), "a,b,deep,more,sub, a x x\n");
    dir.sh("ingrain update app --name assets --add a=extra sub/c=extra");
    assert_eq!(dir.sh(show), "a,b,c,deep,more,sub, x x x\n");
}

fn a_link_an_encoding_a_size_limit_and_a_small_stack_are_honoured(dir: &Scratch) {
    build(dir, "limits.c", "data", "-pthread");
    dir.sh("mkdir target; ln -s target data; ./app");
}

fn any_text_can_be_the_path(dir: &Scratch) {
    let path = r#"$'/opt/"q" ??/\\ */ \n größe7'"#;
    build(dir, "show.c", path, "-trigraphs");
    assert_eq!(dir.sh(&format!("./app {path}/a")), "a\n");
    dir.refuses("ingrain pack tree -o x.o --intercept ''", 2, &["--intercept needs a path"]);
}

fn a_trace_says_where_each_path_was_found(dir: &Scratch) {
    build(dir, "show.c", "/opt/game", "");
    let trace = dir.sh("INGRAIN_TRACE=log ./app /opt/game/{a,z} tree/a $'x\\ndisk\\ty' >/dev/null; uniq log");
    assert_eq!(trace, "packed\t/opt/game/a\nmissing\t/opt/game/z\ndisk\ttree/a\nmissing\tx\\012disk\\011y\n");
}

fn a_large_file_is_copied_once_and_descriptors_stay_bounded(dir: &Scratch) {
    for number in 0..50 {
        dir.write(format!("tree/{number}"), number.to_string() + &" ".repeat(300_000));
    }
    let define = r#"-DAT='"/opt/game"'"#;
    build(dir, "large.c", "/opt/game", define);
    let run = || dir.sh(&format!("{OWN_CACHE}; ./app"));
    assert_eq!(run(), run(), "a second start reads the same copy");
    dir.sh("chmod u+w cache/*/*/7; printf 8 | dd of=$(echo cache/*/*/7) conv=notrunc status=none");
    run();
    dir.sh(&format!("rm -rf cache; {}", link("cc", "large.c", &format!("{define} {}", without_cache()))));
    run();
    dir.sh("test ! -e cache");
}

fn the_cxx_library_reads_and_walks_it(dir: &Scratch) {
    write_tree(dir);
    let script = "$app; diff -r tree copy";
    Comparison { compiler: "c++ -std=c++17", program: "walk.cpp", script, ..Comparison::default() }.check(dir);
}
