//! C source, for toolchains whose objects we cannot write. It is valid from C89 on, and as C++.
//!
//! ```text
//! macros       how each compiler spells alignment, visibility and sections
//! each symbol  a declaration, which C++ needs for linkage, then the definition
//! ```
//!
//! The bytes are numbers. A string would compile faster, but MSVC limits its length, and its
//! meaning depends on the compiler's character set.

use super::common::generated::first_line;
use crate::base::error::{Result, fail};
use crate::base::size::{Size, add};
use crate::io::plan::Plan;
use crate::model::module::{Module, Scope, Section, SectionKind, Symbol};
use crate::model::target::FAR_FROM;

/// C89 promises lines of 509 characters, and MSVC counts 2^24 lines.
const BYTES_PER_LINE: usize = 120;
/// The default alignment. Up to this, a compiler with no known way to align an array is not an error.
const OPTIONAL_ALIGN: u64 = 16;
/// What GCC takes for ELF. For other formats the compiler has a lower limit, and says so.
const MAX_ALIGN: u64 = 1 << 28;

const ALIGNED: &str = "
#ifndef INGRAIN_ALIGNED
#if defined(__GNUC__) || defined(__clang__)
#define INGRAIN_ALIGNED(n) __attribute__((aligned(n)))
#elif defined(_MSC_VER)
#define INGRAIN_ALIGNED(n) __declspec(align(n))
#elif defined(__cplusplus) && __cplusplus >= 201103L
#define INGRAIN_ALIGNED(n) alignas(n)
#elif defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L
#define INGRAIN_ALIGNED(n) _Alignas(n)
#else
FALLBACK
#endif
#endif
";

const HIDDEN: &str = r#"
#ifndef INGRAIN_VISIBILITY
#if defined(__GNUC__) && (defined(__ELF__) || defined(__APPLE__))
#define INGRAIN_VISIBILITY __attribute__((visibility("hidden")))
#else
#define INGRAIN_VISIBILITY
#endif
#endif
"#;

const EXPORTED: &str = r#"
#ifndef INGRAIN_VISIBILITY
#if defined(_WIN32) || defined(__CYGWIN__)
#define INGRAIN_VISIBILITY __declspec(dllexport)
#elif defined(__GNUC__)
#define INGRAIN_VISIBILITY __attribute__((visibility("default")))
#else
#define INGRAIN_VISIBILITY
#endif
#endif
"#;

const IN_SECTION: &str = r#"
#if !defined(INGRAIN_IN_SECTION) && defined(__ELF__) && defined(__has_attribute)
#if __has_attribute(retain)
#define INGRAIN_IN_SECTION __attribute__((section("{name}"), used, retain))
#endif
#endif
#ifndef INGRAIN_IN_SECTION
#if defined(__GNUC__) || defined(__clang__)
#define INGRAIN_IN_SECTION __attribute__((section("{name}"), used))
#elif defined(_MSC_VER)
#pragma section("{name}", {access})
#define INGRAIN_IN_SECTION __declspec(allocate("{name}"))
#else
#error "define INGRAIN_IN_SECTION as this compiler's way to put an array in the section {name}"
#endif
#endif
"#;

/// Refuses what C cannot express, and returns the contents end to end.
pub(crate) fn check(module: &Module) -> Result<Plan> {
    let mut contents = Plan::default();
    let mut size = 0;
    for section in &module.sections {
        size = add(size, section.contents.len())?;
        if section.far || size >= FAR_FROM {
            fail!(Limit, "there is more data than a C file can hold; the limit is {}", Size(FAR_FROM));
        }
        if section.align > MAX_ALIGN {
            fail!(Limit, "{} cannot be aligned to {} in C; the limit is {MAX_ALIGN}", section.name, section.align);
        }
        if !section.relocations.is_empty() {
            fail!(Usage, "C cannot express an anchor, so its data cannot be updatable; write an object");
        }
        // Compilers hand the name to the assembler as it is.
        if let SectionKind::Named { name, .. } = &section.kind
            && !name.chars().all(|c| c.is_ascii_alphanumeric() || "._$,".contains(c))
        {
            fail!(Usage, "in C, the name of the section '{name}' can have only letters, digits and . _ $ ,");
        }
        contents.append(section.contents.clone())?;
    }
    Ok(contents)
}

