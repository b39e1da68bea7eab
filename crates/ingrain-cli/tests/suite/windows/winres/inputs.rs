//! Files as people save them, and what is refused.

use super::{MANIFEST, TOOLS, link_with_rc, paths, resources, show, write_inputs};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, TOOLS: a_manifest_goes_in_unaltered_in_any_encoding, a_large_png_is_scaled, a_version_under_another_number_is_changed);
    cases!(suite, "host:linux python3":
        a_bad_icon_is_refused,
        a_bad_manifest_is_refused,
        a_bad_key_or_version_is_refused,
        options_that_do_not_go_together_are_refused,
        a_doubtful_file_gets_a_warning,
        a_code_page_is_not_lost,
        a_dll_has_no_subsystem_to_set,
    );
}

/// Writes the inputs, and a small `app.exe`.
fn prepare(dir: &Scratch) {
    write_inputs(dir);
    dir.write("app.exe", include_bytes!("../../../fixtures/patchers/gnu-x86_64.exe"));
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

fn a_manifest_goes_in_unaltered_in_any_encoding(dir: &Scratch) {
    link_with_rc(dir, "1 RCDATA { 0 }");
    let declared =
        |encoding| format!("\u{feff}<?xml version=\"1.0\" encoding=\"{encoding}\"?>\n<!-- é -->\n{MANIFEST}");
    let wide = declared("UTF-16");
    for bytes in [declared("utf-8").into_bytes(), utf16(&wide, u16::to_le_bytes), utf16(&wide, u16::to_be_bytes)] {
        dir.write("my é.xml", bytes);
        dir.sh("ingrain winres app.exe --manifest 'my é.xml'");
        assert!(resources(dir, "app.exe").ends_with(&dir.sh("sha256sum < 'my é.xml' | cut -c-64")));
        assert_eq!(show(dir, "app.exe manifest"), "manifest: 1\n");
    }
}

fn a_large_png_is_scaled(dir: &Scratch) {
    write_inputs(dir);
    link_with_rc(dir, "1 RCDATA { 0 }");
    dir.sh("ingrain winres app.exe --icon large.png --info 'ProductVersion=2024b Spring'");
    let expected = "icon: 1 0000ff 0000ff\nnumbers: 0.0.0.0 2024.0.0.0 app\nProductVersion: 2024b Spring\n";
    assert_eq!(show(dir, "app.exe icon numbers ProductVersion"), expected);
    let header = b"IHDR\0\0\x01\0\0\0\x01\0";
    assert!(dir.read("app.exe").windows(header.len()).any(|bytes| bytes == header));
}

fn a_version_under_another_number_is_changed(dir: &Scratch) {
    link_with_rc(dir, r#"102 VERSIONINFO { BLOCK "StringFileInfo" { BLOCK "040904b0" { VALUE "Comments", "old" } } }"#);
    let before = paths(dir, "app.exe");
    dir.sh("ingrain winres app.exe --info ProductName=Tool");
    assert_eq!(paths(dir, "app.exe"), before);
    let script = dir.sh("x86_64-w64-mingw32-windres app.exe");
    assert!(script.contains(r#""ProductName", "Tool""#) && script.contains(r#""Comments", "old""#), "{script}");
}

fn a_code_page_is_not_lost(dir: &Scratch) {
    prepare(dir);
    let element =
        r#"<activeCodePage xmlns="http://schemas.microsoft.com/SMI/2019/WindowsSettings">UTF-8</activeCodePage>"#;
    let with = |text: &str| MANIFEST.replace("</assembly>", &format!("{text}</assembly>"));
    dir.write("comment.xml", with(&format!("<!-- {element} -->")));
    dir.write("wide.xml", utf16(&format!("\u{feff}{}", with(element)), u16::to_le_bytes));
    dir.sh("for name in comment.xml app.manifest wide.xml wide.xml; do ingrain winres app.exe --manifest $name; done");
    dir.refuses("ingrain winres app.exe --manifest comment.xml", 1, &["lacks the old one's activeCodePage"]);
}

fn a_dll_has_no_subsystem_to_set(dir: &Scratch) {
    dir.sh("echo data > a; ingrain embed a -o a.dll --target x86_64-pc-windows-gnu");
    dir.refuses("ingrain winres a.dll --subsystem windows", 1, &["a.dll: is a DLL"]);
}

fn a_bad_icon_is_refused(dir: &Scratch) {
    prepare(dir);
    let (ico, png) = (dir.read("old.ico"), dir.read("app.png"));
    let with = |bytes: &[u8], offset: usize, byte| [&bytes[..offset], &[byte], &bytes[offset + 1..]].concat();
    let first_image = 6 + 2 * 16;
    let faults = [
        (Vec::new(), "is empty"),
        (b"<svg/>".to_vec(), "neither an .ico file nor a PNG"),
        (with(&ico, 2, 2), "is a cursor"),
        (with(&ico, 4, 0), "has 0 images"),
        (ico[..20].to_vec(), "cut short"),
        (ico[..ico.len() - 1].to_vec(), "image 2: damaged or cut short"),
        (with(&ico, first_image, 0), "image 1: is neither a bitmap nor a PNG"),
        (with(&ico, first_image + 4, 200), "too short for 200 by 16 pixels"),
        (png[..png.len() - 12].to_vec(), "PNG: it is cut short"),
        (with(&png, 50, !png[50]), "IDAT chunk fails its checksum"),
        (dir.read("long.png"), "the limit is 4096"),
    ];
    for (bytes, cause) in faults {
        dir.write("bad", bytes);
        dir.refuses("ingrain winres app.exe --icon bad", 1, &["ingrain: bad: ", cause]);
    }
    dir.refuses("ingrain winres app.exe --icon /dev/zero", 1, &["/dev/zero", "the limit is 8 MiB"]);
    dir.refuses("ingrain winres --icon missing", 1, &["missing: cannot read"]);
    dir.refuses("ingrain winres --icon .", 1, &[".: is a folder\n"]);
}

fn a_bad_manifest_is_refused(dir: &Scratch) {
    prepare(dir);
    let faults = [
        (dir.read("app.png"), "not well-formed XML"),
        (MANIFEST.replace("\"/>", "\">").into_bytes(), "expected 'assemblyIdentity' tag, not 'assembly' at 3:"),
        ("<a>".repeat(300_000).into_bytes(), "not well-formed XML"),
        ((0..30_000).map(|n| format!("<a xmlns:n{n}='u'>")).collect::<String>().into_bytes(), "too many namespaces"),
        (
            format!("<a{}/>", (0..60_000).map(|n| format!(" a{n}=''")).collect::<String>()).into_bytes(),
            "too many attributes",
        ),
        // Windows PowerShell's `>` does this.
        (
            utf16(&format!("\u{feff}<?xml version='1.0' encoding='UTF-8'?>{MANIFEST}"), u16::to_le_bytes),
            "not saved as UTF-8",
        ),
        (b"<Package/>".to_vec(), "its root is <Package>"),
        (MANIFEST.replace("xmlns", "other").into_bytes(), "needs xmlns="),
        (MANIFEST.replace("manifestVersion", "other").into_bytes(), "needs manifestVersion="),
        (utf16(MANIFEST, u16::to_le_bytes), "no byte order mark"),
        ((MANIFEST.to_owned() + &" ".repeat(1 << 20)).into_bytes(), "the limit is 1 MiB"),
    ];
    for (bytes, cause) in faults {
        dir.write("bad", bytes);
        dir.refuses("ingrain winres app.exe --manifest bad", 1, &["ingrain: bad: ", cause]);
    }
}

fn a_bad_key_or_version_is_refused(dir: &Scratch) {
    prepare(dir);
    let faults = [
        ("ProductName", "KEY=VALUE"),
        ("=x", "'' cannot be a key"),
        (r"'+a\b=x'", "cannot be a key"),
        ("ProductNmae=x", "the nearest is ProductName"),
        ("Author=x", "write +Author"),
        ("FileVersion=", "FileVersion cannot be ''"),
        ("FileVersion=1.2.x", "one to four numbers"),
        ("FileVersion=1.65536", "at most 65535"),
        ("FileVersion=1.2.3.4.5", "'1.2.3.4.5'"),
    ];
    for program in ["app.exe", ""] {
        for (pair, cause) in faults {
            dir.refuses(&format!("ingrain winres {program} --icon app.ico --info {pair}"), 2, &[cause]);
        }
        dir.refuses(&format!("ingrain winres {program} --info Comments={}", "x".repeat(32_700)), 1, &["64 KiB"]);
    }
    dir.refuses("ingrain winres $(seq -f --info=+%g=x 1025)", 1, &["1025 version keys"]);
    dir.sh("ingrain winres app.exe --info +Author=x && ingrain winres app.exe --info Author=y");
}

fn options_that_do_not_go_together_are_refused(dir: &Scratch) {
    prepare(dir);
    dir.sh("ingrain winres --icon app.ico --target x86_64-pc-windows-gnu -o model.o; cp app.ico icon.res");
    let faults = [
        ("app.exe", 2, "nothing to set"),
        ("--subsystem windows", 2, "--subsystem is no resource"),
        ("app.exe --subsystem native", 2, "console, windows"),
        ("app.exe --icon app.ico --target x86_64-pc-windows-gnu", 2, "--target"),
        ("app.exe --icon app.ico --dll", 2, "--dll"),
        ("--icon app.ico --remove-signature", 2, "PROGRAM"),
        ("--icon app.ico -o app.exe", 2, "with no program to change"),
        ("app.exe --icon app.ico -o app.res", 2, "would be a program"),
        ("--icon app.ico -o app.o --target x86_64-linux-gnu", 2, "needs a Windows --target"),
        ("--icon - --manifest -", 2, "only once"),
        ("model.o --icon app.ico", 1, "model.o: is not a Windows program or DLL"),
        ("missing.exe --icon app.ico", 1, "missing.exe: cannot read"),
        ("app.exe --icon app.ico -o app.ico", 1, "is an input too"),
        ("--icon icon.res -o icon.res", 1, "is an input too"),
        ("--icon app.ico --like model.o -o model.o", 1, "is an input too"),
    ];
    for (arguments, status, cause) in faults {
        dir.refuses(&format!("ingrain winres {arguments}"), status, &[cause]);
    }
}

fn a_doubtful_file_gets_a_warning(dir: &Scratch) {
    prepare(dir);
    let said = dir.sh("ingrain winres --icon wide.png --target x86_64-linux-gnu -o a.res 2>&1");
    for warning in ["wide.png: has 64 by 32 pixels", "--like has no effect"] {
        assert!(said.contains(warning), "{said}");
    }
}
