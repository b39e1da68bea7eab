//! Words the advice on reading a file's data.

use ingrain::advice::ReadAdvice;

pub fn sentence(advice: &ReadAdvice) -> String {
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
