//! No flag is ignored in silence: every pair of command and flag, for every kind of output.

use std::collections::BTreeSet;

use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux": every_flag_has_a_row);
    for table in TABLES {
        let name = format!("pack::flags::each_has_an_effect_or_a_warning_or_is_refused::{}", table.command);
        suite.add(&name, "host:linux cc python3", |dir| check(dir, table));
    }
}

struct Table {
    command: &'static str,
    /// The calls that each row's arguments are added to.
    calls: &'static [&'static str],
    /// Arguments that start with the flag, and a letter for each call: it has an `E`ffect, gets a
    /// `W`arning that names it, is `R`efused, or asks for what is so already (`=`).
    rows: &'static [(&'static str, &'static str)],
}

const TABLES: &[Table] = &[
    Table {
        command: "embed",
        calls: &[
            "t/a -o x.o",
            "t/a -o x.a",
            "t/a -o x.so",
            "t/a -o x.c",
            "t/a -o x.res",
            "t/a -o -",
            "t/a -o x.obj --target x86_64-pc-windows-msvc",
            "t/a -o x.dll --target x86_64-pc-windows-msvc",
            "t/a -o x.o --target aarch64-apple-darwin",
            "t/a -o x.o --target wasm32-wasip1",
        ],
        rows: &[
            ("--writable", "EEREREEREE"),
            ("--sized", "EERERWEREE"),
            ("--updatable", "EE=RREE=EE"),
            ("--symbols gnu", "EERRREEREE"),
            ("--output y.o", "EEEEEEEEEE"),
            ("--emit static", "E=EEEEEEEE"),
            ("--header y.h", "EEEEEEEEEE"),
            ("--no-header", "EEEEE=EEEE"),
            ("--target riscv64-linux-gnu", "EEEWWERRRR"),
            ("--like riscv.o", "EEEWWERRRR"),
            ("--align 256", "EEEEREEEEE"),
            ("--align absent=256", "WWWWRWWWWW"),
            ("--section A,b", "EEEEREEEEE"),
            ("--self-contained --section A,b", "RRERRRRRRR"),
            ("--self-contained --section A,b --updatable", "EEERRERRRE"),
            ("--export", "EE=EREE=EE"),
            ("--prefix p_", "EEEEEEEEEE"),
            ("--reserve 64K", "RRERRRRERR"),
            ("--depfile y.d", "EEEEEEEEEE"),
        ],
    },
    Table {
        command: "pack",
        calls: &[
            "t -o x.o",
            "t -o x.a",
            "t -o x.so",
            "t -o x.c",
            "t -o x.ingrain",
            "t -o - --emit c",
            "t -o x.obj --target x86_64-pc-windows-msvc",
            "t -o x.dll --target x86_64-pc-windows-msvc",
            "t -o x.o --target aarch64-apple-darwin",
            "t -o x.o --target wasm32-wasip1",
        ],
        rows: &[
            ("--name other", "EEEEWEEEEE"),
            ("--decoders gzip", "EEEEWWEEEE"),
            ("--optional four", "EEEEEEEEEE"),
            ("--standalone", "WWWWWWWWWW"),
            ("--standalone --compress gzip", "EEEEWWEEEE"),
            ("--index compact", "EEEEEEEEEE"),
            ("--dictionary", "RRRRRRRRRR"),
            ("--dictionary --compress zstd", "WWWWWWWWWW"),
            ("--window 4K", "WWWWWWWWWW"),
            ("--min-saving 10", "WWWWWWWWWW"),
            ("--executable a", "EEEEEEEEEE"),
            ("--executable absent", "WWWWWWWWWW"),
            ("--intercept p", "EEEERRRRRR"),
            ("--empty --exclude '*'", "EEEEEEEEEE"),
            ("--path-names", "EEEEWWEEEE"),
            ("--no-runtime", "EEEE==EEEE"),
            ("--include a", "EEEEEEEEEE"),
            ("--include absent", "RRRRRRRRRR"),
            ("--exclude a", "EEEEEEEEEE"),
            ("--exclude absent", "WWWWWWWWWW"),
            ("--allow-secret absent", "WWWWWWWWWW"),
            ("--compress zstd", "EEEEEEEEEE"),
            ("--compress absent=zstd", "WWWWWWWWWW"),
            ("--dry-run", "EEEEEEEEEE"),
            ("--output y.o", "EEEEEEEEEE"),
            ("--emit static", "E=EEEEEEEE"),
            ("--header y.h", "EEEEREEEEE"),
            ("--no-header", "EEEE==EEEE"),
            ("--target riscv64-linux-gnu", "EEEWWWRRRR"),
            ("--like riscv.o", "EEEWWWRRRR"),
            ("--align 256", "EEEEEEEEEE"),
            ("--align absent=256", "WWWWWWWWWW"),
            ("--section A,b", "EEEEWEEEEE"),
            ("--self-contained", "RRRRWRRRRR"),
            ("--self-contained --section A,b", "EEERWRRRRE"),
            ("--address 0x1000", "WWWWWWWWWW"),
            ("--family 1", "WWWWWWWWWW"),
            // The cases under `firmware` try it with a partition.
            ("--merge app", "RRRRRRRRRR"),
            ("--export", "EE=EWEE=EE"),
            ("--prefix p_", "EEEEWEEEEE"),
            ("--reserve 64K", "EEERRREEEE"),
            ("--depfile y.d", "EEEEEEEEEE"),
        ],
    },
    Table {
        command: "update",
        calls: &[
            "app t/a b=t/a",
            "bare.ingrain t/a b=t/a",
            "app --remove a",
            "app logo=t/a",
            "app --section mine=four",
        ],
        rows: &[
            ("--name absent", "RWRRR"),
            ("--add new=t/a", "EEEER"),
            ("--remove c", "EEERR"),
            ("--clear", "EEERR"),
            ("--section mine=t/c", "RRRRE"),
            ("--include b", "EERRR"),
            ("--exclude b", "EEWRR"),
            ("--exclude absent", "WWWRR"),
            ("--allow-secret absent", "WWWRR"),
            ("--reselect", "===RR"),
            ("--compress zstd", "EEWRR"),
            ("--dry-run", "EEEEE"),
            ("--output y", "EEEEE"),
            ("--remove-signature", "====="),
        ],
    },
    Table {
        command: "inject",
        calls: &["app blob t/a --sentinel-fuse FUSE_1"],
        rows: &[
            ("--macho-segment-name OTHER", "W"),
            ("--sentinel-fuse FUSE_2", "E"),
            ("--overwrite", "="),
            ("--output y", "E"),
            ("--remove-signature", "="),
            ("--output-api-header", "R"),
        ],
    },
    Table {
        command: "winres",
        calls: &[
            "a.dll --info Comments=a",
            "--info Comments=a -o x.res",
            "--info Comments=a --target x86_64-windows-gnu",
        ],
        rows: &[
            ("--icon app.png", "EEE"),
            ("--manifest app.xml", "EEE"),
            ("--info ProductName=b", "EEE"),
            // A DLL has no subsystem of its own. The cases under `winres` try it on programs.
            ("--subsystem console", "RRR"),
            ("--target aarch64-windows-gnu", "R=E"),
            ("--like riscv.o", "RWR"),
            ("--dll", "REE"),
            ("--output y.res", "REE"),
            ("--remove-signature", "=RR"),
        ],
    },
    Table {
        command: "lua",
        calls: &["main.lua t -o x"],
        rows: &[
            ("--output y", "E"),
            ("--launcher app", "R"),
            ("--overlay t", "E"),
            ("--hook-io", "E"),
            ("--isolated", "E"),
            ("--bytecode", "E"),
            ("--strip", "E"),
            ("--data absent", "W"),
            // The cases under `lua` try these with a compiler.
            ("--target wasm32-wasip1", "R"),
            ("--cc absent", "R"),
            ("--module a=absent.c", "R"),
            ("--include main.lua", "E"),
            ("--exclude a", "E"),
            ("--exclude absent", "W"),
            ("--allow-secret absent", "W"),
            ("--compress zstd", "E"),
            ("--compress gzip", "R"),
            ("--dry-run", "E"),
        ],
    },
    Table {
        command: "wrap",
        calls: &["app t -o x"],
        rows: &[
            ("--output y", "E"),
            ("--arg a", "E"),
            ("--env A=b", "E"),
            ("--library-path absent", "R"),
            ("--host libplugin.so", "E"),
            ("--sysroot t", "R"),
            ("--unpack", "E"),
            ("--cc absent", "R"),
            ("--include a", "E"),
            ("--exclude a", "E"),
            ("--exclude absent", "W"),
            ("--allow-secret absent", "W"),
            ("--compress none", "E"),
            ("--compress gzip", "R"),
            ("--dictionary", "E"),
            ("--dry-run", "E"),
            ("--depfile y.d", "E"),
        ],
    },
    Table {
        command: "list",
        calls: &["app", "bare.ingrain"],
        rows: &[
            ("--name logo", "EW"),
            ("--tree", "EE"),
            ("--json", "EE"),
            ("--sort size", "EE"),
            ("--top 1", "EE"),
            ("--depth 1", "=="),
        ],
    },
    Table {
        command: "cat",
        calls: &["app a", "bare.ingrain a", "app --name assets b"],
        rows: &[("--name logo", "RWR"), ("--section mine", "RRR")],
    },
    Table {
        command: "extract",
        calls: &["app -o x", "bare.ingrain -o x"],
        rows: &[("--name logo", "EW"), ("--output y", "EE")],
    },
    Table { command: "inspect", calls: &["app"], rows: &[("--json", "E")] },
    Table {
        command: "objres",
        calls: &["t/a"],
        rows: &[
            ("--output y.o", "E"),
            ("--header y.h", "E"),
            ("--machine 32", "E"),
            ("--reference riscv.o", "E"),
            ("--read-only", "E"),
        ],
    },
];

