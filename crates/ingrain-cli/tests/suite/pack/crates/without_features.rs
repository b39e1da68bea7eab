//! Prints the error of each job that needs a feature of `ingrain`, which has none here.

use ingrain::{Build, Embed, ErrorKind, Input, Pack, Result, Winres};

fn main() {
    for path in ["a.c", "liba.so", "a.dll"] {
        let mut embed = Embed::default();
        embed.inputs.push(Input::new("data"));
        embed.output.path = Some(path.into());
        embed.output.targets.extend(path.ends_with("dll").then(|| "x86_64-pc-windows-msvc".parse().unwrap()));
        show(embed.run());
    }
    for path in ["a.c", "liba.so", "a.bin", "a.hex", "a.uf2"] {
        pack(|pack| pack.output.path = Some(path.into()));
    }
    pack(|pack| pack.partition.address = Some(0x1000));
    for codec in ["zstd", "gzip", "br"] {
        show(Build::new().input("data").compress(codec).compile("assets"));
    }
    pack(|pack| (pack.reading.standalone, pack.reading.decoders) = (true, Some("zstd".parse().unwrap())));
    winres(|winres| winres.icon = Some("large.png".into()));
    winres(|winres| winres.manifest = Some("utf-16.xml".into()));
    winres(|winres| (winres.program, winres.icon) = (Some("app.exe".into()), Some("app.ico".into())));
}

fn pack(set: impl FnOnce(&mut Pack)) {
    let mut pack = Pack::default();
    pack.inputs.push(Input::new("data"));
    set(&mut pack);
    show(pack.run());
}

fn winres(set: impl FnOnce(&mut Winres)) {
    let mut winres = Winres::default();
    set(&mut winres);
    show(winres.run());
}

fn show<T>(result: Result<T>) {
    let error = result.err().expect("the job ran");
    assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
    println!("{error}");
}
