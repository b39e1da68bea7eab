//! What the loader, the kernel and the C library open for themselves.

use super::{Comparison, OWN_CACHE, PROGRAMS, STRICT, build, for_each_c_library, without_cache};
use crate::support::{Scratch, Suite, cases};

const ZONES: &str = "/usr/share/zoneinfo/Asia/Tokyo /usr/share/zoneinfo/Europe/Paris";

pub fn register(suite: &mut Suite) {
    for_each_c_library(suite, "code::packed_libraries_load_with_what_they_need", "", packed_libraries_load);
    for_each_c_library(suite, "code::packed_programs_and_scripts_start", "", packed_programs_and_scripts_start);
    for_each_c_library(suite, "code::time_zones_are_found", ZONES, time_zones_are_found);
    let needs = "gencat /usr/lib/locale/C.utf8/LC_CTYPE";
    for_each_c_library(suite, "code::catalogues_and_locales_are_found", needs, catalogues_and_locales_are_found);
    cases!(suite, "host:linux cc": packed_code_wins_over_the_disks, system_and_popen_start_a_packed_shell);
    cases!(suite, "host:linux glibc:2.34 cc": deep_binding_and_small_stacks_see_the_files, a_resolver_may_read_a_variable);
    cases!(suite, "host:linux cc gzip localedef /usr/share/i18n/locales/de_DE": a_packed_archive_of_locales_is_read);
    for (name, needs, compiler) in [
        ("glibc", "cc", "cc"),
        ("no_pie", "cc", "cc -fno-pie -no-pie"),
        ("gcc_lto", "cc", "cc -O2 -flto -flto-partition=one"),
        ("musl", "musl-gcc", "musl-gcc"),
        ("gcc_asan", "cc sanitizers:cc", "cc -fsanitize=address"),
        ("no_sibling_calls", "cc", "cc -O1 -fno-optimize-sibling-calls"),
        ("clang_msan", "clang-19 links:clang-19,-fsanitize=memory", "clang-19 -fsanitize=memory"),
    ] {
        let name = format!("intercept::code::functions_that_the_loader_finds_see_the_files::{name}");
        let needs = format!("host:linux glibc:2.34 {needs}");
        suite.add(&name, &needs, move |dir| functions_that_the_loader_finds_see_the_files(dir, compiler));
    }
    for (machine, qemu) in
        [("aarch64", "aarch64"), ("riscv64", "riscv64"), ("s390x", "s390x"), ("powerpc64le", "ppc64le")]
    {
        let name = format!("intercept::code::the_loader_binds_to_the_wrappers_on::{machine}");
        let needs = format!("host:linux clang-19 ld.lld-19 qemu-{qemu} /usr/{machine}-linux-gnu/include/stdio.h");
        suite.add(&name, &needs, move |dir| the_loader_binds_to_the_wrappers_on(dir, machine, qemu));
    }
    cases!(suite, "host:linux-x86_64 cc /usr/lib/x86_64-linux-gnu/gconv/KOI8-R.so": iconv_loads_packed_converters);
}

fn packed_libraries_load(dir: &Scratch, compiler: &str) {
    dir.sh(&format!("bash '{PROGRAMS}/libraries.sh' {compiler} $(pwd -P)/share/app"));
    let script = "LD_LIBRARY_PATH=$AT/chosen $app";
    for link_flags in ["", &without_cache()] {
        let output =
            Comparison { compiler, program: "loading.c", link_flags, script, ..Comparison::default() }.check(dir);
        assert!(output.contains("plugin.so: 111\n") && output.matches(": -1\n").count() == 2, "{output}");
    }
}

fn deep_binding_and_small_stacks_see_the_files(dir: &Scratch) {
    dir.sh(&format!("bash '{PROGRAMS}/binding.sh' $(pwd -P)/share/app cc"));
    for link_flags in ["", &without_cache()] {
        let script = "LD_LIBRARY_PATH=host $app";
        let output =
            Comparison { compiler: "cc", program: "binding.c", link_flags, script, ..Comparison::default() }.check(dir);
        assert_eq!(output, "deep 1 1\n".repeat(3) + "needs 111\nown folder 1\n");
    }
}

