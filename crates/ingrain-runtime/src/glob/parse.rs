//! Reads a glob's text into tokens.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::mem::take;

/// Bounds the recursion over braces.
const MAX_NESTING: usize = 128;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Token {
    Char(char),
    /// `[a-z]`, `[!a-z]` or `?`: one character that is not `/`.
    Class {
        is_negated: bool,
        ranges: Vec<(char, char)>,
    },
    /// `*`
    WithinName,
    /// `**`
    AcrossNames,
    /// `{a,b}`
    OneOf(Vec<Vec<Token>>),
}

impl Token {
    /// `**/`: any number of folders, or none.
    pub fn folders() -> Self {
        Self::OneOf(vec![vec![], vec![Self::AcrossNames, Self::Char('/')]])
    }
}

pub(super) fn tokens(mut rest: &str) -> Result<Vec<Token>, String> {
    let mut tokens = Vec::new();
    // For each open brace: the tokens before it, and its finished alternatives.
    let mut braces: Vec<(Vec<Token>, Vec<Vec<Token>>)> = Vec::new();
    while let Some(letter) = next(&mut rest) {
        let token = match (letter, braces.last_mut()) {
            ('?', _) => Token::Class { is_negated: true, ranges: Vec::new() },
            ('[', _) => class(&mut rest)?,
            ('*', brace) => stars(&mut rest, tokens.last(), brace.is_some()),
            ('\\', _) => Token::Char(next(&mut rest).ok_or("it ends in a backslash")?),
            ('{', _) => {
                if braces.len() == MAX_NESTING {
                    return Err(format!("its braces are nested more than {MAX_NESTING} deep"));
                }
                braces.push((take(&mut tokens), Vec::new()));
                continue;
            }
            (',', Some((_, alternatives))) => {
                alternatives.push(take(&mut tokens));
                continue;
            }
            ('}', _) => {
                let (before, mut alternatives) = braces.pop().ok_or("unopened '}'; write [}] for the brace itself")?;
                alternatives.push(core::mem::replace(&mut tokens, before));
                Token::OneOf(alternatives)
            }
            _ => Token::Char(letter),
        };
        tokens.push(token);
    }
    if braces.is_empty() { Ok(tokens) } else { Err("unclosed '{'; write [{] for the brace itself".into()) }
}

fn next(rest: &mut &str) -> Option<char> {
    let letter = rest.chars().next()?;
    *rest = &rest[letter.len_utf8()..];
    Some(letter)
}

fn skip(rest: &mut &str, any_of: &[char]) -> bool {
    rest.strip_prefix(any_of).map(|after| *rest = after).is_some()
}

/// After a `*`. Two cross folders only where they stand for a whole name.
fn stars(rest: &mut &str, previous: Option<&Token>, is_in_braces: bool) -> Token {
    let starts_name = previous.is_none_or(|token| *token == Token::Char('/') || *token == Token::folders());
    if !skip(rest, &['*']) || !starts_name {
        Token::WithinName
    } else if skip(rest, &['/']) {
        Token::folders()
    } else if rest.is_empty() || is_in_braces && rest.starts_with([',', '}']) {
        Token::AcrossNames
    } else {
        Token::WithinName
    }
}

/// After a `[`. A `]` that comes first, and a `-` that comes first or last, stand for themselves.
fn class(rest: &mut &str) -> Result<Token, String> {
    const UNCLOSED: &str = "unclosed '['; write [[] for the bracket itself";
    let is_negated = skip(rest, &['!', '^']);
    let mut ranges = Vec::new();
    while ranges.is_empty() || !skip(rest, &[']']) {
        let low = next(rest).ok_or(UNCLOSED)?;
        let high = if !rest.starts_with("-]") && skip(rest, &['-']) { next(rest).ok_or(UNCLOSED)? } else { low };
        if high < low {
            return Err(format!("the range {low}-{high} runs backwards"));
        }
        ranges.push((low, high));
    }
    Ok(Token::Class { is_negated, ranges })
}
