//! Words the advice on what a format cannot hold.

use ingrain::advice::FormatAdvice;

pub fn sentence(advice: &FormatAdvice) -> String {
    let text = match advice {
        FormatAdvice::PackInstead => "`ingrain pack` writes a bundle",
        FormatAdvice::EmbedBareBundle => "pack to a .ingrain file, and embed that",
        FormatAdvice::NameSegment { section } => &format!("for '{section}', try --section __TEXT,{section}"),
        FormatAdvice::UseWritableSection => "for --writable, name another in __DATA",
        FormatAdvice::Overwrite => "give --overwrite to replace it",
        FormatAdvice::UseAnotherSegment => "name another with --macho-segment-name",
        FormatAdvice::ChangeBeforeAppending => "change the program first, and then add the data or build the installer",
        FormatAdvice::ChangeBeforeWrapping => "update the file that it holds, and then make it again",
        FormatAdvice::GiveBundleRoom => {
            "for flash, pack it to a .bin file with --reserve; else keep it in a file of its own"
        }
        FormatAdvice::ListContents => "`ingrain list` shows what it holds",
    };
    text.to_owned()
}
