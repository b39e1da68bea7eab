//! `--intercept`: programs that know nothing of ingrain find the bundle at a path.

use super::{SOURCES, STRICT};
use crate::support::{Scratch, Suite, cases};

/// Each way to build a program: its name, what it needs, and the compiler's command.
const BUILDS: [(&str, &str, &str); 10] = [
    ("glibc", "cc", "cc"),
    ("fortified_64", "cc", "cc -O2 -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64"),
    ("gcc_lto", "cc", "cc -O1 -flto=auto -fvisibility=hidden -Wl,--gc-sections"),
    ("clang_lto", "clang-19 ld.lld-19", "clang-19 -O1 -flto -fuse-ld=lld -Wl,--gc-sections -Qunused-arguments"),
    ("gcc_asan", "cc", "cc -fsanitize=address,undefined -fno-sanitize-recover=all"),
    ("clang_asan", "clang-19", "clang-19 -fsanitize=address,undefined -fno-sanitize-recover=all"),
    ("glibc_static", "cc", "cc -O1 -D_FORTIFY_SOURCE=2 -static"),
    ("glibc_static_lto", "cc", "cc -O1 -flto=auto -static"),
    ("musl", "musl-gcc", "musl-gcc"),
    ("musl_static", "musl-gcc", "musl-gcc -static"),
];

pub fn register(suite: &mut Suite) {
    for (name, needs, compiler) in BUILDS {
        let name = format!("files::intercept::each_call_answers_as_on_a_real_folder::{name}");
        suite.add(&name, &format!("host:linux {needs}"), move |dir| {
            each_call_answers_as_on_a_real_folder(dir, compiler)
        });
    }
    cases!(suite, "host:linux cc":
        packed_files_are_read_only_and_other_names_are_the_disks,
        shared_libraries_see_it_before_main_in_threads_and_after_fork,
        several_bundles_share_a_program_and_an_update_shows,
        a_relative_path_follows_the_working_folder,
        files_can_be_made_in_the_folders_on_the_way,
        paths_and_descriptors_outlive_a_move_a_rename_and_a_parent,
        a_link_an_encoding_a_size_limit_and_a_small_stack_are_honoured,
        any_text_can_be_the_path,
        a_mistake_in_the_build_is_never_silent,
    );
    cases!(suite, "host:linux c++": the_cxx_library_reads_and_walks_it);
    cases!(suite, "host:linux cc x86_64-w64-mingw32-gcc": other_systems_are_told_what_to_use);
    cases!(suite, "host:linux cc cmake ninja make": cmake_builds_dynamic_and_static_programs);
}

fn write_tree(dir: &Scratch) {
    for name in ["a", "b", ".dot", "tool", "sub/a", "sub/b", "sub/deep/a", "sub/sub/data/a"] {
        dir.write(format!("tree/{name}"), name.repeat(300));
    }
    dir.write("tree/empty", "");
}

