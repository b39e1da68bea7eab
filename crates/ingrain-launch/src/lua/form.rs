//! Source or bytecode.

/// The first byte of every Lua's bytecode.
pub const ESCAPE: u8 = 0x1b;

/// The form in which a program holds its scripts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ScriptForm {
    /// As they are.
    #[default]
    Source,
    /// Compiled, with the names and line numbers that messages give.
    Bytecode,
    /// Compiled, without those.
    Stripped,
}

impl ScriptForm {
    /// The form of a stored script.
    pub(super) fn of(script: &[u8]) -> Self {
        // Lua 5.4's header and the count of upvalues are followed by the name of the source, or by this for none.
        const NO_NAME: (usize, u8) = (32, 0x80);
        match script {
            [ESCAPE, b'L', b'u', b'a', 0x54, ..] if script.get(NO_NAME.0) == Some(&NO_NAME.1) => Self::Stripped,
            [ESCAPE, b'L', b'u', b'a', 0x54, ..] => Self::Bytecode,
            _ => Self::Source,
        }
    }
}
