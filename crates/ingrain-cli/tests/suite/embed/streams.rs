//! Inputs whose size is not known beforehand, and outputs that are not files.

use super::printed;
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:unix cc": a_pipe_serves_as_well_as_a_file, standard_output_takes_the_object_and_no_header);
    cases!(suite, "host:linux cc mkfifo":
        files_that_misreport_their_size_are_embedded_whole,
        many_streams_mix_with_files,
        one_writer_can_feed_fifos_in_turn,
        standard_input_is_read_from_where_it_stands,
        a_device_or_fifo_is_written_and_never_replaced,
        a_reader_that_stops_early_is_no_failure,
    );
}

fn a_pipe_serves_as_well_as_a_file(dir: &Scratch) {
    for size in [0, 1, 70_000, 3_000_001] {
        dir.write("file", noise(1, size));
        for flags in ["", "--updatable"] {
            dir.sh(&format!("cat file | ingrain embed x=- -o data.o {flags}"));
            assert!(printed(dir, &["x"]) == dir.read("file"), "{size} {flags}");
            // Only a large file is padded, so that its blocks can be shared.
            dir.sh(&format!("ingrain embed x=file -o file.o {flags}"));
            assert!(size > 1 << 20 || dir.read("file.o") == dir.read("data.o"), "{size} {flags}");
        }
    }
}

fn standard_output_takes_the_object_and_no_header(dir: &Scratch) {
    dir.write("file", noise(1, 2_000_000));
    let object = dir.sh_bytes("cat file | ingrain embed x=- -o -");
    assert_eq!(dir.snapshot().len(), 1);
    dir.sh("cat file | ingrain embed x=- -o file.o && ingrain embed x=file -o - --header data.h > data.o");
    assert!(object == dir.read("file.o"));
    assert!(printed(dir, &["x"]) == dir.read("file"));
    assert_eq!(dir.sh("ingrain embed x=file -o other.o --header -"), dir.text("data.h"));
}

fn files_that_misreport_their_size_are_embedded_whole(dir: &Scratch) {
    let files = "/proc/version /sys/devices/system/cpu/online /dev/null";
    dir.sh(&format!("ingrain embed {files} -o data.o"));
    assert_eq!(printed(dir, &["version", "online", "null"]), dir.sh_bytes(&format!("cat {files}")));
}

fn many_streams_mix_with_files(dir: &Scratch) {
    let names: Vec<_> = (0..40).map(|n| format!("f{n}")).collect();
    let (mut arguments, mut expected) = (String::new(), Vec::new());
    for (n, name) in names.iter().enumerate() {
        let contents = noise(n as u64, if n % 13 == 1 { 1_200_000 } else { n * 37 });
        dir.write(name, &contents);
        expected.extend(contents);
        arguments += &if n % 3 == 0 { format!(" {name}") } else { format!(" {name}=<(cat {name})") };
    }
    for flags in ["", "--updatable"] {
        dir.sh(&format!("ingrain embed {arguments} -o data.o {flags}"));
        assert!(printed(dir, &names.iter().map(String::as_str).collect::<Vec<_>>()) == expected, "{flags}");
    }
}

fn one_writer_can_feed_fifos_in_turn(dir: &Scratch) {
    dir.write("big", noise(1, 3_000_000));
    dir.sh("mkfifo a b; timeout 60 sh -c 'cat big > a; printf end > b' & timeout 60 ingrain embed a b -o data.o");
    assert!(printed(dir, &["a", "b"]) == [dir.read("big"), b"end".to_vec()].concat());
}

fn standard_input_is_read_from_where_it_stands(dir: &Scratch) {
    dir.write("file", "title\nbody");
    dir.sh("{ read -r title; ingrain embed x=- -o data.o; } < file");
    assert_eq!(printed(dir, &["x"]), b"body");
}

fn a_device_or_fifo_is_written_and_never_replaced(dir: &Scratch) {
    dir.write("file", "abc");
    // The FIFO goes first: if it were replaced, so would the machine's own device be.
    dir.sh("mkfifo pipe.o; timeout 60 cat pipe.o > got & ingrain embed file -o pipe.o; wait $!; test -p pipe.o");
    dir.sh("test ! -e pipe.h && ingrain embed file && cmp got file.o");
    dir.sh("ingrain embed file -o /dev/null && test -c /dev/null && test ! -e /dev/null.h");
    dir.sh("ingrain embed file -o /dev/stdout > got && cmp got file.o");
}

fn a_reader_that_stops_early_is_no_failure(dir: &Scratch) {
    dir.write("file", noise(1, 3_000_000));
    assert_eq!(dir.sh("ingrain embed file -o - | head -c 4"), "\x7fELF");
}
