//! The settings that tell the stub where to search, and what to leave to the host.

use std::collections::BTreeSet;
use std::fs;

use ingrain::toolkit::Cannot;
use ingrain::{Glob, Globs, Result, message};

use super::Finder;
use crate::wrap::disk::{folder_of, name_of};
use crate::wrap::{HOST, ROOT};

impl Finder<'_> {
    pub(super) fn describe(&mut self) -> Result<()> {
        for name in ["/bin", "/sbin", "/lib", "/lib64"] {
            let Ok(resolved) = self.disk.resolve(name) else { continue };
            let folder = format!("{ROOT}{}/", resolved.path);
            if self.contents.files.keys().any(|path| path.starts_with(&folder)) {
                self.contents.layout.keep_links(resolved);
            }
        }
        // The program may open any library that is packed in these, by its name alone.
        let has_library =
            |folder: &String| self.packed.values().any(|path| folder_of(path) == format!("{ROOT}{folder}"));
        let resolve = |folder: &str| self.disk.resolve(folder).ok().map(|resolved| resolved.path);
        let mut system_path = Vec::new();
        let with_libraries = self.system.all().into_iter().filter_map(|folder| resolve(folder)).filter(has_library);
        for folder in with_libraries.chain(self.last_folders.clone()) {
            system_path.extend((!system_path.contains(&folder)).then_some(folder));
        }
        for folder in self.wrap.library_path.iter().map(|folder| self.disk.locate(folder)) {
            let folder = folder?;
            let folder = fs::canonicalize(&folder).cannot("read", &folder)?;
            let inside = self.packed.iter().filter(|(source, _)| source.parent() == Some(&folder)).map(|it| it.1).min();
            if let Some(path) = inside.cloned() {
                self.pack(path.clone(), self.contents.files[&path].clone(), true, "an input")?;
            }
        }

        let named = self.wrap.host.iter().map(Glob::to_string).filter(|glob| !glob.contains(['*', '?', '[', '{']));
        let present = self.system.names().filter(|name| self.is_hosts(name)).cloned();
        self.hosts.extend(named.chain(present).collect::<Vec<_>>());
        for glob in &self.wrap.host {
            let globs = Globs::new([glob]);
            if !self.hosts.iter().any(|name| globs.covers(name)) {
                let fact = format!(" '{glob}' matches no library that a file names");
                self.contents.warnings.push(message!([HOST, fact]));
            }
        }
        // The stub compares these with the host's files, where both have a library.
        let real_names = self.packed.keys().filter_map(|source| source.file_name()?.to_str());
        let real_names: BTreeSet<_> =
            real_names.filter(|name| !self.hosts.is_empty() && name.contains(".so.")).collect();
        self.contents.set("real-names", Vec::from_iter(real_names).join(":"));
        let needed: BTreeSet<_> = self.found.keys().map(|name| name_of(name)).collect();
        self.contents.set("needed", Vec::from_iter(needed).join(":"));
        self.contents.set("host", Vec::from_iter(self.hosts.iter().map(String::as_str)).join(":"));
        self.contents.set("library-path", self.library_path.join(":"));
        self.contents.set("system-path", system_path.join(":"));
        Ok(())
    }
}
