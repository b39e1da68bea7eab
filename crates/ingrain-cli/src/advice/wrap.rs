//! Advice on wrapping a program.

use ingrain_launch::WrapAdvice;

pub fn sentence(advice: &WrapAdvice) -> String {
    match advice {
        WrapAdvice::FindLibrary { name, can_exclude } => {
            let exclude = if *can_exclude { ", or --exclude the file if it is never used" } else { "" };
            format!("name its folder with --library-path, or take it from the host with --host {name}{exclude}")
        }
        WrapAdvice::TakeFromHost { name } => {
            format!("--host {name} takes it from the machine that the program runs on")
        }
        WrapAdvice::WrapInterpreter { interpreter, script } => {
            format!("wrap its interpreter: ingrain wrap {interpreter} script={script} --arg {{app}}/script")
        }
        WrapAdvice::MoveData => "give it a relative path, or one in the bundle as data=INPUT".into(),
        WrapAdvice::Exclude => "leave it out with --exclude, and the host's will serve".into(),
        WrapAdvice::UseNewerSystem => "wrap it on a newer system, or name one with --sysroot".into(),
        WrapAdvice::AddLibrary => "put that beside the other libraries in the same update, with --add".into(),
    }
}
