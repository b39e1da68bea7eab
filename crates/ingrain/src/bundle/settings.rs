//! The key/value table of a bundle, which holds the rules that it was packed by.

use super::{Compression, Decoders};
use crate::base::error::{Result, fail};
use crate::bundle::rule::{Alignment, Rule, Rules};

const ALIGN: &str = "align";
const COMPRESS: &str = "compress";

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub align: Rules<Alignment>,
    pub compress: Rules<Compression>,
    /// All other keys, such as those of a Lua program.
    others: Vec<(String, String)>,
}

impl Settings {
    pub fn new(align: &[Rule<Alignment>], compress: &[Rule<Compression>]) -> Result<Self> {
        Ok(Self { align: Rules::new(align)?, compress: Rules::new(compress)?, others: Vec::new() })
    }

    pub fn alignment_of(&self, path: &str) -> u64 {
        Alignment::of(&self.align, path)
    }

    pub fn compression_of(&self, path: &str) -> Compression {
        self.compress.choose(path).copied().unwrap_or_default()
    }

    /// An alignment for the bundle that suits every file, also those that are added later.
    pub fn widest_alignment(&self) -> u64 {
        self.align.list.iter().map(|rule| rule.value.0).fold(Alignment::DEFAULT, u64::max)
    }

    /// What a program needs in order to read any file that these rules store.
    pub fn codecs(&self) -> Decoders {
        self.compress.list.iter().map(|rule| rule.value.encoding).collect()
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let align = self.align.list.iter().map(|rule| (ALIGN.to_owned(), rule.to_string()));
        let compress = self.compress.list.iter().map(|rule| (COMPRESS.to_owned(), rule.to_string()));
        let mut bytes = Vec::new();
        for text in align.chain(compress).chain(self.others.iter().cloned()).flat_map(<[String; 2]>::from) {
            if text.contains('\0') {
                fail!(Usage, "the setting '{text}' has a NUL in it");
            }
            bytes.extend(text.bytes().chain([0]));
        }
        Ok(bytes)
    }
}

#[cfg(feature = "update")]
impl Settings {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let Ok(text) = str::from_utf8(bytes) else { fail!(Damaged, "damaged bundle: its settings are not text") };
        let mut texts = text.split_terminator('\0');
        let mut align = Vec::new();
        let mut compress = Vec::new();
        let mut others = Vec::new();
        while let (Some(key), Some(value)) = (texts.next(), texts.next()) {
            match key {
                ALIGN => align.push(parse_rule(value)?),
                COMPRESS if !names_unknown_codec(value) => compress.push(parse_rule(value)?),
                _ => others.push((key.to_owned(), value.to_owned())),
            }
        }
        Ok(Self { others, ..Self::new(&align, &compress)? })
    }

    /// A rule that is given again moves to the end, so that repeating an update grows nothing.
    pub fn add_compression(&mut self, rules: &[Rule<Compression>]) -> Result<()> {
        let mut seen = std::collections::HashSet::new();
        let newest_first = self.compress.list.iter().chain(rules).rev();
        let mut all: Vec<_> = newest_first.filter(|rule| seen.insert(rule.to_string())).cloned().collect();
        all.reverse();
        self.compress = Rules::new(&all)?;
        Ok(())
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.others.iter().rfind(|(other, _)| other == key).map(|(_, value)| value.as_str())
    }

    /// Replaces all values of each key that `pairs` has.
    pub fn set(&mut self, pairs: &[(String, String)]) {
        self.others.retain(|(old, _)| pairs.iter().all(|(key, _)| key != old));
        self.others.extend_from_slice(pairs);
    }
}

/// Such a rule comes from a newer ingrain. It is kept, and not applied.
#[cfg(feature = "update")]
fn names_unknown_codec(rule: &str) -> bool {
    let codec = rule.rsplit('=').next().and_then(|value| value.split(':').next());
    codec.is_some_and(|codec| codec.parse::<super::Encoding>().is_err())
}

#[cfg(feature = "update")]
fn parse_rule<T: std::str::FromStr<Err = crate::Error>>(text: &str) -> Result<Rule<T>> {
    text.parse().or_else(|error| fail!(Damaged, "damaged bundle: in its settings, {error}"))
}
