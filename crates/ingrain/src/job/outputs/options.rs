//! What `embed` and `pack` are asked to write.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::base::error::{Error, ErrorKind, Result, fail};
use crate::bundle::rule::{Alignment, Rule};
use crate::job::outputs::advice::OutputAdvice;
use crate::model::anchor::{Anchor, PayloadKind};
use crate::model::module::{Scope, SectionKind};
use crate::model::target::{Format, Target};

/// Where the data goes, and how it is linked.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// The file to write; `-` is standard output. By default it is named after the first symbol.
    pub path: Option<PathBuf>,
    /// By default the extension of `path` decides.
    pub kind: Option<OutputKind>,
    /// Where the C header goes.
    pub header: Header,
    /// Empty means the host. Several Apple targets make one fat file.
    pub targets: Vec<Target>,
    /// The alignment of each file's first byte; 16 where no rule applies.
    pub align: Vec<Rule<Alignment>>,
    /// A section of the user's own, which the linker keeps. On Mach-O it is `SEGMENT,SECTION`.
    pub section: Option<String>,
    /// Puts the anchor in `section` too, so that an update changes nothing outside it. For ELF and Wasm.
    pub self_contained: bool,
    /// Makes the symbols visible outside the image that they are linked into.
    pub export: bool,
    /// Goes before each link symbol. The header's names stay as they are.
    pub prefix: String,
    /// The size up to which each payload can be updated without moving. With `self_contained` it is the size of the
    /// whole section, and for a flash partition it is the partition's size.
    pub reserve: u64,
    /// Where to write a Make rule that lists the inputs.
    pub depfile: Option<PathBuf>,
    /// Other files that the result depends on. They are listed in the depfile and never overwritten.
    pub dependencies: Vec<PathBuf>,
    /// Goes after each link symbol. Unlike `prefix`, it is no part of the name by which an update finds the data.
    pub(crate) suffix: String,
}

impl Output {
    pub(crate) fn scope(&self) -> Scope {
        if self.exports() { Scope::Exported } else { Scope::Hidden }
    }

    /// The kind of section for read-only data: the user's own if there is one, and otherwise `default`.
    pub(crate) fn section_kind(&self, default: SectionKind) -> SectionKind {
        self.section.clone().map_or(default, |name| SectionKind::Named { name, writable: false })
    }

    /// An anchor as these options ask for it, for [`Anchor::define`] to complete.
    pub(crate) fn anchor(&self, kind: PayloadKind, name: &str) -> Anchor {
        let Self { ref prefix, reserve, self_contained, .. } = *self;
        let name = format!("{prefix}{name}");
        Anchor { kind, name, prefix_len: prefix.len(), reserve, self_contained, ..Anchor::default() }
    }

    pub(crate) fn exports(&self) -> bool {
        self.export || self.is_shared()
    }

    pub(crate) fn is_shared(&self) -> bool {
        self.kind.or_else(|| OutputKind::from_extension(self.path.as_ref()?).ok()) == Some(OutputKind::Shared)
    }
}

/// Where the C header goes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Header {
    /// Beside the output, with the extension `.h`. There is none when the output is not a file.
    #[default]
    Beside,
    /// At this path.
    At(PathBuf),
    /// Nowhere.
    None,
}

/// The kind of file to write. It parses from the names that [`OutputKind::names`] gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutputKind {
    /// A relocatable object.
    Object,
    /// A static library that holds the object.
    Static,
    /// A shared library that holds only the data. Its symbols are exported, and its resources updatable.
    Shared,
    /// C source, which any compiler turns into the object.
    C,
    /// A bundle and nothing else, for a program to load by itself.
    Bundle,
    /// Windows resources, which a program finds with `FindResource`.
    Res,
    /// A bundle for a flash partition of its own, as a raw image.
    Bin,
    /// The same, as Intel HEX.
    Hex,
    /// The same, as S-records.
    Srec,
    /// The same, as UF2.
    Uf2,
}

/// Each kind with its name and its extensions. Of an object's or library's, the second is the one for MSVC.
const KINDS: &[(OutputKind, &str, &[&str])] = &[
    (OutputKind::Object, "object", &["o", "obj", "coff"]),
    (OutputKind::Static, "static", &["a", "lib"]),
    (OutputKind::Shared, "shared", &["so", "dll"]),
    (OutputKind::C, "c", &["c"]),
    (OutputKind::Bundle, "bundle", &["ingrain"]),
    (OutputKind::Res, "res", &["res"]),
    (OutputKind::Bin, "bin", &["bin"]),
    (OutputKind::Hex, "hex", &["hex"]),
    (OutputKind::Srec, "srec", &["srec", "s19", "s28", "s37", "mot"]),
    (OutputKind::Uf2, "uf2", &["uf2"]),
];

impl OutputKind {
    /// The names that a kind parses from.
    pub fn names() -> impl Iterator<Item = &'static str> {
        KINDS.iter().map(|(_, name, _)| *name)
    }

    pub(crate) fn is_partition(self) -> bool {
        matches!(self, Self::Bin | Self::Hex | Self::Srec | Self::Uf2)
    }

    /// Whether it holds a bundle and nothing for a linker.
    pub(crate) fn is_bare(self) -> bool {
        self == Self::Bundle || self.is_partition()
    }

    pub(crate) fn from_extension(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default();
        // We cannot write one, but recognising it lets the error give the link command.
        if extension.eq_ignore_ascii_case("dylib") {
            return Ok(Self::Shared);
        }
        let found =
            KINDS.iter().find(|(.., extensions)| extensions.iter().any(|known| extension.eq_ignore_ascii_case(known)));
        found.map(|(kind, ..)| *kind).ok_or_else(|| {
            let known: Vec<_> = KINDS.iter().flat_map(|(.., extensions)| extensions.iter().copied()).collect();
            let error = ErrorKind::Usage.because("the extension does not say what to write");
            error.advising(OutputAdvice::ChooseKind { extensions: known }).in_file(path)
        })
    }

    pub(super) fn default_path(self, stem: &str, target: &Target) -> PathBuf {
        if self == Self::Shared {
            let is_windows = matches!(target.format, Format::Coff(_));
            return if is_windows { format!("{stem}.dll") } else { format!("lib{stem}.so") }.into();
        }
        let extensions = KINDS.iter().find(|(kind, ..)| *kind == self).map_or(&[][..], |(.., extensions)| extensions);
        let extension = extensions.get(usize::from(target.is_msvc() && !self.is_partition())).or(extensions.first());
        Path::new(stem).with_extension(extension.unwrap_or(&""))
    }
}

impl FromStr for OutputKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match KINDS.iter().find(|(_, name, _)| *name == text) {
            Some((kind, ..)) => Ok(*kind),
            None => fail!(Usage, "'{text}' is not one of {}", Self::names().collect::<Vec<_>>().join(", ")),
        }
    }
}
