//! Joins the C sources in `c/` into the files that users get, as `c/files.bzl` lists them.

mod zstd;

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ZSTD_LIBRARY: &str = "codecs/parts/@zstd";

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=c");
    println!("cargo::rerun-if-changed=cmake");
    let out = env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?;
    let out = Path::new(&out);

    // Every user's first build waits for this script, and a map or a sort would double its time to compile.
    let mut files: Vec<(&str, String)> = Vec::new();
    let mut write = |job, name: &str, text: &str| {
        let file = (job, name.to_owned());
        files.insert(files.partition_point(|other| *other < file), file);
        fs::write(out.join(name), text)
    };
    let list = read("c/files.bzl")?;
    for (file, parts) in entries(&list) {
        let (job, name) = file.split_once('/').ok_or("a file in c/files.bzl has no folder")?;
        let text = match parts.contains(&ZSTD_LIBRARY).then(zstd::library).transpose()? {
            None => join(file, &parts, "")?,
            Some(Some(library)) => zstd::renamed(&join(file, &parts, &library)?),
            Some(None) => continue,
        };
        write(job, name, &text)?;
    }
    fs::create_dir_all(out.join("cmake"))?;
    for entry in fs::read_dir("cmake")? {
        let name = format!("cmake/{}", entry?.file_name().display());
        write("cmake", &name, &read(&name)?)?;
    }
    Ok(fs::write(out.join("sources.rs"), constants(&files)?)?)
}

/// Each file in the list, with its parts.
fn entries(list: &str) -> Vec<(&str, Vec<&str>)> {
    let mut entries: Vec<(&str, Vec<&str>)> = Vec::new();
    let lines = list.lines().skip_while(|line| !line.starts_with("FILES"));
    for (path, rest) in lines.filter_map(|line| line.trim_start().strip_prefix('"')?.split_once('"')) {
        match entries.last_mut() {
            Some((_, parts)) if !rest.starts_with(':') => parts.push(path),
            _ => entries.push((path, Vec::new())),
        }
    }
    entries
}

fn join(file: &str, parts: &[&str], zstd_library: &str) -> Result<String> {
    let mut joined = String::new();
    let mut parts = parts.iter().peekable();
    for line in read(&format!("c/{file}"))?.lines() {
        let Some(job) = line.strip_prefix("/* PARTS: ").and_then(|rest| rest.strip_suffix(" */")) else {
            writeln!(joined, "{line}")?;
            continue;
        };
        while let Some(&part) = parts.next_if(|part| part.starts_with(&format!("{job}/"))) {
            let text = if part == ZSTD_LIBRARY { zstd_library.into() } else { read(&format!("c/{part}"))? };
            writeln!(joined, "/* Part: {part} */\n{text}")?;
        }
    }
    parts.next().map_or(Ok(joined), |part| Err(format!("c/{file} has no place for {part}").into()))
}

/// A checkout on Windows may have CRLF.
fn read(path: &str) -> Result<String> {
    Ok(fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?.replace("\r\n", "\n"))
}

/// A Rust constant for each job's files, and `ALL` for those that `ingrain runtime` writes.
fn constants(sorted_files: &[(&str, String)]) -> Result<String> {
    let (mut source, mut all) = (String::new(), String::new());
    for files in sorted_files.chunk_by(|(a, _), (b, _)| a == b) {
        let job = files[0].0.to_uppercase();
        writeln!(source, "#[doc(hidden)] pub const {job}: &[(&str, &str)] = &[")?;
        for (position, (_, name)) in files.iter().enumerate() {
            writeln!(source, r#"({name:?}, include_str!(concat!(env!("OUT_DIR"), "/{name}"))),"#)?;
            // Users compile all of that folder, and neither interception nor wrap's stub is for every program.
            if !["INTERCEPT", "WRAP"].contains(&&*job) {
                write!(all, "{job}[{position}],")?;
            }
        }
        source += "];\n";
    }
    Ok(format!("{source}const ALL: &[(&str, &str)] = &[{all}];\n"))
}
