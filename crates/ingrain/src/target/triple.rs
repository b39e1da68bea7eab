//! Reads a triple.

use std::str::FromStr;

use super::table::ARCHES;
use super::{Format, MachO, Target};
use crate::error::{Error, Result, fail};

impl FromStr for Target {
    type Err = Error;

    fn from_str(triple: &str) -> Result<Self> {
        let (machine, system) = triple.split_once('-').unwrap_or((triple, ""));
        let Some(arch) = ARCHES.iter().find(|arch| arch.names.contains(&machine)) else {
            fail!(Usage, "unknown target '{triple}'");
        };
        let format = match (arch.elf, arch.coff, arch.macho) {
            (Some(elf), ..) if system.contains("linux") => Format::Elf(elf),
            (_, Some(coff), _) if system.contains("windows") => {
                Format::Coff(super::Coff { gnu: system.ends_with("gnu"), ..coff })
            }
            (.., Some(macho)) if system.contains("apple") => Format::MachO(MachO { min_version: 11 << 16, ..macho }),
            (None, ..) => Format::Wasm,
            _ => fail!(Usage, "unknown target '{triple}'"),
        };
        Ok(Self { name: triple.to_owned(), is_64: arch.is_64, endian: arch.endian, format })
    }
}
