//! Reads a crate's sources for their paths and literals. Comments and unit tests are left out.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// From the crate's root, which is the empty path.
pub type ModulePath = Vec<String>;

pub struct Library(BTreeMap<ModulePath, Source>);

#[derive(Default)]
struct Source {
    /// As they are written, with the braces of a `use` multiplied out.
    paths: Vec<Vec<String>>,
    literals: Vec<String>,
    /// The tokens, with no space between them.
    code: String,
}

impl Library {
    pub fn read(folder: &Path) -> Self {
        let mut library = Self(BTreeMap::new());
        library.add_folder(folder, &[]);
        library
    }

    /// Each module with another that it names. A child's item counts for the child, if re-exported too.
    pub fn imports(&self) -> impl Iterator<Item = (&ModulePath, ModulePath)> {
        self.0.iter().flat_map(move |(module, source)| {
            source.paths.iter().filter_map(move |path| Some((module, self.resolve(module, path)?)))
        })
    }

    pub fn literals(&self) -> impl Iterator<Item = &str> {
        self.0.values().flat_map(|source| &source.literals).map(String::as_str)
    }

    pub fn code(&self) -> impl Iterator<Item = (String, &str)> {
        self.0.iter().map(|(module, source)| (module.join("::"), source.code.as_str()))
    }

    fn add_folder(&mut self, folder: &Path, parent: &[String]) {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let mut module = parent.to_vec();
            let stem = path.file_stem().unwrap().to_str().unwrap();
            module.extend((!["lib", "main", "mod"].contains(&stem)).then(|| stem.to_owned()));
            if path.is_dir() {
                self.add_folder(&path, &module);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                self.0.entry(module).or_default().scan(fs::read_to_string(path).unwrap().parse().unwrap());
            }
        }
    }

    /// `None` for a path that starts in another crate, or at a name that the module has imported.
    fn resolve(&self, from: &ModulePath, path: &[String]) -> Option<ModulePath> {
        let mut module = from.clone();
        for (at, name) in path.iter().enumerate() {
            let child = [&module[..], std::slice::from_ref(name)].concat();
            match name.as_str() {
                "crate" => module.clear(),
                "super" => _ = module.pop(),
                _ if self.0.contains_key(&child) => module = child,
                _ if at == 0 => return None,
                _ if module == *from => break,
                _ => {
                    let is_below = |path: &[String]| self.0.contains_key(&[&module[..], &path[..1]].concat());
                    let imported =
                        self.0[&module].paths.iter().find(|path| path.last() == Some(name) && is_below(path));
                    return imported.and_then(|path| self.resolve(&module, path)).or(Some(module));
                }
            }
        }
        Some(module)
    }
}

impl Source {
    fn scan(&mut self, tokens: TokenStream) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let mut rest = &tokens[..];
        while let [first, after @ ..] = rest {
            rest = match (first, after) {
                // A doc comment.
                (TokenTree::Group(group), _) if group.to_string().starts_with("[doc") => after,
                (TokenTree::Ident(word), [TokenTree::Ident(name), _, after @ ..])
                    if word == "mod" && name == "tests" =>
                {
                    after
                }
                (TokenTree::Ident(_), _) if after_colons(after).is_some() => {
                    let after = self.scan_path(Vec::new(), rest);
                    self.code.extend(rest[..rest.len() - after.len()].iter().map(TokenTree::to_string));
                    after
                }
                (TokenTree::Group(group), _) => {
                    self.code.push('(');
                    self.scan(group.stream());
                    self.code.push(')');
                    after
                }
                _ => {
                    self.literals.extend(matches!(first, TokenTree::Literal(_)).then(|| first.to_string()));
                    self.code += &first.to_string();
                    after
                }
            };
        }
    }

    /// Continues `path` with the start of `tokens`, and returns the tokens after it.
    fn scan_path<'a>(&mut self, mut path: Vec<String>, tokens: &'a [TokenTree]) -> &'a [TokenTree] {
        match tokens {
            [TokenTree::Ident(name), after @ ..] => {
                path.push(name.to_string());
                if let Some(more) = after_colons(after) {
                    return self.scan_path(path, more);
                }
                self.paths.push(path);
                after
            }
            [TokenTree::Group(group), after @ ..] if group.delimiter() == Delimiter::Brace => {
                let inside: Vec<_> = group.stream().into_iter().collect();
                for branch in inside.split(|token| is_punctuation(token, ',')).filter(|branch| !branch.is_empty()) {
                    self.scan_path(path.clone(), branch);
                }
                after
            }
            _ => {
                self.paths.push(path);
                tokens
            }
        }
    }
}

fn after_colons(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    let (colons, after) = tokens.split_at_checked(2)?;
    colons.iter().all(|token| is_punctuation(token, ':')).then_some(after)
}

fn is_punctuation(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(found) if found.as_char() == wanted)
}
