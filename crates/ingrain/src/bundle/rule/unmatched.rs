//! Words for a glob that matches nothing, with a guess at what was meant.
//!
//! Each common mistake is undone in turn. A guess is offered only if it does match a file.

use std::collections::HashSet;
use std::path::{Path, absolute};

use ingrain_runtime::glob;

use super::{Glob, Globs};
use crate::base::error::{Result, fail};
use crate::base::message::{Message, OptionName, message};
use crate::base::order;
use crate::bundle::path;
use crate::io::input::Input;

/// A shared ignore list may have hundreds that this tree has no use for.
const MAX_WARNINGS: usize = 8;

const QUOTES: &str = "quotes and spaces are part of the glob";
const BACKSLASHES: &str = "folders are separated by /";
const BRACKETS: &str = "brackets and braces have a meaning in a glob";
const DISK_PATH: &str = "globs match the path in the bundle";
const SPACES: &str = "a space is part of the glob, and alternatives go in braces";
const COMMAS: &str = "alternatives go in braces";
const ACCENTS: &str = "an accent can be part of its letter or follow it, as on macOS";
const CASE: &str = "case matters";
/// Nobody writes a glob in these ways on purpose. Others, such as `/build`, may well be meant to match nothing.
const PLAIN_MISTAKES: [&str; 6] = [QUOTES, BACKSLASHES, BRACKETS, DISK_PATH, COMMAS, ACCENTS];

/// A glob that matched nothing.
pub(crate) struct Unmatched<'a> {
    pub glob: &'a Glob,
    /// The option and its value, as messages name them.
    pub argument: Message,
}

struct Guess {
    /// A position among the unmatched globs.
    owner: usize,
    glob: Glob,
    /// Why the glob had to be changed. For `CASE` and `ACCENTS`, the paths are changed in the same way.
    reason: &'static str,
}

#[derive(Clone)]
struct Hint {
    text: String,
    is_plain_mistake: bool,
}

impl<'a> Unmatched<'a> {
    pub fn new(option: OptionName, glob: &'a Glob) -> Self {
        Self { glob, argument: message!([option, format!(" '{glob}'")]) }
    }

    /// Those of `globs` that cover none of `paths`.
    pub fn among<'p>(option: OptionName, globs: &'a [Glob], paths: impl Iterator<Item = &'p str>) -> Vec<Self> {
        let matcher = Globs::new(globs);
        let matched: HashSet<_> = paths.flat_map(|path| matcher.covering(path)).collect();
        let unmatched = globs.iter().enumerate().filter(|(at, _)| !matched.contains(at));
        unmatched.map(|(_, glob)| Self::new(option, glob)).collect()
    }

    /// One line for each, those with a likely mistake first. `paths` are the files that `inputs` gave.
    pub fn explain<'p>(all: &[Self], paths: impl Iterator<Item = &'p str>, inputs: &[Input]) -> Vec<Message> {
        Self::lines(all, hints(all, paths, inputs))
    }

    /// The same for globs that leave files out. It fails if one plainly misses its files, which would then ship.
    pub fn check_excludes<'p>(
        all: &[Self],
        paths: impl Iterator<Item = &'p str>,
        inputs: &[Input],
    ) -> Result<Vec<Message>> {
        let hints = hints(all, paths, inputs);
        if let Some(at) = hints.iter().position(|hint| hint.as_ref().is_some_and(|hint| hint.is_plain_mistake)) {
            fail!(Input, [all[at].line(&hints[at])]);
        }
        Ok(Self::lines(all, hints))
    }

    fn line(&self, hint: &Option<Hint>) -> Message {
        let hint = hint.as_ref().map(|hint| format!("; {}", hint.text)).unwrap_or_default();
        self.argument.clone().then(format!(" matches no file{hint}"))
    }

    fn lines(all: &[Self], hints: Vec<Option<Hint>>) -> Vec<Message> {
        let mut lines: Vec<_> = all.iter().zip(hints).collect();
        order::sort_by_key(&mut lines, |(_, hint)| hint.is_none());
        let mut shown: Vec<_> = lines.iter().take(MAX_WARNINGS).map(|(unmatched, hint)| unmatched.line(hint)).collect();
        if let Some((next, _)) = lines.get(MAX_WARNINGS) {
            let more = lines.len() - MAX_WARNINGS;
            shown.push(message!([format!("{more} more match no file, from "), next.argument.clone(), " on"]));
        }
        shown
    }
}