fn flag_of(arguments: &str) -> &str {
    arguments.split(' ').next().unwrap()
}

fn every_flag_has_a_row(dir: &Scratch) {
    let commands = dir.sh(r"ingrain --help | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z-]*\).*/\1/p' | grep -vx help");
    assert!(commands.lines().count() > TABLES.len(), "{commands}");
    for command in commands.lines() {
        let help = dir.sh(&format!(r"ingrain {command} --help | sed -nE 's/^  (-., |    )(--[a-z0-9-]+).*/\2/p'"));
        let flags: BTreeSet<_> = help.lines().filter(|flag| !["--help", "--version"].contains(flag)).collect();
        let rows = TABLES.iter().filter(|table| table.command == command).flat_map(|table| table.rows);
        assert_eq!(flags, rows.map(|(arguments, _)| flag_of(arguments)).collect(), "the flags of {command}");
    }
}

const PROGRAM: &str = include_str!("flags.c");

fn check(dir: &Scratch, table: &Table) {
    dir.write("start/t/a", super::prose(1, 2000));
    dir.write("start/t/b", "b");
    dir.write("start/t/c", "cccc");
    dir.write("start/four", "1234");
    dir.write("start/main.lua", "print(1)");
    dir.write("start/app.xml", r#"<assembly xmlns="urn:schemas-microsoft-com:asm.v1" manifestVersion="1.0"/>"#);
    dir.sh(&format!("cd start; python3 '{}/tests/suite/windows/winres/images.py'", env!("CARGO_MANIFEST_DIR")));
    dir.write("main.c", PROGRAM);
    dir.sh("ingrain pack start/t -o assets.o --decoders zstd
        ingrain embed logo=start/t/b -o logo.o --updatable
        cc main.c assets.o logo.o -o start/app
        ingrain pack start/t -o start/bare.ingrain
        ingrain pack start/t -o start/a.dll --target x86_64-windows-gnu --no-header
        ingrain embed start/t/b -o start/riscv.o --target riscv64-linux-gnu");

    // Each run gets a fresh copy, and prints its own output and then a sum of every file.
    let run = |arguments: &str| {
        let command = table.command;
        dir.try_sh(&format!(
            "rm -rf run; cp -r start run; cd run; ingrain {command} {arguments} || exit
            find . -type f -exec cksum {{}} + | sort"
        ))
    };
    let plain: Vec<_> = table.calls.iter().map(|call| run(call)).collect();
    for (call, output) in table.calls.iter().zip(&plain) {
        assert!(output.status.success() && output.stderr.is_empty(), "{call}: {output:?}");
    }
    let mut wrong = Vec::new();
    for (arguments, expected) in table.rows {
        let outcome = |(call, plain): (&&str, &std::process::Output)| {
            let output = run(&format!("{call} {arguments}"));
            let said = String::from_utf8_lossy(&output.stderr);
            match output.status.code() {
                Some(1 | 2) if !said.is_empty() => 'R',
                Some(0) if said.contains("warning: ") && said.contains(flag_of(arguments)) => 'W',
                Some(0) if said.is_empty() && output.stdout == plain.stdout => '=',
                Some(0) if said.is_empty() => 'E',
                _ => panic!("{call} {arguments}: {}: {said}", output.status),
            }
        };
        let found: String = table.calls.iter().zip(&plain).map(outcome).collect();
        wrong.extend((found != *expected).then(|| format!("{arguments}: {found}, and not {expected}")));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
