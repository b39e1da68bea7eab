//! Words the advice on updating a program.

use ingrain::advice::UpdateAdvice;

pub fn sentence(advice: &UpdateAdvice) -> String {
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
