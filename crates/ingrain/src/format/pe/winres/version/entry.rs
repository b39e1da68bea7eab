//! One key of the version information and its value, as the user gives them.

use crate::base::error::{Error, ErrorKind, Result, fail};

/// The strings that Windows defines.
const KEYS: [&str; 12] = [
    "Comments",
    "CompanyName",
    "FileDescription",
    "FileVersion",
    "InternalName",
    "LegalCopyright",
    "LegalTrademarks",
    "OriginalFilename",
    "PrivateBuild",
    "ProductName",
    "ProductVersion",
    "SpecialBuild",
];

/// Marks a key as the user's own, and so as no typo.
const OWN_KEY: char = '+';

pub(super) struct Entry {
    pub key: String,
    /// If it is empty, the key is removed.
    pub value: String,
    /// If not, the program must have the key already.
    pub may_be_new: bool,
}

impl Entry {
    pub fn new(key: &str, value: &str) -> Result<Self> {
        let bare = key.strip_prefix(OWN_KEY).unwrap_or(key);
        // `VerQueryValue` takes a path, with `\` between its keys.
        if bare.is_empty() || bare.contains(|c: char| c.is_control() || c == '\\') {
            fail!(Usage, "'{key}' cannot be a key of the version information");
        }
        if value.contains('\0') {
            fail!(Usage, "the value of {key} cannot hold a NUL");
        }
        let standard = KEYS.into_iter().find(|standard| standard.eq_ignore_ascii_case(bare));
        Ok(Self {
            key: standard.unwrap_or(bare).into(),
            value: value.into(),
            may_be_new: standard.is_some() || bare != key,
        })
    }

    /// The numbers that a version starts with. Those that it leaves out are 0.
    pub fn numbers(&self) -> Result<[u16; 4]> {
        let Self { key, value, .. } = self;
        let text = value.strip_prefix('v').unwrap_or(value);
        let parts: Vec<_> = text.split(['-', '+', ' ']).next().unwrap_or(text).split('.').collect();
        let is_plain = parts.len() <= 4 && parts.iter().all(|part| part.parse::<u16>().is_ok());
        // Explorer shows a product's version as its text, which may be anything. Its numbers are those that fit.
        if !is_plain && (key != "ProductVersion" || text.is_empty()) {
            let rule = "a version is one to four numbers of at most 65535, as in 1.2.3 or 1.2.3-beta";
            fail!(Usage, "{key} cannot be '{value}': {rule}");
        }
        let numeric = text.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or(text);
        let mut numbers = numeric.split('.').map_while(|part| part.parse().ok()).fuse();
        Ok([(); 4].map(|()| numbers.next().unwrap_or(0)))
    }

    pub fn unknown_key(&self) -> Error {
        let key = &self.key;
        let likeness = |standard: &&str| strsim::jaro_winkler(&standard.to_lowercase(), &key.to_lowercase());
        let nearest = KEYS.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let hint = match nearest.filter(|nearest| likeness(nearest) > 0.85) {
            Some(nearest) => format!("the nearest is {nearest}"),
            None => format!("those are {}", KEYS.join(", ")),
        };
        ErrorKind::Usage.because(format_args!(
            "'{key}' is not one of Windows' version keys; {hint}. For a key of your own, write {OWN_KEY}{key}"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_gives_its_leading_numbers() {
        let numbers = |text| Entry::new("FileVersion", text).unwrap().numbers().ok();
        assert_eq!(numbers("7"), Some([7, 0, 0, 0]));
        assert_eq!(numbers("2024.01.2.65535"), Some([2024, 1, 2, 65535]));
        for text in ["1.2.3", "v1.2.3", "1.2.3-rc.4", "1.2.3+4", "1.2.3 (build 4)"] {
            assert_eq!(numbers(text), Some([1, 2, 3, 0]), "{text}");
        }
        for text in ["", "-1", "+1", "1.", "1..2", "1.x", "1.2.3.4.5", "65536", "1,2", " 1", "one"] {
            assert_eq!(numbers(text), None, "{text}");
        }
    }

    #[test]
    fn a_products_version_may_be_any_text() {
        for (text, numbers) in [("2024b", [2024, 0, 0, 0]), ("1.2.20240101.3", [1, 2, 0, 0]), ("Spring 7", [0; 4])] {
            assert_eq!(Entry::new("ProductVersion", text).unwrap().numbers().unwrap(), numbers);
        }
    }
}
