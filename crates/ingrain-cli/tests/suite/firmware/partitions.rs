//! A bundle for a flash partition of its own.

use super::{TOOLS, link_and_convert, without_erased_end};
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, TOOLS:
        each_format_holds_the_same_bytes_at_the_address,
        a_partition_is_updated_inside_a_merged_image,
        other_data_is_never_overwritten,
    );
    cases!(suite, "host:linux cc": a_program_opens_the_whole_partition);
    cases!(suite, "host:linux":
        update_keeps_to_the_size_and_the_decoders,
        with_no_size_it_grows_only_while_it_is_alone,
        wrong_flags_are_refused_or_named,
        an_earlier_output_is_no_input,
    );
}

fn write_files(dir: &Scratch) {
    dir.write("keys/device.pem", noise(1, 500));
    dir.write("keys/notes.txt", "the same words ".repeat(50));
    dir.write("larger", noise(2, 3000));
}

fn each_format_holds_the_same_bytes_at_the_address(dir: &Scratch) {
    write_files(dir);
    dir.sh("ingrain pack keys -o keys.bin --reserve 68K; ingrain update keys.bin device.pem=larger -o updated.bin");
    assert_eq!([dir.size("keys.bin"), dir.size("updated.bin")], [68 << 10; 2]);
    for address in ["0", "0x3F000", "0xfff010", "0xFFFEF000"] {
        for (kind, format, input) in [("hex", "-intel", "ihex"), ("srec", "-motorola", "srec")] {
            dir.sh(&format!(
                "ingrain pack keys -o keys.{kind} --reserve 68K --address {address}
                 srec_cat keys.{kind} {format} -offset - {address} -o - -binary | cmp - keys.bin
                 ingrain update keys.{kind} device.pem=larger
                 arm-none-eabi-objcopy -I {input} -O binary keys.{kind} copied.bin; cmp copied.bin updated.bin"
            ));
        }
    }
    assert!(!dir.path("keys.h").exists());
}

