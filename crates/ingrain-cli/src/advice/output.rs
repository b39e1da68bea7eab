//! Words the advice on naming outputs and symbols.

use ingrain::advice::OutputAdvice;

pub fn sentence(advice: &OutputAdvice) -> String {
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
