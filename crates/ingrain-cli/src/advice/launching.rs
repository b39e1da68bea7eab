//! Words the advice on Lua programs and wrapped programs.

use ingrain_launch::{LuaAdvice, WrapAdvice};

pub fn lua(advice: &LuaAdvice) -> String {
    let text = match advice {
        LuaAdvice::Fix => "fix it, or use --exclude",
        LuaAdvice::FixOrExclude => "fix it, or use --exclude, or --data if it is no script",
        LuaAdvice::MatchLauncher { codec, library, available } => {
            let other = available.map_or("leave --compress out".into(), |other| format!("give --compress {other}"));
            let built = format!("one that you built with `ingrain pack --empty --decoders {codec}`");
            &library.map_or(other.clone(), |library| format!("{other}, or give --launcher {built} and {library}"))
        }
        LuaAdvice::BuildLauncher => "build one from the ingrain_launcher.c that `ingrain runtime` writes",
        LuaAdvice::LinkModule => "link it in with --module, or give a --target that ends in linux-gnu",
    };
    text.to_owned()
}

pub fn wrap(advice: &WrapAdvice) -> String {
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
