//! Scripts that take the program for an interpreter in their own folder: `arg[-1]`, and paths from `arg[0]`.

use super::versions::{self, Version, assert_says, versioned_cases};
use crate::support::{Scratch, Suite};

pub fn register(suite: &mut Suite) {
    versioned_cases!(suite, versions::all(), "":
        starting_the_interpreter_runs_code_as_lua_does,
        a_program_that_starts_itself_keeps_its_arguments,
        starting_it_with_a_lua_file_ends_in_an_error,
        a_full_path_from_the_script_finds_packed_modules,
    );
}

/// It goes before each script, so that a fault cannot start processes without end.
const BOUND: &str = include_str!("scripts/bound.lua");

fn build(dir: &Scratch, lua: &Version, script: &str, flags: &str) {
    dir.write("src/main.lua", format!("{BOUND}{script}"));
    lua.write_launcher(dir);
    dir.sh(&format!("ingrain lua src/main.lua --launcher launcher {flags} -o app"));
}

fn starting_the_interpreter_runs_code_as_lua_does(dir: &Scratch, lua: &Version) {
    let script = include_str!("scripts/interpreter.lua");
    dir.write("src/word.lua", "return 'packed'");
    dir.write("other.lua", "print(y, arg[-4], arg[-1], arg[0], ...)");
    build(dir, lua, script, "");
    let expected = dir.sh(&format!("cd src && {} main.lua", lua.interpreter()));
    assert_says(&expected, &["42\n2\t-e\ty = x + 1\t../other.lua\ta\tb\npacked\n3\tc\nagain\tmain.lua\td\n3\n1\n1\n"]);
    assert_eq!(dir.sh("rm src/* && cd src && ../app"), expected);

    build(dir, lua, include_str!("scripts/quoted_interpreter.lua"), "");
    assert_eq!(dir.sh("mv app \"bob's app\" && ./bob*"), "42\n");
}

fn a_program_that_starts_itself_keeps_its_arguments(dir: &Scratch, lua: &Version) {
    let script = include_str!("scripts/restart.lua");
    build(dir, lua, script, "");
    assert_eq!(dir.sh("./app -e 'print(42)'"), "-e\tprint(42)\ninput.lua\t-e\t1\n--worker\t2\n");

    build(dir, lua, include_str!("scripts/same_arguments.lua"), "");
    assert_eq!(dir.sh("./app -e pattern; ./app main.lua b.lua"), "-e\tpattern\nmain.lua\tb.lua\n");
}

fn starting_it_with_a_lua_file_ends_in_an_error(dir: &Scratch, lua: &Version) {
    build(dir, lua, "os.execute(arg[-1] .. ' other.lua')", "");
    assert_says(&dir.sh("./app 2>&1"), &["./app: keeps starting itself", "-e"]);
    assert_eq!(dir.size("starts"), 2);
}

fn a_full_path_from_the_script_finds_packed_modules(dir: &Scratch, lua: &Version) {
    let script = include_str!("scripts/full_path.lua");
    dir.write("src/lib/deep/word.lua", "return 'deep'");
    dir.write("src/beside/init.lua", "return 'beside'");
    dir.write("away/on_disk.lua", "return 'disk'");
    build(dir, lua, script, "--hook-io");
    let said =
        dir.sh("ingrain lua src/main.lua --launcher launcher -o unhooked; rm -r src; cd away; ../app; ../unhooked");
    let expected = match lua.name {
        "lua5.1" => "deep\ttrue\ndeep\tfalse\n",
        _ => "deep\ttrue\ndeep beside disk - lib/deep/word.lua\ndeep\tfalse\n- - disk - nil\n",
    };
    assert_eq!(said, expected);
}