/// Passes the text to `write`, a buffer at a time.
pub(crate) fn write(module: &Module, mut write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    check(module)?;
    write(preamble(module).as_bytes())?;
    let numbers = Numbers::new();
    for symbol in module.symbols.iter().filter(|symbol| symbol.scope != Scope::Local) {
        let Some(section) = symbol.section.map(|id| &module.sections[id.0]) else {
            fail!(Usage, "C cannot give {} a value that is no address; write an object", symbol.name);
        };
        let name = &symbol.name;
        if let Some(value) = section.number {
            // An array that a small machine's `size_t` cannot measure fails to compile before this.
            let text = format!("extern INGRAIN_VISIBILITY const size_t {name};\nconst size_t {name} = {value}UL;\n\n");
            write(text.as_bytes())?;
            continue;
        }
        write(array_start(symbol, section).as_bytes())?;
        // C has no arrays of length 0.
        let bytes =
            if symbol.size == 0 { vec![0].into() } else { section.contents.slice(symbol.value, symbol.size)? };
        numbers.write(&bytes, &mut write)?;
        write(b"};\n\n")?;
    }
    write(b"#ifdef __cplusplus\n}\n#endif\n")
}

fn preamble(module: &Module) -> String {
    let mut text = first_line() + "#include <stddef.h>\n";
    let fallback = match module.sections.iter().any(|section| section.align > OPTIONAL_ALIGN) {
        true => "#error \"define INGRAIN_ALIGNED(n) as this compiler's way to align an array\"",
        false => "#define INGRAIN_ALIGNED(n)",
    };
    text += &ALIGNED.replace("FALLBACK", fallback);
    text += if module.symbols.iter().any(|symbol| symbol.scope == Scope::Exported) { EXPORTED } else { HIDDEN };
    for section in &module.sections {
        if let SectionKind::Named { name, writable } = &section.kind {
            let access = if *writable { "read, write" } else { "read" };
            text += &IN_SECTION.replace("{access}", access).replace("{name}", name);
        }
    }
    text + "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n"
}

fn array_start(symbol: &Symbol, section: &Section) -> String {
    let (place, writable) = match section.kind {
        SectionKind::Named { writable, .. } => ("INGRAIN_IN_SECTION ", writable),
        ref kind => ("", *kind == SectionKind::Writable),
    };
    let array =
        format!("{}unsigned char {}[{}]", if writable { "" } else { "const " }, symbol.name, symbol.size.max(1));
    // Files that share a section become separate arrays, each as aligned as its place was.
    let align = 1u64 << (section.align | symbol.value).trailing_zeros();
    format!("extern INGRAIN_VISIBILITY {array};\nINGRAIN_ALIGNED({align}) {place}{array} = {{\n")
}

/// Each byte's digits and comma, padded to four characters so that one store writes any of them.
struct Numbers([([u8; 4], usize); 256]);

impl Numbers {
    fn new() -> Self {
        Self(std::array::from_fn(|byte| {
            let text = format!("{byte},");
            (std::array::from_fn(|at| text.as_bytes().get(at).copied().unwrap_or(0)), text.len())
        }))
    }

    fn write(&self, bytes: &Plan, write: &mut impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut text = Vec::new();
        bytes.for_each_chunk(|chunk| {
            text.resize(4 * chunk.len() + chunk.len().div_ceil(BYTES_PER_LINE), 0);
            let mut end = 0;
            for line in chunk.chunks(BYTES_PER_LINE) {
                for &byte in line {
                    let (digits, len) = &self.0[usize::from(byte)];
                    text[end..end + 4].copy_from_slice(digits);
                    end += len;
                }
                text[end] = b'\n';
                end += 1;
            }
            write(&text[..end])
        })
    }
}
