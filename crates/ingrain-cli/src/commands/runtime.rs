//! `ingrain runtime`

use std::path::PathBuf;
use std::{env, fs};

use anyhow::Result;

use crate::display;

/// Write the C, C++ and Lua runtime sources, and the CMake package
#[derive(clap::Args)]
#[command(before_help = "Example:\n  ingrain runtime third_party/ingrain")]
pub struct Args {
    /// The folder to write them in
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// For CMake and Bazel: every C file, and no CMake package. With - as DIR, print their names
    #[arg(long, hide = true)]
    all_c: bool,
}

pub fn run(args: Args) -> Result<()> {
    if args.all_c && args.folder.as_os_str() == "-" {
        return display::to_stdout(|out| ingrain::c_files().iter().try_for_each(|(name, _)| writeln!(out, "{name}")));
    } else if args.all_c {
        return Ok(ingrain::write_sources(&args.folder, &ingrain::c_files())?);
    }
    ingrain::write_runtime(&args.folder)?;
    // The hint names a path of this machine, and the folder may go under version control. So it is written
    // only if CMake could not otherwise find this program.
    let Some(folder) = own_folder_if_off_the_path() else { return Ok(()) };
    let hint = args.folder.join("cmake/ingrain-folder.txt");
    Ok(ingrain::write_files([(hint, folder.into_os_string().into_encoded_bytes())])?)
}

fn own_folder_if_off_the_path() -> Option<PathBuf> {
    let program = env::current_exe().and_then(fs::canonicalize).ok()?;
    let name = program.file_name()?;
    let holds_program = |folder: PathBuf| fs::canonicalize(folder.join(name)).is_ok_and(|found| found == program);
    let is_on_path = env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(holds_program);
    program.parent().filter(|_| !is_on_path).map(|folder| ingrain::without_verbatim_prefix(folder).into_owned())
}
