//! Each script runs from disk under the stock interpreter, and then from a program with the sources
//! gone. Output, messages and exit status must agree.

use super::versions::{self, Version, assert_says, versioned_cases};
use crate::support::{Scratch, Suite, noise};

pub fn register(suite: &mut Suite) {
    versioned_cases!(suite, versions::all(), "":
        require_finds_modules_as_on_disk,
        boms_shebangs_line_ends_and_bytecode_load_as_on_disk,
        hooked_dofile_and_loadfile_work_as_on_disk,
        hooked_io_reads_as_on_disk,
        hooked_io_writes_as_on_disk,
        a_script_gets_its_arguments_as_from_the_interpreter,
        a_script_ends_as_under_the_interpreter,
    );
    // Debian has no LuaFileSystem for 5.5.
    let with_lfs: Vec<_> = versions::all().into_iter().filter(|lua| lua.name != "lua5.5").collect();
    versioned_cases!(suite, with_lfs, "/usr/include/lua5.4/lfs.h": hooked_luafilesystem_sees_what_it_would_on_disk);
}

fn write_sources(dir: &Scratch, lua: &Version) {
    let report = "return debug.getinfo(1, 'S').source .. ':' .. debug.getinfo(1, 'l').currentline \
                  .. ' ' .. table.concat({ ... }, ',')";
    let long = format!("{}{report}", "-- long enough to be compressed\n".repeat(100));
    for (path, text) in [
        ("plain.lua", report),
        ("a/b/c.lua", report),
        ("a/shadowed.lua", report),
        ("foo/init.lua", report),
        ("both.lua", report),
        ("both/init.lua", report),
        ("größe/été.lua", report),
        ("long.lua", &long),
        ("empty.lua", ""),
        ("faulty.lua", "#!/bin/lua\n\nerror 'a fault'"),
        ("malformed.lua", "\nreturn ("),
        ("several.lua", "return nil, 'two', select('#', ...), ..."),
        ("global.lua", "return value"),
        ("yields.lua", "return coroutine.yield 'paused', 'ended'"),
        ("saved/bom.lua", &format!("\u{feff}{report}")),
        ("saved/shebang.lua", &format!("#!/usr/bin/env lua\n{report}")),
        ("saved/bom_shebang.lua", &format!("\u{feff}#!/usr/bin/env lua\n{report}")),
        ("saved/crlf.lua", &format!("-- é\r\nlocal _ = [[\r\n]]\r\n{report}\r\n")),
        ("saved/crlf_shebang.lua", &format!("#!/usr/bin/env lua\r\n\r\n{report}\r\n")),
        ("saved/cr.lua", &format!("--\r\r{report}\r")),
        ("saved/only_shebang.lua", "#!/usr/bin/env lua"),
        ("saved/only_bom.lua", "\u{feff}"),
        ("data/lines.txt", "12 0x10 rest\nsecond\r\n\nno newline"),
        ("data/long.txt", &"1.5e3 -7\nline\n".repeat(2000)),
    ] {
        dir.write(format!("src/{path}"), text);
    }
    dir.write("src/saved/half_bom.lua", b"\xef\xbbreturn 1");
    dir.write("src/data/bytes.bin", noise(1, 3000));

    let bytecode =
        dir.sh_bytes(&format!("{} -e 'io.write(string.dump(loadfile \"src/plain.lua\"))'", lua.interpreter()));
    dir.write("src/saved/bytecode.lua", &bytecode);
    dir.write("src/saved/shebang_bytecode.lua", [b"#!/bin/lua\n", &bytecode[..]].concat());
    dir.write("src/saved/bom_bytecode.lua", [b"\xef\xbb\xbf", &bytecode[..]].concat());
    dir.write("src/saved/cut_bytecode.lua", &bytecode[..40]);
}

