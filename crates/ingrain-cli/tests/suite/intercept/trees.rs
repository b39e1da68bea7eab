//! Links, empty folders, modes and times, and the calls that walk or ask about a tree.

use super::{Comparison, build, for_each_c_library, write_tree};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    let name = "trees::walks_links_and_questions_answer_as_on_the_disk";
    for_each_c_library(suite, name, "", walks_links_and_questions_answer_as_on_the_disk);
    cases!(suite, "host:linux cc":
        openat2_keeps_its_promises,
        only_links_whose_target_is_packed_are_kept,
        an_update_reaches_every_path_of_a_file,
    );
    cases!(suite, "host:linux cc python3": a_pyc_file_stays_valid_and_a_stale_one_stays_stale);
    cases!(suite, "host:linux": extract_gives_links_and_empty_folders_back, a_mode_is_found_without_reading_the_others);
}

fn write_links(dir: &Scratch) {
    write_tree(dir);
    dir.sh("cd tree; mkdir -p v2/bin hollow/inner; echo old >settings; echo new >v2/settings; echo x >v2/bin/tool
            ln -s v2/bin current; ln -s a alias; ln -s ./alias chain; ln -s .. v2/top; ln -s hollow/inner to-hollow");
}

fn walks_links_and_questions_answer_as_on_the_disk(dir: &Scratch, compiler: &str) {
    write_links(dir);
    let script = "ln -sfn $AT/sub door; $app walks | sort; $app links; $app questions";
    let output = Comparison { compiler, program: "trees.c", script, ..Comparison::default() }.check(dir);
    assert!(output.lines().count() > 100);
}

fn openat2_keeps_its_promises(dir: &Scratch) {
    write_links(dir);
    build(dir, "openat2.c", "/opt/game", r#"-DAT='"/opt/game"'"#);
    dir.sh("./app");
}

fn only_links_whose_target_is_packed_are_kept(dir: &Scratch) {
    write_links(dir);
    dir.sh("mkdir out; echo o >out/file; ln -s file out/near; cd tree
            ln -s ../out/file outside; ln -s ../out far; ln -s $PWD/sub/b absolute; ln -s ../tree/b round; ln -s tool lost");
    build(dir, "show.c", "/opt/x --exclude /tool", "");
    assert_eq!(
        dir.sh("./app /opt/x/{outside,far,far/near,absolute,round,lost}"),
        "o file,near, ->file o ->sub/b s ->b b t\n"
    );
    assert_eq!(dir.sh("ingrain cat app current/tool; ingrain verify app >/dev/null"), "x\n");
    dir.sh("ln -s .. tree/above");
    dir.refuses("ingrain pack tree -o x.o --intercept /opt/x", 1, &["loops back"]);
}

fn an_update_reaches_every_path_of_a_file(dir: &Scratch) {
    write_links(dir);
    build(dir, "show.c", "/opt/x", "");
    let after = |change: &str, paths: &str| {
        dir.sh(&format!(
            "echo N >new; ingrain update app {change}; ingrain verify app >/dev/null; ./app /opt/x/{paths}"
        ))
    };
    assert_eq!(after("a=new v2/bin/tool=new", "{chain,current/tool,hollow}"), "->./alias N N inner,\n");
    assert_eq!(dir.sh("ingrain cat app chain; ingrain cat app current/tool"), "N\nN\n");
    assert_eq!(after("alias=tree/b", "{a,alias,chain}"), "N b ->./alias b\n");
    assert_eq!(after("--remove v2/bin/tool --remove hollow", "{current/tool,hollow}"), "? ?\n");
    dir.sh("! ingrain cat app current/tool 2>/dev/null");
    dir.sh("rm tree/current; ln -s sub/deep tree/current");
    assert_eq!(after("--add tree", "{alias,current,hollow}"), "->a a ->sub/deep a, inner,\n");
    dir.sh("mkdir part; echo B >part/b; ln -s b part/alias");
    assert_eq!(after("part", "chain"), "->./alias B\n");
    assert_eq!(dir.sh("ingrain cat app chain"), "B\n");
    dir.refuses("ingrain update app --add v2/top/c=new", 1, &["'v2/top' is a link"]);
}

fn a_pyc_file_stays_valid_and_a_stale_one_stays_stale(dir: &Scratch) {
    dir.sh("mkdir tree; cd tree; for name in valid stale; do echo a=1 >$name.py; done; touch -d @1500000000 *.py
            python3 -m compileall -q --invalidation-mode timestamp .; echo a=2 >stale.py; echo a=3 >plain.py");
    build(dir, "time.c", "/opt/x", "");
    let times = || dir.sh("touch -d @1500000000 app; ./app /opt/x/{valid,stale}.py").replace("1500000000", "expected");
    assert!(times().starts_with("expected\n") && times().matches("expected").count() == 1);
    dir.sh(
        "cp assets.o before; touch -d @5 tree/{a,plain.py,stale.py}; ingrain pack tree -o assets.o --intercept /opt/x
            cmp assets.o before; ingrain update app b=tree/a",
    );
    assert!(times().starts_with("expected\n"));
    dir.sh("echo a=4 >edited; touch -d @1500000000 edited; ingrain update app valid.py=edited");
    assert!(!times().contains("expected"));
    dir.sh("ingrain update app tree");
    assert!(times().starts_with("expected\n"));
}

fn extract_gives_links_and_empty_folders_back(dir: &Scratch) {
    write_links(dir);
    dir.sh("ingrain pack tree -o assets.o --intercept /opt/x
            for round in first again; do ingrain extract assets.o -o out; diff -r --no-dereference tree out; done");
}

/// The C runtime bisects the marks, so they must be sorted part by part, and come before the list of executables.
fn a_mode_is_found_without_reading_the_others(dir: &Scratch) {
    dir.sh(
        "mkdir -p tree/a; touch tree/{a/b,a-b,a.b,b}; ingrain pack tree -o assets.o --intercept /x --executable '**'",
    );
    let marks = dir.sh("tr '\\0' ' ' <assets.o | grep -ao 'tree [0-9]* /.* x executable-file a-b'");
    assert_eq!(marks, "tree 26 /a/b x /a-b x /a.b x /b x executable-file a-b\n");
}
