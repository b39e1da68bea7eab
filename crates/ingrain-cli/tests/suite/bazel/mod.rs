//! The rules in `bazel/`, under Bazel 7. Its server takes long to start, so each case does several things.

use std::env;

use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    let bazel = format!("{}/bazel/bin/bazel", env::var("INGRAIN_TOOLS").unwrap_or("/INGRAIN_TOOLS".into()));
    let needs = &format!(
        "host:linux-x86_64 env:INGRAIN_SLOW_TESTS gcc g++ git flock python3 unzip {bazel} /usr/share/bazel/rules/cc \
         /usr/sbin/nginx"
    );
    cases!(suite, needs: every_kind_of_input_reaches_every_kind_of_rule);
    let needs = &format!("{needs} links:clang-19,--target=aarch64-linux-gnu,-fuse-ld=lld llvm-ar-19 qemu-aarch64");
    cases!(suite, needs: a_second_checkout_runs_nothing_and_a_cross_build_follows_the_toolchain);
}

/// A copy of the rules and of the example, which is the folder that `bazel` runs in.
struct Checkout<'a> {
    dir: &'a Scratch,
    name: &'a str,
    flags: &'a str,
}

impl<'a> Checkout<'a> {
    fn new(dir: &'a Scratch, name: &'a str, flags: &'a str) -> Self {
        let repository = Scratch::repository().display();
        dir.sh(&format!(
            "mkdir {name} && git -C '{repository}' ls-files -co --exclude-standard MODULE.bazel bazel crates/ingrain-runtime/c examples/bazel |
               tar -cC '{repository}' -T - | tar -xC {name}"
        ));
        Self { dir, name, flags }
    }

    fn write(&self, path: &str, contents: &str) {
        self.dir.write(format!("{}/examples/bazel/{path}", self.name), contents);
    }

    /// In `script`, `bazel` is the command, with its messages in `messages` and the actions that it ran in `ran.json`.
    fn sh(&self, script: &str) -> String {
        let Self { dir, name, flags } = self;
        let (scripts, top) = (Scratch::repository().join("scripts"), dir.path(name));
        let (scripts, top) = (scripts.display(), top.display());
        dir.sh(&format!(
            r#"cd {name}/examples/bazel
               # The sandbox hides /tmp, which holds the folders of this case's PATH.
               tools=$(dirname "$(dirname "$(command -v gcc)")")
               bazel() {{
                 '{scripts}/bazel-cache' ../../../cache bash -c 'exec "$0" "$1" "$2" {flags} "${{@:3}}"' \
                   '{scripts}/offline-bazel' --output_base='{top}.out' "$@" --execution_log_json_file="$PWD/ran.json" \
                   --sandbox_add_mount_pair="$tools" \
                   2> messages || {{ cat messages >&2; false; }}
               }}
               {script}"#
        ))
    }

    /// The kinds of action that the last command ran, and did not find in a cache.
    fn ran(&self) -> Vec<String> {
        let mut kinds: Vec<_> = self.actions().filter(|action| action["cacheHit"] != true).map(kind_of).collect();
        // Whether Bazel makes archives depends on which linkers it finds.
        kinds.retain(|kind| kind != "CppArchive");
        kinds.sort();
        kinds.dedup();
        kinds
    }

    fn actions(&self) -> impl Iterator<Item = serde_json::Value> {
        let log = self.dir.read(format!("{}/examples/bazel/ran.json", self.name));
        serde_json::Deserializer::from_reader(std::io::Cursor::new(log)).into_iter().map(Result::unwrap)
    }
}

impl Drop for Checkout<'_> {
    fn drop(&mut self) {
        let script = Scratch::repository().join("scripts/offline-bazel");
        let name = self.name;
        self.dir.try_sh(&format!(
            "out=$PWD/{name}.out; cd {name}/examples/bazel; '{}' --output_base=$out shutdown; chmod -R u+w $out",
            script.display()
        ));
    }
}

fn kind_of(action: serde_json::Value) -> String {
    action["mnemonic"].as_str().unwrap().to_owned()
}

