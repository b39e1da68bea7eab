//! The examples are built from a copy, as their comments say, and run.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux make cc curl gzip /usr/include/zlib.h": the_server_sends_etags_and_stored_gzip);
    cases!(suite, "host:linux make clang-19 ld.lld-19 llvm-objcopy-19 openssl python:intelhex python:unicorn":
        the_firmware_is_given_a_certificate_in_its_hex_file,
        the_firmware_makes_no_unaligned_load,
    );
    cases!(suite, "host:linux cargo": the_rust_program_follows_its_folder);
}

fn copy_example(dir: &Scratch, name: &str) {
    let example = Scratch::repository().join("examples").join(name);
    dir.sh(&format!("tar -C {example:?} --exclude target -c . | tar -xm"));
}

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn the_server_sends_etags_and_stored_gzip(dir: &Scratch) {
    copy_example(dir, "server");
    dir.write("site/a b.txt", "spaced");
    dir.sh("make");
    let mut command = dir.command(dir.path("server").to_str().unwrap());
    let mut server = Server(command.arg("0").stdout(Stdio::piped()).spawn().unwrap());
    let url = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let get = |path: &str, flags: &str| {
        dir.sh(&format!(": >body; curl -sS --noproxy '*' --path-as-is -D - -o body {flags} '{url}{path}'"))
    };

    let page = dir.read("site/index.html");
    let hash = &blake3::hash(&page).to_hex()[..32];
    for flags in ["", "-H 'Accept-Encoding: br, gzip;q=0'"] {
        assert!(get("?query", flags).contains(&format!("ETag: \"{hash}\"")));
        assert_eq!(dir.read("body"), page);
    }
    let head = get("index.html", "-H 'Accept-Encoding: gzip'");
    assert!(head.contains("Content-Encoding: gzip") && head.contains(&format!("\"{hash}-gzip\"")), "{head}");
    assert_eq!(dir.sh_bytes("gzip -d <body"), page);
    assert!(get("", &format!("-H 'If-None-Match: \"{hash}\"'")).starts_with("HTTP/1.1 304"));
    assert!(get("", "-H 'If-None-Match: \"old\"'").starts_with("HTTP/1.1 200"));
    assert!(get("style.css", "-I").contains("Content-Type: text/css"));
    get("a%20b.txt", "");
    assert_eq!(dir.text("body"), "spaced");
    assert!(get("../server.c", "").starts_with("HTTP/1.1 404"));
    assert!(get("index.html%00", "").starts_with("HTTP/1.1 400"));
}

const MAKE_FIRMWARE: &str = "make -s CC=clang-19 LD=ld.lld-19 OBJCOPY=llvm-objcopy-19";

fn the_firmware_is_given_a_certificate_in_its_hex_file(dir: &Scratch) {
    copy_example(dir, "firmware");
    let page = dir.text("site/index.html");
    assert_eq!(dir.sh(&format!("{MAKE_FIRMWARE} run")), page.clone() + &dir.text("identity/device.pem"));
    assert!(dir.sh("ingrain list firmware.hex --name site").contains("gzip"));

    let output = dir.sh(&format!("{MAKE_FIRMWARE} run-device"));
    let certificate = dir.text("device.pem");
    assert!(certificate.starts_with("-----BEGIN CERTIFICATE-----"));
    assert_eq!(output, page + &certificate);

    // A device that has the golden image needs only the one sector.
    let script = "from intelhex import IntelHex
flash = IntelHex('firmware.hex')
flash.merge(IntelHex('device.hex')[0x0800F000:0x08010000], overlap='replace')
flash.write_hex_file('reflashed.hex')";
    dir.write("reflash.py", script);
    assert_eq!(dir.sh("python3 reflash.py; ingrain verify reflashed.hex; python3 emulate.py reflashed.hex"), output);
}

fn the_firmware_makes_no_unaligned_load(dir: &Scratch) {
    copy_example(dir, "firmware");
    // Unicorn loses its way when a conditional load calls a hook, so the compiler is told to make none.
    dir.sh(&format!("{MAKE_FIRMWARE} 'CC=clang-19 -mllvm -ifcvt-limit=0'"));
    let script = "import emulate, unicorn
cpu = emulate.cortex_m()
cpu.hook_add(unicorn.UC_HOOK_MEM_READ, lambda _, __, at, size, *___: at % min(size, 4) and print('unaligned', at))
emulate.run(cpu, 'firmware.hex')";
    dir.write("watch.py", script);
    assert_eq!(dir.sh("python3 watch.py"), dir.text("site/index.html") + &dir.text("identity/device.pem"));
}

fn the_rust_program_follows_its_folder(dir: &Scratch) {
    copy_example(dir, "rust");
    let top = Scratch::repository().display();
    dir.write("Cargo.toml", dir.text("Cargo.toml").replace("../..", &top.to_string()));
    // The workspace's lock file names versions that are already on this machine.
    dir.sh(&format!("cp '{top}/Cargo.lock' ."));
    let target = concat!(env!("CARGO_TARGET_TMPDIR"), "/cargo");
    let run = format!("CARGO_PROFILE_DEV_DEBUG=false cargo run -q --offline --target-dir '{target}'");

    let listing = "30 hello.txt\n72 poems/linker.txt\n";
    assert_eq!(dir.sh(&run), listing);
    assert_eq!(dir.sh(&format!("{run} poems/linker.txt")), dir.text("assets/poems/linker.txt"));
    dir.write("edits/hello.txt", "edited");
    assert_eq!(dir.sh(&format!("ASSETS_OVERLAY=edits {run} hello.txt")), "edited");
    dir.write("assets/poems/new.txt", "new");
    assert_eq!(dir.sh(&run), format!("{listing}3 poems/new.txt\n"));
    assert_eq!(dir.sh(&format!("rm assets/poems/new.txt; {run}")), listing);
}
