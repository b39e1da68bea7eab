//! Reads the icon and the manifest.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::Winres;
use crate::base::error::{Cannot, ErrorKind, Result, fail};
use crate::base::message::message;
use crate::base::size::{MIB, Size};
use crate::format::pe::winres::{Icon, Info, Manifest, Settings};
use crate::io::input::{Contents, Input, Stream};
use crate::io::output::Destination;
use crate::io::plan::View;
use crate::job::report::Report;

/// Uncompressed images of every size that Windows asks for take about 1 MiB.
const MAX_ICON: u64 = 8 * MIB;
const MAX_MANIFEST: u64 = MIB;

/// Adds the files, and any warning about them, to `report`.
pub(super) fn settings(winres: &Winres, output: &Destination, report: &mut Report) -> Result<Settings> {
    let paths: Vec<&PathBuf> = winres.icon.iter().chain(&winres.manifest).collect();
    Input::check_stdin_is_read_once(&paths.iter().map(Input::new).collect::<Vec<_>>())?;
    report.dependencies.extend(paths.into_iter().filter(|path| path.is_file()).cloned());

    let info = Info::new(&winres.info)?;
    let mut icon = None;
    if let Some(path) = &winres.icon {
        let (parsed, warning) = parse(path, MAX_ICON, output, Icon::parse)?;
        report.warn(warning.map(|warning| message!("{}: ", Stream::at(path).path().display()).then(warning)));
        icon = Some(parsed);
    }
    let manifest = winres.manifest.as_deref().map(|path| parse(path, MAX_MANIFEST, output, Manifest::parse));
    Ok(Settings { icon, manifest: manifest.transpose()?, info })
}

fn parse<T>(path: &Path, limit: u64, output: &Destination, parser: fn(&View) -> Result<T>) -> Result<T> {
    open(path, limit, output).and_then(|file| parser(&file)).map_err(|error| error.in_file(Stream::at(path).path()))
}

fn open(path: &Path, limit: u64, output: &Destination) -> Result<View> {
    // The usual advice for a folder is to pack it.
    let (contents, id) = match Contents::of(path) {
        Err(error) if error.kind() == ErrorKind::Input => fail!(Input, "is a folder"),
        other => other?,
    };
    output.spare(path, id)?;
    let file = match contents {
        Contents::Sized(file) => file,
        Contents::Stream(stream) => {
            let mut bytes = Vec::new();
            stream.open()?.take(limit + 1).read_to_end(&mut bytes).cannot("read", stream.path())?;
            bytes.into()
        }
    };
    match file.len() {
        0 => fail!(Input, "is empty"),
        len if len > limit => fail!(Limit, "is too large; the limit is {}", Size(limit)),
        _ => Ok(file),
    }
}
