//! Where a Linux system's loader looks for a library when no program says.

use std::collections::HashMap;
use std::fs;

use super::binary::text;
use super::disk::{Disk, folder_of, name_of};

pub struct SystemFolders {
    /// The folders in which `ldconfig` has seen each name, the best first.
    cached: HashMap<String, Vec<String>>,
    defaults: Vec<String>,
}

impl SystemFolders {
    pub fn of_loader(interpreter: &str, disk: &Disk) -> Self {
        let read = |path: &str| fs::read(disk.find(path)?).ok();
        if let Some(machine) = musl_machine(interpreter) {
            let list = read(&format!("{}/etc/ld-musl-{machine}.path", folder_of(folder_of(interpreter))));
            let list = list.map_or("/lib:/usr/local/lib:/usr/lib".into(), |list| text(&list));
            let defaults = list.split([':', '\n']).filter(|folder| !folder.is_empty()).map(str::to_owned).collect();
            return Self { cached: HashMap::new(), defaults };
        }
        // A loader's built-in folders are its own and that folder's twin under or outside /usr. On Debian, both lie
        // inside the usual ones.
        let own = disk.resolve(interpreter).map_or(String::new(), |loader| folder_of(&loader.path).to_owned());
        let short = own.strip_prefix("/usr").filter(|rest| rest.starts_with("/lib")).unwrap_or(&own);
        let mut defaults = vec![short.to_owned(), format!("/usr{short}")];
        let is_systems_own = short.starts_with("/lib");
        if is_systems_own {
            let triple = multiarch_name(interpreter).map(|name| [format!("/lib/{name}"), format!("/usr/lib/{name}")]);
            defaults.extend(triple.into_iter().flatten());
            defaults.extend(["/lib64", "/usr/lib64", "/lib", "/usr/lib"].map(str::to_owned));
        }
        let mut cached: HashMap<_, Vec<_>> = HashMap::new();
        let cache = read("/etc/ld.so.cache").filter(|_| is_systems_own).unwrap_or_default();
        for (name, path) in entries_of_cache(&cache).unwrap_or_default() {
            cached.entry(name).or_default().push(folder_of(&path).to_owned());
        }
        Self { cached, defaults }
    }

    pub fn for_name(&self, name: &str) -> impl Iterator<Item = &String> {
        self.cached.get(name).into_iter().flatten().chain(&self.defaults)
    }

    /// The folders that only the cache knows come first, as `ldconfig` ranks them.
    pub fn all(&self) -> Vec<&String> {
        let mut extra: Vec<_> = self.cached.values().flatten().filter(|it| !self.defaults.contains(it)).collect();
        extra.sort();
        extra.dedup();
        extra.into_iter().chain(&self.defaults).collect()
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.cached.keys()
    }
}

pub fn musl_machine(interpreter: &str) -> Option<&str> {
    name_of(interpreter).strip_prefix("ld-musl-")?.split('.').next()
}

fn multiarch_name(interpreter: &str) -> Option<String> {
    let machines = [("x86-64", "x86_64"), ("aarch64", "aarch64"), ("riscv64", "riscv64")];
    let (_, machine) = machines.iter().find(|(in_name, _)| name_of(interpreter).contains(in_name))?;
    Some(format!("{machine}-linux-gnu"))
}

/// The name and path of each library that runs on any processor of its kind.
///
/// ```text
/// [a table in the old format]  header  entries  strings
/// ```
fn entries_of_cache(cache: &[u8]) -> Option<Vec<(String, String)>> {
    const HEADER_SIZE: usize = 48;
    const ENTRY_SIZE: usize = 24;
    let table = &cache[memchr::memmem::find(cache, b"glibc-ld.so.cache1.1")?..];
    let number = |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let string = |entry, at| Some(text(table.get(number(entry, at)?..)?));
    let entries = table.get(HEADER_SIZE..)?.chunks_exact(ENTRY_SIZE).take(number(table, 20)?);
    let needs_no_features = |entry: &&[u8]| entry[16..] == [0; 8];
    entries.filter(needs_no_features).map(|entry| Some((string(entry, 4)?, string(entry, 8)?))).collect()
}