fn a_resolver_may_read_a_variable(dir: &Scratch) {
    dir.write("tree/a", "a");
    let output = dir.sh(&format!(
        r#"{OWN_CACHE}; cc {STRICT} -shared -fPIC '{PROGRAMS}/resolver.c' -o resolver.so
           ingrain pack tree -o assets.o --intercept /data; cc -fPIC -c *.c
           for kind in -pie -no-pie; do
               cc $kind '{PROGRAMS}/show.c' *.o -Wl,--no-as-needed ./resolver.so; ./a.out /data/a
           done"#
    ));
    assert_eq!(output, "a\na\n");
}

fn functions_that_the_loader_finds_see_the_files(dir: &Scratch, compiler: &str) {
    dir.write("tree/a", "a");
    let plain_compiler = compiler.split(' ').next().unwrap();
    dir.sh(&format!(
        "{plain_compiler} -shared -fPIC '{PROGRAMS}/finder.c' -o finder.so
         {plain_compiler} -shared -fPIC '{PROGRAMS}/finder.c' -Dfind=helper -o helper.so
         {plain_compiler} -shared -fPIC '{PROGRAMS}/library.c' -DNAME=truncate -DNUMBER=7 -o shim.so
         {plain_compiler} -shared -fPIC '{PROGRAMS}/finder.c' -Wl,--no-as-needed ./shim.so -o shimmed.so
         {plain_compiler} -shared -fPIC '{PROGRAMS}/tracer.c' ./helper.so -o tracer.so"
    ));
    let script = if compiler == "cc" { "$app; LD_PRELOAD=./tracer.so $app" } else { "$app; $app" };
    let output = Comparison { compiler, program: "handles.c", script, ..Comparison::default() }.check(dir);
    assert_eq!(output, "found\n".repeat(2));
}

fn the_loader_binds_to_the_wrappers_on(dir: &Scratch, machine: &str, qemu: &str) {
    let output = dir.sh(&format!(
        r#"{OWN_CACHE}; AT=$(pwd -P)/app; cc='clang-19 --target={machine}-linux-gnu -fuse-ld=lld -Qunused-arguments'
           bash '{PROGRAMS}/binding.sh' $AT $cc; $cc -shared -fPIC '{PROGRAMS}/finder.c' -o finder.so
           ingrain pack tree -o assets.o --target {machine}-linux-gnu --intercept $AT; $cc {STRICT} -c *.c
           for program in handles binding; do
               $cc "-DAT=\"$AT\"" '{PROGRAMS}'/$program.c *.o -o $program
               LD_LIBRARY_PATH=host qemu-{qemu} -L /usr/{machine}-linux-gnu $program
           done"#
    ));
    assert_eq!(output, format!("found\n{}needs 111\nown folder 1\n", "deep 1 1\n".repeat(3)));
}