fn every_kind_of_input_reaches_every_kind_of_rule(dir: &Scratch) {
    let checkout = Checkout::new(dir, "one", "");
    let long = "text ".repeat(100);
    for (path, contents) in [
        ("game/BUILD", include_str!("project.BUILD")),
        ("game/main.c", include_str!("main.c")),
        ("game/tree.bzl", TREE_RULE),
        ("game/unchanged.c", include_str!("unchanged.c")),
        ("game/lone.txt", "lone"),
        ("game/private/.env", ""),
        ("game/data/a.txt", &long),
        ("game/data/b.gz.txt", &format!("{long}!")),
        ("game/data/-flag --like it/k=v", "1"),
        ("game/data/'quoted' @ $x", "22"),
        ("other/BUILD", OTHER_PACKAGE),
        ("other/count.c", include_str!("count.c")),
        ("other/sub/x", "333"),
    ] {
        checkout.write(path, contents);
    }
    assert_eq!(checkout.sh("bazel run //:app"), "hello.txt: Hello from a Bazel build.\n");
    let expected = "'quoted' @ $x 2\na.txt 500 compressed\nb.gz.txt 501 compressed\nversion.txt 4\n\
                    -flag --like it/k=v 1\nother/count.c 91\nother/sub/x 3\nrenamed/one 4\nthere/top 2\nthere/deep/leaf 2\n\
                    tree/top 2\ntree/deep/leaf 2\nlone 1.2\n2\n";
    assert_eq!(checkout.sh("bazel run //game:app"), expected);
    for action in checkout.actions().filter(|action| action["mnemonic"].as_str().unwrap().starts_with("Ingrain")) {
        let paths = [&action["commandArgs"], &action["inputs"]].map(|value| value.to_string());
        assert!(paths.iter().all(|text| !text.contains("\"/") && !text.contains("=/")), "{action}");
        assert_eq!((&action["environmentVariables"], &action["remotable"]), (&serde_json::json!([]), &true.into()));
    }
    assert_eq!(checkout.ran(), ["CppCompile", "CppLink", "Genrule", "IngrainEmbed", "IngrainPack", "Tree"]);

    checkout.sh("bazel test //game/... > /dev/null; ingrain list bazel-bin/game/libkept.so | grep -q lone_txt");
    let refusal = checkout.sh("if bazel build --keep_going //game:typo //game:leak.data 2>&1; then false; fi");
    assert!(refusal.contains("strip_prefix 'date' starts the path of none"), "{refusal}");
    assert!(refusal.contains("game/private/.env (environment variables)"), "{refusal}");
    checkout.sh("bazel build //game:allowed.data; grep -q ALLOWED_PRIVATE_ENV bazel-bin/game/allowed.h");

    checkout.sh("ingrain runtime all; cd all; for name in *.h *.hpp; do ls ../bazel-bin/external/ingrain*/bazel/include/$name; done");

    // A tool in the workspace, with none on the PATH.
    checkout.write("tools/BUILD", "exports_files(['ingrain'])");
    let said = checkout.sh(r#"tool=$(command -v ingrain); cp $tool tools; PATH=${PATH//$(dirname $tool):/}
        echo 'use_extension("@ingrain//bazel:tool.bzl", "ingrain").tool(label = "//tools:ingrain")' >> MODULE.bazel
        bazel run //:app; grep -c '"tools/ingrain"' ran.json > /dev/null"#);
    assert_eq!(said, "hello.txt: Hello from a Bazel build.\n");
}

fn a_second_checkout_runs_nothing_and_a_cross_build_follows_the_toolchain(dir: &Scratch) {
    let flags = "--noenable_bzlmod --remote_cache=$BAZEL_CACHE";
    dir.sh("mkdir bin && cp $(command -v ingrain) bin");
    let run = format!("PATH={}:$PATH bazel run //:app", dir.path("bin").display());
    let first = Checkout::new(dir, "first", flags);
    assert_eq!(first.sh(&run), "hello.txt: Hello from a Bazel build.\n");
    assert!(first.ran().contains(&"IngrainPack".into()));
    drop(first);

    let second = Checkout::new(dir, "elsewhere", flags);
    assert_eq!(second.sh(&run), "hello.txt: Hello from a Bazel build.\n");
    assert!(second.actions().map(kind_of).any(|kind| kind == "IngrainPack"));
    assert_eq!(second.ran(), [""; 0]);

    second.write("assets/hello.txt", "edited");
    assert_eq!(second.sh(&run), "hello.txt: edited");
    assert_eq!(second.ran(), ["CppLink", "IngrainPack"]);

    dir.sh("echo 'another release' >> bin/ingrain");
    second.sh(&run);
    assert_eq!(second.ran(), ["IngrainPack", "IngrainRuntime"]);

    second.write("cross/BUILD", include_str!("cross.BUILD"));
    let cross =
        "bazel build //:app --platforms=//cross:arm --extra_toolchains=//cross:toolchain --copt=-flto --linkopt=-flto";
    assert_eq!(second.sh(&format!("{cross}; qemu-aarch64 bazel-bin/app")), "hello.txt: edited");
}

const TREE_RULE: &str = r#"
def _tree(ctx):
    folder = ctx.actions.declare_directory(ctx.label.name)
    command = "cd $1 && mkdir deep && echo t > top && echo l > deep/leaf"
    ctx.actions.run_shell(outputs = [folder], arguments = [folder.path], command = command, mnemonic = "Tree")
    return DefaultInfo(files = depset([folder]))

tree = rule(implementation = _tree)
"#;

/// Its bundle has the name of the game's.
const OTHER_PACKAGE: &str = r#"
load("@ingrain//bazel:defs.bzl", "ingrain_pack")
load("@rules_cc//cc:defs.bzl", "cc_library")
package(default_visibility = ["//visibility:public"])
filegroup(name = "files", srcs = ["count.c", "sub/x"])
ingrain_pack(name = "assets", srcs = [":files"], compress = ["zstd"], visibility = ["//visibility:private"])
cc_library(name = "other", srcs = ["count.c"], implementation_deps = [":assets"])
"#;