/// The program starts deep in the scratch folder, so that no ".." reaches a folder that changes.
fn each_call_answers_as_on_a_real_folder(dir: &Scratch, compiler: &str) {
    write_tree(dir);
    let wrap = if compiler.contains("-static") { "@ingrain_intercept.flags" } else { "" };
    let pack = "ingrain pack tree -o assets.o --executable tool --compress a=gzip --standalone --intercept";
    let start = dir.sh("pwd -P").trim().to_owned() + "/1/2/3/4/5/6/7/8";
    dir.sh(&format!(
        "chmod +x tree/tool; {pack} data; {compiler} {STRICT} -c '{SOURCES}/calls.c'; {compiler} calls.o -o ordinary
         {compiler} {STRICT} {wrap} -c ingrain_*.c"
    ));
    let loose = "mkdir -p data/own data/sub; echo loose >data/loose; echo own >data/own/a; ln -s own data/link";
    let layouts = [
        ("data".into(), ""),
        ("data".into(), loose),
        (format!("{start}/opt/data"), ""),
        (format!("{start}/data"), loose),
    ];
    for (seed, (path, on_disk)) in layouts.iter().enumerate() {
        // After a failure, freopen loses its FILE.
        let run = |program: &str, prepare: &str| {
            dir.sh(&format!(
                "top=$PWD; rm -rf 1; mkdir -p {start}; cd {start}; {prepare}\n{on_disk}
                 ASAN_OPTIONS=detect_leaks=0 $top/{program} {seed} {path}"
            ))
        };
        dir.sh(&format!(
            "{pack} {path}; {compiler} {STRICT} {wrap} calls.o ingrain_*.o assets_intercept.c assets.o -o packed"
        ));
        let expected = run("ordinary", &format!("mkdir -p {path}; cp -a $top/tree/. {path}"));
        let got = run("packed", "");
        assert!(expected.matches(" file ").count() > 100);
        expected.lines().zip(got.lines()).for_each(|(expected, got)| assert_eq!(got, expected, "at {path}; {on_disk}"));
        assert_eq!(got.len(), expected.len());
    }
}

