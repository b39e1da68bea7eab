//! Any tree, packed and read back, is the same tree. So is any tree that updates arrive at.

use std::collections::BTreeMap;
use std::fs;

use ingrain::{Container, Input, Pack, Update};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::prose;
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux": any_tree_is_read_back_the_same, any_run_of_updates_gives_the_tree_it_should);
}

type Tree = BTreeMap<String, Vec<u8>>;

/// Few names and few contents, so that folders are shared and files are equal. `!`, `-` and `.`
/// sort before `/`. Only a file's name ends in `f`, so no file is another's folder.
fn tree() -> impl Strategy<Value = Tree> {
    let part =
        || prop::sample::select(vec!["a", "a!", "a-", "a.b", "A", ".x", "é", "b c", "\n", "long-name-of-a-part"]);
    let path = prop::collection::vec(part(), 1..4).prop_map(|parts| parts.join("/") + "f");
    let size = prop_oneof![30 => 0..40usize, 10 => Just(3000), 1 => Just(1_100_000)];
    let contents = (0..3u64, size, any::<bool>()).prop_map(
        |(seed, size, is_text)| {
            if is_text { prose(seed, size) } else { noise(seed, size) }
        },
    );
    prop::collection::btree_map(path, contents, 0..25)
}

fn rules() -> impl Strategy<Value = (&'static str, &'static str)> {
    let compress = prop::sample::select(vec!["none", "zstd:1", "a*=gzip:1"]);
    (compress, prop::sample::select(vec!["16", "1", "a*=256"]))
}

fn check<S: Strategy>(strategy: S, test: impl Fn(&Scratch, S::Value)) {
    let config = Config { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let run = |value| {
        test(&Scratch::new(), value);
        Ok(())
    };
    TestRunner::new(config).run(&strategy, run).unwrap();
}

fn write_tree(dir: &Scratch, tree: &Tree) -> Input {
    let _absent_at_first = fs::remove_dir_all(dir.path("t"));
    fs::create_dir(dir.path("t")).unwrap();
    tree.iter().for_each(|(path, bytes)| dir.write(format!("t/{path}"), bytes));
    Input::new(dir.path("t"))
}

fn pack(dir: &Scratch, tree: &Tree, (compress, align): (&str, &str)) {
    let mut pack = Pack::default();
    pack.inputs.push(write_tree(dir, tree));
    pack.output.path = Some(dir.path("b.ingrain"));
    pack.output.align.push(align.parse().unwrap());
    pack.select.compress.push(compress.parse().unwrap());
    pack.empty = true;
    pack.run().unwrap();
}

fn assert_holds(dir: &Scratch, tree: &Tree) {
    let container = Container::open(dir.path("b.ingrain")).unwrap();
    container.verify().unwrap();
    let files = container.list(None).unwrap().remove(0).files;
    assert_eq!(files.len(), tree.len());
    container.extract(None, dir.path("out")).unwrap();
    for file in files {
        assert_eq!(file.hash, *blake3::hash(&tree[&file.path]).as_bytes());
        assert!(dir.read(format!("out/{}", file.path)) == tree[&file.path], "{}", file.path);
    }
}

fn any_tree_is_read_back_the_same(_: &Scratch) {
    check((tree(), rules()), |dir, (tree, rules)| {
        pack(dir, &tree, rules);
        assert_holds(dir, &tree);
    });
}

fn any_run_of_updates_gives_the_tree_it_should(_: &Scratch) {
    let step = (tree(), prop::collection::vec(any::<prop::sample::Index>(), 1..6));
    check((tree(), rules(), prop::collection::vec(step, 1..4)), |dir, (mut tree, rules, steps)| {
        pack(dir, &tree, rules);
        for (added, removed) in steps {
            let mut update = Update::default();
            (update.file, update.add, update.clear) = (dir.path("b.ingrain"), true, tree.is_empty());
            let paths: Vec<_> = tree.keys().cloned().collect();
            update.remove.extend(removed.iter().filter(|_| !paths.is_empty()).map(|at| at.get(&paths).clone()));
            update.inputs.extend((!added.is_empty()).then(|| write_tree(dir, &added)));
            update.run().unwrap();

            tree.retain(|path, _| !update.remove.contains(path));
            tree.extend(added);
            // Verifying also proves that no byte of a removed file is left in the padding.
            assert_holds(dir, &tree);
        }
    });
}
