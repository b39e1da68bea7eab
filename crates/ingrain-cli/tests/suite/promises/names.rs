//! The files beside this one list the released names. A parser, a compiler or `nm` looks for each.

use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux": commands_and_flags, targets, runtime_files);
    cases!(suite, "host:linux nm": link_symbols);
    cases!(suite, "host:linux cc nm": symbols_and_switches_of_c_output);
    cases!(suite, "host:linux cc pkg-config lua5.4 /usr/include/zstd.h /usr/include/zlib.h": c_names, lua_names);
    cases!(suite, "host:linux cc nm": switches_that_export_the_runtime);
    cases!(suite, "host:linux c++": cpp_names);
    cases!(suite, "host:linux cc cmake ninja /usr/include/zstd.h /usr/include/zlib.h": cmake_names);
}

fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.lines().filter(|line| !line.starts_with('#'))
}

/// Arguments are parsed from the left, so `--help` is reached only past ones that are understood.
fn commands_and_flags(dir: &Scratch) {
    let is_understood =
        |words: &[&str]| dir.command("ingrain").args(words).arg("--help").output().unwrap().status.success();
    for line in entries(include_str!("commands.txt")) {
        let mut words = line.split(' ');
        let command = words.next().unwrap();
        assert!(is_understood(&[command]), "{command}");
        words.for_each(|flag| assert!(is_understood(&[command, flag]), "{command} {flag}"));
    }
    assert!(is_understood(&["--version"]) && is_understood(&["-V"]) && is_understood(&["-h"]));
    for unknown in [&["unknown"][..], &["embed", "--unknown"], &["embed", "--emit=unknown"], &["embed", "--sized=x"]] {
        assert!(!is_understood(unknown), "{unknown:?}");
    }
}

fn targets(dir: &Scratch) {
    dir.write("file", "data");
    let triples = entries(include_str!("targets.txt")).collect::<Vec<_>>().join(" ");
    dir.sh(&format!("for triple in {triples}; do ingrain embed file --target $triple -o file.o; done"));
}

fn runtime_files(dir: &Scratch) {
    dir.sh("ingrain runtime . && ls ingrain.{h,hpp} ingrain_{lua.h,launcher.c} cmake/ingrain-config{,-version}.cmake
        ls ingrain_fs.{c,h,hpp} ingrain_{sdl.h,zstd.c,inflate.c}
        ingrain pack --empty -o assets.o --intercept /data; ls assets_intercept.c ingrain_intercept.{c,flags}");
}

fn link_symbols(dir: &Scratch) {
    dir.sh("echo data | tee logo.png 12345 int");
    for line in entries(include_str!("symbols.txt")) {
        let (call, released) = line.split_once(": ").unwrap();
        let defined = dir.sh(&format!("ingrain {call} -o data.o && nm -gP data.o | cut -d' ' -f1"));
        for symbol in released.split(' ') {
            assert!(defined.lines().any(|name| name == symbol), "{call} defines no {symbol}, only:\n{defined}");
        }
    }
}

fn symbols_and_switches_of_c_output(dir: &Scratch) {
    dir.write("file", "data");
    let defined = dir.sh("ingrain pack file -o assets.c && cc -c assets.c && nm -gP assets.o | cut -d' ' -f1");
    assert_eq!(defined, "assets_bundle\nassets_bundle_size\n");
    dir.sh("ingrain embed file --section mine --export -o data.c");
    for switch in ["INGRAIN_ALIGNED(n)", "INGRAIN_IN_SECTION", "INGRAIN_VISIBILITY"] {
        assert!(dir.sh(&format!("cc -E '-D{switch}=chosen' data.c")).contains("chosen"), "{switch}");
    }
    let imported = "cc -E -D_WIN32 -DINGRAIN_DLLIMPORT data.h";
    assert!(dir.sh(imported).contains("dllimport"));
}

fn switches_that_export_the_runtime(dir: &Scratch) {
    let exported = dir.sh("ingrain runtime .
        cc -shared -fPIC -fvisibility=hidden -DINGRAIN_EXPORT_{FS,DECODERS} ingrain_{fs,inflate}.c; nm -D a.out");
    assert!(exported.contains("T ingrain_fs_new") && exported.contains("gzip"), "{exported}");
}

fn c_names(dir: &Scratch) {
    dir.write("names.c", include_str!("names.c"));
    dir.sh("printf data | tee fixed sized updatable gnu
            ingrain runtime . && ingrain pack fixed -o assets.o
            ingrain embed fixed && ingrain embed sized --sized && ingrain embed updatable --updatable
            ingrain embed gnu --symbols gnu -o gnu.o
            cc -std=c11 -Wall -fsyntax-only $(pkg-config --cflags lua5.4) names.c");
}

fn cpp_names(dir: &Scratch) {
    dir.write("names.cpp", include_str!("names.cpp"));
    dir.sh("ingrain runtime . && ingrain pack --empty -o assets.o && c++ -std=c++17 -Wall -fsyntax-only names.cpp");
}

fn lua_names(dir: &Scratch) {
    dir.write("src/names.lua", include_str!("names.lua"));
    dir.write("module.c", include_str!("module.c"));
    let said = dir.sh(r#"ingrain runtime . && ingrain pack --empty -o scripts.o
        cc ingrain_launcher.c module.c scripts.o -DINGRAIN_LUA_MODULES='MODULE("linked_in", open_it)' \
            $(pkg-config --cflags --libs lua5.4) -o launcher
        ingrain lua src/names.lua --launcher launcher -o app && ./app"#);
    assert!(said.starts_with("found"), "{said}");
}

/// The variables name files in a folder where nothing else would look.
fn cmake_names(dir: &Scratch) {
    dir.write("CMakeLists.txt", include_str!("names.cmake"));
    dir.write("file", "data");
    let commands = dir.sh("ingrain runtime package && mkdir -p chosen/{zstd,zlib}
        ln -s $(command -v ingrain) $(cc -print-file-name=libzstd.so) $(cc -print-file-name=libz.so) chosen
        cp /usr/include/zstd*.h chosen/zstd && cp /usr/include/{zlib,zconf}.h chosen/zlib
        cmake -G Ninja -B build -DCMAKE_PREFIX_PATH=$PWD/package -DINGRAIN_EXECUTABLE=$PWD/chosen/ingrain \
            -DZSTD_LIBRARY=$PWD/chosen/libzstd.so -DZSTD_INCLUDE_DIR=$PWD/chosen/zstd \
            -DZLIB_LIBRARY=$PWD/chosen/libz.so -DZLIB_INCLUDE_DIR=$PWD/chosen/zlib > /dev/null
        cmake --build build --verbose && build/app && build/unchanged && ls build/{early,late}.made");
    for chosen in ["ingrain", "libzstd.so", "libz.so", "zstd", "zlib"] {
        assert!(commands.contains(&format!("chosen/{chosen}")), "{chosen}:\n{commands}");
    }
}
