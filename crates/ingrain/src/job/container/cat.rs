//! Prints one file, resource or section.

use std::io::Write;

use super::{Container, ItemKind, names};
use crate::base::error::{Cannot, Result, fail};
use crate::bundle::{Bundle, path};
use crate::format::common::advice::FormatAdvice;
use crate::job::container::advice::ReadAdvice;

impl Container {
    /// Writes the file at `path` of a bundle. Without a path, writes a resource or injected data.
    pub fn cat(&self, name: Option<&str>, path: Option<&str>, out: &mut dyn Write) -> Result<()> {
        self.in_file(|| self.cat_item(name, path, out))
    }

    /// Writes the bytes of any named section. On Mach-O the name is `SEGMENT,SECTION`.
    pub fn cat_section(&self, section: &str, out: &mut dyn Write) -> Result<()> {
        self.in_file(|| {
            let (unit, part) = self.find_section(section)?.swap_remove(0);
            let bytes = self.units[unit].bytes.part(&part.span)?;
            bytes.for_each_chunk(|chunk| out.write_all(chunk).cannot("write", "the output"))
        })
    }

    fn cat_item(&self, name: Option<&str>, path: Option<&str>, out: &mut dyn Write) -> Result<()> {
        let take = |chunk: &[u8]| out.write_all(chunk).cannot("write", "the output");
        let found = self.distinct(name)?;
        let Some(path) = path else {
            let whole: Vec<_> = found.iter().filter(|found| found.kind != ItemKind::Bundle).collect();
            return match whole[..] {
                [only] if found.iter().all(|other| other.name == only.name) => only.read(take),
                [] => fail!(Usage, advice: ReadAdvice::GivePath, "holds a bundle"),
                [only] => {
                    fail!(Usage, advice: ReadAdvice::GivePathOrName { resource: only.name.clone() }, "holds {}", names(&found))
                }
                _ => Err(self.ambiguity("holds", &whole)),
            };
        };
        let wanted = path::normalize(path)?;
        let mut holders = Vec::new();
        for found in found.iter().filter(|found| found.kind == ItemKind::Bundle) {
            let bundle = Bundle::open(&found.bytes)?;
            // On Windows, only the path as typed reaches a name that has `\` in it.
            let record = bundle.find(&wanted).or_else(|| bundle.find(path));
            holders.extend(record.cloned().map(|record| (found, bundle, record)));
        }
        match &holders[..] {
            [(_, bundle, record)] => bundle.read(record, take),
            [] if name.is_none()
                && self.find(Some(path)).is_ok_and(|all| all.iter().any(|found| found.kind != ItemKind::Bundle)) =>
            {
                self.cat_item(Some(path), None, out)
            }
            [] => fail!(NotFound, advice: FormatAdvice::ListContents, "holds no file '{path}'"),
            _ => {
                let holders: Vec<_> = holders.iter().map(|holder| holder.0).collect();
                Err(self.ambiguity(&format!("'{path}' is in"), &holders))
            }
        }
    }
}
