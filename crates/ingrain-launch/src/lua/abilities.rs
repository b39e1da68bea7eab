//! What a launcher can do, from its headers and from the words that `ingrain_launcher.c` leaves in it.

use ingrain::toolkit::Edit;
use ingrain::{Result, Target, fail};

const MARK: &str = "ingrain launcher:";

pub struct Abilities {
    /// One for each slice.
    pub targets: Vec<Target>,
    words: String,
}

impl Abilities {
    /// `None` if the program has no such words. The slices of a fat launcher come from one source.
    pub fn of(edit: &Edit) -> Result<Option<Self>> {
        Ok(edit.text_after(MARK)?.map(|words| Self { targets: edit.targets(), words }))
    }

    fn has(&self, word: &str) -> bool {
        self.words.split(' ').any(|other| other == word)
    }

    pub fn is_lua54(&self) -> bool {
        self.has("lua5.4")
    }

    /// Whether it has `ingrain_unpack`.
    pub fn unpacks(&self) -> bool {
        self.has("unpack")
    }

    /// Bytecode of Lua 5.4 depends on the size and byte order of numbers, and not on the size of pointers.
    pub fn check_loads_our_bytecode(&self) -> Result<()> {
        let reason = if !self.is_lua54() {
            "it does not say that it holds Lua 5.4"
        } else if !self.has("64-bit-numbers") {
            "its numbers do not have 64 bits"
        } else if self.targets.iter().any(|target| target.is_big_endian() != cfg!(target_endian = "big")) {
            "its byte order is not this machine's"
        } else {
            return Ok(());
        };
        fail!(Unsupported, "the launcher cannot load bytecode that is compiled here: {reason}")
    }

    /// Whether the bytecode may be for this launcher's Lua. A launcher that names no version is not Lua 5.4.
    pub fn may_load(&self, bytecode: &[u8]) -> bool {
        let version = match bytecode {
            [_, b'L', b'u', b'a', version, ..] => format!("lua{}.{}", version >> 4, version & 15),
            [_, b'L', b'J', ..] => "luajit".into(),
            _ => return false,
        };
        self.has(&version) || (!self.words.contains("lua") && version != "lua5.4")
    }
}
