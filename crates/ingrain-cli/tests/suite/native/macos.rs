//! Xcode's compiler and linker, dyld, and `codesign`, which judges each program before it is started.

use super::{APP, Toolchain, command, everywhere, output_of, run, write_inputs};
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    everywhere::register(suite, &LINKER_SIGNED);
    everywhere::register(suite, &FAT_AND_HARDENED);
    // Elsewhere the linker signs only on request, so these programs would have no signature to check.
    everywhere::register_lua(suite, "host:macos-aarch64 codesign", &LINKER_SIGNED);
    for (generator, tool) in [("Xcode", "xcodebuild"), ("Unix Makefiles", "make")] {
        everywhere::register_cmake(suite, &format!("host:macos-aarch64 cc codesign {tool}"), generator, &LINKER_SIGNED);
    }
    cases!(suite, NEEDS:
        dyld_maps_injected_data,
        a_dylib_is_updated,
        entitlements_and_the_identifier_stay,
        a_changed_program_can_be_stripped_and_signed_again,
        codesign_notices_a_changed_byte,
    );
}

const NEEDS: &str = "host:macos cc codesign strip";

const CC: &str = "cc -Wall -Werror -Wl,-fatal_warnings,-dead_strip,-headerpad,0x1000";

const LINKER_SIGNED: Toolchain = Toolchain {
    name: "xcode",
    needs: NEEDS,
    target_flags: "",
    static_library_extension: "a",
    link: |dir, inputs| run(dir, &format!("{CC} -Wl,-adhoc_codesign main.c {inputs} -o {APP}")),
    check: verify_signature,
};

/// A signature from `codesign` has more parts than one from the linker.
const FAT_AND_HARDENED: Toolchain = Toolchain {
    name: "xcode_fat_and_hardened",
    target_flags: "--target arm64-apple-macos11 --target x86_64-apple-macos11",
    link: |dir, inputs| {
        run(dir, &format!("{CC} -arch arm64 -arch x86_64 main.c {inputs} -o {APP}"));
        run(dir, &format!("codesign --force --sign - --options runtime {APP}"));
    },
    ..LINKER_SIGNED
};

fn verify_signature(dir: &Scratch, program: &str) {
    run(dir, &format!("codesign --verify --strict --all-architectures {program}"));
}

fn dyld_maps_injected_data(dir: &Scratch) {
    dir.write("main.c", include_str!("section.c"));
    dir.write("first", noise(1, 1_001));
    for tools in [LINKER_SIGNED, FAT_AND_HARDENED] {
        (tools.link)(dir, "");
        run(dir, &format!("ingrain inject {APP} first first"));
        tools.assert_prints(dir, APP, "__first", "first");
        for size in [100_001, 3_000_000, 5] {
            dir.write("second", noise(2, size));
            run(dir, &format!("ingrain inject {APP} second second --overwrite"));
            tools.assert_prints(dir, APP, "__second", "second");
            tools.assert_prints(dir, APP, "__first", "first");
        }
    }
}

fn a_dylib_is_updated(dir: &Scratch) {
    write_inputs(dir);
    LINKER_SIGNED.write_data(dir, "", "blob.o", "assets.o");
    run(dir, "ingrain pack assets --export -o assets.o");
    let name = "-install_name @executable_path/libassets.dylib";
    run(dir, &format!("{CC} -Wl,-adhoc_codesign -dynamiclib {name} assets.o -o libassets.dylib"));
    (LINKER_SIGNED.link)(dir, "blob.o libassets.dylib");
    LINKER_SIGNED.assert_prints(dir, APP, "file", "assets/file");

    run(dir, "ingrain update libassets.dylib file=blob");
    verify_signature(dir, "libassets.dylib");
    LINKER_SIGNED.assert_prints(dir, APP, "file", "blob");
}

const ENTITLEMENTS: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict><key>com.apple.security.cs.allow-jit</key><true/></dict></plist>
"#;

fn entitlements_and_the_identifier_stay(dir: &Scratch) {
    write_inputs(dir);
    dir.write("app.plist", ENTITLEMENTS);
    LINKER_SIGNED.build(dir, "", "blob.o", "assets.o");
    let options = "--options runtime --identifier org.example.app --entitlements app.plist";
    run(dir, &format!("codesign --force --sign - {options} {APP}"));
    run(dir, &format!("ingrain update {APP} file=blob"));
    LINKER_SIGNED.assert_prints(dir, APP, "file", "blob");

    let entitlements = output_of(&mut command(dir, &format!("codesign --display --entitlements - {APP}")));
    assert!(String::from_utf8_lossy(&entitlements).contains("com.apple.security.cs.allow-jit"));
    let details = command(dir, &format!("codesign --display --verbose {APP}")).output().unwrap().stderr;
    let details = String::from_utf8_lossy(&details);
    assert!(details.contains("Identifier=org.example.app") && details.contains("(adhoc,runtime)"), "{details}");
}

fn a_changed_program_can_be_stripped_and_signed_again(dir: &Scratch) {
    write_inputs(dir);
    LINKER_SIGNED.build(dir, "", "blob.o", "assets.o");
    run(dir, &format!("ingrain update {APP} file=blob"));
    verify_signature(dir, APP);
    run(dir, &format!("strip {APP} -o stripped"));
    run(dir, "codesign --force --sign - stripped");
    LINKER_SIGNED.assert_prints(dir, "stripped", "file", "blob");

    run(dir, "ingrain update stripped file=assets/file");
    LINKER_SIGNED.assert_prints(dir, "stripped", "file", "assets/file");
}

/// Shows that the check can fail, and that the new signature covers the new data.
fn codesign_notices_a_changed_byte(dir: &Scratch) {
    write_inputs(dir);
    LINKER_SIGNED.build(dir, "", "blob.o", "assets.o");
    let new = noise(3, 500_000);
    dir.write("new", &new);
    run(dir, &format!("ingrain update {APP} file=new"));
    verify_signature(dir, APP);

    let mut program = dir.read(APP);
    let start = program.windows(32).position(|window| window == &new[..32]).unwrap();
    program[start + new.len() - 1] ^= 1;
    dir.write("damaged", program);
    assert!(!command(dir, "codesign --verify --strict damaged").output().unwrap().status.success());
}
