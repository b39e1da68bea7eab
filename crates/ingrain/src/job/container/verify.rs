//! Checks all the data in a file against its hashes.

use super::{Container, Found, ItemKind};
use crate::base::error::{Error, ErrorKind, Result, fail};
use crate::bundle::Bundle;

impl Container {
    /// Fails at the first byte of a bundle or an updatable resource that is not as it was written.
    /// Other data has no hash, and a file that holds nothing else is refused.
    pub fn verify(&self) -> Result<()> {
        self.in_file(|| {
            let mut found = self.find(None)?;
            found.retain(|found| found.kind == ItemKind::Bundle || found.site.is_some());
            if found.is_empty() {
                fail!(NotFound, "holds no bundle or updatable resource, and other data has no hash to verify");
            }
            // A file with no decoder must not hide damage elsewhere.
            let mut decodable = Ok(());
            found.iter().try_for_each(|found| self.verify_one(found, &mut decodable))?;
            self.units
                .iter()
                .filter_map(|unit| unit.flash.as_ref())
                .try_for_each(|flash| flash.verify_boot_images())?;
            self.envelope.fault.clone().map_or(decodable, |fault| Err(Error::new(ErrorKind::Damaged, fault)))
        })
    }

    fn verify_one(&self, found: &Found, decodable: &mut Result<()>) -> Result<()> {
        let name = &found.name;
        if found.kind == ItemKind::Bundle {
            let bundle = Bundle::open(&found.bytes)?;
            let matches_anchor = found.site.as_ref().is_none_or(|site| site.anchor.hash == bundle.header.hash);
            if !matches_anchor || bundle.bytes.len() != found.bytes.len() {
                fail!(Damaged, "the bundle '{name}' is not the one that was written here, or has bytes after it");
            }
            if decodable.is_ok() {
                *decodable = bundle.check_can_decode();
            }
            return bundle.verify(&self.progress);
        }
        self.progress.expect(found.bytes.len());
        found.read(|chunk| {
            self.progress.advance(chunk.len() as u64);
            Ok(())
        })?;
        match &found.site {
            Some(site) if self.units[found.unit].bytes.read(site.payload_offset + site.anchor.size, 1)? != [0] => {
                fail!(Damaged, "the resource '{name}' is damaged: no NUL follows it")
            }
            _ => Ok(()),
        }
    }
}
