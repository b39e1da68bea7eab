//! Seeded stacks of layers. Each reader must say of every path what a plain map says.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Read, Seek, SeekFrom};

use ingrain_runtime::Error;
use ingrain_runtime::fs::Fs;

use super::{SANITIZED, SOURCES, STRICT};
use crate::streams::prose;
use crate::support::{Scratch, Suite, noise};

const STACKS: u64 = 8;
const NAMES: [&str; 4] = ["a", "b", "ab", "größe"];
const PACKINGS: [&str; 3] = ["", "--compress gzip", "--compress gzip --index compact"];

pub fn register(suite: &mut Suite) {
    let programs = [
        ("c", "sanitizers:cc", format!("cc -std=c99 {SANITIZED} '{SOURCES}/describe.c'")),
        ("cpp", "c++ sanitizers:cc", format!("c++ -std=c++17 -fno-exceptions {SANITIZED} '{SOURCES}/describe.cpp'")),
        ("musl", "musl-gcc", format!("musl-gcc -static '{SOURCES}/describe.c'")),
        ("windows", "x86_64-w64-mingw32-gcc wine", format!("x86_64-w64-mingw32-gcc '{SOURCES}/describe.c'")),
    ];
    for (name, needs, compile) in programs {
        suite.add(
            &format!("files::model::layers_merge_as_a_map_does::{name}"),
            &format!("host:linux {needs}"),
            move |dir| {
                dir.sh(&format!(
                    "ingrain runtime rt; {compile} {STRICT} -Irt rt/ingrain_{{fs,inflate}}.c -o describe.exe"
                ));
                compare(dir, |layers, paths| {
                    let separator = if name == "windows" { "\\" } else { "/" };
                    dir.write("paths", (paths.join("\n") + "\n").replace("//", separator.repeat(2).as_str()));
                    let arguments: String = layers.iter().map(|(prefix, path)| format!(" ./{prefix} {path}")).collect();
                    let command = format!("./describe.exe {arguments} <paths");
                    let output = if name == "windows" { dir.wine(&command) } else { dir.sh_bytes(&command) };
                    String::from_utf8(output).unwrap().lines().map(str::to_owned).collect()
                });
            },
        );
    }
    suite.add("files::model::layers_merge_as_a_map_does::rust", "host:linux", |dir| {
        compare(dir, |layers, paths| {
            let mut fs = Fs::new();
            layers.iter().for_each(|(prefix, path)| fs.add_path(prefix, dir.path(path)).unwrap());
            paths.iter().map(|path| describe(&fs, path)).collect()
        });
    });
}

struct Dice(std::vec::IntoIter<u8>);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        usize::from(self.0.next().unwrap()) % limit
    }

    fn path(&mut self, parts: &[&str], most: usize) -> String {
        (0..=self.below(most)).map(|_| parts[self.below(parts.len())]).collect::<Vec<_>>().join("/")
    }
}

/// For each path, its highest layer, and its contents unless it is a folder.
#[derive(Default)]
struct Merged(BTreeMap<String, (usize, Option<Vec<u8>>)>);

impl Merged {
    fn add(&mut self, layer: usize, path: &str, contents: Vec<u8>) {
        self.0.retain(|other, _| !other.starts_with(&format!("{path}/")));
        let folders = path.match_indices('/').map(|(slash, _)| &path[..slash]).chain([""]);
        self.0.extend(folders.map(|folder| (folder.to_owned(), (layer, None))));
        self.0.insert(path.to_owned(), (layer, Some(contents)));
    }

