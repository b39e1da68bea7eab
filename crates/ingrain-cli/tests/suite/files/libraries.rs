//! Libraries that we did not write read from a bundle: SDL, and each recipe in docs/files.md.

use super::{SOURCES, STRICT};
use crate::support::{Scratch, Suite, cases};

const FONT: &str = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf";

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux cc sdl2-config": sdl_2_loads_a_picture);
    cases!(suite, "host:linux cc sdl3-current": sdl_3_loads_a_picture);
    cases!(suite, "host:linux cc /usr/include/stb/stb_image.h": the_recipe_for_stb_works);
    let needs = format!("host:linux cc /usr/include/freetype2 {FONT}");
    suite.add("files::libraries::the_recipe_for_freetype_works", &needs, the_recipe_for_freetype_works);
    cases!(suite, "host:linux cc sqlite3 /usr/include/sqlite3.h": the_recipe_for_sqlite_works);
    cases!(suite, "host:linux cc msgfmt localedef gzip /usr/share/i18n/locales/de_DE": the_recipe_for_gettext_works);
}

/// 64 by 32 pixels of one grey.
fn write_picture(dir: &Scratch) {
    let fields = [6198u32, 0, 54, 40, 64, 32, 24 << 16 | 1, 0, 6144, 0, 0, 0, 0].map(u32::to_le_bytes);
    dir.write("tree/wall.bmp", [b"BM", fields.as_flattened(), &[99; 6144]].concat());
}

fn build_and_run(dir: &Scratch, arguments: &str) -> String {
    dir.sh(&format!(
        "ingrain pack tree -o assets.o --compress gzip --standalone; ingrain runtime .
         cc {STRICT} -I. ingrain_{{fs,inflate}}.c assets.o {arguments}; HOME=$PWD XDG_CACHE_HOME= LOCPATH=$PWD LC_ALL=de_DE ./a.out"
    ))
}

fn sdl_2_loads_a_picture(dir: &Scratch) {
    write_picture(dir);
    build_and_run(dir, &format!("-DSDL_HEADER='<SDL.h>' '{SOURCES}/sdl.c' $(sdl2-config --cflags --libs)"));
}

/// `sdl3-current` prints the flags for the copy that `.ci/install` fetched.
fn sdl_3_loads_a_picture(dir: &Scratch) {
    write_picture(dir);
    build_and_run(dir, &format!("-DSDL_HEADER='<SDL3/SDL.h>' '{SOURCES}/sdl.c' $(sdl3-current)"));
}

/// Runs a program that includes the first block under the manual's heading as `recipe.inc`.
fn run_recipe(dir: &Scratch, heading: &str, program: &str, flags: &str) -> String {
    let manual = std::fs::read_to_string(Scratch::repository().join("docs/files.md")).unwrap();
    let (_, section) = manual.split_once(&format!("\n### {heading}")).unwrap();
    let recipe = section.split_once("```c\n").unwrap().1.split_once("```").unwrap().0;
    dir.write("recipe.inc", recipe);
    build_and_run(dir, &format!("'{SOURCES}/programs/{program}' {flags}"))
}

fn the_recipe_for_stb_works(dir: &Scratch) {
    write_picture(dir);
    assert_eq!(run_recipe(dir, "stb_image", "stb.c", "-lstb"), "64 32 99");
}

fn the_recipe_for_freetype_works(dir: &Scratch) {
    dir.sh(&format!("mkdir tree; cp {FONT} tree/font.ttf"));
    assert_eq!(run_recipe(dir, "FreeType", "freetype.c", "-I/usr/include/freetype2 -lfreetype"), "DejaVu Sans 0");
}

fn the_recipe_for_sqlite_works(dir: &Scratch) {
    dir.sh("mkdir tree; sqlite3 tree/items.db 'create table items(price); insert into items values (40), (2)'");
    assert_eq!(run_recipe(dir, "SQLite", "sqlite.c", "-lsqlite3"), "42");
}

fn the_recipe_for_gettext_works(dir: &Scratch) {
    dir.write("de.po", "msgid \"Hello\"\nmsgstr \"Hallo\"\n");
    dir.sh("mkdir -p tree/locale/de/LC_MESSAGES; msgfmt de.po -o tree/locale/de/LC_MESSAGES/mygame.mo
        localedef -i de_DE -f ISO-8859-1 ./de_DE");
    assert_eq!(run_recipe(dir, "gettext", "gettext.c", ""), "Hallo");
}
