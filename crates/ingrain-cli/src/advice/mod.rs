//! Words the library's messages for the command line: options become flags, and advice a sentence.

mod firmware;
mod format;
mod inject;
mod input;
mod link;
mod lua;
mod output;
mod pack;
mod read;
mod secret;
mod select;
mod target;
mod update;
mod wrap;

use std::str::FromStr;

use ingrain::{Error, Message, OptionName, printable};

/// The line for an error: its file, its cause and its advice.
pub fn error_line(error: &Error) -> String {
    let line = line(error.message());
    error.path().map(|path| format!("{}: {line}", path.display())).unwrap_or(line)
}

/// The fact, and then its advice.
pub fn line(message: &Message) -> String {
    let fact = message.fact(flag);
    match sentence(message) {
        Some(advice) if fact.ends_with('?') => format!("{fact} {advice}"),
        Some(advice) => format!("{fact}; {advice}"),
        None => fact,
    }
}

/// Parses a flag's value. On its own, clap would show an error without its advice.
pub fn parse<T: FromStr<Err = Error>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error| printable(&error_line(&error)).into_owned())
}

fn flag(OptionName(field): OptionName) -> String {
    match field {
        "macho_segment" => "--macho-segment-name".into(),
        "sections" => "--section".into(),
        "targets" => "--target or --like".into(),
        _ => format!("--{}", field.replace('_', "-")),
    }
}

/// The structure test checks that every kind of advice is here.
fn sentence(message: &Message) -> Option<String> {
    let sentences = [
        message.advice().map(firmware::sentence),
        message.advice().map(format::sentence),
        message.advice().map(inject::sentence),
        message.advice().map(input::sentence),
        message.advice().map(link::sentence),
        message.advice().map(lua::sentence),
        message.advice().map(output::sentence),
        message.advice().map(pack::sentence),
        message.advice().map(read::sentence),
        message.advice().map(secret::sentence),
        message.advice().map(select::sentence),
        message.advice().map(target::sentence),
        message.advice().map(update::sentence),
        message.advice().map(wrap::sentence),
    ];
    sentences.into_iter().flatten().next()
}
