//! What `Build` tells the user through Cargo.

use super::project::Project;
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux cargo tar": cargo_shows_a_useless_glob_and_a_large_folder_that_it_searches_in_vain);
}

fn cargo_shows_a_useless_glob_and_a_large_folder_that_it_searches_in_vain(dir: &Scratch) {
    let project = Project::copy(dir, "axum", "with-warnings");
    dir.write("src/main.rs", "fn main() {}");
    dir.sh("mkdir -p site/node_modules/{a,b} site/small site/photos; touch site/node_modules/{a,b}/{1..600}.js");
    dir.sh("touch site/small/{1..900}.js site/photos/{1..1200}.png; ln -s site link");
    let warnings = |calls: &str| {
        dir.write("build.rs", format!("fn main() {{ ingrain::Build::new(){calls}.compile(\"site\").unwrap() }}"));
        let messages = project.build();
        let ours = messages.lines().filter_map(|line| line.strip_prefix("warning: with-warnings@0.1.0: "));
        ours.map(str::to_owned).collect::<Vec<_>>()
    };

    let [glob, search] =
        warnings(r#".input("link").exclude("{node_modules,small}").exclude("*.PNG")"#).try_into().unwrap();
    assert!(glob.contains("'*.PNG' matches no file; case matters"), "{glob}");
    assert!(
        search.starts_with("link/node_modules: nothing here is packed") && search.contains("watch link;"),
        "{search}"
    );

    // To see the absent input appear, Cargo watches the folder around it.
    let [search] = warnings(r#".input("site/photos").optional("site/dist")"#).try_into().unwrap();
    assert!(search.starts_with("site/node_modules: "), "{search}");

    assert_eq!(warnings(r#".input("site/index.html").mount("photos", "site/photos")"#), [""; 0]);
}
