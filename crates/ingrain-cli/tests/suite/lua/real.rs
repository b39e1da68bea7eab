//! Debian's Lua programs as one file each, beside their installed selves.

use super::versions::assert_says;
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux cc lua5.4 ldoc": ldoc_writes_the_same_pages);
    cases!(suite, "host:linux cc lua5.4 busted": busted_gives_the_same_verdicts);
    cases!(suite, "host:linux cc luacheck lua5.4": luacheck_gives_the_same_warnings);
}

/// Packs the script with these modules from Debian's folders, its shared libraries among them.
fn build(dir: &Scratch, program: &str, modules: &str, flags: &str) {
    dir.sh(&format!(
        "mkdir src bin && cp /usr/bin/{program} src
         inputs=$(for name in {modules}; do
           for folder in /usr/share/lua/5.4 /usr/lib/$(cc -print-multiarch)/lua/5.4 /usr/share/lua/5.1; do
             if [ -e $folder/$name ]; then echo $name=$folder/$name; break; fi
           done
         done)
         ingrain lua src/{program} $inputs --isolated --compress zstd {flags} -o bin/{program}"
    ));
}

/// Runs `command` with the installed program as `$run`, and then with ours. Returns what both said.
fn compare(dir: &Scratch, installed: &str, program: &str, command: &str) -> String {
    let said = |run: &str| {
        dir.sh(&format!("export XDG_CACHE_HOME=$PWD/cache; run='{run}'; set +e; ({command}) 2>&1; echo \"status $?\""))
    };
    let expected = said(installed);
    assert_eq!(said(&format!("env LUA_INIT=os.exit(9) bin/{program}")), expected);
    expected
}

fn ldoc_writes_the_same_pages(dir: &Scratch) {
    build(dir, "ldoc", "ldoc pl lfs.so", "--hook-io --data ldoc/builtin");
    dir.sh("mkdir subject && cp /usr/share/lua/5.4/pl/{List,path,stringx}.lua subject");
    let same = |command| compare(dir, "lua5.4 /usr/bin/ldoc", "ldoc", command);
    assert_says(
        &same("rm -rf doc; $run --testing subject; find doc -type f | sort | xargs md5sum"),
        &["ldoc.css", "pl.List.html"],
    );
    assert_says(&same("$run -m pl.stringx.split"), &["split a string into a list", "status 0"]);
    assert_says(&same("$run -m string.rep"), &["copies of the string", "status 0"]);
}

fn busted_gives_the_same_verdicts(dir: &Scratch) {
    let modules = "busted busted.lua cliargs cliargs.lua dkjson.lua luassert mediator.lua pl say system term lfs.so";
    let native = "{system,term}/core.so";
    dir.sh(&format!(
        "mkdir native; (cd /usr/lib/$(cc -print-multiarch)/lua/5.4; cp -L --parents {native} $OLDPWD/native)"
    ));
    build(dir, "busted", modules, "=native --bytecode");
    dir.write("src/adder.lua", "return function(a, b) return a + b end");
    dir.write("spec/adder_spec.lua", include_str!("scripts/adder_spec.lua"));
    let same = |command| compare(dir, "lua5.4 /usr/bin/busted", "busted", command);
    assert_says(
        &same("$run -o TAP | sed 's/0x[0-9a-f]*//'"),
        &["ok 1 - adder adds", "not ok 2", "adder_spec.lua @ 4", "status 1"],
    );
    assert_says(&same("$run -o TAP --filter adds"), &["1..1", "status 0"]);
}

fn luacheck_gives_the_same_warnings(dir: &Scratch) {
    build(dir, "luacheck", "luacheck argparse.lua lfs.so", "--strip");
    dir.sh("mkdir subject && cp /usr/share/lua/5.1/luacheck/[a-c]*.lua subject");
    dir.write("subject/deep/sloppy.lua", "local unused\nundefined()\n");
    assert_says(&compare(dir, "luacheck", "luacheck", "$run subject"), &["unused variable", "status 1"]);
    assert_says(&compare(dir, "luacheck", "luacheck", "$run --wrong"), &["Usage: luacheck", "unknown option"]);
}