const INCLUDES: &str = "#define _GNU_SOURCE
    #include <dirent.h>\n#include <dlfcn.h>\n#include <errno.h>\n#include <fcntl.h>\n#include <pthread.h>
    #include <string.h>\n#include <sys/stat.h>\n#include <sys/wait.h>\n#include <unistd.h>\n#include <utime.h>
    #include <sys/resource.h>\n#include <wchar.h>\n#include \"check.h\"
    __attribute__((unused)) static int first(const char *path) {
        FILE *file = fopen(path, \"r\");
        int byte = file ? fgetc(file) : -1;
        return file && fclose(file) ? -1 : byte;
    }\n";

fn build(dir: &Scratch, path: &str, body: &str, flags: &str) {
    write_tree(dir);
    dir.write("main.c", format!("{INCLUDES}int main(void) {{ {body} }}"));
    dir.sh(&format!("ingrain pack tree -o assets.o --intercept {path}; cc {STRICT} -I'{SOURCES}' *.c *.o {flags}"));
}

fn packed_files_are_read_only_and_other_names_are_the_disks(dir: &Scratch) {
    let body = r#"
        #define REFUSED(call) CHECK((call) == -1 && errno == EROFS)
        FILE *out;
        REFUSED(open("share/data/a", O_WRONLY));
        REFUSED(open("share/data/a", O_RDWR | O_CREAT, 0666));
        REFUSED(open("share/data/a", O_TRUNC));
        REFUSED(creat("share/data/a", 0666));
        REFUSED(access("share/data/a", W_OK));
        REFUSED(unlink("share/data/a"));
        REFUSED(remove("share/data/a"));
        REFUSED(rmdir("share/data/sub"));
        REFUSED(truncate("share/data/a", 0));
        REFUSED(chmod("share/data/a", 0777));
        REFUSED(utime("share/data/a", NULL));
        REFUSED(rename("share/data/a", "moved"));
        REFUSED(rename("main.c", "share/data/a"));
        CHECK(!fopen("share/data/a", "r+") && errno == EROFS && !fopen("share/data/a", "a") && errno == EROFS);
        CHECK((out = fopen("share/data/a", "r")) && write(fileno(out), "x", 1) == -1 && ftruncate(fileno(out), 0) && !fclose(out));
        CHECK(!fopen("share/data/absent/new", "w") && errno == ENOENT && system("test -e share"));

        CHECK(!access("share/data/sub", W_OK) && (out = fopen("share/data/sub/new", "w")) && fputs("n", out) && !fclose(out));
        CHECK(!chdir("share/data/sub/deep") && !mkdir("saves", 0777) && !rename("../new", "saves/one") && first("saves/one") == 'n');
        CHECK(!chdir("saves") && first("../a") == 's' && !close(open("../../../gone", O_CREAT, 0666)) && !unlink("../../../gone"));
        CHECK(!chdir("../../sub/data") && mkstemp((char[]){"XXXXXX"}) == -1);"#;
    build(dir, "share/data", body, "");
    assert_eq!(dir.sh("./a.out; find share -type f"), "share/data/sub/deep/saves/one\n");
}

fn shared_libraries_see_it_before_main_in_threads_and_after_fork(dir: &Scratch) {
    let library =
        "int seen; __attribute__((constructor(101))) static void early(void) { seen = first(\"/opt/no such/a\"); }";
    dir.write("library/early.c", [INCLUDES, library].concat());
    dir.sh(&format!("cc -I'{SOURCES}' -shared -fPIC library/early.c -o libearly.so"));
    dir.sh(&format!("cc -I'{SOURCES}' -shared -fPIC library/early.c -Wl,-Bsymbolic -o plugin.so"));
    let body = r#"extern int seen;
        void *work(void *forks) {
            for (int round = 0; round < 200; round++) {
                DIR *dir = opendir("/opt/no such/sub");
                int status, child = forks && round % 10 == 0 ? fork() : -1;
                CHECK(dir && !faccessat(dirfd(dir), "deep/a", R_OK, 0) && first("/opt/no such/b") == 'b' && !closedir(dir));
                if (child == 0) _exit(0);
                CHECK(child < 0 || (waitpid(child, &status, 0) == child && status == 0));
            }
            return NULL;
        }
        pthread_t threads[4];
        CHECK(seen == 'a' && *(int *)dlsym(dlopen("./plugin.so", RTLD_NOW), "seen") == 'a');
        for (int at = 0; at < 4; at++) CHECK(!pthread_create(&threads[at], NULL, work, at % 2 ? &seen : NULL));
        for (int at = 0; at < 4; at++) pthread_join(threads[at], NULL);"#;
    build(dir, "'/opt/no such'", body, "-O1 ./libearly.so -pthread -ldl");
    dir.sh("./a.out");
}

fn several_bundles_share_a_program_and_an_update_shows(dir: &Scratch) {
    dir.write("extra", "x");
    dir.sh("ingrain pack extra -o inner.o --intercept /opt/game/sub/more; ingrain pack extra -o same.c --intercept /opt/game/");
    let body = r#"struct dirent **names;
        int count = scandir("/opt/game/sub", &names, NULL, alphasort);
        for (int at = 2; at < count; at++) printf("%s ", names[at]->d_name);
        printf("%c%c%c", first("/opt/game/a"), first("/opt/game/extra"), first("/opt/game/sub/more/extra"));"#;
    build(dir, "/opt/game", body, "");
    assert_eq!(dir.sh("./a.out"), "a b deep more sub axx");
    assert_eq!(
        dir.sh("ingrain update a.out --name assets --add a=extra sub/c=extra; ./a.out"),
        "a b c deep more sub xxx"
    );
}

fn a_relative_path_follows_the_working_folder(dir: &Scratch) {
    let body = r#"char *before = realpath(AT "/a", NULL);
        CHECK(first(AT "/a") == 'a' && !chdir("elsewhere/below") && first(AT "/a") == 'a' && first(before) == 'a');
        CHECK(!chdir(AT "/sub") && first("a") == 's' && first("../b") == 'b' && first(realpath("a", NULL)) == 's');
        CHECK(strstr(getcwd(NULL, 0), "/elsewhere/") && first("tool") == -1);"#;
    dir.sh("mkdir -p elsewhere/below start; ln -s ../elsewhere start");
    for path in ["data", "./share/data/", "../data", "."] {
        build(dir, path, body, &format!("-DAT='\"{path}\"'"));
        dir.sh("cd start; ../a.out");
    }
}

fn files_can_be_made_in_the_folders_on_the_way(dir: &Scratch) {
    let body = r#"struct stat found;
        #define MAKES(call) CHECK((call) && !lstat("share/game/new", &found) && !system("rm -r share"))
        CHECK(!fopen("share/other/new", "w") && errno == ENOENT && system("test -e share"));
        MAKES(fopen("share/game/new", "w"));
        MAKES(creat("share/game/./new", 0666) >= 0);
        MAKES(!mkdir("share/game/new", 0777));
        MAKES(!symlink("data", "share/game/new"));
        MAKES(fopen("draft", "w") && !rename("draft", "share/game/new"));
        MAKES(mkdir("share/game", 0777) && errno == EEXIST && !mkfifo("share/game/new", 0666));
        CHECK(open("share/game/data", O_TMPFILE | O_RDWR, 0600) >= 0 || errno == EOPNOTSUPP);
        CHECK(!system("rm -r share") && !chdir("share/game") && fopen("new", "w") && first("data/a") == 'a');"#;
    build(dir, "share/game/data", body, "");
    assert_eq!(dir.sh("./a.out; find share -type f"), "share/game/new\n");
}

fn paths_and_descriptors_outlive_a_move_a_rename_and_a_parent(dir: &Scratch) {
    let body = r#"char *path;
        int folder, parent = getpid();
        CHECK(!system("mv ../start ../renamed") && first("data/a") == 'a');
        CHECK(!chdir("../one") && (path = realpath("data/a", NULL)) && (folder = open("data", O_DIRECTORY)) >= 0);
        CHECK(!chdir("../two") && first("data/b") == 'b' && first(path) == 'a' && openat(folder, "a", O_RDONLY) >= 0);
        if (fork()) return 0;
        while (!kill(parent, 0)) usleep(1000);
        CHECK(!fchdir(folder) && putchar(first("b")));"#;
    build(dir, "data", body, "");
    assert_eq!(dir.sh("mkdir start one two; cd start; ../a.out | cat"), "b");
}

fn a_link_an_encoding_a_size_limit_and_a_small_stack_are_honoured(dir: &Scratch) {
    let body = r#"char path[5000];
        struct rlimit limit = {300, 300};
        struct stat found;
        pthread_attr_t small;
        pthread_t thread;
        void *work(void *unused) { CHECK(rename("data/sub/../absent", "data/sub/../new") && first("data/a") == 'a'); return unused; }
        CHECK(realpath("data", path) && first(strcat(path, "/a")) == 'a');
        CHECK(!stat("data/a", &found) && found.st_mode == (S_IFREG | 0644));
        CHECK(fgetwc(fopen("data/a", "r,ccs=UTF-16LE")) == 0x6161);
        CHECK(!pthread_attr_init(&small) && !pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN + (32 << 10)));
        CHECK(!chdir(".") && !pthread_create(&thread, &small, work, NULL) && !pthread_join(thread, NULL));
        CHECK(!setrlimit(RLIMIT_FSIZE, &limit) && first("data/a") == 'a' && first("data/tool") == -1 && errno == EFBIG);"#;
    build(dir, "data", body, "-O1 -pthread");
    dir.sh("mkdir target; ln -s target data; ./a.out");
}

