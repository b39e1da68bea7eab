//! Reads the icon and the manifest.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::Winres;
use crate::base::error::{Cannot, ErrorKind, Result, fail};
use crate::base::message::{Message, message};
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
    let icon = winres.icon.as_deref().map(|path| parse(path, MAX_ICON, output, report, Icon::parse)).transpose()?;
    let manifest = winres
        .manifest
        .as_deref()
        .map(|path| parse(path, MAX_MANIFEST, output, report, |file| Ok((Manifest::parse(file)?, None))))
        .transpose()?;
    Ok(Settings { icon, manifest, info })
}

fn parse<T>(
    path: &Path,
    limit: u64,
    output: &Destination,
    report: &mut Report,
    parser: impl Fn(&View) -> Result<(T, Option<Message>)>,
) -> Result<T> {
    let name = Stream::at(path).path().to_owned();
    let (parsed, warning) =
        open(path, limit, output).and_then(|file| parser(&file)).map_err(|error| error.in_file(&name))?;
    report.warn(warning.map(|warning| message!("{}: ", name.display()).then(warning)));
    Ok(parsed)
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
