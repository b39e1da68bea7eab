//! Prints the tree that `live!` gives from the bundle, and then from the disk.

#![forbid(unsafe_code)]

use ingrain_runtime::fs::Fs;
use ingrain_runtime::{live, path};

const GREETING: &str = path!("assets", "/text/hello.txt");

fn describe(fs: &Fs, folder: &str) -> Result<String, ingrain_runtime::Error> {
    let mut text = String::new();
    for entry in fs.list(folder)? {
        let path = format!("{folder}{}", entry.name);
        assert_eq!(fs.stat(&path)?.is_folder, entry.is_folder);
        text += &match entry.is_folder {
            true => format!("{path}/ {}", describe(fs, &format!("{path}/"))?),
            false => format!("{path}={} ", String::from_utf8_lossy(&fs.open(&path)?)),
        };
    }
    Ok(text)
}

fn main() -> Result<(), ingrain_runtime::Error> {
    let [disk, packed] = [live!("assets"), live!("assets", when = false)];
    assert!(packed.stat(path!("assets", "text"))?.is_folder && !packed.stat(GREETING)?.is_folder);
    println!("{}\n{}", describe(&packed, "")?, describe(&disk, "")?);
    Ok(())
}
