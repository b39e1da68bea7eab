//! A bundle for a flash partition of its own, as a raw image, Intel HEX, S-records or UF2, alone or with a program.

use std::ops::Range;
use std::path::Path;

use super::{Pack, Packer, Partition};
use crate::base::error::{Result, fail};
use crate::base::message::{OptionName, message};
use crate::bundle::Decoders;
use crate::format::common::spans::join;
use crate::format::firmware::advice::FirmwareAdvice;
use crate::format::firmware::chip::Chip;
use crate::format::firmware::{ADDRESS_SPACE, ERASED, Program, hex, srec, uf2};
use crate::format::merge;
use crate::io::input::Contents;
use crate::io::plan::Plan;
use crate::job::outputs::{Job, OutputKind};
use crate::model::partition::{DECODERS, NAME, RESERVE};

/// Checks the partition's options, and warns of those that this kind of output ignores. Returns the program to merge,
/// or an empty one.
pub(super) fn check_options(pack: &Pack, packer: &Packer, job: &mut Job) -> Result<Program> {
    let Partition { address, family, merge } = &pack.partition;
    let is_uf2 = job.kind == OutputKind::Uf2;
    job.ignores(family.is_some() && !is_uf2, OptionName("family"), "only UF2 has families");
    if !job.kind.is_partition() || job.kind == OutputKind::Bin {
        if merge.is_some() {
            fail!(Usage, [OptionName("merge"), " needs an output that holds addresses: a .hex, .srec or .uf2 file"]);
        }
        job.ignores(address.is_some(), OptionName("address"), "only Intel HEX, S-records and UF2 hold addresses");
        return Ok(Program::empty());
    }
    let Some(address) = *address else {
        fail!(Usage, [OptionName("address"), " must say where in flash the partition starts"]);
    };
    check_fits_address_space(address, pack.output.reserve.max(1))?;
    let align = packer.settings.widest_alignment();
    job.report.warn((!address.is_multiple_of(align)).then(|| {
        message!([OptionName("address"), format!(" is not a multiple of {align}, so the files will not be aligned")])
    }));

    let mut program = match merge {
        Some(path) => read_program(path, family.filter(|_| is_uf2), job).map_err(|error| error.in_file(path))?,
        None => Program::empty(),
    };
    if !is_uf2 {
        return Ok(program);
    }
    program.family = program.family.or(*family);
    let Some(family) = program.family else {
        fail!(Usage, [OptionName("family"), " must name the chip, since bootloaders pass over UF2 blocks for others"])
    };
    let (unit, reason) = match Chip::of(family) {
        Some(chip) => (chip.sector, format!("since the {} erases that much at once", chip.name)),
        None => (uf2::PAGE, "the data in a UF2 block".to_owned()),
    };
    for (option, value) in [(OptionName("address"), address), (OptionName("reserve"), pack.output.reserve)] {
        if !value.is_multiple_of(unit) {
            fail!(Usage, [option, format!(" must be a multiple of {unit}, {reason}")]);
        }
    }
    Ok(program)
}

fn read_program(path: &Path, family: Option<u32>, job: &mut Job) -> Result<Program> {
    if path.is_dir() {
        fail!(Input, "is a folder, and not a firmware program");
    }
    let (Contents::Sized(file), id) = Contents::of(path)? else { fail!(Input, "is not a regular file") };
    job.depend_on(path, id)?;
    let program = merge::read(&file)?;
    if let (Some(own), Some(given)) = (program.family, family)
        && own != given
    {
        let fact = format!("is for the family {own:#x}, and a device takes only one from a file; leave out ");
        fail!(Conflict, [fact, OptionName("family")]);
    }
    Ok(program)
}

/// What an update must know, and an anchor would have told it.
pub(super) fn settings(name: &str, reserve: u64, decoders: Decoders) -> Vec<(String, String)> {
    let codecs: Vec<_> = decoders.codecs().map(|codec| codec.name).collect();
    let codecs = if codecs.is_empty() { "none".to_owned() } else { codecs.join(",") };
    let mut pairs = vec![(NAME.to_owned(), name.to_owned()), (DECODERS.to_owned(), codecs)];
    pairs.extend((reserve > 0).then(|| (RESERVE.to_owned(), reserve.to_string())));
    pairs
}

/// The file holds the whole partition, so that flashing it leaves nothing of an earlier bundle.
pub(super) fn plan(pack: &Pack, kind: OutputKind, mut program: Program, mut bundle: Plan) -> Result<Plan> {
    let size = bundle.len();
    let reserve = pack.output.reserve;
    if (1..size).contains(&reserve) {
        fail!(Limit, advice: FirmwareAdvice::EnlargePartition { size }, "the bundle needs {size} bytes, and its partition has {reserve}");
    }
    bundle.fill(ERASED, reserve.saturating_sub(size))?;
    let address = pack.partition.address.filter(|_| kind != OutputKind::Bin).unwrap_or(0);
    check_fits_address_space(address, bundle.len())?;
    if kind == OutputKind::Bin {
        return Ok(bundle);
    }

    let span = address..address + bundle.len();
    let chip = program.family.and_then(Chip::of);
    if let Some(chip) = &chip {
        check_is_in_flash(chip, &span, "the partition")?;
        program.spans.iter().try_for_each(|span| check_is_in_flash(chip, span, "a part of the program"))?;
    }
    let mut flash = program.flash.clone();
    flash.overwrite(address, bundle)?;
    if let Some(path) = &pack.partition.merge {
        let sector = chip.map_or(1, |chip| chip.sector);
        flash = merge::check_and_mend(&program, flash, &span, sector).map_err(|error| error.in_file(path))?;
    }
    let spans = join(program.spans.into_iter().chain([span]), 0);
    match (kind, program.family) {
        (OutputKind::Uf2, Some(family)) => {
            program.preamble.append(uf2::plan(&flash, &spans, family)?)?;
            Ok(program.preamble)
        }
        (OutputKind::Srec, _) => srec::plan(&flash, &spans, program.entry),
        _ => hex::plan(&flash, &spans, program.entry),
    }
}

fn check_is_in_flash(Chip { name, flash, .. }: &Chip, span: &Range<u64>, what: &str) -> Result<()> {
    if span.start < flash.start || span.end > flash.end {
        let (first, last) = (flash.start, flash.end - 1);
        fail!(
            Usage,
            "{what} at {:#x} lies outside the {name}'s flash, which is from {first:#x} to {last:#x}",
            span.start
        );
    }
    Ok(())
}

fn check_fits_address_space(address: u64, len: u64) -> Result<()> {
    if address.saturating_add(len) > ADDRESS_SPACE {
        fail!(Limit, "a partition of {len} bytes at {address:#x} runs past the highest address, 0xffffffff");
    }
    Ok(())
}