fn a_packed_archive_of_locales_is_read(dir: &Scratch) {
    // The name is one that no host has.
    dir.sh(
        "mkdir -p usr/lib/locale tree; localedef --prefix . -i de_DE -f UTF-8 xx_YY.UTF-8; mv usr/lib/locale/* tree",
    );
    build(dir, "c_library.c", "/usr/lib/locale", r#"-DAT='""'"#);
    let output =
        dir.sh(&format!("{OWN_CACHE}; for _ in 1 2; do env -u LOCPATH LC_ALL=xx_YY.UTF-8 ./app archive; done"));
    assert_eq!(output, "März ^[+1jJyY] 0,5 unset\n".repeat(2));
}

fn packed_code_wins_over_the_disks(dir: &Scratch) {
    dir.sh(&format!(
        "bash '{PROGRAMS}/libraries.sh' cc $PWD/share/app; mkdir -p share/app; cp tree/two.so share/app/one.so"
    ));
    build(dir, "loading.c", "share/app", r#"-DAT='"share/app"'"#);
    assert_eq!(dir.sh(&format!("{OWN_CACHE}; ./app | grep -c 'one.so: 11'")), "2\n");
}

fn packed_programs_and_scripts_start(dir: &Scratch, compiler: &str) {
    dir.write("tree/bin/script", "#! /bin/sh  -e\necho script \"$1\" $SAID; exit 4\n");
    dir.write("tree/bin/bare", "echo bare \"$1\"\n");
    dir.write("tree/bin/sourcing", "#!/bin/sh\ncat \"${0%/*}/../bin/data\"\n");
    dir.write("tree/bin/data", "data\n");
    dir.sh(&format!(
        r#"{compiler} -DAT='""' '{PROGRAMS}/starting.c' -o tree/bin/helper; ln -s helper tree/bin/linked
           echo '#!'$(pwd -P)'/share/app/bin/helper one  argument ' >hosts-script
           chmod +x hosts-script tree/bin/{{script,bare,sourcing}}"#
    ));
    let pack_flags = "--executable linked --executable script --executable bare --executable sourcing";
    for (link_flags, script) in [("", "$app"), (&without_cache(), "HAS_NO_CACHE=1 $app")] {
        let output = Comparison { compiler, program: "starting.c", pack_flags, link_flags, script }.check(dir);
        assert!(output.contains("name|moved|0\n") && output.contains("script one two yes\n"), "{output}");
    }
}

fn system_and_popen_start_a_packed_shell(dir: &Scratch) {
    dir.sh(&format!(r#"mkdir tree; cc -DAT='""' '{PROGRAMS}/starting.c' -o tree/sh"#));
    build(dir, "shell.c", "/bin --executable sh", "");
    assert_eq!(dir.sh(&format!("{OWN_CACHE}; ./app")), "sh|-c|0\nsh|-c|0\n");
}

fn time_zones_are_found(dir: &Scratch, compiler: &str) {
    dir.sh(&format!("mkdir -p tree/zones; set -- {ZONES}; cp $1 tree/zones/Home; cp $2 tree/zones/Away"));
    let (link_flags, script) = (
        &without_cache(),
        "TZ=$AT/zones/Home TZDIR=$AT/zones $app zones; TZ=$AT/zones/Home $app variables_beside_time",
    );
    let output =
        Comparison { compiler, program: "c_library.c", link_flags, script, ..Comparison::default() }.check(dir);
    assert!(output.starts_with("9\n01 CET") && output.ends_with("kept\n"), "{output}");
}

fn catalogues_and_locales_are_found(dir: &Scratch, compiler: &str) {
    let header = [0x9504_12de_u32, 0, 1, 28, 36, 0, 0, 5, 44, 5, 50].map(u32::to_ne_bytes);
    dir.write("tree/locale/xx/LC_MESSAGES/app.mo", [header.as_flattened(), b"Hello\0Hallo\0"].concat());
    dir.sh("mkdir tree/locales; cp -rL /usr/lib/locale/C.utf8 tree/locales/xx_YY.utf8
            echo '1 Eins' | gencat tree/locale/app.cat -");
    let script = "unset LC_ALL LANGUAGE; LANG=xx_YY.UTF-8 LOCPATH=$AT/locales NLSPATH=$AT/locale/%N.cat $app messages";
    let output = Comparison { compiler, program: "c_library.c", script, ..Comparison::default() }.check(dir);
    assert!(output.contains("Hallo Hello\nHallo\nUTF-8"), "{output}");
    let start =
        format!("{OWN_CACHE}; unset LC_ALL LANGUAGE; export LANG=xx_YY.UTF-8 LOCPATH=$(pwd -P)/share/app/locales");
    assert_eq!(dir.sh(&format!("{start}; ./app messages_as_another_user")), "Hallo\n");
}

fn iconv_loads_packed_converters(dir: &Scratch) {
    dir.sh("mkdir -p tree/gconv; cp /usr/lib/x86_64-linux-gnu/gconv/KOI8-R.so tree/gconv
            printf 'alias PRIVATE// KOI8-R//\\nmodule KOI8-R// INTERNAL KOI8-R 1\\n' >tree/gconv/gconv-modules");
    let script = "GCONV_PATH=$AT/gconv $app converters";
    assert_eq!(
        Comparison { compiler: "cc", program: "c_library.c", script, ..Comparison::default() }.check(dir),
        "П\n"
    );
}
