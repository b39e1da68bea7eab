//! Words the advice on Lua programs.

use ingrain_launch::LuaAdvice;

pub fn sentence(advice: &LuaAdvice) -> String {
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