fn any_text_can_be_the_path(dir: &Scratch) {
    build(
        dir,
        r#"$'/opt/"q" ??/\\ */ \n größe7'"#,
        r#"return first("/opt/\"q\" ?\?/\\ */ \n größe7/a") != 'a';"#,
        "-trigraphs",
    );
    dir.sh("./a.out");
    dir.refuses("ingrain pack tree -o x.o --intercept ''", 2, &["--intercept needs a path"]);
}

fn a_mistake_in_the_build_is_never_silent(dir: &Scratch) {
    build(dir, "data", "return first(\"data/a\") != 'a';", "");
    let errors = |script: &str| {
        let output = dir.try_sh(script);
        assert!(!output.status.success(), "{script}");
        String::from_utf8_lossy(&output.stderr).into_owned()
    };
    let compile = format!("cc -I'{SOURCES}' main.c assets_intercept.c ingrain_fs.c assets.o");
    assert!(errors(&compile).contains("ingrain_intercept_c_must_be_linked"));
    assert!(errors(&format!("{compile} ingrain_intercept.c -static; ./a.out")).contains("@ingrain_intercept.flags"));
    let indirect = "cc -shared -fPIC assets_intercept.c ingrain_*.c assets.o -o inner.so
        cc -shared -Wl,--no-as-needed ./inner.so -o outer.so
        echo 'int main(void) {}' | cc -xc - -xnone -Wl,--no-as-needed ./outer.so; ./a.out";
    assert!(errors(indirect).contains("not into a shared library"));
    dir.refuses("ingrain pack tree -o x.ingrain --intercept data", 2, &["--intercept", "header"]);
}

