//! Finding what makes a program large, and telling whether two hold the same files.

use crate::pack::prose;
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux":
        a_table_can_be_sorted_cut_and_folded,
        a_tree_can_be_sorted_cut_and_folded,
        shared_bytes_count_once,
        the_largest_resources_come_first,
        an_id_names_only_paths_and_contents,
    );
}

fn write_bundle(dir: &Scratch) {
    for (seed, (name, size)) in (0..).zip([("top", 5), ("a/one", 2), ("a/b/two", 8), ("a/b/six", 1), ("z/three", 7)]) {
        dir.write(format!("t/{name}"), noise(seed, size));
    }
    dir.sh("ingrain pack t -o b.ingrain");
}

fn a_table_can_be_sorted_cut_and_folded(dir: &Scratch) {
    write_bundle(dir);
    let table =
        |flags| dir.sh(&format!("ingrain list b.ingrain {flags} | awk 'NR > 2 {{ printf \"%s%s \", $5, $2 }}'"));
    assert_eq!(table("--sort name"), "a/b/six1 a/b/two8 a/one2 top5 z/three7 ");
    assert_eq!(table("--sort size"), "a/b/two8 z/three7 top5 a/one2 a/b/six1 ");
    assert_eq!(table("--depth 1"), "top5 a/11 z/7 ");
    assert_eq!(table("--depth 2 --sort size"), "a/b/9 z/three7 top5 a/one2 ");
    assert_eq!(table("--top 3 --sort name"), "a/b/two8 top5 z/three7 and ");
    assert!(dir.sh("ingrain list b.ingrain --top 2").ends_with(" 8  and 3 more\n"));
    let json = dir.sh("ingrain list b.ingrain --top 1 --json");
    assert!(json.matches("path").count() == 1 && json.contains("a/b/two"), "{json}");
    dir.refuses("ingrain list b.ingrain --top 0", 2, &["--top"]);
}

fn a_tree_can_be_sorted_cut_and_folded(dir: &Scratch) {
    write_bundle(dir);
    let tree = |flags| dir.sh(&format!("ingrain list b.ingrain --tree {flags} | sed -n 's/.*[#.]  //p' | paste -sd,"));
    assert_eq!(tree("--sort size"), "a/,  b/,    two,    six,  one,z/,  three,top\n");
    assert_eq!(tree("--depth 2"), "top,a/,  one,  b/,z/,  three\n");
    assert_eq!(tree("--top 1"), "a/,  b/,    two,    and 1 more,  and 1 more,and 2 more\n");
}

fn shared_bytes_count_once(dir: &Scratch) {
    for (path, seed, size) in [("a/one", 1, 5), ("a/two", 1, 5), ("b/three", 1, 5), ("b/other", 2, 7)] {
        dir.write(format!("t/{path}"), noise(seed, size));
    }
    for index in ["full", "compact"] {
        dir.sh(&format!("ingrain pack t -o b.ingrain --index {index}"));
        let table = dir.sh("ingrain list b.ingrain --depth 1 | awk 'NR > 2 { print $5, $1, $2 }'");
        assert_eq!(table, "a/ 10 5\nb/ 12 7\n");
    }
}

fn the_largest_resources_come_first(dir: &Scratch) {
    write_bundle(dir);
    let list =
        dir.sh("ingrain embed t/top t/a/one t/z/three -o r.o --updatable; ingrain list r.o --top 2 | cut -d, -f1");
    assert_eq!(list, "three: resource\ntop: resource\nand 1 more\n");
}

fn an_id_names_only_paths_and_contents(dir: &Scratch) {
    dir.write("t/a", prose(1, 5000));
    dir.write("t/sub/b", "b");
    let id_after = |script: &str| dir.sh(&format!("{script}; ingrain list b.ingrain | grep -o ', id [0-9a-f]*'"));
    let id = id_after("ingrain pack t -o b.ingrain");
    for flags in ["--compress gzip --align 256", "--index compact --compress br"] {
        assert_eq!(id_after(&format!("ingrain pack t -o b.ingrain {flags}")), id);
        assert_ne!(id_after("ingrain update b.ingrain a=t/sub/b"), id);
        assert_ne!(id_after("ingrain update b.ingrain --add c=t/a --remove a"), id);
        assert_eq!(id_after("ingrain update b.ingrain --add t/a --remove c"), id);
    }
}
