//! clang warns of a view that outlives an opened file, and of nothing that is sound.

use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux c++ clang-19":
        a_view_that_outlives_an_opened_file_is_a_warning,
        sound_views_are_clean,
        open_and_find_return_one_type,
    );
}

fn write_source(dir: &Scratch, lines: &str) {
    dir.sh("ingrain pack --empty -o assets.o; ingrain runtime .");
    dir.write("use.cpp", format!("#include \"assets.h\"\n#include \"ingrain.hpp\"\nusing ingrain::bundle;\n{lines}\n"));
}

fn a_view_that_outlives_an_opened_file_is_a_warning(dir: &Scratch) {
    let mistakes = [
        r#"char a() { std::string_view view = bundle{assets}.open("s").text(); return view[0]; }"#,
        r#"int b(bundle files) { auto view = files.open("s", "overlay").bytes(); return view[0]; }"#,
        r#"std::string_view c(bundle files) { return files.open("s").text(); }"#,
        r#"std::string_view d(bundle files) { auto file = files.open("s"); return file.text(); }"#,
    ];
    write_source(dir, &mistakes.join("\n"));
    let messages = dir.sh("clang-19 -std=c++17 -DINGRAIN_WARN_DANGLING -fsyntax-only use.cpp 2>&1");
    for (mistake, line) in mistakes.iter().zip(4..) {
        let warns = |message: &str| message.starts_with(&format!("use.cpp:{line}:")) && message.contains("warning");
        assert!(messages.lines().any(warns), "{mistake}\n{messages}");
    }
}

fn sound_views_are_clean(dir: &Scratch) {
    let source = r#"
        #include <optional>
        #include <string>
        #include <vector>
        void use(std::string_view);
        std::string_view found(bundle files) { return files.find("s").text(); }
        ingrain::span first(bundle files) { return files.at(0).bytes(); }
        ingrain::span hash(bundle files) { return files.open("s").hash(); }
        std::string copied(bundle files) { return std::string{files.open("s").text()}; }
        ingrain::file either(bundle files, bool open) { return open ? files.open("s") : files.find("s"); }
        void all(bundle files) {
            std::string_view view = bundle{assets}.find("s").text(), walked = (*files.begin()).text();
            use(view), use(walked), use(files.open("s").text());
            auto opened = files.open("s");
            auto other = files.find("s");
            opened = files.find("t"), other = files.open("t");
            opened = std::move(other), opened = files.open("u"), opened = {};
            const ingrain::file &bound = files.open("s");
            view = bound.text();
            std::optional<ingrain::file> kept = files.open("s");
            std::vector<ingrain::file> list;
            list.push_back(files.open("s"));
            ingrain::istream stream{files.open("s")}, moved{std::move(opened)};
        }"#;
    assert_clean(dir, source, &["clang-19", "clang-19 -DINGRAIN_WARN_DANGLING", "c++ -DINGRAIN_WARN_DANGLING"]);
}

fn open_and_find_return_one_type(dir: &Scratch) {
    let source = r#"
        ingrain::file (bundle::*member)(std::string_view, const char *) const = &bundle::open;
        bool all(bundle files) {
            auto either = [&](bool open) { if (open) return files.open("s"); return files.find("s"); };
            auto opened = files.open("s"), found = files.find("s");
            std::swap(opened, found);
            return either(true).exists();
        }"#;
    assert_clean(dir, source, &["clang-19", "c++"]);
}

fn assert_clean(dir: &Scratch, source: &str, compilers: &[&str]) {
    write_source(dir, source);
    for compiler in compilers {
        dir.sh(&format!("{compiler} -std=c++17 -Wall -Wextra -Werror -fsyntax-only use.cpp"));
    }
}
