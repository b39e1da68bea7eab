//! With no program: `.res` files and objects.

use super::toolchain::{BFD, LINKED, LLD_LINK, Linker, RUN, Toolchain};
use super::{
    ALL_FLAGS, TOOLS, assert_has_all, link_with_rc, matrix, merged_resources, paths, resources, show, without_hashes,
    write_inputs,
};
use crate::support::{Scratch, Suite, cases, programs};

pub fn register(suite: &mut Suite) {
    matrix!(suite, RUN.into_iter().chain(LINKED); an_object_links_into_a_program_and_a_dll);
    cases!(suite, TOOLS:
        a_res_file_serves_each_linker_and_converter,
        the_resources_are_those_that_rc_compiles,
        mingws_default_manifest_gives_way_and_other_resources_join,
        the_output_follows_its_name_and_its_target,
        the_manuals_commands_work,
    );
}

fn compile_main(dir: &Scratch, toolchain: Toolchain) {
    write_inputs(dir);
    dir.write("main.c", programs::NO_LIBC);
    toolchain.compile(dir, "");
}

fn an_object_links_into_a_program_and_a_dll(dir: &Scratch, toolchain: Toolchain) {
    compile_main(dir, toolchain);
    for (file, flag) in [("app.exe", ""), ("app.dll", "--dll")] {
        dir.sh(&format!("ingrain winres {ALL_FLAGS} {flag} --target {} -o res.o", toolchain.triple()));
        dir.sh(&toolchain.link("main.o res.o", file));
        let manifest = if flag.is_empty() { 1 } else { 2 };
        let images = "/3/1/1033 /3/2/1033 /3/3/1033 /3/4/1033 /3/5/1033";
        assert_eq!(paths(dir, file), format!("{images} /14/1/1033 /16/1/1033 /24/{manifest}/1033"));
        assert!(resources(dir, file).ends_with(&dir.sh("sha256sum app.manifest | cut -c-64")));
        assert_has_all(dir, file);
    }
    assert!(dir.sh("llvm-readobj-19 --coff-resources res.o").contains("Total Number of Resources: 8"));
    if toolchain.linker == Linker::Bfd {
        assert!(dir.sh("x86_64-w64-mingw32-windres res.o -O rc").contains("FILEVERSION 1, 2, 3, 0"));
    }
}

fn a_res_file_serves_each_linker_and_converter(dir: &Scratch) {
    compile_main(dir, LLD_LINK);
    dir.sh(&format!(
        "ingrain winres {ALL_FLAGS} -o app.res
         x86_64-w64-mingw32-windres app.res -o windres.o
         llvm-cvtres-19 /machine:x64 /out:cvtres.o app.res > /dev/null"
    ));
    for (toolchain, input) in [(LLD_LINK, "app.res"), (RUN[1], "app.res"), (BFD, "windres.o"), (LLD_LINK, "cvtres.o")] {
        dir.sh(&toolchain.link(&format!("main.o {input}"), "app.exe"));
        assert_has_all(dir, "app.exe");
        assert_eq!(dir.try_wine("app.exe").0, Some(7));
    }
}

fn the_resources_are_those_that_rc_compiles(dir: &Scratch) {
    compile_main(dir, LLD_LINK);
    let script = r#"1 ICON "app.ico"
        1 24 "app.manifest"
        1 VERSIONINFO FILEVERSION 1, 2, 0, 0 FILEFLAGSMASK 0x3f FILEFLAGS 0x20 FILEOS 0x40004 FILETYPE 1 {
            BLOCK "StringFileInfo" { BLOCK "040904B0" {
                VALUE "FileVersion", "1.2"
                VALUE "SpecialBuild", "even"
                VALUE "My key", "a=b"
            } }
            BLOCK "VarFileInfo" { VALUE "Translation", 0x409, 1200 }
        }"#;
    dir.write("app.rc", script);
    dir.sh("llvm-rc-19 /no-preprocess /fo rc.res app.rc
            ingrain winres --icon app.ico --manifest app.manifest -o ours.res \
                --info FileVersion=wrong --info fileversion=1.2 --info SpecialBuild=even --info '+My key=a=b'");
    dir.sh(&LLD_LINK.link("main.o rc.res", "rc.exe"));
    dir.sh(&LLD_LINK.link("main.o ours.res", "ours.exe"));
    assert_eq!(resources(dir, "ours.exe"), resources(dir, "rc.exe"));
}

/// MSYS2's compiler adds an object like `rc.o` to each link. Debian's does not.
fn mingws_default_manifest_gives_way_and_other_resources_join(dir: &Scratch) {
    write_inputs(dir);
    link_with_rc(dir, "LANGUAGE 0, 0\n1 24 { \"<default/>\" }\nmine RCDATA { \"kept\" }\n");
    compile_main(dir, BFD);
    dir.sh("ingrain winres app.exe --icon app.png --manifest app.manifest");
    assert_eq!(paths(dir, "app.exe"), "/3/1/1033 /10/MINE/0 /14/1/1033 /24/1/0");
    assert_eq!(show(dir, "app.exe manifest"), "manifest: 1\n");

    dir.sh("ingrain winres --icon app.png --manifest app.manifest --like rc.o -o res.o");
    for toolchain in &RUN[..2] {
        dir.sh(&toolchain.link("main.o res.o rc.o", "app.exe"));
        let expected = "/3/1/1033 /10/MINE/0 /14/1/1033 /24/1/1033";
        assert_eq!(without_hashes(&merged_resources(dir, "app.exe")), expected);
        dir.sh("ingrain winres app.exe --icon old.ico -o changed.exe && ingrain winres changed.exe --icon app.png");
        assert_eq!(paths(dir, "changed.exe"), expected);
        assert_eq!(show(dir, "app.exe icon manifest"), "icon: 1 0000ff 0000ff\nmanifest: 1\n");
    }
}

fn the_output_follows_its_name_and_its_target(dir: &Scratch) {
    compile_main(dir, LINKED[4]);
    dir.sh("ingrain winres --icon app.ico
            ingrain winres --icon - -o - < app.ico | cmp - winres.res
            ingrain winres --icon app.ico --target x86_64-pc-windows-gnu -o suits-all.RES && cmp suits-all.RES winres.res
            ingrain winres --icon app.ico --target x86_64-pc-windows-gnu
            ingrain winres --icon app.ico --target x86_64-pc-windows-gnu -o go.syso && cmp go.syso winres.o
            ingrain winres --icon app.ico --like main.o
            ingrain winres --icon app.ico --target aarch64-pc-windows-msvc -o - | cmp - winres.obj
            ingrain winres --icon old.ico --like main.o -o other.obj");
    // An incremental link tells objects apart by their stamps.
    let stamp = |file| dir.sh(&format!("llvm-readobj-19 --file-headers {file} | grep TimeDateStamp"));
    assert_ne!(stamp("winres.obj"), stamp("other.obj"));
}

/// From the last to the first: the program is linked, and then changed.
fn the_manuals_commands_work(dir: &Scratch) {
    write_inputs(dir);
    dir.write("main.c", include_str!("entry_points.c"));
    let page = std::fs::read_to_string(Scratch::repository().join("docs/winres.md")).unwrap();
    for block in page.rsplit("```").filter_map(|block| block.strip_prefix("sh\n")) {
        dir.sh(block);
    }
    let expected = "icon: 1 ff0000 00ff00\nFileVersion: 1.2.3\nLegalCopyright: © Example Ltd\n";
    assert_eq!(show(dir, "app.exe icon FileVersion LegalCopyright"), expected);
    assert_eq!(dir.try_wine("app.exe").0, Some(7));
}
