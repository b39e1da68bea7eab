//! Raw images and the two text formats.

use super::{TOOLS, convert, link, link_and_convert, position, without_erased_end};
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux": a_long_line_or_a_huge_raw_file_is_refused);
    cases!(suite, "host:linux env:INGRAIN_HUGE_TESTS": too_many_scattered_records_are_refused);
    cases!(suite, "host:unix srec_cat python3 python:universal_hex": universal_hex_is_updated_for_each_board);
    cases!(suite, TOOLS:
        every_command_reads_each_format,
        an_update_gives_what_objcopy_makes_of_the_updated_elf_file,
        a_file_keeps_the_way_it_was_saved,
        records_keep_their_order_and_length,
        data_grows_into_trimmed_flash,
        records_may_repeat_if_they_agree,
        damage_is_reported_with_its_line,
        a_sparse_image_costs_only_its_data,
        an_anchor_must_lead_to_its_own_data,
        two_of_one_name_are_told_apart_by_address,
        what_needs_a_program_is_refused,
    );
}

const UPDATE: &str = "ingrain update --name certs";

fn every_command_reads_each_format(dir: &Scratch) {
    link_and_convert(dir);
    let listing = dir.sh("ingrain list golden.elf --json");
    for (kind, format, anchor) in
        [("bin", "raw", "0xf000"), ("hex", "Intel HEX", "0x800f000"), ("srec", "S-record", "0x800f000")]
    {
        assert_eq!(dir.sh(&format!("ingrain list golden.{kind} --json")), listing);
        dir.sh(&format!(
            "ingrain verify golden.{kind}
             ingrain cat golden.{kind} device.pem | cmp - certs/device.pem
             ingrain extract golden.{kind} -o {kind}; diff -r {kind}/certs certs; cmp {kind}/logo logo"
        ));
        let text = dir.sh(&format!("ingrain inspect golden.{kind} | tr -s ' '"));
        assert!(
            text.contains(&format!("{format} firmware")) && text.contains(&format!("certs bundle {anchor}")),
            "{text}"
        );
    }
}

fn an_update_gives_what_objcopy_makes_of_the_updated_elf_file(dir: &Scratch) {
    // objcopy picks segments or linear addresses, and the width of S-records, by how high the image lies.
    for origin in [0, 0x2_0000, 0x0800_0000, 0xfffe_0000] {
        link(dir, origin);
        convert(dir);
        dir.write("small", "x");
        dir.sh("ingrain update wanted.elf device.pem=small; ingrain update wanted.elf --name logo small");
        for (kind, format) in [("bin", "binary"), ("hex", "ihex"), ("srec", "srec")] {
            dir.sh(&format!(
                "{UPDATE} golden.{kind} device.pem=new.pem --dry-run
                 {UPDATE} golden.{kind} device.pem=new.pem -o - | cmp - wanted.{kind}
                 {UPDATE} golden.{kind} device.pem=new.pem; cmp golden.{kind} wanted.{kind}
                 {UPDATE} golden.{kind} device.pem=small; ingrain update golden.{kind} --name logo small
                 arm-none-eabi-objcopy -O {format} wanted.elf converted; cmp golden.{kind} converted"
            ));
        }
    }
    dir.write("huge", noise(5, 9000));
    dir.refuses(&format!("{UPDATE} golden.hex device.pem=huge"), 1, &["golden.hex", "--reserve 10K"]);
}

fn a_file_keeps_the_way_it_was_saved(dir: &Scratch) {
    link_and_convert(dir);
    let ways: [fn(&str) -> String; 10] = [
        |text| text.replace("\r\n", "\n"),
        |text| text.replace("\r\n", "\r"),
        |text| text.replace("\r\n", "\r\r\n"),
        |text| text.replace("\r\n", " \t\n\n  "),
        |text| text.to_lowercase(),
        |text| text.trim_end().to_owned(),
        |text| format!("{text}\r\n\r\n"),
        |text| format!("{text}\x1a\x1a\0"),
        |text| format!("\u{feff}{text}"),
        |text| format!("\n; built on Monday\n{text}# the end\n"),
    ];
    for kind in ["hex", "srec"] {
        for (number, save) in ways.iter().enumerate() {
            dir.write("saved", save(&dir.text(&format!("golden.{kind}"))));
            dir.sh(&format!("{UPDATE} saved device.pem=new.pem"));
            assert!(dir.text("saved") == save(&dir.text(&format!("wanted.{kind}"))), "{kind}, way {number}");
        }
    }
    let utf16 = dir.text("golden.hex").encode_utf16().flat_map(u16::to_le_bytes).collect();
    dir.write("wide.hex", [vec![0xff, 0xfe], utf16].concat());
    dir.refuses("ingrain list wide.hex", 1, &["wide.hex", "UTF-16", "ASCII"]);
}