fn hints<'p>(all: &[Unmatched], paths: impl Iterator<Item = &'p str>, inputs: &[Input]) -> Vec<Option<Hint>> {
    if all.is_empty() {
        return Vec::new();
    }
    let folders = input_folders(inputs);
    let mut guesses = Vec::new();
    for (owner, Unmatched { glob, .. }) in all.iter().enumerate() {
        let mut texts = corrections(&glob.text, &folders);
        texts.push((glob.text.to_lowercase(), CASE));
        texts.extend((!glob.text.is_ascii()).then(|| (blur_accents(&glob.text), ACCENTS)));
        for (text, reason) in texts {
            guesses.extend(text.parse().ok().map(|glob| Guess { owner, glob, reason }));
        }
    }

    let globs = Globs::new(guesses.iter().map(|guess| &guess.glob));
    let mut examples = vec![None; guesses.len()];
    let has_accents = guesses.iter().any(|guess| guess.reason == ACCENTS);
    for path in paths {
        let reason = |at: usize| guesses[at].reason;
        let exact = globs.covering(path).into_iter().filter(|&at| !matches!(reason(at), CASE | ACCENTS));
        let caseless = globs.covering(&path.to_lowercase()).into_iter().filter(|&at| reason(at) == CASE);
        let mut blurred = if has_accents { globs.covering(&blur_accents(path)) } else { Vec::new() };
        blurred.retain(|&at| reason(at) == ACCENTS && differs_in_form(&all[guesses[at].owner].glob.text, path));
        for at in exact.chain(caseless).chain(blurred) {
            examples[at].get_or_insert(path);
        }
    }

    let mut hints = vec![None; all.len()];
    for (Guess { owner, glob, reason }, example) in guesses.iter().zip(examples) {
        let Some(example) = example else { continue };
        let text = match *reason {
            CASE => format!("{reason}, and there is {example}"),
            ACCENTS => format!("{reason}, and there is {example}; write * for each accented letter"),
            _ => format!("{reason}, so try '{glob}', which matches {example}"),
        };
        let is_plain_mistake = PLAIN_MISTAKES.contains(reason);
        hints[*owner].get_or_insert(Hint { text, is_plain_mistake });
    }
    hints
}

/// What Unicode's decomposed form puts after a letter: accents, the voicing marks of kana, and Hangul's later jamo.
fn is_combining(letter: char) -> bool {
    matches!(letter, '\u{300}'..='\u{36f}' | '\u{3099}' | '\u{309a}' | '\u{1160}'..='\u{11ff}')
}

/// Whether a part of the glob seems to be a name in the path, with its accents in the other form.
fn differs_in_form(glob: &str, path: &str) -> bool {
    glob.split('/').filter(|part| !part.is_ascii()).any(|part| {
        let blurred = Globs::new(blur_accents(part).parse::<Glob>());
        let is_other_form = |name: &str| name.contains(is_combining) != part.contains(is_combining);
        path.split('/').any(|name| is_other_form(name) && blurred.covers(&blur_accents(name)))
    })
}

/// Makes the composed and the decomposed form of a text equal, with no table: all letters that may have both become one.
fn blur_accents(text: &str) -> String {
    let mut blurred = String::new();
    for letter in text.chars() {
        if is_combining(letter) {
            blurred.pop();
        }
        let is_ideograph = matches!(letter, '\u{3400}'..='\u{9fff}');
        blurred.push(if letter.is_ascii() || is_ideograph { letter } else { char::REPLACEMENT_CHARACTER });
    }
    blurred
}

/// Each way to spell an input folder on disk, with its place in the bundle.
fn input_folders(inputs: &[Input]) -> Vec<(String, String)> {
    let spell = |path: &Path| path.to_string_lossy().replace('\\', "/").trim_start_matches("./").to_owned();
    let mut folders = Vec::new();
    for input in inputs.iter().filter(|input| input.path.is_dir()) {
        let mount = path::normalize(input.name.as_deref().unwrap_or_default()).unwrap_or_default();
        let own_name = input.path.file_name().map(Into::into);
        for spelling in [Some(input.path.clone()), absolute(&input.path).ok(), own_name].into_iter().flatten() {
            folders.push((format!("{}/", spell(&spelling).trim_end_matches('/')), mount.clone()));
        }
    }
    folders
}

/// What the user may have meant, the likeliest first, each with the reason that `typed` fails.
fn corrections(typed: &str, folders: &[(String, String)]) -> Vec<(String, &'static str)> {
    let bare = typed.trim().trim_matches(['"', '\'']);
    // The other guesses start from this, since mistakes come together.
    let text = bare.replace('\\', "/");
    let relative = text.trim_start_matches("./");
    let mut guesses = vec![(bare.to_owned(), QUOTES), (text.clone(), BACKSLASHES), (glob::escape(bare), BRACKETS)];
    for (folder, mount) in folders {
        let in_bundle = relative.strip_prefix(folder).map(|rest| format!("/{}", path::join(mount, rest)));
        guesses.extend(in_bundle.map(|glob| (glob, DISK_PATH)));
    }
    if relative.trim_end_matches('/').contains('/') {
        guesses.push((format!("**/{}", relative.trim_start_matches('/')), "a glob with a / starts at the top"));
        guesses.extend(text.rsplit_once("/*").map(|(folder, end)| (format!("{folder}/**/*{end}"), "* stops at /")));
    } else if text.trim_start_matches('.').chars().all(char::is_alphanumeric) {
        guesses.push((format!("*.{}", text.trim_start_matches('.')), "a glob must match the whole name"));
    }
    let list: Vec<_> = text.split([',', ';', '|', ' ']).filter(|part| !part.is_empty()).collect();
    if list.len() > 1 {
        guesses.push((format!("{{{}}}", list.join(",")), if text.contains([',', ';', '|']) { COMMAS } else { SPACES }));
    }
    if bare.contains(".*") || bare.ends_with('$') {
        let glob = bare.trim_matches(['^', '$']).replace(".*", "*").replace("\\.", ".");
        guesses
            .push((if glob.starts_with('.') { format!("*{glob}") } else { glob }, "a glob is no regular expression"));
    }
    guesses.retain(|(guess, _)| guess != typed);
    guesses
}
