//! Version information.
//!
//! ```text
//! VS_VERSION_INFO        the numbers: versions, flags, the kind of file
//!     StringFileInfo
//!         040904B0       a table for each language and code page; its text is UTF-16 whatever that says
//!             ProductName, FileVersion, ...
//!     VarFileInfo
//!         Translation    the language and code page of each table, by which readers find it
//! ```

mod block;
mod entry;

use block::Block;
use entry::Entry;

use super::{DEFAULT_LANGUAGE, double_word, languages, word};
use crate::base::error::{Result, fail};
use crate::format::pe::resources::{Key, Tree};
use crate::io::plan::View;

const KIND: Key = Key::Number(16);
/// What a new resource is called. Some programs have theirs under another number, as pip's launchers do.
const USUAL_NAME: Key = Key::Number(1);

const ROOT: &str = "VS_VERSION_INFO";
const STRINGS: &str = "StringFileInfo";
const VARIABLES: &str = "VarFileInfo";
const TRANSLATION: &str = "Translation";
const UTF16_CODE_PAGE: u16 = 1200;
const MAX_ENTRIES: usize = 1024;

/// `VS_FIXEDFILEINFO`, and the positions of its fields. A version takes two.
type Fixed = [u32; 13];
const SIGNATURE: u32 = 0xfeef_04bd;
const VERSION_FIELDS: [(&str, usize); 2] = [("FileVersion", 2), ("ProductVersion", 4)];
const FLAGS_MASK_FIELD: usize = 6;
const FLAGS_FIELD: usize = 7;
/// Each of these strings counts only if its flag is set.
const FLAGS: [(&str, u32); 2] = [("PrivateBuild", 0x08), ("SpecialBuild", 0x20)];

/// The keys to set.
pub(crate) struct Info(Vec<Entry>);

