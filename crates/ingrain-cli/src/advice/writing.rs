//! Words the advice on choosing files, and on writing objects and bundles.

use ingrain::advice::{FormatAdvice, InputAdvice, OutputAdvice, PackAdvice, SecretAdvice, SelectAdvice, TargetAdvice};

pub fn input(advice: &InputAdvice) -> String {
    let text = match advice {
        InputAdvice::PackTheFolder => "`ingrain pack` puts a whole folder in a program",
    };
    text.to_owned()
}

pub fn select(advice: &SelectAdvice) -> String {
    let text = match advice {
        SelectAdvice::Exclude => "--exclude leaves it out",
        SelectAdvice::Reselect => {
            "leave it off, name each file as PATH=FILE, or drop the build's globs with --reselect"
        }
        SelectAdvice::RenameOrExclude => "rename it, or leave it out with --exclude",
        SelectAdvice::MountElsewhere => "give one another place, as in PATH=INPUT",
        SelectAdvice::MountInput { input } => &format!("give it a place, as in PATH={}", input.display()),
    };
    text.to_owned()
}

pub fn secret(advice: &SecretAdvice) -> String {
    let glob = advice.glob.replace('\'', "?");
    format!("leave each out, as with --exclude '{glob}', or pack it on purpose, as with --allow-secret '{glob}'")
}

pub fn pack(advice: &PackAdvice) -> String {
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

pub fn output(advice: &OutputAdvice) -> String {
    let text = match advice {
        OutputAdvice::ChooseKind { extensions } => &format!("use .{}, or give --emit", extensions.join(", .")),
        OutputAdvice::FreeHeaderPath => "move it, or choose a path with --header, or give --no-header",
        OutputAdvice::FreeRuntimePath => "move it, or give --no-runtime",
        OutputAdvice::FreeOutputPath => "move it, or name another output with -o",
        OutputAdvice::FreeFolder => "move it, or name another folder",
        OutputAdvice::RenameHeader => "choose another path with --header",
        OutputAdvice::RenameSymbol => "choose another with SYMBOL=FILE",
        OutputAdvice::GiveSymbol { input } => &format!("choose a symbol, as in SYMBOL={}", input.display()),
        OutputAdvice::ChangeSymbols => "change --symbols or --prefix",
    };
    text.to_owned()
}

const EXPORT_AN_OBJECT: &str = "write data.o with --export (and, for embed, --updatable)";

pub fn target(advice: &TargetAdvice) -> String {
    let text = match advice {
        TargetAdvice::OmitTarget => "give no --target",
        TargetAdvice::TargetWindows => "give --target x86_64-pc-windows-msvc",
        TargetAdvice::PickKnownTarget => {
            "`ingrain targets` lists the known ones, and --like OBJECT or a .c output serves others"
        }
        TargetAdvice::NameModelFile => "--like takes an object, a library or a program",
        TargetAdvice::LinkSharedObject => &format!("{EXPORT_AN_OBJECT}, then run: cc -shared data.o -o libdata.so"),
        TargetAdvice::LinkDylib => &format!("{EXPORT_AN_OBJECT}, then run: cc -dynamiclib data.o -o libdata.dylib"),
    };
    text.to_owned()
}

pub fn format(advice: &FormatAdvice) -> String {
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
