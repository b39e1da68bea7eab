//! Words the advice on choosing files.

use ingrain::advice::SelectAdvice;

pub fn sentence(advice: &SelectAdvice) -> String {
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