impl Info {
    /// Of two values for one key, the later wins.
    pub fn new(pairs: &[(String, String)]) -> Result<Self> {
        if pairs.len() > MAX_ENTRIES {
            fail!(Limit, "there are {} version keys; the limit is {MAX_ENTRIES}", pairs.len());
        }
        let mut entries = Vec::<Entry>::new();
        for (key, value) in pairs {
            let entry = Entry::new(key, value)?;
            entries.retain(|earlier| !earlier.key.eq_ignore_ascii_case(&entry.key));
            entries.push(entry);
        }
        let info = Self(entries);
        // A bad version is reported now, so that the error does not name the program.
        info.set_numbers(&mut Fixed::default())?;
        Ok(info)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Sets each key in every table of every language.
    pub(super) fn apply(&self, tree: &mut Tree, file: &View, is_dll: bool) -> Result<()> {
        let mut old_keys = Vec::new();
        let name = tree.names(&KIND).find(|name| **name == USUAL_NAME).or(tree.names(&KIND).next());
        let name = name.cloned().unwrap_or(USUAL_NAME);
        for language in languages(tree, &KIND, &name)? {
            let old = tree.languages(&KIND, &name).find(|(key, _)| **key == language);
            let old = old.map(|(_, old)| read(&old.data(file)?)).transpose()?;
            let new = self.change(&old.unwrap_or_else(|| Block::list(ROOT)), is_dll, &mut old_keys)?;
            tree.set(KIND, name.clone(), language, new.to_bytes()?.into());
        }
        let is_unknown = |entry: &&Entry| !entry.may_be_new && !old_keys.contains(&entry.key);
        self.0.iter().find(is_unknown).map_or(Ok(()), |entry| Err(entry.unknown_key()))
    }

    /// Adds to `old_keys` those of ours that it finds.
    fn change(&self, root: &Block, is_dll: bool, old_keys: &mut Vec<String>) -> Result<Block> {
        let mut fixed = read_fixed(root.value(), is_dll)?;
        self.set_numbers(&mut fixed)?;

        let mut children = root.children()?;
        if !children.iter().any(|child| child.is(STRINGS)) {
            children.insert(0, Block::list(STRINGS));
        }
        let translated = translated_tables(&children)?;
        let mut table_keys = Vec::new();
        for strings in children.iter_mut().filter(|child| child.is(STRINGS)) {
            let mut tables = strings.children()?;
            if tables.is_empty() {
                let default = table_key(DEFAULT_LANGUAGE, UTF16_CODE_PAGE);
                tables.push(Block::list(translated.first().unwrap_or(&default)));
            }
            tables.iter_mut().try_for_each(|table| self.set_strings(table, old_keys))?;
            table_keys.extend(tables.iter().map(Block::key));
            strings.set_children(&tables)?;
        }
        // Many programs name no table, or only one that they lack. No reader would find what we set.
        if !table_keys.iter().any(|key| translated.contains(&key.to_ascii_uppercase())) {
            children.retain(|child| !child.is(VARIABLES));
            children.push(translations_of(&table_keys)?);
        }

        let mut root = Block::binary(ROOT, fixed.map(u32::to_le_bytes).concat())?;
        root.set_children(&children)?;
        Ok(root)
    }

    fn set_numbers(&self, fixed: &mut Fixed) -> Result<()> {
        let given = |key: &str| self.0.iter().find(|entry| entry.key == key);
        for (key, field) in VERSION_FIELDS {
            if let Some(entry) = given(key) {
                let [major, minor, patch, build] = entry.numbers()?.map(u32::from);
                fixed[field] = major << 16 | minor;
                fixed[field + 1] = patch << 16 | build;
            }
        }
        for (key, flag) in FLAGS {
            if let Some(entry) = given(key) {
                fixed[FLAGS_MASK_FIELD] |= flag;
                fixed[FLAGS_FIELD] = fixed[FLAGS_FIELD] & !flag | if entry.value.is_empty() { 0 } else { flag };
            }
        }
        Ok(())
    }

    fn set_strings(&self, table: &mut Block, old_keys: &mut Vec<String>) -> Result<()> {
        let mut strings = table.children()?;
        for Entry { key, value, .. } in &self.0 {
            let position = strings.iter().position(|string| string.is(key));
            old_keys.extend(position.map(|_| key.clone()));
            strings.retain(|string| !string.is(key));
            if !value.is_empty() {
                strings.insert(position.unwrap_or(strings.len()), Block::text(key, value)?);
            }
        }
        table.set_children(&strings)
    }
}

fn read(resource: &View) -> Result<Block> {
    let bytes = resource.read(0, resource.len().min(u16::MAX.into()))?;
    match word(&bytes, 0).and_then(|len| Block::parse(&bytes, len.into())) {
        Some(root) if root.is(ROOT) => Ok(root),
        _ => Err(block::damaged()),
    }
}

/// An empty value gives that of a new resource.
fn read_fixed(value: &[u8], is_dll: bool) -> Result<Fixed> {
    const STRUCTURE_VERSION: u32 = 0x1_0000;
    const ALL_FLAGS: u32 = 0x3f;
    const WINDOWS_NT: u32 = 0x4_0004;
    let file_type = if is_dll { 2 } else { 1 };
    match double_word(value, 0) {
        None => Ok([SIGNATURE, STRUCTURE_VERSION, 0, 0, 0, 0, ALL_FLAGS, 0, WINDOWS_NT, file_type, 0, 0, 0]),
        Some(SIGNATURE) => Ok(std::array::from_fn(|field| double_word(value, 4 * field).unwrap_or(0))),
        Some(_) => Err(block::damaged()),
    }
}

fn table_key(language: u16, code_page: u16) -> String {
    format!("{language:04X}{code_page:04X}")
}

/// The keys of the tables that the translations name.
fn translated_tables(children: &[Block]) -> Result<Vec<String>> {
    let Some(variables) = children.iter().find(|child| child.is(VARIABLES)) else { return Ok(Vec::new()) };
    let lists = variables.children()?;
    let pairs = lists.iter().filter(|list| list.is(TRANSLATION)).flat_map(|list| list.value().chunks(4));
    Ok(pairs.filter_map(|pair| Some(table_key(word(pair, 0)?, word(pair, 2)?))).collect())
}

/// A table's key has the language in its upper half, and a translation in its lower.
fn translations_of(table_keys: &[String]) -> Result<Block> {
    let numbers = table_keys.iter().filter_map(|key| u32::from_str_radix(key, 16).ok());
    let list = numbers.flat_map(|number| number.rotate_left(16).to_le_bytes()).collect();
    let mut variables = Block::list(VARIABLES);
    variables.set_children(&[Block::binary(TRANSLATION, list)?])?;
    Ok(variables)
}
