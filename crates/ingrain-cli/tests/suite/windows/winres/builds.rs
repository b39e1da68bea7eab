//! `ingrain_winres()` in CMake, and `Build::winres` in Cargo.

use super::toolchain::BFD;
use super::{TOOLS, merged_resources, show, write_inputs};
use crate::support::{Scratch, Suite, cases, programs};

const MINGW: &str = "-DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc -DCMAKE_RC_COMPILER=x86_64-w64-mingw32-windres";
/// There is no SDK here, so the programs are linked with no library.
const MSVC: &str = "-DCMAKE_C_COMPILER_TARGET=x86_64-pc-windows-msvc -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY \
    -DCMAKE_C_STANDARD_LIBRARIES= -DCMAKE_RC_COMPILER=llvm-rc-19 -DCMAKE_MT=llvm-mt-19 -DCMAKE_LINKER=lld-link-19";

pub fn register(suite: &mut Suite) {
    let builds = [
        ("mingw_and_make", MINGW.to_owned(), "build"),
        ("mingw_and_several_configurations", format!("{MINGW} -G 'Ninja Multi-Config'"), "build/Debug"),
        (
            "clang_cl_and_make",
            format!("{MSVC} -DCMAKE_C_COMPILER=$PWD/clang-cl -DCMAKE_C_FLAGS=/Zl -DCMAKE_AR=$(command -v llvm-lib-19)"),
            "build",
        ),
        ("clang_and_ninja", format!("{MSVC} -DCMAKE_C_COMPILER=clang-19 -G Ninja"), "build"),
    ];
    for (name, flags, folder) in builds {
        let name = format!("{}::cmake_links_the_resources_and_follows_the_icon::{name}", module_path!());
        suite.add(
            &name,
            &format!("{TOOLS} cmake make ninja llvm-ar-19 llvm-lib-19 llvm-mt-19 llvm-ranlib-19"),
            move |dir| {
                cmake_links_the_resources_and_follows_the_icon(dir, &flags, folder);
            },
        );
    }
    cases!(suite, "host:linux cc cmake make": cmake_does_nothing_for_other_systems_and_refuses_misuse);

    let tools = std::env::var("INGRAIN_TOOLS").unwrap_or("/INGRAIN_TOOLS".into());
    let sysroot = format!("{tools}/windows-std-{}", env!("CARGO_PKG_RUST_VERSION"));
    let name = concat!(module_path!(), "::cargo_links_the_resources_for_windows_alone");
    suite.add(name, &format!("{TOOLS} cargo {tools}"), move |dir| {
        cargo_links_the_resources_for_windows_alone(dir, &sysroot)
    });
}

const PREAMBLE: &str = "cmake_minimum_required(VERSION 3.21)
    project(test VERSION 4.5.6 LANGUAGES C)
    find_package(ingrain REQUIRED)\n";
const CONFIGURE: &str = "cmake -B build -Dingrain_DIR=$PWD/package/cmake";

fn cmake_links_the_resources_and_follows_the_icon(dir: &Scratch, flags: &str, folder: &str) {
    let project = r#"enable_language(RC)
        add_executable(app main.c own.rc)
        ingrain_winres(app ICON "my icon=1" MANIFEST app.manifest
                       INFO "Comments=\"A\"; © --b" "CompanyName=It's" ProductVersion=7 OriginalFilename=$<TARGET_FILE_NAME:app>)
        add_library(plugin SHARED main.c)
        set_property(TARGET plugin PROPERTY PREFIX "")
        add_subdirectory(sub)"#;
    write_inputs(dir);
    dir.write("CMakeLists.txt", format!("{PREAMBLE}{project}"));
    dir.write("sub/CMakeLists.txt", "ingrain_winres(plugin MANIFEST ../app.manifest)");
    dir.write("own.rc", "mine RCDATA { \"kept\" }\n");
    dir.write("main.c", include_str!("entry_points.c"));
    dir.sh(&format!(
        "ingrain runtime package; cp app.ico 'my icon=1'; ln -s $(command -v clang-19) clang-cl
         {CONFIGURE} -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_MSVC_RUNTIME_LIBRARY= -DCMAKE_C_FLAGS_DEBUG= \
             -DCMAKE_EXE_LINKER_FLAGS_DEBUG= -DCMAKE_SHARED_LINKER_FLAGS_DEBUG= {flags} 2>&1
         cmake --build build 2>&1"
    ));
    let app = format!("{folder}/app.exe");
    assert_eq!(
        show(dir, &format!("{app} icon numbers Comments CompanyName OriginalFilename manifest")),
        "icon: 1 ff0000 00ff00\nnumbers: 4.5.6.0 7.0.0.0 app\nComments: \"A\"; © --b\nCompanyName: It's\n\
         OriginalFilename: app.exe\nmanifest: 1\n"
    );
    let resources = merged_resources(dir, &app);
    assert!(resources.contains("/10/MINE/1033"));
    assert!(resources.ends_with(&dir.sh("sha256sum app.manifest | cut -c-64")));
    assert_eq!(dir.try_wine(&app).0, Some(7));
    assert_eq!(
        show(dir, &format!("{folder}/plugin.dll numbers manifest")),
        "numbers: 4.5.6.0 4.5.6.0 dll\nmanifest: 2\n"
    );

    assert!(!dir.sh("cmake --build build").contains("Windows resources"));
    dir.sh("cp app.png 'my icon=1' && cmake --build build 2>&1");
    assert_eq!(show(dir, &format!("{app} icon")), "icon: 1 0000ff 0000ff\n");
}

