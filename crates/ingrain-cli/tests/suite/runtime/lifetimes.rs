//! clang warns of a view that outlives an opened file, and of nothing that is sound.

use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux c++ clang-19":
        a_view_that_outlives_an_opened_file_is_a_warning,
        sound_views_are_clean,
        open_and_find_return_one_type,
    );
}

fn write_source(dir: &Scratch, source: &str) {
    dir.sh("ingrain pack --empty -o assets.o; ingrain runtime .");
    dir.write("use.cpp", source);
}

fn a_view_that_outlives_an_opened_file_is_a_warning(dir: &Scratch) {
    let source = include_str!("programs/dangling_views.cpp");
    let mistakes = source.lines().zip(1..).filter(|(text, _)| text.ends_with("// dangles")).collect::<Vec<_>>();
    assert_eq!(mistakes.len(), 4);
    write_source(dir, source);
    let messages = dir.sh("clang-19 -std=c++17 -DINGRAIN_WARN_DANGLING -fsyntax-only use.cpp 2>&1");
    for (mistake, line) in mistakes {
        let warns = |message: &str| message.starts_with(&format!("use.cpp:{line}:")) && message.contains("warning");
        assert!(messages.lines().any(warns), "{mistake}\n{messages}");
    }
}

fn sound_views_are_clean(dir: &Scratch) {
    assert_clean(
        dir,
        include_str!("programs/sound_views.cpp"),
        &["clang-19", "clang-19 -DINGRAIN_WARN_DANGLING", "c++ -DINGRAIN_WARN_DANGLING"],
    );
}

fn open_and_find_return_one_type(dir: &Scratch) {
    assert_clean(dir, include_str!("programs/one_file_type.cpp"), &["clang-19", "c++"]);
}

fn assert_clean(dir: &Scratch, source: &str, compilers: &[&str]) {
    write_source(dir, source);
    for compiler in compilers {
        dir.sh(&format!("{compiler} -std=c++17 -Wall -Wextra -Werror -fsyntax-only use.cpp"));
    }
}