    fn describe(&self, given: &str) -> String {
        let mut parts = Vec::new();
        for part in given.split('/').filter(|part| !matches!(*part, "" | ".")) {
            if part != ".." {
                parts.push(part);
            } else if parts.pop().is_none() {
                return "absent".into();
            }
        }
        let path = parts.join("/");
        match self.0.get(&path) {
            Some((layer, Some(contents))) if NAMES.contains(&given.rsplit('/').next().unwrap()) => {
                file_line(*layer, contents)
            }
            Some((layer, None)) => {
                let children =
                    self.0.iter().filter(|(other, _)| !other.is_empty()).filter_map(|(other, (layer, contents))| {
                        let (folder, name) = other.rsplit_once('/').unwrap_or(("", other));
                        (folder == path).then(|| name_text(name, *layer, contents.is_none()))
                    });
                format!("folder {layer}{}", children.collect::<String>())
            }
            _ => "absent".into(),
        }
    }
}

fn file_line(layer: usize, contents: &[u8]) -> String {
    let sum = contents.iter().fold(0u32, |sum, byte| sum.wrapping_mul(31).wrapping_add(u32::from(*byte)));
    format!("file {layer} {} {sum}", contents.len())
}

fn name_text(name: &str, layer: usize, is_folder: bool) -> String {
    format!(" {name}{}{layer}", if is_folder { '/' } else { ':' })
}

fn compare(dir: &Scratch, ask: impl Fn(&[(String, String)], &[String]) -> Vec<String>) {
    let mut kinds = BTreeSet::new();
    for seed in 0..STACKS {
        let mut dice = Dice(noise(seed, 10_000).into_iter());
        let mut merged = Merged::default();
        let mut layers = Vec::new();
        for layer in 0..4 {
            let prefix = if dice.below(2) == 0 { String::new() } else { dice.path(&NAMES[..3], 2) + "/" };
            let mut path = format!("layer-{seed}-{layer}");
            let mut own: Vec<String> = Vec::new();
            for number in 0..8 {
                let file = dice.path(&NAMES, 3) + "/";
                if own.iter().all(|other| !other.starts_with(&file) && !file.starts_with(other)) {
                    let contents = prose(seed * 100 + number, [0, 5, 3000, 70_000][dice.below(4)]);
                    dir.write(format!("{path}/{}", file.trim_end_matches('/')), &contents);
                    merged.add(layer, format!("{prefix}{file}").trim_end_matches('/'), contents);
                    own.push(file);
                }
            }
            if let Some(flags) = PACKINGS.get(dice.below(5)) {
                dir.sh(&format!("ingrain pack {path} -o {path}.ingrain {flags}"));
                path += ".ingrain";
            }
            layers.push((prefix, path));
        }
        let mut paths: Vec<_> = merged.0.keys().cloned().collect();
        paths.extend((0..200).map(|_| dice.path(&["a", "b", "ab", "größe", "a", "", ".", ".."], 5)));
        let answers = ask(&layers, &paths);
        assert_eq!(answers.len(), paths.len());
        for (path, answer) in paths.iter().zip(answers) {
            assert_eq!(answer, merged.describe(path), "{path:?} in {layers:?}");
            kinds.insert(answer[..4].to_owned());
        }
    }
    assert_eq!(kinds.len(), 3);
}

fn describe(fs: &Fs, path: &str) -> String {
    match fs.stat(path) {
        Err(error) => {
            assert!(
                error == Error::NotFound
                    && fs.open(path).is_err()
                    && fs.stream(path).is_err()
                    && fs.list(path).is_err()
            );
            "absent".into()
        }
        Ok(info) if info.is_folder => {
            assert_eq!(fs.open(path), Err(Error::NotFound));
            let names =
                fs.list(path).unwrap().into_iter().map(|name| name_text(&name.name, name.layer, name.is_folder));
            format!("folder {}{}", info.layer, names.collect::<String>())
        }
        Ok(info) => {
            let contents = fs.open(path).unwrap();
            let mut stream = fs.stream(path).unwrap();
            let mut half = Vec::new();
            stream.seek(SeekFrom::Start(info.size / 2)).unwrap();
            stream.read_to_end(&mut half).unwrap();
            assert!(half == contents[contents.len() / 2..] && fs.list(path).is_err());
            file_line(info.layer, &contents)
        }
    }
}