/// Runs `script` both ways with each command, in which `run` stands for the program. Returns what was said.
fn compare(dir: &Scratch, lua: &Version, script: &str, commands: &[&str]) -> String {
    write_sources(dir, lua);
    dir.write("src/main.lua", script);
    lua.write_launcher(dir);
    // Some scripts are malformed on purpose.
    dir.sh("ingrain lua src/main.lua src/data --launcher launcher --hook-io --data '*' -o plain
            ingrain lua src/main.lua src/data --launcher launcher --hook-io --data '*' --compress zstd -o packed");
    assert!(dir.size("packed") < dir.size("plain"));

    // Both go by one name, which messages and `arg` repeat.
    let transcript = |program: &str| {
        let runs: String = commands.iter().map(|command| format!("{command} 2>&1; echo \"status $?\"\n")).collect();
        let said = dir.sh(&format!(
            "set +e; cd src; export LUA_PATH='?.lua;?/init.lua' LUA_CPATH='?.so'
             run() (exec -a lua {program} \"$@\")\n{runs}"
        ));
        without_addresses(&said)
    };
    let expected = transcript(&format!("{} main.lua", lua.interpreter()));
    for program in ["../plain", "../packed"] {
        dir.sh("rm -rf src/*");
        let actual = transcript(program);
        let difference = expected.lines().zip(actual.lines()).find(|(expected, actual)| expected != actual);
        assert!(actual == expected, "{program}: {difference:#?}");
    }
    expected
}

/// LuaJIT's tracebacks give a C function's address.
fn without_addresses(text: &str) -> String {
    text.lines().map(|line| format!("{}\n", line.split_once("[C]: at 0x").map_or(line, |(start, _)| start))).collect()
}

fn require_finds_modules_as_on_disk(dir: &Scratch, lua: &Version) {
    let said = compare(dir, lua, include_str!("scripts/require.lua"), &["run"]);
    let init = ["foo\t@foo/init.lua:1 foo", "foo.init\t@foo/init.lua:1", "foo/init\t@foo/init.lua:1"];
    assert_says(&said, &init);
    assert_says(
        &said,
        &["@both.lua", "@./a/b/c.lua:1 c", "faulty.lua:3: a fault", "error loading module 'malformed'", "status 0"],
    );
}

fn boms_shebangs_line_ends_and_bytecode_load_as_on_disk(dir: &Scratch, lua: &Version) {
    let said = compare(dir, lua, include_str!("scripts/preambles.lua"), &["run"]);
    assert_says(&said, &["@saved/shebang.lua:2", "@saved/crlf.lua:4", "\nbytecode\ttrue\t@src/plain.lua", "status 0"]);
}

fn hooked_dofile_and_loadfile_work_as_on_disk(dir: &Scratch, lua: &Version) {
    let said = compare(dir, lua, include_str!("scripts/loadfile.lua"), &["run"]);
    assert_says(&said, &["@a/../plain.lua:1", "cannot open /plain.lua", "status 0"]);
}

fn hooked_io_reads_as_on_disk(dir: &Scratch, lua: &Version) {
    let said = compare(dir, lua, include_str!("scripts/io.lua"), &["run"]);
    assert_says(&said, &["\"no newline\"", "\"on the disk\"", "status 0"]);
}

fn hooked_io_writes_as_on_disk(dir: &Scratch, lua: &Version) {
    let said = compare(dir, lua, include_str!("scripts/writing.lua"), &["run", "run"]);
    assert_says(&said, &["no newline+appended+appended", "over3 -7", "true\trenamed", "Is a directory", "status 0"]);
}

fn hooked_luafilesystem_sees_what_it_would_on_disk(dir: &Scratch, lua: &Version) {
    let version = lua.interpreter().replace("luajit", "lua5.1").replace("lua", "");
    let run = format!("LUA_CPATH=/usr/lib/$(cc -print-multiarch)/lua/{version}/?.so run");
    let said = compare(dir, lua, include_str!("scripts/lfs.lua"), &[&run]);
    assert_says(&said, &["a/b/c.lua\tfile", "./a/b/made/new.txt\tfile\t0", "File exists", "status 0"]);
}

fn a_script_gets_its_arguments_as_from_the_interpreter(dir: &Scratch, lua: &Version) {
    let commands = [
        "run",
        "echo piped | run -e '' 'two words' --",
        "LUA_INIT=FROM_INIT=123 run",
        "LUA_INIT='error \"early\"' run",
    ];
    let said = compare(dir, lua, include_str!("scripts/arguments.lua"), &commands);
    assert_says(
        &said,
        &["4\t-e\t\ttwo words\t--\n4\tnil\tlua\tmain.lua\t-e\t\ttwo words\t--", "piped", "123", "early"],
    );
}

fn a_script_ends_as_under_the_interpreter(dir: &Scratch, lua: &Version) {
    let endings = "for ending in message module syntax table object nothing number exit result finalizer
                   do run $ending; echo \"$ending: $?\"; done";
    // Where the signal lands varies from run to run.
    let interrupt = "run interrupt 2>&1 | grep -o 'interrupted!\\|stack traceback'";
    let said = compare(dir, lua, include_str!("scripts/endings.lua"), &[endings, interrupt]);
    assert_says(&said, &["lua: main.lua:3: on line 3\nstack traceback:", "unflushedexit: 7", "closed", "interrupted!"]);
}
