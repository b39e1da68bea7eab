//! Words the advice on packing a bundle.

use ingrain::advice::PackAdvice;

pub fn sentence(advice: &PackAdvice) -> String {
    let text = match advice {
        PackAdvice::NameAnInput => "name a folder or a file, or give --empty",
        PackAdvice::AllowEmpty => "--dry-run says why, and --empty allows it",
        PackAdvice::NameTheBundle => "give --name, or -o",
        PackAdvice::RenameBundle => "choose another with --name",
        PackAdvice::WrapOrUnpack => {
            "make one file of the finished program with `ingrain wrap`, or have it call ingrain_unpack"
        }
        PackAdvice::StateDecoders { codecs } => &format!(
            "give --decoders {} if it has that, --standalone if not, \
             or --decoders none if it only passes the compressed bytes on",
            codecs.join(",")
        ),
    };
    text.to_owned()
}