fn the_cxx_library_reads_and_walks_it(dir: &Scratch) {
    write_tree(dir);
    dir.write(
        "main.cpp",
        r#"#include <filesystem>
        #include <fstream>
        #include <iostream>
        #include <set>
        namespace fs = std::filesystem;
        int main() {
            std::set<fs::path> paths(fs::recursive_directory_iterator{"share/data"}, {});
            for (const fs::path &path : paths) {
                std::cout << fs::canonical(path) << fs::is_directory(path) << fs::equivalent(path, "share/data/a");
                if (fs::is_regular_file(path)) std::cout << fs::file_size(path) << std::ifstream{path}.get();
            }
            fs::copy("share/data", "copy", fs::copy_options::recursive);
        }"#,
    );
    let expected =
        dir.sh("c++ -std=c++17 -c main.cpp; c++ main.o; mkdir share; cp -r tree share/data; ./a.out; rm -r share copy");
    dir.sh(&format!("ingrain pack tree -o assets.o --intercept share/data; c++ {STRICT} *.c *.o"));
    assert_eq!(dir.sh("./a.out; diff -r tree copy"), expected);
}

fn other_systems_are_told_what_to_use(dir: &Scratch) {
    write_tree(dir);
    dir.sh("ingrain pack tree -o assets.o --intercept data");
    for compiler in ["x86_64-w64-mingw32-gcc", "cc -U__LP64__"] {
        let output = dir.try_sh(&format!("{compiler} -c assets_intercept.c"));
        assert!(
            !output.status.success()
                && String::from_utf8_lossy(&output.stderr).contains("ingrain_fs or ingrain_unpack")
        );
    }
}

fn cmake_builds_dynamic_and_static_programs(dir: &Scratch) {
    write_tree(dir);
    dir.write(
        "main.c",
        format!("{INCLUDES}int main(void) {{ printf(\"%c%c\", first(\"/opt/x/a\"), first(\"data/b\")); }}"),
    );
    dir.write(
        "CMakeLists.txt",
        format!(
            "cmake_minimum_required(VERSION 3.21)
            project(test C)
            find_package(ingrain REQUIRED)
            include_directories([[{SOURCES}]])
            foreach(target dynamic alone)
              add_executable(${{target}} main.c)
              ingrain_pack(${{target}} NAME one INPUTS tree INTERCEPT /opt/x)
              ingrain_pack(${{target}} NAME two INPUTS tree INTERCEPT data OPTIONS --compress gzip --standalone)
            endforeach()
            target_link_options(alone PRIVATE -static)"
        ),
    );
    for generator in ["Ninja", "Unix Makefiles"] {
        dir.sh(&format!("rm -rf build; ingrain runtime package; cmake -B build -G '{generator}' -Dingrain_DIR=$PWD/package/cmake; cmake --build build"));
        assert_eq!(dir.sh("build/dynamic; build/alone"), "abab");
        assert!(!dir.sh("cmake --build build").contains("ing "));
    }
    dir.sh("sed -i 's/add_executable(${target}/add_library(${target} SHARED/' CMakeLists.txt");
    assert!(dir.sh("! cmake build 2>&1").contains("INTERCEPT needs an executable"));
}
