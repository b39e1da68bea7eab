//! Seeded calls that follow links, walk, write and start programs give the same in a bundle as in a real folder.

use super::{PROGRAMS, STRICT, for_each_c_library};
use crate::streams::prose;
use crate::support::{Scratch, Suite};

pub fn register(suite: &mut Suite) {
    for_each_c_library(suite, "sequences::a_bundle_answers_as_a_real_folder_does", "", compare_with_a_real_folder);
}

fn write_tree(dir: &Scratch) {
    for name in ["a", "b", "sub/a", "sub/deep/a", "sub/deep/b"] {
        dir.write(format!("tree/{name}"), name.repeat(300));
    }
    dir.write("tree/large", prose(1, 300_000));
    dir.write("tree/tool", "#!/bin/sh\nprintf ' ran with %s' \"$1\"; exit 7\n");
    dir.sh("cd tree; chmod +x tool; mkdir void sub/void
        ln -s a to_a; ln -s to_a chain; ln -s sub to_sub; ln -s sub/deep to_deep; ln -s void to_void
        ln -s ../a sub/back; ln -s .. sub/up; ln -s tool to_tool");
}

/// `INGRAIN_MODEL_SEQUENCES` asks for more seeds. The program starts deep in the scratch folder, so that no ".."
/// reaches a folder that changes.
fn compare_with_a_real_folder(dir: &Scratch, compiler: &str) {
    write_tree(dir);
    let seeds = std::env::var("INGRAIN_MODEL_SEQUENCES").map_or(2, |count| count.parse().unwrap());
    let pack = "ingrain pack tree -o assets.o --executable tool --compress a=gzip --standalone --intercept";
    let start = dir.sh("pwd -P").trim().to_owned() + "/1/2/3/4/5";
    dir.sh(&format!(
        "{pack} data; {compiler} {STRICT} -c '{PROGRAMS}/sequences.c'; {compiler} sequences.o -o ordinary
         {compiler} {STRICT} -c ingrain_*.c"
    ));
    let mut has_run_the_script = false;
    for path in ["data".into(), format!("{start}/opt/data")] {
        dir.sh(&format!("{pack} {path}; {compiler} sequences.o ingrain_*.o assets_intercept.c assets.o -o packed"));
        for seed in 0..seeds {
            let run = |program: &str, prepare: &str| {
                dir.sh(&format!(
                    "top=$PWD; rm -rf 1; mkdir -p {start}; cd {start}; {prepare}
                     XDG_CACHE_HOME=$top/cache $top/{program} {seed} {path}"
                ))
            };
            let expected = run("ordinary", &format!("mkdir -p {path}; cp -a $top/tree/. {path}"));
            let got = run("packed", "");
            assert!(expected.matches(" open:0").count() > 30);
            has_run_the_script |= expected.contains(" ran with argument");
            for (step, (expected, got)) in expected.lines().zip(got.lines()).enumerate() {
                assert_eq!(got, expected, "at {path}, seed {seed}, step {step}");
            }
            assert_eq!(got.len(), expected.len());
        }
    }
    assert!(has_run_the_script);
}
