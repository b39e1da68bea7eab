//! The keys in a Lua program's bundle. `ingrain_launcher.c` reads the first four, and an update the first and the rest.

/// The script to run.
pub const MAIN: &str = "lua.main";
/// A folder whose files win over the packed ones.
pub const OVERLAY: &str = "lua.overlay";
/// Lets Lua's file functions see the packed files.
pub const HOOK_IO: &str = "lua.hook-io";
/// Makes the program ignore Lua's variables and the modules on the disk.
pub const ISOLATED: &str = "lua.isolated";
/// `Source`, `Bytecode` or `Stripped`.
pub const FORM: &str = "lua.form";
/// The globs of the `.lua` files that are no scripts, as a JSON array.
pub const DATA: &str = "lua.data";
