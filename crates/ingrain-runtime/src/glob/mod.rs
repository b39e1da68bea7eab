//! The globs of every ingrain crate.
//!
//! A set of globs is a trie of their tokens, which is run as an NFA. Globs that start alike share their nodes, so a
//! path costs one pass, at about the same speed however many globs there are.

mod parse;

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::str::FromStr;

use parse::Token;

/// A pattern for paths. `*` stops at `/` and `**` does not; one with no `/` matches at any depth.
#[derive(Clone, Debug)]
pub struct Glob(Vec<Token>);

impl FromStr for Glob {
    /// Why the text is not a glob.
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let whole = text.trim_end_matches('/');
        if whole.is_empty() {
            return Err("it is empty".into());
        }
        let mut tokens = parse::tokens(whole.strip_prefix("./").or(whole.strip_prefix('/')).unwrap_or(whole))?;
        if !whole.contains('/') {
            tokens.insert(0, Token::folders());
        }
        Ok(Self(tokens))
    }
}

impl AsRef<Self> for Glob {
    fn as_ref(&self) -> &Self {
        self
    }
}

/// The glob that matches `text` and nothing else.
pub fn escape(text: &str) -> String {
    let escaped = |letter| if "*?[]{}\\".contains(letter) { vec!['[', letter, ']'] } else { vec![letter] };
    text.chars().flat_map(escaped).collect()
}

/// Globs that are matched together.
#[derive(Clone, Debug, Default)]
pub struct Globs {
    /// The first is the root. Every edge leads to a later node, or back to its own.
    nodes: Vec<Node>,
}

#[derive(Clone, Debug, Default)]
struct Node {
    /// The node that each token leads to. They are sorted, which puts the characters first.
    children: Vec<(Token, usize)>,
    /// The edges of classes, and the loop of a star.
    by_test: Vec<(Token, usize)>,
    /// The edges that take no character.
    free: Vec<usize>,
    /// The positions of the globs that end here.
    ends: Vec<usize>,
}

impl Globs {
    /// A glob is known by its position among `globs`.
    pub fn new(globs: impl IntoIterator<Item = impl AsRef<Glob>>) -> Self {
        let mut set = Self::default();
        for (position, glob) in globs.into_iter().enumerate() {
            set.nodes.resize_with(set.nodes.len().max(1), Node::default);
            for tokens in spellings(&glob.as_ref().0) {
                let end = set.insert(0, &tokens);
                set.nodes[end].ends.push(position);
            }
        }
        set
    }

    /// Returns the node that `tokens` lead to from `at`.
    fn insert(&mut self, mut at: usize, tokens: &[Token]) -> usize {
        for token in tokens {
            let place = |node: &Node| node.children.binary_search_by(|(other, _)| other.cmp(token));
            if let Ok(known) = place(&self.nodes[at]) {
                at = self.nodes[at].children[known].1;
                continue;
            }
            let alternatives = if let Token::OneOf(alternatives) = token { &alternatives[..] } else { &[] };
            let ends: Vec<_> = alternatives.iter().map(|tokens| self.insert(at, tokens)).collect();
            let child = self.nodes.len();
            self.nodes.push(Node::default());
            match token {
                Token::Char(_) => {}
                Token::Class { .. } => self.nodes[at].by_test.push((token.clone(), child)),
                Token::OneOf(_) => ends.into_iter().for_each(|end| self.nodes[end].free.push(child)),
                Token::WithinName | Token::AcrossNames => {
                    self.nodes[at].free.push(child);
                    self.nodes[child].by_test.push((token.clone(), child));
                }
            }
            // The alternatives may have added children here.
            let (Ok(position) | Err(position)) = place(&self.nodes[at]);
            self.nodes[at].children.insert(position, (token.clone(), child));
            at = child;
        }
        at
    }

    /// Whether a glob matches the path, or a folder that it lies in.
    pub fn covers(&self, path: &str) -> bool {
        !self.covering(path).is_empty()
    }

    /// The position of each glob that matches the path, or a folder that it lies in. In order.
    pub fn covering(&self, path: &str) -> Vec<usize> {
        let mut found = Vec::new();
        if self.nodes.is_empty() {
            return found;
        }
        let mut active = vec![0];
        let mut spare = Vec::new();
        self.follow_free_edges(&mut active);
        for name in path.split('/') {
            name.chars().for_each(|letter| self.step(letter, &mut active, &mut spare));
            // A path as typed may have `..` and the root, which are no names.
            if !matches!(name, "" | "." | "..") {
                found.extend(active.iter().flat_map(|&at| &self.nodes[at].ends));
            }
            self.step('/', &mut active, &mut spare);
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn step(&self, letter: char, active: &mut Vec<usize>, before: &mut Vec<usize>) {
        core::mem::swap(active, before);
        active.clear();
        let order = |(token, _): &(Token, usize)| match token {
            Token::Char(other) => other.cmp(&letter),
            _ => Ordering::Greater,
        };
        for node in before.iter().map(|&at| &self.nodes[at]) {
            active.extend(node.by_test.iter().filter(|(token, _)| accepts(token, letter)).map(|(_, to)| to));
            active.extend(node.children.binary_search_by(order).map(|found| node.children[found].1));
        }
        active.sort_unstable();
        active.dedup();
        self.follow_free_edges(active);
    }

    /// `active` stays sorted. Free edges lead to later nodes, so one pass finds all.
    fn follow_free_edges(&self, active: &mut Vec<usize>) {
        let mut next = 0;
        while let Some(&from) = active.get(next) {
            for &to in &self.nodes[from].free {
                if let Err(place) = active.binary_search(&to) {
                    active.insert(place, to);
                }
            }
            next += 1;
        }
    }
}

/// Multiplies out the first few braces, so that `{a,b}/x` and `{a,c}/y` share all of `a/` in the trie.
fn spellings(tokens: &[Token]) -> Vec<Vec<Token>> {
    const MOST: usize = 16;
    let folders = Token::folders();
    let mut all = vec![Vec::new()];
    for token in tokens {
        match token {
            Token::OneOf(endings) if *token != folders && all.len() * endings.len() <= MOST => {
                all = all.iter().flat_map(|start| endings.iter().map(|end| [&start[..], end].concat())).collect();
            }
            _ => all.iter_mut().for_each(|start| start.push(token.clone())),
        }
    }
    all
}

fn accepts(token: &Token, letter: char) -> bool {
    match token {
        Token::AcrossNames => true,
        Token::Class { is_negated, ranges } if letter != '/' => {
            ranges.iter().any(|(low, high)| (low..=high).contains(&&letter)) != *is_negated
        }
        _ => letter != '/',
    }
}

#[cfg(test)]
mod tests;
