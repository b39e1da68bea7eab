//! The source that puts a bundle at a path of the file system, for `ingrain_intercept.c` to find.

use ingrain_runtime::sources::{FS, INTERCEPT};

use super::{Packer, header};
use crate::base::error::{Result, fail};
use crate::base::message::OptionName;
use crate::base::text::c_string;
use crate::format::common::generated::first_line;
use crate::job::outputs::{Job, OutputKind};
use crate::job::pack::advice::PackAdvice;
use crate::model::target::{Format, Target};

/// Linux's limit, less room for a name inside the bundle.
const MAX_PATH_LEN: usize = 2048;

/// Adds `NAME_intercept.c` to the job's outputs, and with `has_runtime` the sources that it needs.
pub(super) fn add_sources(packer: &Packer, path: &str, has_runtime: bool, job: &mut Job) -> Result<()> {
    if path.is_empty() || path.contains('\0') || path.len() > MAX_PATH_LEN {
        fail!(Usage, [OptionName("intercept"), format!(" needs a path of 1 to {MAX_PATH_LEN} bytes, with no NUL")]);
    }
    if !job.header.as_ref().is_some_and(|header| header.is_file()) {
        fail!(Usage, [OptionName("intercept"), " writes its source beside the header, and no header goes to a file"]);
    }
    // C source is compiled for any target, so the host says nothing of it.
    let is_known = job.kind != OutputKind::C || !packer.output.targets.is_empty();
    if let Some(target) = job.targets.iter().find(|target| is_known && !can_intercept(target)) {
        let fact = format!(" needs 64-bit Linux with glibc or musl, and the target is {target}");
        fail!(Unsupported, advice: PackAdvice::WrapOrUnpack, [OptionName("intercept"), fact]);
    }
    job.add_beside_header(&format!("{}_intercept.c", packer.name), &text(packer, path))?;
    let mut runtime = FS.iter().chain(INTERCEPT).filter(|(name, _)| has_runtime && !name.ends_with(".hpp"));
    runtime.try_for_each(|(name, text)| job.add_beside_header(name, text))
}

/// A target that comes from an object file is named by its machine alone.
fn can_intercept(target: &Target) -> bool {
    let name = target.name.to_ascii_lowercase();
    let may_be_linux = (name.contains("linux") || !name.contains('-')) && !name.contains("android");
    matches!(target.format, Format::Elf(abi) if abi.hosted && !abi.small_notes) && target.is_64 && may_be_linux
}

/// It repeats the header and does not include it, since not every file name can be spelled in an `#include`.
fn text(packer: &Packer, path: &str) -> String {
    let path = c_string(path);
    let header = header::text(packer, "");
    let header = header.strip_prefix(&first_line()).unwrap_or(&header);
    format!(
        "{}#ifndef INGRAIN_NO_OVERLAY\n#define INGRAIN_NO_OVERLAY\n#endif\n#include \"ingrain_intercept.h\"\n\n{header}\n\
         INGRAIN_DEFINE_MOUNT_({}, {}, {path})\n",
        first_line(),
        packer.anchor_name(),
        packer.name,
    )
}
