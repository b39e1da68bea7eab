//! `--cc` and `--module`, and the cache, with this machine's compiler.

use super::libraries::module;
use super::versions::assert_says;
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux cc ar": faults_in_a_module_are_named);
    cases!(suite, "host:linux cc":
        a_new_header_that_hides_another_is_seen,
        a_changed_library_is_seen_however_it_is_named,
        a_compiler_for_another_machine_is_refused,
    );
    cases!(suite, "host:linux cc env:INGRAIN_SLOW_TESTS":
        only_what_changed_is_compiled_again,
    );
    cases!(suite, "host:linux cc c++ ar": a_cxx_module_links_with_the_projects_own_library);
    cases!(suite, "host:linux": wrong_flags_are_refused_before_any_compiling, with_no_compiler_the_message_says_how_to_get_one,
        a_zig_with_no_licence_for_its_c_library_is_refused);
    cases!(suite, "host:linux cc /usr/include/lua5.4/lfs.h /usr/include/lua5.4/luasocket.h":
        debians_archives_link_in);
}

/// A compiler that notes each source in `log`, and does not optimise, which is quicker.
fn write_compiler(dir: &Scratch) {
    dir.write(
        "quick-cc",
        "#!/bin/sh\nfor word; do case \"$* $word\" in *' -c '*.c) basename \"$word\" >> log;; esac; done\nexec cc \"$@\" -O0\n",
    );
    dir.sh("chmod +x quick-cc; mkdir cache");
}

const BUILD: &str = "INGRAIN_CACHE=cache ingrain lua src/main.lua --cc ./quick-cc -o app";