fn records_keep_their_order_and_length(dir: &Scratch) {
    link_and_convert(dir);
    for (format, len) in [("-intel", 1), ("-intel", 255), ("-motorola", 7), ("-motorola", 250)] {
        dir.sh(&format!(
            "for name in golden wanted; do srec_cat $name.hex -intel -o $name.txt {format} -output_block_size {len}; done
             {UPDATE} golden.txt device.pem=new.pem; cmp golden.txt wanted.txt"
        ));
    }
    dir.sh(&format!(
        "for name in golden wanted; do
             {{ grep ^S0 $name.srec; grep ^S3 $name.srec | sort -k1.11,1.12 -s; grep ^S7 $name.srec; }} >$name.txt
         done
         {UPDATE} golden.txt device.pem=new.pem; cmp golden.txt wanted.txt"
    ));
}

fn data_grows_into_trimmed_flash(dir: &Scratch) {
    for origin in [0, 0x2_0000, 0xf_0000, 0x0800_0000] {
        link(dir, origin);
        convert(dir);
        dir.write("trimmed.bin", without_erased_end(dir.read("golden.bin")));
        dir.sh(&format!("ingrain verify trimmed.bin; {UPDATE} trimmed.bin device.pem=new.pem"));
        assert!(dir.read("trimmed.bin") == without_erased_end(dir.read("wanted.bin")));

        let all = format!("-fill 0xff {origin} {}", origin + 0x2_0000);
        let segments = if origin < 0xf_0000 { "-address-length=3" } else { "" };
        for (format, flags, input) in [("-intel", "", "ihex"), ("-intel", segments, "ihex"), ("-motorola", "", "srec")]
        {
            // The byte at the end is there to be misplaced by a base address that is left changed.
            let last = format!("-generate {0} {1} -constant 7", origin + 0x1_f000, origin + 0x1_f001);
            // SRecord 1.64 writes a segmented start address that it reads back as another.
            let last = if format == "-intel" { format!("{last} -disable=exec-start-address") } else { last };
            for shortest_gap in [1, 16] {
                dir.sh(&format!(
                    "srec_cat golden.hex -intel -unfill 0xff {shortest_gap} {last} -o trimmed {format} {flags}
                     srec_cat wanted.hex -intel {last} -o expected -intel
                     {UPDATE} trimmed device.pem=new.pem; ingrain verify trimmed
                     srec_cat -disable-sequence-warnings trimmed {format} {all} -o filled -intel
                     srec_cmp filled -intel expected -intel {all}
                     arm-none-eabi-objcopy -I {input} -O ihex trimmed copied
                     srec_cmp -disable-sequence-warnings copied -intel {all} expected -intel {all}"
                ));
            }
        }
    }
}

fn damage_is_reported_with_its_line(dir: &Scratch) {
    link_and_convert(dir);
    for kind in ["hex", "srec"] {
        let refuses = |edit: &str, words: &[&str]| {
            dir.sh(&format!("sed '{edit}' golden.{kind} >bad"));
            for command in ["list bad", "verify bad", "inspect bad", "update bad device.pem=new.pem"] {
                dir.refuses(&format!("ingrain {command}"), 1, &[&["bad: "], words].concat());
            }
        };
        refuses(r"200s/FFFF/FFFE/", &["line 200:", "checksum"]);
        refuses(r"200s/FFFF/FFGF/", &["line 200:", "'G'"]);
        refuses(r"200s/FFFF/FF/", &["line 200:", "length"]);
        refuses(r"200s/FFFF/FFF/", &["line 200:", "length"]);
        refuses("1s/^/title\\n/", &["line 1:", "no record"]);
        refuses("5h;$G", &["follows the one that ends", "srec_cat"]);
    }
    dir.sh("head -n 300 golden.hex >short.hex; srec_cat golden.srec | sed 20d >short.srec");
    dir.refuses("ingrain list short.hex", 1, &["cut short", "line 300"]);
    dir.refuses("ingrain list short.srec", 1, &["line ", "data records"]);
    dir.sh("head -c 61700 golden.bin >short.bin");
    dir.refuses("ingrain verify short.bin", 1, &["short.bin", "damaged"]);
}

