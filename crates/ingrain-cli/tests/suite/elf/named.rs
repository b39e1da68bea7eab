//! What the program reads by address stays at that address, whether or not it has been stripped.

use super::toolchain::{self, Toolchain, each};
use super::{assert_prints_samples, write_samples};
use crate::support::{Scratch, Suite, noise};

pub fn register(suite: &mut Suite) {
    let hosts = [toolchain::glibc(&["pie"]), toolchain::current(&["no_pie"])].concat();
    each(suite, "named::the_program_s_own_note_stays", "", hosts, own_note_stays);
    let mut hosts = [toolchain::glibc(&["pie", "no_pie"]), toolchain::cross("bfd")[1..2].into()].concat();
    hosts.retain(|tools| tools.name.contains("bfd") || tools.name.contains("lld"));
    each(suite, "named::a_standard_note_that_is_read_by_address_stays", "", hosts, standard_note_stays);

    // RELR and REL keep an addend in the pointer itself.
    let pie = toolchain::glibc(&["pie"]).remove(0);
    let packed = Toolchain { cc: format!("{} -Wl,-z,pack-relative-relocs", pie.cc), ..pie };
    let hosts = vec![packed, toolchain::cross("bfd").remove(0), toolchain::cross("bfd").remove(2)];
    each(suite, "named::a_pointer_with_no_explicit_addend_is_seen", "", hosts, pointer_is_seen);
    let hosts = toolchain::glibc(&["no_pie"])[..1].into();
    each(suite, "named::a_pointer_is_seen_without_section_headers", "llvm-objcopy-19", hosts, without_section_headers);
}

fn own_note_stays(dir: &Scratch, tools: &Toolchain) {
    // The second has the type of injected data, and the third is like a linker's own.
    for note in [r#"'"app"' -DTYPE=1"#, r#"'"app"' -DTYPE=0"#, r#"'"FDO"' -DTYPE=1"#] {
        stays(dir, tools, &format!("-DOWNER={note}"));
    }
}

fn standard_note_stays(dir: &Scratch, tools: &Toolchain) {
    dir.write("id.ld", "build_id = ADDR(.note.gnu.build-id) + 16;\n");
    stays(dir, tools, "-O2 -Wl,--build-id id.ld");
    stays(dir, tools, r#"-O2 -DPOINTER -DOWNER='"FDO"' -DTYPE=1"#);
}

fn pointer_is_seen(dir: &Scratch, tools: &Toolchain) {
    stays(dir, tools, r#"-O2 -DPOINTER -DOWNER='"FDO"' -DTYPE=1"#);
}

fn without_section_headers(dir: &Scratch, tools: &Toolchain) {
    dir.write("named.c", include_str!("named.c"));
    dir.write("find.c", include_str!("find.c"));
    dir.write("a", "data");
    dir.sh(&format!(r#"{} -O2 -DPOINTER -DOWNER='"FDO"' -DTYPE=1 find.c named.c -o app"#, tools.cc));
    dir.sh("llvm-objcopy-19 --strip-sections app");
    let output = dir.try_sh("ingrain inject app data a");
    assert!(output.status.success() || String::from_utf8_lossy(&output.stderr).contains("no room"));
    assert_eq!(dir.sh_bytes("./app > /dev/null && cat seen"), b"version 1.2.3\0\0\0");
}

fn stays(dir: &Scratch, tools: &Toolchain, flags: &str) {
    let Toolchain { target, cc, run, strip, .. } = tools;
    dir.write("named.c", include_str!("named.c"));
    dir.write("find.c", include_str!("find.c"));
    let link = |reserve: &str| {
        write_samples(dir, 10, 100);
        dir.sh(&format!("ingrain embed a b --updatable {reserve} --target {target} -o data.o"));
        dir.sh(&format!("{cc} {flags} main.c named.c data.o -o linked"));
        dir.write("a", noise(3, 50_000));
    };
    let seen = |program: &str| dir.sh_bytes(&format!("{run} ./{program} > /dev/null && cat seen"));
    let change = |command: &str| {
        let before = seen("app");
        let output = dir.try_sh(command);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() || message.contains("no room"), "{flags}: {message}");
        assert_eq!(seen("app"), before, "{flags}: {command}");
        output.status.success()
    };

    link("");
    dir.sh(&format!("{cc} {flags} find.c named.c -o plain"));
    let mut was_refused = false;
    for strip in ["true", strip] {
        dir.sh(&format!("cp plain app && {strip} app"));
        if change("ingrain inject app data a") {
            assert!(dir.sh_bytes(&format!("{run} ./app data")) == dir.read("a"));
        }
        dir.sh(&format!("cp linked app && {strip} app"));
        if change("ingrain update app --name a a") {
            assert_prints_samples(dir, &format!("{run} ./app"));
        } else {
            dir.refuses("ingrain update app --name a a", 1, &["by address", "--reserve 49K"]);
            was_refused = true;
        }
    }
    if was_refused {
        link("--reserve 49K");
        assert_prints_samples(dir, &format!("ingrain update linked --name a a && {run} ./linked"));
    }
}
