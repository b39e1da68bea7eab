//! The Lua that ships inside this command, twice: in the launcher, and linked in to check syntax.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::{self, NonNull};

pub static LAUNCHER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/launcher.exe"));

unsafe extern "C" {
    fn luaL_newstate() -> *mut c_void;
    fn luaL_loadbufferx(
        state: *mut c_void,
        text: *const c_char,
        size: usize,
        name: *const c_char,
        mode: *const c_char,
    ) -> c_int;
    fn lua_tolstring(state: *mut c_void, index: c_int, size: *mut usize) -> *const c_char;
    fn lua_close(state: *mut c_void);
}

/// Compiles a file's bytes, and runs nothing. The error is Lua's, with no file name: `:3: unexpected symbol`.
pub fn check_syntax(file: &[u8]) -> Result<(), String> {
    let text = without_preamble(file);
    // SAFETY: the state is used by this thread alone, between its creation and its closing. Loading is
    // a protected call, so no Lua error unwinds through Rust, and a failure leaves a string on the stack.
    let message = unsafe {
        let state = NonNull::new(luaL_newstate()).ok_or(": not enough memory")?.as_ptr();
        let failed = luaL_loadbufferx(state, text.as_ptr().cast(), text.len(), c"=".as_ptr(), ptr::null()) != 0;
        let message = failed.then(|| CStr::from_ptr(lua_tolstring(state, -1, ptr::null_mut())).to_owned());
        lua_close(state);
        message
    };
    match message.as_deref().map(CStr::to_string_lossy) {
        None => Ok(()),
        Some(message) if message.starts_with(':') => Err(message.into_owned()),
        Some(message) => Err(format!(": {message}")),
    }
}

/// Skips a BOM and a `#` line, as the launcher does. The newline stays, to keep line numbers, unless bytecode follows.
fn without_preamble(file: &[u8]) -> &[u8] {
    let text = file.strip_prefix(b"\xef\xbb\xbf").unwrap_or(file);
    if !text.starts_with(b"#") {
        return text;
    }
    let rest = &text[text.iter().position(|&byte| byte == b'\n').unwrap_or(text.len())..];
    if rest.starts_with(b"\n\x1b") { &rest[1..] } else { rest }
}
