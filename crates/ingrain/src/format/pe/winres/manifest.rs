//! Manifests. The bytes go in as they are, but are checked first: Windows does not start a program
//! whose manifest it cannot read.

use std::borrow::Cow;

use super::set_in_every_language;
use crate::base::error::{ErrorKind, Result, fail};
use crate::base::size::MIB;
use crate::format::pe::resources::{Key, Tree};
use crate::io::plan::{Plan, View};

const KIND: Key = Key::Number(24);
/// `CreateProcess` reads the first, and `LoadLibrary` the second.
const FOR_PROGRAM: Key = Key::Number(1);
const FOR_DLL: Key = Key::Number(2);
const SETTINGS_2019: &str = "http://schemas.microsoft.com/SMI/2019/WindowsSettings";
/// The parser's time grows with the square of each of these.
const MAX_NAMESPACES: usize = 4096;
const MAX_ATTRIBUTES: usize = 1024;

pub(crate) struct Manifest {
    data: Plan,
}

impl Manifest {
    pub fn parse(file: &View) -> Result<Self> {
        let bytes = file.read(0, file.len())?;
        if let [b'<', 0, ..] | [0, b'<', ..] = bytes[..] {
            fail!(Input, "is UTF-16 with no byte order mark; save it as UTF-8");
        }
        let (text, is_utf16) = decode(&bytes)?;
        let document = parse_xml(&text)?;
        let root = document.root_element();
        if root.tag_name().name() != "assembly" {
            fail!(Input, "is not a manifest: its root is <{}>, and not <assembly>", root.tag_name().name());
        }
        let version = root.tag_name().namespace().and_then(|name| name.strip_prefix("urn:schemas-microsoft-com:asm.v"));
        if !matches!(version, Some("1" | "2" | "3")) {
            fail!(Input, "its <assembly> needs xmlns=\"urn:schemas-microsoft-com:asm.v1\"");
        }
        if root.attribute("manifestVersion") != Some("1.0") {
            fail!(Input, "its <assembly> needs manifestVersion=\"1.0\"");
        }

        let encoding = declared_encoding(&text);
        let is_utf8 = str::from_utf8(&bytes).is_ok();
        let is_misdeclared = match encoding.map(str::to_ascii_uppercase).as_deref() {
            None => !is_utf16 && !is_utf8,
            Some("UTF-8") => !is_utf8,
            Some(other) => other.starts_with("UTF-16") != is_utf16,
        };
        if is_misdeclared {
            let declared = encoding.unwrap_or("UTF-8");
            fail!(Input, "is not saved as {declared}, its stated encoding, so Windows may refuse it; save it so");
        }
        Ok(Self { data: file.clone() })
    }

    /// The one that a program has, in its first language.
    pub(in crate::format::pe) fn of_program(tree: &Tree, file: &View) -> Result<Option<Self>> {
        tree.languages(&KIND, &FOR_PROGRAM).next().map(|(_, first)| Ok(Self { data: first.data(file)? })).transpose()
    }

    /// Whether it chooses the code page of the program's arguments and paths.
    pub fn has_code_page(&self) -> Result<bool> {
        let bytes = self.data.read(0, self.data.len().min(MIB))?;
        let (text, _) = decode(&bytes)?;
        // Linkers pad a manifest, and Windows lets them.
        let document = parse_xml(text.trim_end_matches('\0')).ok();
        Ok(document.is_some_and(|it| it.descendants().any(|node| node.has_tag_name((SETTINGS_2019, "activeCodePage")))))
    }

    pub(super) fn apply(&self, tree: &mut Tree, is_dll: bool) -> Result<()> {
        set_in_every_language(tree, &KIND, if is_dll { &FOR_DLL } else { &FOR_PROGRAM }, &self.data)
    }
}

/// The text, and whether it was UTF-16.
#[cfg(feature = "winres")]
fn decode(bytes: &[u8]) -> Result<(Cow<'_, str>, bool)> {
    let (text, encoding, _) = encoding_rs::UTF_8.decode(bytes);
    Ok((text, encoding != encoding_rs::UTF_8))
}

#[cfg(not(feature = "winres"))]
fn decode(bytes: &[u8]) -> Result<(Cow<'_, str>, bool)> {
    match str::from_utf8(bytes) {
        Ok(text) => Ok((text.trim_start_matches('\u{feff}').into(), false)),
        Err(_) => fail!(Unsupported, "is not UTF-8; save it so, or turn on ingrain's `winres` feature"),
    }
}

fn parse_xml(text: &str) -> Result<roxmltree::Document<'_>> {
    if text.matches("xmlns").count() > MAX_NAMESPACES {
        fail!(Limit, "declares too many namespaces; the limit is {MAX_NAMESPACES}");
    }
    if text.split('<').any(|tag| tag.matches(['"', '\'']).count() > 2 * MAX_ATTRIBUTES) {
        fail!(Limit, "has an element with too many attributes; the limit is {MAX_ATTRIBUTES}");
    }
    roxmltree::Document::parse(text)
        .map_err(|fault| ErrorKind::Input.because(format_args!("is not well-formed XML: {fault}")))
}

/// The encoding that the XML declaration names. The parser does not report it.
fn declared_encoding(text: &str) -> Option<&str> {
    let (declaration, _) = text.strip_prefix("<?xml")?.split_once("?>")?;
    declaration.split_once("encoding")?.1.split(['"', '\'']).nth(1)
}