fn records_may_repeat_if_they_agree(dir: &Scratch) {
    link_and_convert(dir);
    dir.sh(&format!(
        "for name in golden wanted; do
             {{ grep ^S3 $name.srec | sed 5p; srec_cat $name.srec -crop 0x800f008 0x800f800 | grep ^S3; }} > $name.txt
         done
         {UPDATE} golden.txt device.pem=new.pem; cmp golden.txt wanted.txt
         grep -h ^S3 golden.srec wanted.srec > clash.srec"
    ));
    dir.refuses("ingrain list clash.srec", 1, &["overlaps line", "different data for 0x800f0"]);
}

fn universal_hex_is_updated_for_each_board(dir: &Scratch) {
    dir.write("keys/a", "one");
    dir.write("a", noise(1, 1000));
    dir.write("universal.py", include_str!("universal.py"));
    dir.sh("ingrain pack keys -o old1.hex --name keys --reserve 4K --address 0x3f000
            ingrain pack keys -o old2.hex --name keys --reserve 4K --address 0x3f800
            for board in 1 2; do
                ingrain update old$board.hex a -o new$board.hex
                srec_cat old$board.hex -intel -unfill 0xff 16 -o trimmed$board.hex -intel -output_block_size 16
            done
            for name in old new trimmed; do python3 universal.py ${name}1.hex ${name}2.hex > $name.hex; done
            ingrain update old.hex a; cmp old.hex new.hex; ingrain verify old.hex; ingrain cat old.hex a | cmp - a");
    assert!(dir.sh("ingrain list old.hex").contains("board 0x9900"));
    dir.refuses("ingrain update trimmed.hex a", 1, &["needs more records"]);
}

fn a_sparse_image_costs_only_its_data(dir: &Scratch) {
    link_and_convert(dir);
    dir.sh(&format!(
        "for name in golden wanted; do
             srec_cat -generate 0 4 -constant 1 $name.hex -intel -generate 0xffffff00 0xffffff10 -constant 2 -o $name.txt -intel
         done
         (ulimit -d 30000 -f 1000 -t 5; {UPDATE} golden.txt device.pem=new.pem; ingrain verify golden.txt)
         cmp golden.txt wanted.txt"
    ));
}

fn an_anchor_must_lead_to_its_own_data(dir: &Scratch) {
    link_and_convert(dir);
    let golden = dir.read("golden.bin");
    let logo = position(&golden, &dir.read("logo"));
    for (offset, word) in [(logo + 10, "where its anchor leads"), (logo + 900, "other data")] {
        let mut bytes = golden.clone();
        bytes[offset] ^= 0x55;
        dir.write("bad.bin", bytes);
        dir.refuses("ingrain update bad.bin --name logo certs/ca.pem", 1, &["'logo'", word]);
    }
    dir.write("noise.bin", noise(9, 100_000));
    dir.refuses("ingrain list noise.bin", 1, &["noise.bin", "as a raw image it holds no bundle"]);
}

fn two_of_one_name_are_told_apart_by_address(dir: &Scratch) {
    link_and_convert(dir);
    dir.sh("cat golden.bin golden.bin >slots.bin");
    dir.refuses(&format!("{UPDATE} slots.bin device.pem=new.pem"), 1, &["0xf070, 0x20070", "--name"]);
    dir.sh("ingrain update slots.bin --name 0x20070 device.pem=new.pem; cat golden.bin wanted.bin | cmp - slots.bin");
}

fn what_needs_a_program_is_refused(dir: &Scratch) {
    link_and_convert(dir);
    dir.refuses("ingrain inject golden.hex BLOB logo", 1, &["golden.hex", "firmware image"]);
    dir.refuses("ingrain cat golden.bin --section .certs", 1, &["no sections"]);
    dir.refuses("ingrain update golden.srec --section .certs=logo", 1, &["no sections"]);
}

fn a_long_line_or_a_huge_raw_file_is_refused(dir: &Scratch) {
    dir.write("long.hex", format!(":0100000007F8\n;{}\n:00000001FF\n", "x".repeat(64 << 10)));
    dir.refuses("ingrain list long.hex", 1, &["line 2", "too long"]);
    dir.sparse("huge.bin", (4 << 30) + 1);
    dir.refuses("ulimit -t 2; ingrain list huge.bin", 1, &["huge.bin", "is not an ELF"]);
}

fn too_many_scattered_records_are_refused(dir: &Scratch) {
    dir.write("scattered.hex", ":0100000007F8\n".repeat(4_000_001));
    dir.refuses("ingrain list scattered.hex", 1, &["line 4000001", "more than 4000000 records"]);
}
