//! The bytes around a program or an image: a change keeps them usable, or is refused.

use crate::support::{Scratch, Suite, cases, noise, programs};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux python3 tar cpio 7zr mksquashfs genisoimage zstd mformat mcopy": an_archive_is_refused);
    cases!(suite, "host:linux makensis": an_installer_is_refused);
    cases!(suite, "host:linux cc zip unzip python3": appended_data_stays_usable_or_is_refused);
    cases!(suite, "host:linux cc objcopy": an_address_in_a_table_is_not_taken_for_the_offset_of_appended_data);
    cases!(suite, "host:unix": data_after_a_bundle_or_a_slice_is_not_cut_off, a_raw_image_may_start_as_coff_does);
}

const EXE: &[u8] = include_bytes!("../../fixtures/patchers/gnu-x86_64.exe");
const MACHO: &[u8] = include_bytes!("../../fixtures/patchers/ld64-x86_64.macho");

fn an_archive_is_refused(dir: &Scratch) {
    dir.write("in/a", noise(1, 3000));
    dir.write("a", noise(2, 3000));
    dir.sh("mkdir files; ingrain pack in -o files/certs.bin");
    let python = |module: &str| {
        format!(
            "python3 -c 'import sys, {module}; sys.stdout.buffer.write({module}.compress(sys.stdin.buffer.read(), 0))' < files/certs.bin > archive"
        )
    };
    for (make, name) in [
        (
            "python3 -c 'import zipfile; zipfile.ZipFile(\"z\", \"w\").write(\"files/certs.bin\")'; cp z archive",
            "a zip",
        ),
        ("echo '@echo off' | cat - z > archive", "a zip"),
        ("tar cf archive files", "a tar"),
        ("{ echo '#!/bin/sh'; tar c files; } > archive", "a self-extracting"),
        ("find files | cpio --quiet -o -H crc > archive", "a cpio"),
        ("7zr a -mx0 x.7z files; mv x.7z archive", "a 7z"),
        ("mksquashfs files archive -noD -noF -noappend", "a SquashFS"),
        ("genisoimage -quiet -o archive files", "an ISO"),
        ("rm archive; mformat -C -f 360 -i archive; mcopy -i archive files/certs.bin ::", "a FAT"),
        ("zstd --fast=100 < files/certs.bin > archive", "a zstd"),
        (&python("gzip"), "a gzip"),
        (&python("zlib"), "a zlib"),
    ] {
        dir.sh(make);
        dir.refuses("ingrain update archive a", 1, &[&format!("archive: is {name}"), "make it again"]);
    }
}

fn an_installer_is_refused(dir: &Scratch) {
    dir.write("setup.nsi", "OutFile setup.exe\nSection\nSectionEnd\n");
    dir.sh("makensis -V1 setup.nsi");
    for command in [
        "winres setup.exe --info ProductName=Tool",
        "winres setup.exe --subsystem console",
        "inject setup.exe A setup.nsi",
    ] {
        dir.refuses(&format!("ingrain {command}"), 1, &["setup.exe: has an NSIS installer's data", "first"]);
    }
}

