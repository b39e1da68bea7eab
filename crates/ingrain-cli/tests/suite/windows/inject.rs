//! `inject` on PE images.

use super::toolchain::{BFD, LINKED, LLD_LINK, RUN, Toolchain};
use super::{SAMPLES, TOOLS, judge, link_with_resources, matrix, sign};
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    matrix!(suite, RUN.into_iter().chain([LINKED[2], LINKED[4]]); other_resources_and_payloads_stay);
    cases!(suite, TOOLS:
        find_resource_reads_the_data_also_after_strip,
        a_name_is_replaced_only_with_overwrite,
        updates_and_injections_in_turn_add_nothing,
        a_signed_program_can_be_signed_again,
        resources_from_other_tools_are_listed,
        memory_does_not_grow_with_the_data,
    );
}

fn link_finder(dir: &Scratch, inputs: &str) {
    dir.write("find.c", include_str!("find.c"));
    dir.write("blob", noise(1, 100_001));
    dir.write("small", "small");
    dir.sh(&format!("x86_64-w64-mingw32-gcc find.c {inputs} -o app.exe"));
}

fn other_resources_and_payloads_stay(dir: &Scratch, toolchain: Toolchain) {
    link_with_resources(dir, toolchain);
    let before = String::from_utf8(judge(dir, "app.exe resources")).unwrap();
    dir.sh("ingrain inject app.exe blob f4");
    let after = String::from_utf8(judge(dir, "app.exe resources")).unwrap();
    let added = format!("/10/BLOB/0 {}", dir.sh("sha256sum f4 | cut -c-64"));
    assert!(after.contains(&added) && after.replace(&added, "") == before, "{before}\n{after}");

    let expected = SAMPLES.map(|name| dir.read(name)).concat();
    assert!(judge(dir, "app.exe anchors") == expected);
    assert!(toolchain.arch != "x86_64" || dir.wine("app.exe") == expected);
}

fn find_resource_reads_the_data_also_after_strip(dir: &Scratch) {
    link_finder(dir, "");
    dir.sh("ingrain inject app.exe Node_Blob blob
         ingrain inject app.exe a small
         ingrain inject app.exe '#7' small
         grep -q 'df1996b2:1' app.exe
         ingrain cat app.exe --name 7 | cmp - small
         x86_64-w64-mingw32-strip app.exe -o gnu.exe
         llvm-strip-19 app.exe -o llvm.exe");
    for program in ["app.exe", "gnu.exe", "llvm.exe"] {
        judge(dir, &format!("{program} resources"));
        assert!(dir.wine(&format!("{program} node_blob A '#7'")) == dir.sh_bytes("cat blob small small"));
    }
    assert!(dir.sh_bytes("ingrain cat app.exe Node_Blob") == dir.read("blob"));
}

fn a_name_is_replaced_only_with_overwrite(dir: &Scratch) {
    link_finder(dir, "");
    dir.sh("ingrain inject app.exe data small -o once.exe && ingrain inject app.exe data blob");
    dir.refuses("ingrain inject app.exe DATA small", 1, &["DATA", "--overwrite"]);
    dir.sparse("large", 2_100_000_000);
    dir.refuses("ingrain inject app.exe other large", 1, &["limit"]);
    dir.sh("ingrain inject app.exe data small --overwrite && cmp app.exe once.exe");
    assert_eq!(dir.wine("app.exe data"), b"small");
}

fn updates_and_injections_in_turn_add_nothing(dir: &Scratch) {
    link_with_resources(dir, BFD);
    let mut counts = Vec::new();
    for round in 1..4 {
        dir.write("f1", noise(round, 100_000 * round as usize));
        dir.sh("ingrain update app.exe --name f1 f1 && ingrain inject app.exe blob f1 --overwrite");
        counts.push(dir.sh("llvm-readobj-19 --file-headers app.exe | grep SectionCount"));
    }
    assert_eq!(counts[0], counts[2]);
    judge(dir, "app.exe resources");
    assert!(dir.sh_bytes("ingrain cat app.exe --name BLOB") == dir.read("f1"));
    assert!(dir.wine("app.exe") == SAMPLES.map(|name| dir.read(name)).concat());
}

fn a_signed_program_can_be_signed_again(dir: &Scratch) {
    link_finder(dir, "");
    sign(dir, "app.exe");
    dir.refuses("ingrain inject app.exe data small", 1, &["--remove-signature"]);
    dir.sh("ingrain inject app.exe data small --remove-signature");
    sign(dir, "app.exe");
    assert_eq!(dir.wine("app.exe data"), b"small");
}

fn resources_from_other_tools_are_listed(dir: &Scratch) {
    link_with_resources(dir, LLD_LINK);
    let list = dir.sh("ingrain list app.exe");
    assert!(list.contains("GREETING@1033") && !list.contains("MANIFEST"), "{list}");
    assert_eq!(
        dir.sh("for name in GREETING GREETING@1033 42; do ingrain cat app.exe --name $name; done"),
        "hallohellonumbered"
    );
}

fn memory_does_not_grow_with_the_data(dir: &Scratch) {
    link_finder(dir, "");
    dir.sparse("large", 100 << 20);
    // The second time, the large resource is one of those that are kept.
    let peak = dir.sh("python3 -c \"
import resource, subprocess
for name, data in ('a', 'large'), ('b', 'small'):
    subprocess.run(['ingrain', 'inject', 'app.exe', name, data], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)\"");
    assert!(peak.trim().parse::<u64>().unwrap() < 64 << 10, "{peak} KiB");
    assert_eq!(dir.wine("app.exe b"), b"small");
}
