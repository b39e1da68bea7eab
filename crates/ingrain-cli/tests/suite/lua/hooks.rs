//! Which file a script gets, where the bundle and the disk, or two folders, both have one.

use super::versions::{self, Version, versioned_cases};
use crate::support::{Scratch, Suite};

pub fn register(suite: &mut Suite) {
    versioned_cases!(suite, versions::all(), "":
        the_disk_wins_in_the_working_folder_but_not_for_code_or_beside_the_program,
        modules_are_found_in_the_order_of_package_path,
    );
    #[cfg(feature = "lua")]
    crate::support::cases!(suite, "host:linux cc /usr/include/lua5.4/lfs.h":
        the_working_folder_lists_packed_data_and_no_packed_code,
        a_state_that_a_module_makes_has_the_bundle,
    );
}

fn the_disk_wins_in_the_working_folder_but_not_for_code_or_beside_the_program(dir: &Scratch, lua: &Version) {
    dir.write("src/main.lua", include_str!("scripts/winners.lua"));
    dir.write("src/only.txt", "kept");
    for (folder, whose) in [("src", "packed"), ("work", "user's"), ("opt", "stranger's")] {
        dir.write(format!("{folder}/data.txt"), whose);
        dir.write(format!("{folder}/code.lua"), format!("return {whose:?}"));
    }
    lua.write_launcher(dir);
    dir.sh("ingrain lua src/main.lua src --launcher launcher --isolated --hook-io -o opt/app");
    assert_eq!(dir.sh("cd work; ../opt/app"), "user's\tuser's\tpacked\npacked\tpacked\t13\n13\t13\tkept\n");
}

fn modules_are_found_in_the_order_of_package_path(dir: &Scratch, lua: &Version) {
    dir.write("src/main.lua", include_str!("scripts/path_order.lua"));
    dir.write("src/codec.lua", "return 'top'");
    dir.write("src/patched/codec.lua", "return 'patched'");
    let expected = dir.sh(&format!("cd src; {} main.lua", lua.interpreter()));
    assert_eq!(expected, "patched top top patched patched ");
    lua.write_launcher(dir);
    for flag in ["", "--isolated"] {
        let said = dir.sh(&format!("ingrain lua src/main.lua --launcher launcher {flag} -o app; $PWD/app"));
        assert_eq!(said, expected, "{flag}");
    }
}

#[cfg(feature = "lua")]
fn the_working_folder_lists_packed_data_and_no_packed_code(dir: &Scratch) {
    dir.write("src/tool", include_str!("scripts/top.lua"));
    for path in ["src/lib/a.lua", "src/b.lua", "src/pages/deep/c.html", "src/d.txt", "work/d.txt", "work/e.lua"] {
        dir.write(path, "");
    }
    dir.sh(
        "ingrain lua src/tool src lfs.so=/usr/lib/$(cc -print-multiarch)/lua/5.4/lfs.so --isolated --hook-io -o app",
    );
    assert_eq!(dir.sh("cd work; ../app"), ". .. d.txt e.lua pages\n");
}

#[cfg(feature = "lua")]
fn a_state_that_a_module_makes_has_the_bundle(dir: &Scratch) {
    dir.write("src/main.lua", include_str!("scripts/states.lua"));
    dir.write("src/word.lua", "return 'packed '");
    dir.write("src/data.txt", "data ");
    dir.write("stranger.lua", "");
    dir.write("states.c", include_str!("modules/states.c"));
    dir.sh("cc -shared -fPIC -I/usr/include/lua5.4 states.c -o src/states.so
            ingrain lua src/main.lua src --isolated --hook-io -o app");
    assert_eq!(dir.sh("./app"), "packed data false\t1\npacked \t2\n4\t4\n");
}
