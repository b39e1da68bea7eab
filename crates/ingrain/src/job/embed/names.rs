//! The names by which a program reaches a resource.

use std::collections::HashMap;
use std::str::FromStr;

use crate::base::error::{Error, Result, fail};
use crate::io::input::Input;
use crate::job::outputs::advice::OutputAdvice;
use crate::model::symbol;

/// Which symbols each resource gets. It parses from `gnu`, from `objres` (the array alone), or from
/// patterns such as `start_of_{},end_of_{}`, with perhaps a third for the size.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Symbols(Style);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
enum Style {
    #[default]
    Plain,
    Gnu,
    Objres,
    Patterns(Vec<String>),
}

impl FromStr for Symbols {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let patterns: Vec<_> = text.split(',').map(|pattern| pattern.trim().to_owned()).collect();
        let is_pattern =
            |pattern: &String| pattern.contains("{}") && symbol::is_identifier(&pattern.replace("{}", "x"));
        match text {
            "gnu" => Ok(Self(Style::Gnu)),
            "objres" => Ok(Self(Style::Objres)),
            _ if matches!(patterns.len(), 2 | 3) && patterns.iter().all(is_pattern) => {
                Ok(Self(Style::Patterns(patterns)))
            }
            _ => {
                fail!(
                    Usage,
                    "'{text}' is not 'gnu', 'objres', or two or three patterns such as 'start_of_{{}},end_of_{{}}'"
                )
            }
        }
    }
}

impl Symbols {
    /// Whether the end is a symbol of its own, and not a macro.
    pub(crate) fn has_end_symbol(&self) -> bool {
        matches!(self.0, Style::Gnu | Style::Patterns(_))
    }

    /// Whether these are the usual three names, which an anchor can stand in for.
    pub(crate) fn is_plain(&self) -> bool {
        self.0 == Style::Plain
    }

    pub(crate) fn is_objres(&self) -> bool {
        self.0 == Style::Objres
    }

    /// Code written for `ld -b binary` takes the size from the symbol's address.
    pub(crate) fn has_absolute_size(&self) -> bool {
        self.0 == Style::Gnu
    }
}

/// As the header spells them: without the prefix.
#[derive(Debug)]
pub(crate) struct Names {
    /// The given or derived symbol.
    pub base: String,
    pub start: String,
    /// Empty if there is none.
    pub end: String,
    pub size: Option<String>,
}

impl Names {
    pub fn of(input: &Input, symbols: &Symbols) -> Result<Self> {
        let base = match &input.name {
            Some(name) => name.clone(),
            None if input.is_stdin() => {
                fail!(Usage, advice: OutputAdvice::GiveSymbol { input: input.path.clone() }, "standard input has no name")
            }
            None => symbol::derive(&input.path.file_name().unwrap_or(input.path.as_os_str()).to_string_lossy()),
        };
        let (start, end, size) = match &symbols.0 {
            Style::Plain => (base.clone(), format!("{base}_end"), Some(format!("{base}_size"))),
            Style::Objres => (base.clone(), String::new(), None),
            Style::Gnu => {
                let bytes = input.path.as_os_str().as_encoded_bytes();
                let stem =
                    input.name.clone().unwrap_or_else(|| symbol::underscored(bytes.iter().map(|&byte| byte.into())));
                (format!("_binary_{stem}_start"), format!("_binary_{stem}_end"), Some(format!("_binary_{stem}_size")))
            }
            Style::Patterns(patterns) => {
                let fill = |pattern: &String| pattern.replace("{}", &base);
                (fill(&patterns[0]), fill(&patterns[1]), patterns.get(2).map(fill))
            }
        };
        let names = Self { base, start, end, size };
        if names.base.is_empty() {
            fail!(Usage in &input.path, "no symbol comes before '='");
        }
        names.all().try_for_each(symbol::check).map_err(|error| error.in_file(&input.path))?;
        Ok(names)
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        [&self.start, &self.end].into_iter().chain(&self.size).map(String::as_str).filter(|name| !name.is_empty())
    }
}

/// Refuses a name that occurs twice in `claims`. Each comes with the position of the input that needs it.
pub(super) fn check_distinct(inputs: &[Input], claims: impl Iterator<Item = (usize, String)>) -> Result<()> {
    let mut owners = HashMap::new();
    for (second, name) in claims {
        let Some(&first) = owners.get(&name) else {
            owners.insert(name, second);
            continue;
        };
        let [first_path, second_path] = [first, second].map(|at| inputs[at].path.display());
        if first == second {
            fail!(Conflict, advice: OutputAdvice::ChangeSymbols, "{first_path} needs the symbol '{name}' for two things");
        }
        fail!(
            Conflict,
            advice: OutputAdvice::GiveSymbol { input: inputs[second].path.clone() },
            "{first_path} and {second_path} both need the symbol '{name}'"
        );
    }
    Ok(())
}