fn cmake_does_nothing_for_other_systems_and_refuses_misuse(dir: &Scratch) {
    let write_project =
        |lines: &str| dir.write("CMakeLists.txt", format!("{PREAMBLE}add_executable(app main.c)\n{lines}"));
    dir.write("main.c", programs::EMPTY);
    write_project("ingrain_winres(app ICON absent.ico)");
    dir.sh(&format!("ingrain runtime package; {CONFIGURE}; cmake --build build; build/app"));

    let faults = [
        ("ingrain_winres(app app.ico)", "Use ingrain_winres("),
        ("add_library(part STATIC main.c)\ningrain_winres(part)", "neither a program nor a DLL"),
        ("ingrain_winres(app)\ningrain_winres(app)", "already has its resources"),
        ("ingrain_winres(app INFO \"Comments=a\\n--dll\")", "holds a line end"),
    ];
    for (lines, cause) in faults {
        write_project(&format!("set(WIN32 TRUE)\n{lines}"));
        let output = dir.try_sh(CONFIGURE);
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
}

const BUILD_SCRIPT: &str = r#"fn main() -> ingrain::Result<()> {
    let mut winres = ingrain::Winres::default();
    winres.icon = Some("app.ico".into());
    winres.manifest = Some("app.manifest".into());
    winres.info.push(("FileDescription".into(), "A test".into()));
    ingrain::Build::winres(&winres)?;
    winres.dll = true;
    ingrain::Build::winres(&winres)
}
"#;

/// For Windows it has no `std`, which would need the SDK's libraries.
const CRATE: &str = r#"#![cfg_attr(windows, no_std, no_main)]
#[cfg(windows)]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }
#[unsafe(export_name = "start")]
pub fn main() {}
"#;

fn cargo_links_the_resources_for_windows_alone(dir: &Scratch, sysroot: &str) {
    write_inputs(dir);
    let top = Scratch::repository().display();
    let package = format!(
        "[package]\nname = 'icons'\nversion = '1.2.3-beta'\nedition = '2024'\n\
         [lib]\nname = 'icons_dll'\ncrate-type = ['cdylib']\n\
         [build-dependencies]\ningrain = {{ path = '{top}/crates/ingrain' }}\n[profile.dev]\npanic = 'abort'\ndebug = false\n"
    );
    dir.write("Cargo.toml", package);
    dir.write("build.rs", BUILD_SCRIPT);
    dir.write("src/main.rs", CRATE);
    dir.write("src/lib.rs", CRATE);
    // The workspace's lock file names versions that are already on this machine.
    let target = concat!(env!("CARGO_TARGET_TMPDIR"), "/cargo");
    let cargo = format!("cargo build -q --offline --target-dir '{target}'");
    dir.sh(&format!("cp '{top}/Cargo.lock' . && {cargo} && '{target}/debug/icons'"));

    let for_msvc = format!(
        "CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS=\"--sysroot $(echo {sysroot}*) -Clinker=lld-link-19 \
             -Clink-arg=/nodefaultlib -Clink-arg=/entry:start -Clink-arg=/subsystem:console\" {cargo} --target x86_64-pc-windows-msvc
         cp '{target}'/x86_64-pc-windows-msvc/debug/icons{{.exe,_dll.dll}} ."
    );
    dir.sh(&for_msvc);
    let questions = "icon numbers ProductName FileDescription FileVersion manifest";
    let expected = "icon: 1 ff0000 00ff00\nnumbers: 1.2.3.0 1.2.3.0 app\nProductName: icons\nFileDescription: A test\n\
                    FileVersion: 1.2.3-beta\nmanifest: 1\n";
    assert_eq!(show(dir, &format!("icons.exe {questions}")), expected);
    assert_eq!(show(dir, "icons_dll.dll numbers manifest"), "numbers: 1.2.3.0 1.2.3.0 dll\nmanifest: 2\n");

    // There is no Rust library for MinGW here, so the script is run as Cargo would, and its object linked by hand.
    let directives = dir.sh(&format!(
        "CARGO_CFG_TARGET_OS=windows CARGO_CFG_TARGET_ENV=gnu TARGET=x86_64-pc-windows-gnu OUT_DIR=. \
         CARGO_PKG_NAME=icons CARGO_PKG_VERSION=1.2.3-beta $(ls -t '{target}'/debug/build/icons-*/build-script-build | sed -n 1p)"
    ));
    let object = directives.lines().find_map(|line| line.strip_prefix("cargo::rustc-link-arg-bins=")).unwrap();
    dir.write("main.c", programs::NO_LIBC);
    BFD.compile(dir, "");
    dir.sh(&BFD.link(&format!("main.o {object}"), "gnu.exe"));
    assert_eq!(show(dir, &format!("gnu.exe {questions}")), expected);

    dir.sh(&format!("cp app.png app.ico; {for_msvc}"));
    assert_eq!(show(dir, "icons.exe icon"), "icon: 1 0000ff 0000ff\n");
}
