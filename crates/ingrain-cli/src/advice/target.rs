//! Words the advice on naming a target.

use ingrain::advice::TargetAdvice;

const EXPORT_AN_OBJECT: &str = "write data.o with --export (and, for embed, --updatable)";

pub fn sentence(advice: &TargetAdvice) -> String {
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
