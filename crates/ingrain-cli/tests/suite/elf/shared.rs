//! Shared libraries that no linker has touched.

use std::collections::BTreeSet;

use super::toolchain::{self, HOST, Toolchain, each};
use super::{assert_no_new_complaints, assert_prints_samples, replace, write_samples};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    let mut cross = toolchain::cross("bfd");
    cross.retain(|tools| !tools.target.starts_with("mips"));
    let all = [toolchain::glibc(&["pie", "no_pie"]), vec![toolchain::musl()], cross.clone()].concat();
    each(suite, "shared::is_linked_against_swapped_and_updated", "", all, is_linked_against_swapped_and_updated);
    cross.extend([toolchain::glibc(&["pie"]).remove(0), toolchain::musl()]);
    each(suite, "shared::is_loaded_at_run_time", "", cross, is_loaded_at_run_time);
    cases!(suite, HOST: keeps_the_program_s_protections, has_many_aligned_resources, what_needs_a_linker_is_refused);
    cases!(suite, HOST: is_searched_through_the_old_hash_table_alone);
    cases!(suite, "host:linux python3": is_read_with_ctypes);
}

fn is_linked_against_swapped_and_updated(dir: &Scratch, tools: &Toolchain) {
    let Toolchain { target, cc, run, strip, .. } = tools;
    let (embed, run) =
        (format!("ingrain embed a b --target {target} -o libdata.so --header data.h"), format!("{run} ./app"));
    write_samples(dir, 13, 0);
    assert_prints_samples(dir, &format!("{embed} && {cc} main.c -L. -ldata -Wl,-rpath,\"$PWD\" -o app && {run}"));
    assert_no_new_complaints(dir, "libdata.so", &BTreeSet::new());

    write_samples(dir, 1_200_000, 5000);
    assert_prints_samples(dir, &format!("{embed} && {run}"));
    replace(dir, "libdata.so", "a", 10);
    replace(dir, "libdata.so", "b", 70_000);
    assert!(dir.size("libdata.so") < 140_000);
    assert_no_new_complaints(dir, "libdata.so", &BTreeSet::new());
    assert_prints_samples(dir, &run);
    assert_prints_samples(dir, &format!("{strip} libdata.so && {run}"));
}

fn is_loaded_at_run_time(dir: &Scratch, tools: &Toolchain) {
    let Toolchain { target, cc, run, .. } = tools;
    write_samples(dir, 13, 100_000);
    dir.write("load.c", include_str!("load.c"));
    dir.sh(&format!("ingrain pack a b --target {target} -o assets.so && {cc} load.c -o app"));
    assert_prints_samples(dir, &format!("{run} ./app ./assets.so a b"));
    write_samples(dir, 300_000, 1);
    assert_prints_samples(dir, &format!("ingrain update assets.so a b && {run} ./app ./assets.so a b"));
}

/// As on Android before 6.0. glibc falls back to `DT_HASH` once the other tag is one that it ignores.
fn is_searched_through_the_old_hash_table_alone(dir: &Scratch) {
    let names: Vec<_> = (0..30).map(|n| format!("f{n}")).collect();
    names.iter().for_each(|name| dir.write(name, name));
    crate::embed::write_printer(dir, &names.iter().map(String::as_str).collect::<Vec<_>>());
    let tags = dir.sh("ingrain embed f* --target aarch64-linux-android21 -o android.so && readelf -d android.so");
    assert!(tags.contains("(HASH)") && tags.contains("(GNU_HASH)"), "{tags}");

    dir.sh("ingrain embed f* -o libdata.so --header data.h && clang-19 main.c -Wl,-rpath,. libdata.so -o app");
    let mut library = dir.read("libdata.so");
    let gnu_hash = library.chunks(8).position(|tag| tag == 0x6fff_fef5_u64.to_le_bytes()).unwrap();
    library[8 * gnu_hash..][..8].copy_from_slice(&0x6fff_fdf8_u64.to_le_bytes());
    dir.write("libdata.so", library);
    assert!(!dir.sh("readelf -d libdata.so").contains("(GNU_HASH)"));
    assert_eq!(dir.sh("./app"), names.concat());
}

fn is_read_with_ctypes(dir: &Scratch) {
    write_samples(dir, 1000, 3);
    dir.write(
        "read.py",
        "import ctypes, struct, sys\n\
         for name in 'ab':\n\
         \x20   anchor = ctypes.c_void_p.in_dll(ctypes.CDLL('./libdata.so'), name + '_anchor').value\n\
         \x20   near, far, size = struct.unpack('=iqQ', ctypes.string_at(anchor + 12, 20))\n\
         \x20   sys.stdout.buffer.write(ctypes.string_at(anchor + near + far, size))\n",
    );
    assert_prints_samples(dir, "ingrain embed a b=- -o libdata.so < <(cat b) && python3 read.py");
}

fn keeps_the_program_s_protections(dir: &Scratch) {
    write_samples(dir, 13, 1);
    dir.write("main.c", include_str!("programs/print_maps.c"));
    dir.sh("ingrain embed a b -o libdata.so && clang-19 main.c -Wl,--no-as-needed,-rpath,. libdata.so -o app");
    for step in ["true", "strip libdata.so"] {
        let maps = dir.sh(&format!("{step} && ./app"));
        let modes =
            |name| maps.lines().filter(move |line| line.ends_with(name)).map(|line| line.split(' ').nth(1).unwrap());
        assert!(modes("libdata.so").filter(|&mode| mode != "---p").eq(["r--p"; 3]), "{maps}");
        assert!(modes("[stack]").eq(["rw-p"]), "{maps}");
    }
    assert!(dir.sh("readelf -n libdata.so").contains("IBT, SHSTK"));
    assert_eq!(dir.sh("nm -Dj libdata.so"), "a_anchor\nb_anchor\n");
}

fn has_many_aligned_resources(dir: &Scratch) {
    let names: Vec<_> = (0..100).map(|n| format!("f{n}")).collect();
    names.iter().for_each(|name| dir.write(name, name));
    crate::embed::write_printer(dir, &names.iter().map(String::as_str).collect::<Vec<_>>());
    dir.write("main.c", dir.text("main.c").replace("% 16", "% 65536"));
    let script =
        "ingrain embed f* --align 64K -o libdata.so --header data.h && clang-19 main.c -Wl,-rpath,. libdata.so";
    assert_eq!(dir.sh(&format!("{script} && ./a.out")), names.concat());
}

fn what_needs_a_linker_is_refused(dir: &Scratch) {
    write_samples(dir, 13, 1);
    dir.refuses("ingrain embed a -o liba.dylib", 1, &["liba.dylib", "cc -dynamiclib"]);
    dir.refuses("ingrain pack a --target arm64-apple-macos11 --emit shared -o a.so", 1, &["cc -dynamiclib"]);
    dir.refuses("ingrain embed a --target mips-linux-gnu -o liba.so", 1, &["mips", "cc -shared"]);
    dir.refuses("ingrain embed a --target thumbv7em-none-eabihf -o liba.so", 2, &["no loader"]);
    dir.refuses("ingrain embed a -o a.dll", 2, &["--target"]);
    dir.refuses("ingrain embed a --writable -o liba.so", 2, &["--writable", "shared library"]);
}