fn only_what_changed_is_compiled_again(dir: &Scratch) {
    write_compiler(dir);
    dir.write("src/main.lua", "print((require 'a.b'), (require 'c-2'))");
    dir.write("c.c", module(&["c"]));
    dir.write("my headers/word.h", "#define WORD \"one\"");
    dir.write("shared.c", module(&["shared"]));
    dir.write("a b.c", include_str!("modules/word.c"));
    let build = |more: &str| {
        let modules =
            format!(r#"--module 'a.b=a b.c,shared.c,-Imy headers,-DMORE="{more}"' --module c-2=c.c,./shared.c"#);
        let said = dir.sh(&format!(": > log; {BUILD} {modules} 2>&1; ./app"));
        (
            said.contains("compiling the launcher"),
            dir.text("log").lines().count(),
            said.lines().last().unwrap().to_owned(),
        )
    };
    let (has_said, everything, result) = build("");
    assert!(has_said && everything > 30 && result == "one\tc", "{everything} {result}");
    assert_eq!(build(""), (false, 0, "one\tc".into()));

    // Its size and time stay.
    dir.sh("cd 'my headers' && sed s/one/two/ word.h > new && touch -r word.h new && mv new word.h");
    assert_eq!(build(""), (true, 1, "two\tc".into()));
    assert_eq!(build("!"), (true, 2, "two!\tc".into()));
    dir.write("c.c", module(&["c"]).replace("#name)", "\"see\")"));
    assert_eq!(build("!"), (true, 1, "two!\tsee".into()));
    dir.sh("cp app before; for entry in cache/launchers/*; do printf x >> $entry; done");
    assert_eq!(build("!"), (true, everything, "two!\tsee".into()));
    dir.sh("cmp app before; echo '# a new release' >> quick-cc");
    assert_eq!(build("!"), (true, everything, "two!\tsee".into()));
    assert_eq!(dir.sh("find cache/launchers -mindepth 1 -type d"), "");
}

fn a_new_header_that_hides_another_is_seen(dir: &Scratch) {
    write_compiler(dir);
    dir.write("src/main.lua", "print((require 'a.b'))");
    dir.write("module/word.c", include_str!("modules/word.c"));
    for folder in ["second", "first", "module"] {
        dir.write(format!("{folder}/word.h"), format!("#define WORD \"{folder}\""));
        let said = dir.sh(&format!("{BUILD} --module a.b=module/word.c,-Ifirst,-Isecond,-DMORE= 2> /dev/null; ./app"));
        assert_eq!(said, format!("{folder}\n"));
    }
}

fn a_changed_library_is_seen_however_it_is_named(dir: &Scratch) {
    write_compiler(dir);
    dir.write("src/main.lua", "print((require 'caller'))");
    dir.write("caller.c", include_str!("modules/caller.c"));
    dir.write("value.c", include_str!("modules/value.c"));
    dir.write("lib/libscript.a", "INPUT(-lvalue)");
    for (position, files) in ["-Llib,-l:libvalue.a", "-lvalue", "-lscript", "thin.a"].into_iter().enumerate() {
        for value in [2 * position, 2 * position + 1] {
            let said = dir.sh(&format!(
                "cc -DVALUE={value} -c value.c; ar rcs lib/libvalue.a value.o; test -e thin.a || ar rcsT thin.a value.o
                 LIBRARY_PATH=$PWD/lib {BUILD} --module caller=caller.c,{files} 2> /dev/null; ./app"
            ));
            assert_eq!(said, format!("{value}\n"), "{files}");
        }
    }
}

/// The stand-in for zig names its real file, or names none. Each of zig's own layouts is found from there.
fn a_zig_with_no_licence_for_its_c_library_is_refused(dir: &Scratch) {
    dir.write("main.lua", "");
    dir.sh("mkdir cache; printf '#!/bin/sh\\necho \"$ANSWER\"\\n' > zig; chmod +x zig");
    for (setup, phrase) in [
        ("export ANSWER=zig", "name it in ZIG_LIB_DIR"),
        ("export ZIG_LIB_DIR=named", "named/libc/musl/COPYRIGHT: cannot read"),
        ("install -D zig lib/std/std.zig", "/lib/libc/musl/COPYRIGHT: cannot read"),
        (
            "install -D zig é/bin/zig; install -D zig é/lib/zig/std/std.zig; export ANSWER=$PWD/é/bin/zig",
            "é/lib/zig/libc/musl/COPYRIGHT: cannot read",
        ),
    ] {
        let build = "INGRAIN_CACHE=cache ingrain lua main.lua --cc './zig cc' --target x86_64-linux-musl -o app";
        assert_says(&dir.sh(&format!("{setup}; if {build} 2>&1; then false; fi; test ! -e app")), &[phrase]);
    }
}

fn a_cxx_module_links_with_the_projects_own_library(dir: &Scratch) {
    write_compiler(dir);
    dir.write("src/main.lua", "print((require 'a'), (require 'b'))");
    dir.write("both.cpp", include_str!("modules/both.cpp"));
    for (value, expected) in [(10, "11\t2\n"), (20, "21\t2\n")] {
        dir.write("value.c", include_str!("modules/value.c"));
        let said = dir.sh(&format!(
            "cc -DVALUE={value} -c value.c && ar rc libvalue.a value.o
             {BUILD} --module a=both.cpp,-DFIRST=1,-L.,-lvalue --module b=both.cpp,-DSECOND=2 2> /dev/null; ./app"
        ));
        assert_eq!(said, expected);
    }
}

fn faults_in_a_module_are_named(dir: &Scratch) {
    write_compiler(dir);
    dir.write("src/main.lua", "");
    dir.write("bad.c", "int x = ;");
    dir.write("other.c", module(&["other"]));
    let fails = |module: &str| dir.sh(&format!("if {BUILD} --module {module} 2>&1; then false; fi; test ! -e app"));
    assert_says(&fails("a=bad.c"), &["bad.c:1:", "ingrain: bad.c: quick-cc cannot compile it"]);
    assert_says(&fails("a.b=other.c"), &["ingrain: --module a.b: none of its files defines luaopen_a_b"]);
    dir.write("value.c", include_str!("modules/value.c"));
    dir.sh("cc -c -DVALUE=1 -Dvalue=luaopen_other value.c && ar rcs other.a value.o");
    assert_says(&fails("absent=other.a"), &["ingrain: --module absent: none of its files defines luaopen_absent"]);
    for module in ["other=other.c,-lnowhere", "other=other.a,-lnowhere", "other=other.c,-flto,-lnowhere"] {
        assert_says(&fails(module), &["-lnowhere", "cannot link the launcher"]);
    }
    dir.sh("ingrain embed bad.c --target aarch64-apple-darwin -o apple.a");
    assert_says(&fails("a=apple.a"), &["apple.a: is for", "Mach-O", ".c files"]);
}

fn a_compiler_for_another_machine_is_refused(dir: &Scratch) {
    write_compiler(dir);
    dir.write("src/main.lua", "");
    let said = dir.sh(&format!("if {BUILD} --target s390x-linux-gnu 2>&1; then false; fi; test ! -e app"));
    assert_says(&said, &["quick-cc compiles for", "not for s390x-linux-gnu"]);
}

fn wrong_flags_are_refused_before_any_compiling(dir: &Scratch) {
    for name in ["main.lua", "a.c", "a.h", "a.so", "a.o"] {
        dir.write(name, "");
    }
    for (flags, status, phrase) in [
        ("--module a.c", 1, "NAME=FILE"),
        ("--module a=", 1, "names no file"),
        ("--module 'a\")=a.c'", 1, "only letters"),
        ("--module a=missing.c", 1, "missing.c: cannot read"),
        ("--module a=a.h", 1, "a.h: --module takes .c"),
        ("--module a=a.so", 1, "pack it"),
        ("--module a=.", 1, "is not a file"),
        ("--module a=a.o,-DX", 1, "-DX"),
        ("--module a=a.c --module a=a.o", 1, "twice"),
        ("--module a=a.c,-Wl,-z,now", 1, "give -Wl in --cc"),
        ("--cc true --target x86_64-linux-gnu.2.17", 1, "only zig"),
        ("--cc no-such-cc", 1, "no-such-cc: there is no such program"),
        ("--cc \"cc '\"", 1, "quote"),
        ("--cc cc --launcher a.o", 2, "cannot be used with"),
        ("--target wasm32-wasip1", 2, "needs Linux, Windows, macOS"),
        ("--target arm64-apple-ios", 2, "needs Linux, Windows, macOS"),
        ("--target riscv64-linux-gnu", 1, "--cc"),
        ("--target x86_64-linux-gnu --target aarch64-linux-gnu", 2, "only Apple targets"),
    ] {
        dir.refuses(&format!("INGRAIN_CACHE=cache ingrain lua main.lua {flags} -o app"), status, &[phrase]);
    }
    dir.refuses("INGRAIN_CACHE=cache ingrain lua mian.lua --target x86_64-linux-gnu -o app", 1, &["mian.lua"]);
    dir.refuses("ingrain lua main.lua --module a=a.c -o ./a.c", 1, &["a.c: is an input too"]);
    dir.refuses("INGRAIN_CACHE=a.c ingrain lua main.lua --cc true -o app", 1, &["a.c", "INGRAIN_CACHE"]);
}

fn with_no_compiler_the_message_says_how_to_get_one(dir: &Scratch) {
    dir.write("main.lua", "");
    let build = "ingrain=$(command -v ingrain); PATH=/nowhere $ingrain lua main.lua --target aarch64-linux-musl -o app";
    dir.refuses(build, 1, &["aarch64-linux-musl", "`pip install ziglang`"]);
}

fn debians_archives_link_in(dir: &Scratch) {
    write_compiler(dir);
    dir.write("src/main.lua", include_str!("scripts/c_modules.lua"));
    let said = dir.sh(&format!(
        "archive() {{ cc -print-file-name=liblua5.4-$1.a; }}; share=/usr/share/lua/5.4
         {BUILD} --isolated =$share/{{socket,mime,ltn12}}.lua --module lfs=$(archive filesystem) \
           --module lpeg=$(archive lpeg) --module socket.core=$(archive socket) --module mime.core=$(archive mime) 2> /dev/null
         ./app"
    ));
    assert_eq!(said, super::cross::FROM_C_MODULES);
}
