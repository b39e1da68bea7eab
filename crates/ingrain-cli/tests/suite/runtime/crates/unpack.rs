//! The twin of files/unpack.c, with the arguments BUNDLE NAME [COMMAND]; and of cache.c, with none or `daemon COMMAND`.

use std::io::ErrorKind;
use std::process::{Command, ExitCode};

use ingrain_runtime::{Bundle, Error};

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let is_daemon = arguments.first().is_some_and(|mode| mode == "daemon");
    let (bundle, name, command) = match &arguments[..] {
        [file, name, command @ ..] if !is_daemon => {
            (Bundle::from_bytes(std::fs::read(file).unwrap().leak()).unwrap(), &**name, command.first())
        }
        _ => (ingrain_runtime::bundle!("assets"), "game", arguments.get(1)),
    };
    let result = bundle.unpack(name);
    let said = match &result {
        Ok(folder) => folder.display().to_string().replace('\\', "/"),
        Err(Error::Io(ErrorKind::PermissionDenied)) => "EACCES".into(),
        Err(Error::Io(ErrorKind::FileTooLarge)) => "EFBIG".into(),
        Err(Error::Io(ErrorKind::InvalidInput)) => "EINVAL".into(),
        Err(Error::Io(_)) => "?".into(),
        Err(error) => error.to_string(),
    };
    println!("{said}{}", if cfg!(windows) { "\r" } else { "" });
    if result.is_err() {
        return ExitCode::SUCCESS;
    }
    (0..20).for_each(|_| assert_eq!(bundle.unpack(name), result));
    #[cfg(unix)]
    if is_daemon {
        unsafe extern "C" {
            safe fn close(descriptor: i32) -> i32;
        }
        (3..1024).for_each(|descriptor| _ = close(descriptor));
    }
    let [shell, flag] = if cfg!(windows) { ["cmd", "/c"] } else { ["sh", "-c"] };
    let fails = |command: &String| !Command::new(shell).args([flag, command]).status().unwrap().success();
    ExitCode::from(u8::from(command.is_some_and(fails)))
}
