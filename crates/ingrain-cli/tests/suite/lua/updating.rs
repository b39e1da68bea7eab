//! `update` treats a Lua program's new files as the build treated the old ones.

use super::versions::{VERSIONS, Version, assert_says, versioned_cases};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux":
        new_scripts_are_stored_as_the_old_ones_were,
        a_program_whose_settings_do_not_say_keeps_its_form_too,
        a_syntax_error_is_refused_with_its_line,
        main_is_found_where_a_folder_has_its_name,
        a_secret_goes_in_only_if_it_is_allowed,
    );
    versioned_cases!(suite, VERSIONS.each_ref(), "lua5.3 lua5.4": only_its_own_luas_bytecode_goes_in);
}

fn write_sources(dir: &Scratch, word: &str) {
    dir.write("src/main.lua", "print((require 'word'))");
    dir.write("src/word.lua", format!("local local_name = '{word}' return local_name -- a remark"));
    dir.write("src/templates/page.lua", format!("<%= {word} %>"));
}

/// `build` makes `app` with a flag. The script `add_files` runs before the update.
fn assert_updates_as_it_builds(dir: &Scratch, build: impl Fn(&str), add_files: &str) {
    for flag in ["", "--bytecode", "--strip"] {
        dir.sh("rm -rf src old new");
        write_sources(dir, "one");
        build(flag);
        write_sources(dir, "two");
        dir.write("src/added.lua", "return 'added' -- a remark");
        dir.sh(&format!("{add_files}; ingrain update app --add src; ingrain extract app -o old"));
        assert_eq!(dir.sh("./app"), "two\n");
        dir.sh(&format!("ingrain lua src/main.lua --data templates {flag} -o fresh; ingrain extract fresh -o new"));
        dir.sh("diff -r old new");
        assert_eq!(dir.sh("grep -c 'a remark' app || true") == "0\n", !flag.is_empty(), "{flag}");
    }
}

fn new_scripts_are_stored_as_the_old_ones_were(dir: &Scratch) {
    let build = |flag: &str| _ = dir.sh(&format!("ingrain lua src/main.lua --data templates {flag} -o app"));
    assert_updates_as_it_builds(dir, build, "echo '<% new %>' > src/templates/new.lua");
    assert_eq!(dir.sh("echo 'return 3 -- a remark' | ingrain update app word.lua=-; ./app"), "3\n");
    dir.sh("! grep -q 'a remark' app");
}

/// Release 1406e4e stored neither the form nor the globs of `--data`.
fn a_program_whose_settings_do_not_say_keeps_its_form_too(dir: &Scratch) {
    let build = |flag: &str| {
        dir.sh(&format!("ingrain lua src/main.lua --data templates {flag} -o app"));
        let mut update = ingrain::Update::default();
        update.file = dir.path("app");
        update.inputs.push(ingrain::Input::named("LICENSE-NOTICES.txt", dir.path("notices")));
        dir.sh("ingrain cat app LICENSE-NOTICES.txt > notices");
        assert!(update.run().unwrap_err().to_string().contains("ingrain-launch"));
        let forget = ["lua.form", "lua.data"].map(|key| (key.to_owned(), String::new()));
        update
            .run_with(|edit| {
                edit.settings = forget.into();
                edit.select(&update.inputs, None)
            })
            .unwrap();
    };
    assert_updates_as_it_builds(dir, build, "true");
}

fn a_syntax_error_is_refused_with_its_line(dir: &Scratch) {
    write_sources(dir, "one");
    dir.write("word.lua", "\nreturn 'three' end");
    for flag in ["", "--strip"] {
        dir.sh(&format!("ingrain lua src/main.lua --data templates {flag} -o app"));
        dir.refuses("ingrain update app word.lua", 1, &["word.lua:2:", "near 'end'"]);
        dir.refuses("ingrain update app main.lua=- < word.lua", 1, &[":2:", "near 'end'"]);
        dir.refuses("cat word.lua | ingrain update app --add new.lua=-", 1, &[":2:", "near 'end'"]);
    }
}

fn only_its_own_luas_bytecode_goes_in(dir: &Scratch, lua: &Version) {
    dir.write("src/main.lua", "print 'old'");
    lua.write_launcher(dir);
    let dump = |lua: &str| format!("{lua} -e 'io.write(string.dump(function() print \"new\" end))' > main.lua");
    dir.sh("ingrain lua src/main.lua --launcher launcher -o app");
    dir.sh(&dump(if lua.name == "lua5.4" { "lua5.3" } else { "lua5.4" }));
    dir.refuses("ingrain update app main.lua", 1, &["main.lua: is bytecode for another version of Lua"]);
    assert_eq!(dir.sh(&format!("{}; ingrain update app main.lua; ./app", dump(&lua.interpreter()))), "new\n");
}

fn main_is_found_where_a_folder_has_its_name(dir: &Scratch) {
    dir.write("bin/tool", "print 'old'");
    dir.write("share/init.lua", "");
    dir.sh("ingrain lua bin/tool tool=share --strip -o app");
    for (number, inputs) in ["bin/tool", "tool=bin/tool", "bin", "--clear bin/tool tool=share"].iter().enumerate() {
        dir.write("bin/tool", format!("print({number})"));
        assert_eq!(dir.sh(&format!("ingrain update app {inputs}; ./app")), format!("{number}\n"));
    }
}

fn a_secret_goes_in_only_if_it_is_allowed(dir: &Scratch) {
    dir.write("src/main.lua", "io.write(require 'ingrain'.read '.env')");
    dir.write("src/.env", "TOKEN=1");
    dir.refuses("ingrain lua src/main.lua src -o app", 1, &["src/.env", "--allow-secret"]);
    assert_eq!(dir.sh("ingrain lua src/main.lua src --allow-secret .env -o app; ./app"), "TOKEN=1");

    let key = format!(
        "-----BEGIN {0} KEY-----\n{1}-----END {0} KEY-----\n",
        "PRIVATE",
        format!("{}\n", "Qk".repeat(32)).repeat(9)
    );
    dir.write("src/key.lua", format!("return [[\n{key}]]"));
    for flag in ["", "--strip"] {
        dir.refuses(&format!("ingrain lua src/main.lua {flag} -o app"), 1, &["src/key.lua", "--allow-secret"]);
    }
    assert_says(
        &dir.sh("ingrain lua src/main.lua --strip --allow-secret key.lua -o app; ingrain list app"),
        &["key.lua"],
    );
}
