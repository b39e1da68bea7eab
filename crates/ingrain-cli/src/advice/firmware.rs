//! Words the advice on firmware images and partitions.

use ingrain::advice::FirmwareAdvice;

pub fn sentence(advice: &FirmwareAdvice) -> String {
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
