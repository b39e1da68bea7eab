//! Words the advice on an input that is not a file.

use ingrain::advice::InputAdvice;

pub fn sentence(advice: &InputAdvice) -> String {
    let text = match advice {
        InputAdvice::PackTheFolder => "`ingrain pack` puts a whole folder in a program",
    };
    text.to_owned()
}
