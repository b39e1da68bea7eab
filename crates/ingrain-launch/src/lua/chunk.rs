//! Compiles scripts, with the Lua that is linked into this crate. Nothing is run.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::{self, NonNull};
use std::slice;

use super::form::ScriptForm;

type Writer = unsafe extern "C" fn(state: *mut c_void, bytes: *const u8, size: usize, output: *mut c_void) -> c_int;

unsafe extern "C" {
    fn luaL_newstate() -> *mut c_void;
    fn luaL_loadbufferx(
        state: *mut c_void,
        text: *const c_char,
        size: usize,
        name: *const c_char,
        mode: *const c_char,
    ) -> c_int;
    fn lua_dump(state: *mut c_void, writer: Writer, output: *mut c_void, strip: c_int) -> c_int;
    fn lua_tolstring(state: *mut c_void, index: c_int, size: *mut usize) -> *const c_char;
    fn lua_close(state: *mut c_void);
}

/// Returns bytecode, unless `form` is source. An error is Lua's, with no file name: `:3: unexpected symbol`.
pub fn compile(text: &[u8], path: &str, form: ScriptForm) -> Result<Option<Vec<u8>>, String> {
    // Bytecode's messages name `path`. Lua shortens that name in a syntax error, so one is asked for again without it.
    let name = CString::new(format!("@{path}")).map_err(|error| format!(": {error}"))?;
    load(text, &name, form).or_else(|_| load(text, c"=", form))
}

fn load(text: &[u8], name: &CStr, form: ScriptForm) -> Result<Option<Vec<u8>>, String> {
    let mut bytecode = (form != ScriptForm::Source).then(Vec::<u8>::new);
    // SAFETY: the state is used by this thread alone, between its creation and its closing. Loading is a protected
    // call and dumping raises nothing, so no Lua error unwinds through Rust. A failure leaves a string on the stack.
    let message = unsafe {
        let state = NonNull::new(luaL_newstate()).ok_or(": not enough memory")?.as_ptr();
        let failed = luaL_loadbufferx(state, text.as_ptr().cast(), text.len(), name.as_ptr(), ptr::null()) != 0;
        let message = failed.then(|| CStr::from_ptr(lua_tolstring(state, -1, ptr::null_mut())).to_owned());
        if let Some(bytecode) = bytecode.as_mut().filter(|_| !failed) {
            lua_dump(state, append, ptr::from_mut(bytecode).cast(), (form == ScriptForm::Stripped).into());
        }
        lua_close(state);
        message
    };
    match message.as_deref().map(CStr::to_string_lossy) {
        None => Ok(bytecode),
        Some(message) if message.starts_with(':') => Err(message.into_owned()),
        Some(message) => Err(format!(": {message}")),
    }
}

unsafe extern "C" fn append(_state: *mut c_void, bytes: *const u8, size: usize, output: *mut c_void) -> c_int {
    // SAFETY: `output` is the vector that `load` gave to Lua, and Lua writes no empty block.
    unsafe { (*output.cast::<Vec<u8>>()).extend_from_slice(slice::from_raw_parts(bytes, size)) };
    0
}
