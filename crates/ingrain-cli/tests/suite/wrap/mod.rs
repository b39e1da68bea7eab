//! `ingrain wrap`. Most cases run the result in a root that holds nothing else.

mod building;
mod foreign;
mod host;
mod interception;
mod libraries;
mod real;
mod running;

use crate::support::{Scratch, Suite};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/wrap");
/// What every case needs that wraps a dynamic program of this machine.
const GLIBC: &str = "host:linux glibc:2.34 cc";

pub fn register(suite: &mut Suite) {
    building::register(suite);
    foreign::register(suite);
    host::register(suite);
    interception::register(suite);
    libraries::register(suite);
    real::register(suite);
    running::register(suite);
}

/// A script with these functions:
///
/// - `probe OUTPUT FLAG...` and `library OUTPUT FLAG...` compile the two test programs.
/// - `wrap ARGUMENT...` writes `root/app` quickly.
/// - `bare [NAME=VALUE]... ARGUMENT...` runs it in `root`, with no other variable.
fn script(commands: &str) -> String {
    format!(
        r#"cd -P .; mkdir -p root; export XDG_CACHE_HOME=$PWD/cache; unset LD_LIBRARY_PATH
        probe() {{ mkdir -p "$(dirname "$1")"; ${{CC:-cc}} -Wall '{SOURCES}/probe.c' -o "$@"; }}
        library() {{ mkdir -p "$(dirname "$1")"; ${{CC:-cc}} -Wall -shared -fPIC '{SOURCES}/library.c' -o "$@"; }}
        wrap() {{ ingrain wrap --compress zstd:1 -o root/app "$@"; }}
        bare() {{
            if [[ ! -e jail ]]; then cc -Wall '{SOURCES}/jail.c' -o jail; fi
            local variables=()
            while [[ ${{1-}} =~ ^[A-Z_]+= ]]; do variables+=("$1"); shift; done
            env -i "${{variables[@]}}" ./jail root /app "$@"
        }}
        {commands}"#
    )
}

/// The lines that the script prints, joined by spaces.
#[track_caller]
fn run(dir: &Scratch, commands: &str) -> String {
    dir.sh(&script(commands)).lines().collect::<Vec<_>>().join(" ")
}
