//! `embed -o x.res`.

use super::toolchain::{BFD, LLD_LINK};
use super::{SAMPLES, embed_samples};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux x86_64-w64-mingw32-gcc x86_64-w64-mingw32-windres llvm-cvtres-19 llvm-rc-19 clang-19 lld-link-19 llvm-dlltool-19 wine":
        find_resource_reads_what_windres_and_cvtres_convert,
        lld_link_takes_the_file_and_the_header_has_the_names,
        the_file_is_what_rc_writes,
    );
    cases!(suite, "host:any": what_resources_cannot_express_is_refused);
}

fn find_resource_reads_what_windres_and_cvtres_convert(dir: &Scratch) {
    let expected = embed_samples(dir, BFD, "-o data.res");
    dir.write("find.c", include_str!("find.c"));
    for convert in ["x86_64-w64-mingw32-windres data.res -o data.o", "llvm-cvtres-19 /machine:x64 /out:data.o data.res"]
    {
        dir.sh(&format!("{convert} && x86_64-w64-mingw32-gcc -Wl,--fatal-warnings find.c data.o"));
        assert!(dir.wine(&format!("a.exe {}", SAMPLES.join(" "))) == expected, "{convert}");
    }
}

fn lld_link_takes_the_file_and_the_header_has_the_names(dir: &Scratch) {
    dir.sh("echo -n 'from a pipe' | ingrain embed note=- --prefix my_ -o data.res");
    dir.write("main.c", include_str!("resource_size.c"));
    LLD_LINK.compile(dir, "");
    dir.sh(&LLD_LINK.link("main.o data.res kernel32.lib", "app.exe"));
    assert_eq!(dir.try_wine("app.exe").0, Some(11));
}

fn the_file_is_what_rc_writes(dir: &Scratch) {
    embed_samples(dir, BFD, "");
    dir.write("data.rc", "LANGUAGE 0, 0\nodd RCDATA \"f2\"\neven RCDATA \"f4\"\n");
    dir.sh(
        "llvm-rc-19 /no-preprocess /fo rc.res data.rc; ingrain embed odd=f2 even=f4 -o data.res; cmp rc.res data.res",
    );
}

fn what_resources_cannot_express_is_refused(dir: &Scratch) {
    dir.write("small", "text");
    dir.sparse("large", 2_100_000_000);
    dir.refuses("ingrain embed logo=small LOGO=small -o x.res", 1, &["both need", "LOGO"]);
    dir.refuses("ingrain embed small --updatable -o x.res", 2, &["--updatable"]);
    dir.refuses("ingrain embed large -o x.res", 1, &["limit is 1900 MiB"]);
}