fn a_program_opens_the_whole_partition(dir: &Scratch) {
    write_files(dir);
    dir.write("main.c", include_str!("partition.c"));
    dir.sh("ingrain runtime .; cc -Wall main.c; ingrain pack keys -o keys.bin --reserve 4K --index compact
            ./a.out <keys.bin | cmp - keys/device.pem
            ingrain update keys.bin device.pem=larger; ./a.out <keys.bin | cmp - larger");
}

fn update_keeps_to_the_size_and_the_decoders(dir: &Scratch) {
    write_files(dir);
    dir.write("huge", noise(3, 4000));
    for output in ["keys.bin", "keys.hex --address 0", "keys.srec --address 64", "keys.uf2 --address 0 --family 1"] {
        let file = output.split(' ').next().unwrap();
        dir.refuses(&format!("ingrain pack huge -o {output} --reserve 4K"), 1, &[file, "--reserve 5K"]);
        dir.sh(&format!("ingrain pack keys -o {output} --reserve 4K --decoders gzip"));
        assert!(dir.sh(&format!("ingrain list {file}")).contains("room for 4096"));
        dir.sh(&format!("ingrain update {file} keys --compress gzip; ingrain verify {file}"));
        dir.refuses(&format!("ingrain update {file} keys --compress zstd"), 1, &[file, "--decoders zstd"]);
        dir.refuses(&format!("ingrain update {file} device.pem=huge"), 1, &[file, "has 4096", "--reserve 5K"]);
        dir.refuses(&format!("ingrain update {file} device.pem=huge --dry-run"), 1, &["has 4096"]);
    }
    // Nothing stays of a file that was removed.
    dir.sh("ingrain pack keys -o keys.bin --reserve 4K; ingrain update keys.bin --remove notes.txt
            ingrain pack keys/device.pem -o fresh.bin --name keys --reserve 4K; cmp keys.bin fresh.bin");
}

fn with_no_size_it_grows_only_while_it_is_alone(dir: &Scratch) {
    write_files(dir);
    for output in
        ["keys.bin", "keys.hex --address 0xff00", "keys.srec --address 0xfa00", "keys.uf2 --address 0 --family 1"]
    {
        let file = output.split(' ').next().unwrap();
        dir.sh(&format!(
            "ingrain pack keys -o {output}; ingrain update {file} device.pem=larger
             ingrain cat {file} device.pem | cmp - larger"
        ));
        dir.refuses(&format!("ingrain update {file} keys --compress gzip"), 1, &["--decoders gzip"]);
    }
    dir.sh("ingrain pack keys -o keys.bin; cat larger keys.bin >merged.bin; ingrain update merged.bin keys");
    dir.refuses("ingrain update merged.bin device.pem=larger", 1, &["no stated size", "--reserve"]);
}

fn a_partition_is_updated_inside_a_merged_image(dir: &Scratch) {
    write_files(dir);
    link_and_convert(dir);
    dir.sh("ingrain pack keys -o keys.hex --reserve 4K --address 0x0803F000
            ingrain update keys.hex device.pem=larger -o new.hex
            srec_cat golden.hex -intel keys.hex -intel -o merged.hex -intel");
    dir.refuses("ingrain update merged.hex device.pem=larger", 2, &["'certs', 'keys'", "--name"]);
    dir.sh("ingrain update merged.hex --name keys device.pem=larger
            srec_cat golden.hex -intel new.hex -intel -o - -intel | cmp - merged.hex");
    assert!(dir.sh("ingrain inspect merged.hex | tr -s ' '").contains("partition keys 0x803f000 - 4096"));

    // Firmware that is carried as a file is only data.
    dir.sh("ingrain pack golden.bin -o outer.bin --reserve 128K");
    assert_eq!(dir.sh("ingrain list outer.bin | grep -c ': bundle'"), "1\n");
}

fn other_data_is_never_overwritten(dir: &Scratch) {
    write_files(dir);
    dir.sh("ingrain pack keys -o keys.bin --reserve 8K; ingrain pack keys -o keys.ingrain");
    dir.write("crowded.bin", [without_erased_end(dir.read("keys.bin")), noise(4, 100)].concat());
    dir.refuses("ingrain update crowded.bin device.pem=larger", 1, &["other data", "'keys'"]);

    dir.sh("srec_cat keys.ingrain -binary -offset 0x1000 -o plain.hex -intel
            ingrain cat plain.hex device.pem | cmp - keys/device.pem");
    dir.refuses("ingrain update plain.hex keys", 1, &["0x1000", "not packed as a partition"]);
}

fn wrong_flags_are_refused_or_named(dir: &Scratch) {
    write_files(dir);
    for (flags, status, word) in [
        ("-o k.hex", 2, "--address"),
        ("-o k.hex --address 3F000", 2, "0x3F000"),
        ("-o k.hex --address 0 --header k.h", 2, "no header"),
        ("-o k.srec --address 0x100000000", 1, "highest address"),
        ("-o k.srec --address 0xffffff00", 1, "highest address"),
        ("-o k.uf2 --address 0", 2, "--family"),
        ("-o k.uf2 --address 0 --family pico", 2, "rp2040"),
        ("-o k.uf2 --address 0x10 --family 1", 2, "multiple of 256"),
        ("-o k.uf2 --address 0x100 --family rp2040", 2, "multiple of 4096"),
        ("-o k.uf2 --address 0 --family 1 --reserve 5000", 2, "multiple of 256"),
    ] {
        dir.refuses(&format!("ingrain pack keys {flags}"), status, &[word]);
    }
    dir.refuses("ingrain embed larger -o k.hex", 2, &["ingrain pack"]);
    for (flags, words) in [
        ("-o k.bin --address 0", "--address has no effect"),
        ("-o k.o --address 0", "--address has no effect"),
        ("-o k.hex --address 0 --family 1", "--family has no effect"),
        ("-o k.hex --address 0 --section s", "--section has no effect"),
        ("-o k.hex --address 0 --self-contained", "--self-contained has no effect"),
        ("-o k.hex --address 4", "will not be aligned"),
    ] {
        assert!(dir.sh(&format!("ingrain pack keys {flags} 2>&1")).contains(words), "{flags}");
    }
}

fn an_earlier_output_is_no_input(dir: &Scratch) {
    write_files(dir);
    for flags in ["-o keys/k.hex --address 0", "-o keys/k.srec --address 0", "-o keys/k.uf2 --address 0 --family 1"] {
        dir.sh(&format!("ingrain pack keys {flags}; cp keys/k.* first; ingrain pack keys {flags}; cmp keys/k.* first"));
        dir.sh("rm keys/k.*");
    }
}
