//! A damaged file is changed or refused, and never a cause of a panic.

use super::toolchain::HOST;
use super::write_samples;
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, HOST: a_file_that_is_cut_short_is_refused, wrong_numbers_in_the_headers_cause_no_panic);
}

fn link(dir: &Scratch) -> Vec<u8> {
    write_samples(dir, 20_000, 100);
    dir.write("find.c", include_str!("find.c"));
    dir.write("new", noise(5, 30_000));
    dir.sh("ingrain embed a b --updatable -o data.o && clang-19 find.c data.o -o app");
    dir.read("app")
}

fn a_file_that_is_cut_short_is_refused(dir: &Scratch) {
    let app = link(dir);
    for len in [4, 20, 63, 500, 10_000, app.len() - 1] {
        dir.write("app", &app[..len]);
        dir.refuses("ingrain update app --name a new", 1, &["app"]);
    }
}

fn wrong_numbers_in_the_headers_cause_no_panic(dir: &Scratch) {
    let linked = link(dir);
    let changed = dir.sh_bytes("ingrain update app --name a new && ingrain inject app data b && cat app");
    let rounds = std::env::var("INGRAIN_DAMAGE_ROUNDS").map_or(150, |rounds| rounds.parse().unwrap());
    for seed in 0..rounds {
        let mut app = [&linked, &changed][seed as usize % 2].clone();
        for choice in noise(seed, 8 * (1 + seed as usize % 3)).chunks(8) {
            // The program headers and notes are at the start, and the section headers at the end.
            let skip = usize::from(u16::from_le_bytes([choice[0], choice[1]]));
            let at = if choice[2] % 3 == 0 { app.len() - 8 - skip % 280 * 8 } else { 16 + skip % 180 * 8 };
            let old = u64::from_le_bytes(app[at..at + 8].try_into().unwrap());
            let small = u64::from(choice[4]);
            let values =
                [0, u64::MAX, old ^ 1 << (small % 64), old.wrapping_add(small), old.wrapping_sub(small), small << 8];
            app[at..at + 8].copy_from_slice(&values[usize::from(choice[3]) % values.len()].to_le_bytes());
        }
        dir.write("app", app);
        let command = ["update app --name a b", "inject app data a --overwrite"][seed as usize / 2 % 2];
        let output = dir.try_sh(&format!("ingrain {command} -o out"));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), Some(0 | 1)), "seed {seed}: {message}");
    }
}
