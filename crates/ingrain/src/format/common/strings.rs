//! A string table: each name with its NUL. Those of ELF and Mach-O start with a NUL.

use crate::base::error::Result;
use crate::base::size::narrow;

/// Equal names are not merged, since ours are unique.
pub(crate) struct StringTable(pub Vec<u8>);

impl StringTable {
    pub fn new() -> Self {
        Self(vec![0])
    }

    pub fn add(&mut self, name: &str) -> Result<u32> {
        let offset = narrow(self.0.len(), "the size of all names")?;
        self.0.extend(name.bytes().chain([0]));
        Ok(offset)
    }

    pub fn get(&self, offset: u32) -> String {
        let name = self.0[offset as usize..].split(|&byte| byte == 0).next();
        String::from_utf8_lossy(name.unwrap_or_default()).into_owned()
    }
}
