//! A bundle for a flash partition of its own, as a raw image, Intel HEX, S-records or UF2.

use super::{Pack, Packer};
use crate::base::error::{Result, fail};
use crate::base::message::{OptionName, message};
use crate::bundle::Decoders;
use crate::format::firmware::advice::FirmwareAdvice;
use crate::format::firmware::{ADDRESS_SPACE, ERASED, hex, srec, uf2};
use crate::io::plan::Plan;
use crate::job::outputs::{Job, OutputKind};
use crate::model::partition::{DECODERS, NAME, RESERVE};

/// Also for other kinds of output, which take neither an address nor a family.
pub(super) fn check_options(pack: &Pack, packer: &Packer, job: &mut Job) -> Result<()> {
    let is_uf2 = job.kind == OutputKind::Uf2;
    job.ignores(pack.partition.family.is_some() && !is_uf2, OptionName::Family, "only UF2 has families");
    if !job.kind.is_partition() || job.kind == OutputKind::Bin {
        job.ignores(
            pack.partition.address.is_some(),
            OptionName::Address,
            "only Intel HEX, S-records and UF2 hold addresses",
        );
        return Ok(());
    }
    let Some(address) = pack.partition.address else {
        fail!(Usage, [OptionName::Address, " must say where in flash the partition starts"]);
    };
    check_fits_address_space(address, pack.output.reserve.max(1))?;
    let align = packer.settings.widest_alignment();
    job.report.warn((!address.is_multiple_of(align)).then(|| {
        message!([OptionName::Address, format!(" is not a multiple of {align}, so the files will not be aligned")])
    }));
    if !is_uf2 {
        return Ok(());
    }
    if pack.partition.family.is_none() {
        fail!(Usage, [OptionName::Family, " must name the chip, since bootloaders pass over UF2 blocks for others"]);
    }
    let granule = uf2::granule(pack.partition.family, uf2::PAGE);
    if !address.is_multiple_of(granule) {
        fail!(Usage, [OptionName::Address, format!(" must be a multiple of {granule} for this UF2 family")]);
    }
    if !pack.output.reserve.is_multiple_of(uf2::PAGE) {
        fail!(Usage, [OptionName::Reserve, format!(" must be a multiple of {}, the data in a UF2 block", uf2::PAGE)]);
    }
    Ok(())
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
pub(super) fn plan(pack: &Pack, kind: OutputKind, mut bundle: Plan) -> Result<Plan> {
    let size = bundle.len();
    let reserve = pack.output.reserve;
    if (1..size).contains(&reserve) {
        fail!(Limit, advice: FirmwareAdvice::EnlargePartition { size }, "the bundle needs {size} bytes, and its partition has {reserve}");
    }
    bundle.fill(ERASED, reserve.saturating_sub(size))?;
    let address = pack.partition.address.filter(|_| kind != OutputKind::Bin).unwrap_or(0);
    check_fits_address_space(address, bundle.len())?;
    match (kind, pack.partition.family) {
        (OutputKind::Hex, _) => hex::plan(address, &bundle),
        (OutputKind::Srec, _) => srec::plan(address, &bundle),
        (OutputKind::Uf2, Some(family)) => uf2::plan(address, &bundle, family),
        _ => Ok(bundle),
    }
}

fn check_fits_address_space(address: u64, len: u64) -> Result<()> {
    if address.saturating_add(len) > ADDRESS_SPACE {
        fail!(Limit, "a partition of {len} bytes at {address:#x} runs past the highest address, 0xffffffff");
    }
    Ok(())
}
