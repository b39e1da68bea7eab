//! Users' text, made safe for where it is written.

use std::borrow::Cow;

/// Escapes what a terminal would act on: control characters, and marks that reorder text.
pub fn printable(text: &str) -> Cow<'_, str> {
    let needs_escape = |c: char| {
        c.is_control()
            || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(needs_escape) {
        return text.into();
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if needs_escape(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    escaped.into()
}

/// Text for the inside of a C comment. Only plain ASCII passes, which every compiler and code page
/// reads alike, and nothing that could end the comment or splice a line, trigraphs included.
pub(crate) fn c_comment(text: &str) -> String {
    let plain = |c: char| matches!(c, ' '..='~') && !matches!(c, '*' | '\\' | '?');
    text.chars().map(|c| if plain(c) { c } else { '_' }).collect()
}

/// A C string literal. An octal escape has a fixed length, and `?` could start a trigraph.
pub(crate) fn c_string(text: &str) -> String {
    let spell = |byte: u8| match byte {
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(spell).collect::<String>())
}
