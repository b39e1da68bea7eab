//! Words the advice on reading and changing the data in a finished file.

use ingrain::advice::{FirmwareAdvice, InjectAdvice, LinkAdvice, ReadAdvice, UpdateAdvice};

pub fn read(advice: &ReadAdvice) -> String {
    let text = match advice {
        ReadAdvice::UsePrefixes => "link each with its own --prefix",
        ReadAdvice::ChooseByName => "choose one with --name",
        ReadAdvice::ChooseByAddress => "choose one by giving its address as --name",
        ReadAdvice::TakeMemberOut => "take one member out with `ar x`",
        ReadAdvice::TakeSliceOut => "take one slice out with `lipo -thin`",
        ReadAdvice::TakeFamilyOut => "use one of the files that it was joined from",
        ReadAdvice::GivePath => "give the path of a file in it, as `ingrain list` shows it",
        ReadAdvice::GivePathOrName { resource } => {
            &format!("give the path of a file in a bundle, or --name {resource} for the resource")
        }
        ReadAdvice::ListSections => "`ingrain inspect` shows the sections",
        ReadAdvice::ReadAlone => "`ingrain cat` can still read it",
        ReadAdvice::ReadEach => "`ingrain cat` can read each",
    };
    text.to_owned()
}

pub fn update(advice: &UpdateAdvice) -> String {
    let text = match advice {
        UpdateAdvice::NameAChange => "give a file, --remove, --clear or --section",
        UpdateAdvice::NameTheSection => "--section takes NAME=INPUT",
        UpdateAdvice::WriteElsewhere => "give -o",
        UpdateAdvice::UpdateTwice => "run update twice",
        UpdateAdvice::Add { namesake: None, .. } => "give --add",
        UpdateAdvice::Add { namesake: Some(path), input } => {
            &format!("give --add, or {path}={} to replace that file", input.display())
        }
        UpdateAdvice::RemoveEach => "name only what is to go, each with --remove",
        UpdateAdvice::UpdateSlicesOrClear => "update each before joining them, or give --clear",
        UpdateAdvice::UpdateByName { name } => &format!("change that with --name {name}"),
        UpdateAdvice::GiveOneFile { resource } => &format!("give one file and no more, as in --name {resource} FILE"),
        UpdateAdvice::RemoveSignature => "give --remove-signature, then sign it again",
        UpdateAdvice::InjectAgain => "use `ingrain inject --overwrite`",
        UpdateAdvice::LinkDecoder { codec, has_zstd } => {
            let or_zstd = if *has_zstd { "use zstd, or " } else { "" };
            &format!("{or_zstd}link its bundle with --decoders {codec}{}", in_rust(codec))
        }
        UpdateAdvice::PackAgain { codec } => &format!("pack it again with --compress {codec}{}", in_rust(codec)),
    };
    text.to_owned()
}

fn in_rust(codec: &str) -> String {
    let feature = if codec == "br" { "brotli" } else { codec };
    format!(", or in Rust with `decoders(\"{codec}\")` in build.rs and the feature {feature} of ingrain-runtime")
}

pub fn inject(advice: &InjectAdvice) -> String {
    let text = match advice {
        InjectAdvice::GiveOwnFuse => "give the program's own with --sentinel-fuse",
        InjectAdvice::GiveWholeFuse => "give the whole fuse with --sentinel-fuse",
        InjectAdvice::MakeNodeBlob => {
            r#"write {"main": "SCRIPT", "output": "sea.blob"} to sea.json, run `node --experimental-sea-config sea.json`, and inject sea.blob"#
        }
        InjectAdvice::InjectForNode { name, segment: None } => &format!("name the data {name}"),
        InjectAdvice::InjectForNode { name, segment: Some(segment) } => {
            &format!("name the data {name}, and give --macho-segment-name {segment}")
        }
    };
    text.to_owned()
}

pub fn link(advice: &LinkAdvice) -> String {
    let text = match advice {
        LinkAdvice::Reserve { size } => &format!("link it with --reserve {}K", size.div_ceil(1024)),
        LinkAdvice::ReserveOrDropSections => "link it with fewer sections, or with --reserve",
        LinkAdvice::PadHeader => "link with -Wl,-headerpad,0x1000",
        LinkAdvice::ReserveOrPadHeader => {
            "link with -Wl,-headerpad,0x1000, or give the data room to grow with --reserve"
        }
        LinkAdvice::AvoidFolding => "link without --icf",
        LinkAdvice::LinkUpdatable => {
            "to change data at any size, link it with `ingrain embed --updatable` or `ingrain pack`"
        }
        LinkAdvice::LinkInsteadOfInjecting => {
            "link the data in with `ingrain embed --updatable --reserve SIZE` instead"
        }
    };
    text.to_owned()
}

pub fn firmware(advice: &FirmwareAdvice) -> String {
    let text = match advice {
        FirmwareAdvice::UpdateBefore { step } => {
            &format!("update the image that it was made from, and then {step} the result")
        }
        FirmwareAdvice::MergeProperly => "to join two images, use a tool such as srec_cat",
        FirmwareAdvice::NumberAsOne => "any `ingrain update` of it makes it one file, as `ingrain pack --merge` does",
        FirmwareAdvice::UseWholeSectors { sector } => {
            &format!("make its address and its --reserve each a multiple of {sector}")
        }
        FirmwareAdvice::MovePartition => "give another --address; `ingrain inspect` shows where the program lies",
        FirmwareAdvice::SaveAsAscii => "save it as ASCII",
        FirmwareAdvice::EnlargePartition { size } => {
            &format!("if flash has room, pack it with --reserve {}K", size.div_ceil(1024))
        }
        FirmwareAdvice::PackAsPartition => "link it as an object, or pack it to a .bin or .hex file with --reserve",
        FirmwareAdvice::StatePartitionDecoder { codec } => {
            &format!("if the firmware has a decoder, pack the partition with --decoders {codec}")
        }
    };
    text.to_owned()
}
