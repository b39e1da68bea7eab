//! Which names are safe in a C or C++ program, and how to make one from a file's name.

use crate::base::advice::Advice;
use crate::base::error::{Result, fail};
use crate::base::message::{Message, message};

/// Far above any real name, and within what every format and linker takes.
const MAX_LEN: usize = 1024;

/// The keywords of C89 to C23 and of C++ to C++26.
const KEYWORDS: &str = "_Alignas _Alignof _Atomic _BitInt _Bool _Complex _Decimal128 _Decimal32 _Decimal64 \
    _Generic _Imaginary _Noreturn _Pragma _Static_assert _Thread_local alignas alignof and and_eq asm auto bitand \
    bitor bool break case catch char char16_t char32_t char8_t class co_await co_return co_yield compl concept \
    const const_cast consteval constexpr constinit continue contract_assert decltype default delete do double \
    dynamic_cast else enum explicit export extern false float for friend goto if inline int long mutable \
    namespace new noexcept not not_eq nullptr operator or or_eq private protected public register \
    reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch \
    template this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using \
    virtual void volatile wchar_t while xor xor_eq";

/// Names that are already in use where a generated header begins: by the language, by `<stddef.h>`, or
/// by GCC's own macros.
const TAKEN: &str =
    "main std defined NULL size_t ptrdiff_t max_align_t nullptr_t offsetof unreachable linux unix i386 mips";

/// Symbols of the C library that are also likely names for a file or folder.
const IN_THE_C_LIBRARY: &str = "abort accept access alarm bind clock close connect environ err error exit fork free \
    index kill link listen log mount open pause pipe poll rand random read remove rename round select send signal \
    sleep socket stat stderr stdin stdout sync system time times timezone wait warn write";

fn is_among(words: &str, name: &str) -> bool {
    // A fast path: no word in the lists is longer.
    name.len() <= 16 && words.split(' ').any(|word| word == name)
}

pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Replaces each character that is not an ASCII letter or digit with `_`.
pub(crate) fn underscored(characters: impl Iterator<Item = char>) -> String {
    characters.map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect()
}

/// Makes a valid name from any text.
pub(crate) fn derive(text: &str) -> String {
    let mut name = underscored(text.chars());
    if !is_identifier(&name) {
        name.insert(0, '_');
    }
    if is_among(KEYWORDS, &name) || is_among(TAKEN, &name) {
        name.push('_');
    }
    name
}

/// A warning, if the linker would take data of this name in place of one of the C library's functions.
pub(crate) fn hides_another(name: &str, advice: impl Advice) -> Option<Message> {
    is_among(IN_THE_C_LIBRARY, name).then(|| message!("'{name}' is also a name in the C library").advising(advice))
}

/// Refuses a name that a header could not declare.
pub(crate) fn check(name: &str) -> Result<()> {
    if name.len() > MAX_LEN {
        fail!(Limit, "a symbol has {} characters; the limit is {MAX_LEN}", name.len());
    }
    let fault = if !is_identifier(name) {
        "is not a C identifier"
    } else if is_among(KEYWORDS, name) {
        "is a C or C++ keyword"
    } else if is_among(TAKEN, name) {
        "already has a meaning in C or C++"
    } else {
        return Ok(());
    };
    fail!(Usage, "the symbol '{name}' {fault}; '{}' would do", derive(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_derived_name_is_always_valid() {
        let names = [("a-b.txt", "a_b_txt"), ("12345", "_12345"), ("größe", "gr__e"), ("", "_"), ("-Bool", "_Bool_")];
        for (text, name) in names {
            assert_eq!(derive(text), name);
        }
        for word in KEYWORDS.split(' ').chain(TAKEN.split(' ')) {
            assert!(check(word).is_err(), "{word}");
            check(&derive(word)).unwrap();
        }
    }
}
