//! Words the library's messages for the command line: options become flags, and advice a sentence.

mod changing;
mod launching;
mod writing;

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
        message.advice().map(writing::input),
        message.advice().map(writing::select),
        message.advice().map(writing::secret),
        message.advice().map(writing::pack),
        message.advice().map(writing::output),
        message.advice().map(writing::target),
        message.advice().map(writing::format),
        message.advice().map(changing::read),
        message.advice().map(changing::update),
        message.advice().map(changing::inject),
        message.advice().map(changing::link),
        message.advice().map(changing::firmware),
        message.advice().map(launching::lua),
        message.advice().map(launching::wrap),
    ];
    sentences.into_iter().flatten().next()
}
