//! Writes the resources for a linker: as a `.res` file, or as a COFF object.

use std::path::Path;

use super::{Winres, files};
use crate::base::error::{Result, fail};
use crate::base::message::OptionName;
use crate::io::output::Destination;
use crate::job::outputs::{Header, Job, Output, OutputKind};
use crate::job::report::Report;
use crate::model::target::Format;

pub(super) fn write(winres: &Winres) -> Result<Report> {
    if winres.subsystem.is_some() {
        fail!(Usage, [OptionName("subsystem"), " is no resource; set it in the linked program, or tell the linker"]);
    }
    if winres.remove_signature {
        fail!(Usage, "there is no program to remove a signature from");
    }
    let options = Output {
        path: winres.output.clone(),
        kind: Some(kind(winres)?),
        header: Header::None,
        targets: winres.target.iter().cloned().collect(),
        ..Output::default()
    };
    let mut job = Job::new(&options, "winres", &winres.progress)?;
    let abi = match job.target().format {
        _ if job.kind == OutputKind::Res => None,
        Format::Coff(abi) => Some(abi),
        _ => {
            let examples = "x86_64-pc-windows-gnu for MinGW, or x86_64-pc-windows-msvc";
            fail!(Usage, ["an object needs a Windows ", OptionName("targets"), ", such as ", examples])
        }
    };

    let tree = files::settings(winres, &job.destination, &mut job.report)?.to_tree(winres.dll)?;
    let plan = abi.map_or_else(|| tree.to_res(), |abi| tree.to_object(&abi))?;
    let draft = job.draft()?;
    job.commit(draft, plan, String::new())
}

fn kind(winres: &Winres) -> Result<OutputKind> {
    let default = if winres.target.is_some() { OutputKind::Object } else { OutputKind::Res };
    let Some(path) = &winres.output else { return Ok(default) };
    match kind_by_extension(path) {
        Some(kind) => Ok(kind),
        None if !Destination::of(path)?.is_file() => Ok(default),
        None => fail!(Usage in path, "with no program to change, the output is a .res, .o, .obj or .syso file"),
    }
}

/// Go links each `.syso` file in a package's folder.
pub(super) fn kind_by_extension(path: &Path) -> Option<OutputKind> {
    if path.extension()?.eq_ignore_ascii_case("syso") {
        return Some(OutputKind::Object);
    }
    OutputKind::from_extension(path).ok().filter(|kind| matches!(kind, OutputKind::Res | OutputKind::Object))
}