fn appended_data_stays_usable_or_is_refused(dir: &Scratch) {
    dir.write("in/a", "one");
    dir.write("a", noise(1, 100_000));
    dir.write("main.c", programs::FUSED);
    dir.write("pe", EXE);
    dir.write("macho", MACHO);
    dir.sh("ingrain pack in -o data.o; cc main.c data.o -o elf; zip -q files.zip main.c");
    let data = b"PAYLOAD!".repeat(100);
    for (program, change) in [
        ("elf", "update app a"),
        ("elf", "inject app A a --sentinel-fuse FUSE_OF_THE_TEST"),
        ("pe", "winres app --info ProductName=Tool"),
        ("macho", "update app --section __TEXT,__text=text"),
    ] {
        dir.sh("ingrain cat macho --section __TEXT,__text > text");
        let bare = dir.read(program);
        let append = |parts: &[&[u8]]| dir.write("app", [&bare[..], &parts.concat()].concat());
        let (offset, len) = (bare.len() as u32, data.len() as u32);
        let refuses =
            || dir.refuses(&format!("ingrain {change}"), 1, &["app: has", &format!("appended at {offset:#x}")]);

        let pyinstaller = [&b"MEI\x0c\x0b\x0a\x0b\x0e"[..], &(len + 88).to_be_bytes(), &[0; 76]].concat();
        let zip = dir.read("files.zip");
        for parts in
            [&[&data[..], &len.to_le_bytes(), b"TAIL"][..], &[&data, &pyinstaller], &[b"#!python\r\n", &zip], &[&zip]]
        {
            append(parts);
            dir.sh(&format!("ingrain {change}"));
            assert!(dir.read("app").ends_with(&parts.concat()), "{change}");
        }
        dir.sh("python3 -m zipfile -t app");

        for parts in [
            &[&data[..]][..],
            &[&data, &offset.to_le_bytes(), b"TAIL"],
            &[&data, &(offset + 8).to_be_bytes(), &len.to_be_bytes()],
            &[&offset.to_le_bytes(), &data, &(len + 4).to_le_bytes()],
            &[&data, &u64::from(offset + 100).to_le_bytes(), &data[..64], &(len + 72).to_le_bytes()],
            &[format!("data at {offset}\n").as_bytes()],
            &[&noise(2, 256), &256u32.to_be_bytes(), b"~Module signature appended~\n"],
            &[b"hsqs", &data],
        ] {
            append(parts);
            refuses();
        }
        append(&[&zip]);
        dir.sh("zip -qA app");
        refuses();
        dir.sh(&format!("python3 -c 'import sys, zlib; print(zlib.crc32(sys.stdin.buffer.read()))' < {program} > crc"));
        append(&[&data, &dir.text("crc").trim().parse::<u32>().unwrap().to_le_bytes(), &len.to_le_bytes()]);
        refuses();
        append(&[&data, &(len + 8).to_le_bytes()]);
        dir.sh("python3 -c 'import zlib; crc = zlib.crc32(open(\"app\", \"rb\").read()); open(\"app\", \"ab\").write(crc.to_bytes(4, \"little\"))'");
        refuses();
    }
}

fn an_address_in_a_table_is_not_taken_for_the_offset_of_appended_data(dir: &Scratch) {
    dir.write("in/a", "one");
    dir.write("field", "HERE");
    dir.write("main.c", programs::FUSED);
    dir.sh("ingrain pack in -o data.o; cc main.c data.o -o elf");
    let hold_offset_in = |section: &str| {
        dir.sh(&format!("objcopy --add-section {section}=field elf app"));
        let mut app = dir.read("app");
        let (at, offset) = (app.windows(4).position(|bytes| bytes == b"HERE").unwrap(), app.len() as u32);
        app[at..at + 4].copy_from_slice(&offset.to_le_bytes());
        dir.write("app", [&app[..], b"a note\n"].concat());
    };
    hold_offset_in(".debug_addr");
    assert_eq!(dir.sh("ingrain update app --add b=field; tail -c 7 app"), "a note\n");
    hold_offset_in(".settings");
    dir.refuses("ingrain update app --add b=field", 1, &["may hold its own offset"]);
}

fn data_after_a_bundle_or_a_slice_is_not_cut_off(dir: &Scratch) {
    dir.write("in/a", "one");
    dir.sh("ingrain pack in -o dump.ingrain; printf CALIBRATION >> dump.ingrain");
    dir.refuses("ingrain update dump.ingrain in", 1, &["has 11 bytes after its bundle", "--reserve"]);

    let header = [0xcafe_babe, 1, 0x0100_0007, 3, 4096, MACHO.len() as u32, 12].map(u32::to_be_bytes);
    let mut fat = header.as_flattened().to_vec();
    fat.resize(4096, 0);
    dir.write("fat", [&fat, MACHO, b"more"].concat());
    dir.refuses("ingrain inject fat A in/a", 1, &["outside its slices"]);
}

fn a_raw_image_may_start_as_coff_does(dir: &Scratch) {
    dir.write("in/a", "one");
    dir.write("a", "two");
    dir.sh("ingrain pack in -o part.bin --reserve 4K");
    for stack in [0x2000_014c, 0x2000_8664, 0x2000_01c4, 0x2001_aa64] {
        for handler in [0, 0x0800_00c1] {
            let vectors = [stack, 0x0800_00c1, handler, handler, handler, handler, handler, 0].map(u32::to_le_bytes);
            dir.write("fw.bin", [vectors.as_flattened(), &dir.read("part.bin")].concat());
            assert_eq!(dir.sh("ingrain update fw.bin a; ingrain cat fw.bin a"), "two");
        }
    }
}
