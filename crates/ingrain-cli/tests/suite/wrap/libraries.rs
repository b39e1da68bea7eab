//! Finding libraries as the loader does.

use super::{GLIBC, run, script};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, GLIBC:
        one_beside_the_inputs_widens_their_folder,
        the_search_follows_the_loaders_order,
        those_with_no_soname_load_once,
        a_plug_in_brings_its_own,
        the_loaders_variables_may_name_packed_ones,
        a_missing_one_is_refused_with_its_user,
        an_update_of_one_takes_effect,
    );
    let needs = &format!("{GLIBC} sanitizers:cc");
    cases!(suite, needs: the_address_sanitizer_stays_the_first);
}

fn one_beside_the_inputs_widens_their_folder(dir: &Scratch) {
    let said = run(
        dir,
        r"library out/lib/libone.so.1.0 -DTEXT=one -Wl,-soname,libone.so.1; ln -s libone.so.1.0 out/lib/libone.so.1
          probe out/bin/game -DWITH_LIBRARY out/lib/libone.so.1 '-Wl,-rpath,$ORIGIN/../lib'
          wrap out/bin/game; ingrain cat root/app lib/libone.so.1 | cmp - out/lib/libone.so.1.0
          bare call - where - name - load libone.so.1
          wrap out/bin/game out/lib; bare call - list ^/../lib",
    );
    let expected = "one /proc/ingrain/bin/../lib/libone.so.1 /proc/ingrain/bin/game one one libone.so.1,libone.so.1.0,";
    assert_eq!(said, expected);
}

/// Each is compared with the loader's own choice.
fn the_search_follows_the_loaders_order(dir: &Scratch) {
    let said = run(
        dir,
        r#"for place in named variable flag; do library $place/libinner.so -DFUNCTION=inner -DTEXT=$place -Wl,-soname,libinner.so; done
           library named/libouter.so -DINNER=inner -Lnamed -linner -Wl,-soname,libouter.so
           mkdir wrong; echo 'not a library' > wrong/libinner.so
           link="-DWITH_LIBRARY -Lnamed -louter -Wl,-rpath,$PWD/named"
           probe old $link -Wl,--disable-new-dtags; probe new $link -Wl,--enable-new-dtags
           export LD_LIBRARY_PATH=$PWD/variable
           for program in old new; do ./$program call -; wrap $program; bare call -; done
           wrap old --library-path wrong --library-path flag; bare call -; root/app call -"#,
    );
    assert_eq!(said, "named named variable variable flag flag");
}

fn those_with_no_soname_load_once(dir: &Scratch) {
    dir.write("versions", "V1 { global: *; };");
    let said = run(
        dir,
        r"library libinner.so -DFUNCTION=inner -DTEXT=inner -Wl,--version-script=versions
          library libouter.so -DINNER=inner -L. -linner '-Wl,-rpath,$ORIGIN' -Wl,--version-script=versions
          probe game -DWITH_LIBRARY -L. -louter '-Wl,-rpath,$ORIGIN'; probe named -DWITH_LIBRARY ./libouter.so
          wrap named; bare call -
          library libself.so -DTEXT=origin '-Wl,-soname,$ORIGIN/libself.so'; probe own -DWITH_LIBRARY libself.so
          wrap own; bare call -
          library plugin.so -DINNER=inner -L. -linner; wrap game plugin.so; rm *.so
          bare call - load ^/libouter.so descriptors - load ^/plugin.so; root/app call -; root/app call -",
    );
    assert_eq!(said, "inner origin inner inner 0,1,2, inner inner inner");
}

fn a_plug_in_brings_its_own(dir: &Scratch) {
    let said = run(
        dir,
        "library deps/libinner.so.1 -DFUNCTION=inner -DTEXT=inner -Wl,-soname,libinner.so.1
         library plugins/one.so -DINNER=inner deps/libinner.so.1 -Wl,-rpath,$PWD/deps
         probe game; wrap game plugins; bare load ^/plugins/one.so
         wrap game plugins --dry-run | grep -c 'libinner.so.1  (needed by plugins/one.so; from .*KiB'",
    );
    assert_eq!(said, "inner 1");
}

fn the_loaders_variables_may_name_packed_ones(dir: &Scratch) {
    let said = run(
        dir,
        "for place in a b; do library $place/libone.so -DTEXT=$place -Wl,-soname,libone.so; done
         library early.so -DTEXT=early; probe game -DWITH_LIBRARY -La -lone
         wrap game a b; bare call -; wrap game a b --env LD_LIBRARY_PATH={app}/b; bare call -
         wrap game a early.so --env LD_PRELOAD={app}/early.so; bare call - variable LD_PRELOAD exec ^/game call -",
    );
    assert_eq!(said, "a b early /proc/ingrain/early.so early");
}

fn the_address_sanitizer_stays_the_first(dir: &Scratch) {
    dir.write("data", "packed");
    let said = run(dir, "probe game -fsanitize=address; wrap game data; root/app read ^/data");
    assert_eq!(said, "packed");
}

fn a_missing_one_is_refused_with_its_user(dir: &Scratch) {
    run(
        dir,
        "library libinner.so -DFUNCTION=inner -DTEXT=inner; library plugins/one.so -DINNER=inner -L. -linner; probe game",
    );
    dir.refuses(&script("ingrain wrap game plugins -o app"), 1, &["plugins/one.so", "libinner.so", "--library-path"]);
    let excluded = "ingrain wrap game plugins --library-path . --exclude libinner.so -o app";
    dir.refuses(&script(excluded), 1, &["libinner.so", "is excluded", "--host"]);
    let said =
        run(dir, "wrap game plugins --library-path .; bare load ^/plugins/one.so; wrap game plugins --exclude one.so");
    assert_eq!(said, "inner");
}

fn an_update_of_one_takes_effect(dir: &Scratch) {
    let said = run(
        dir,
        r"library libone.so -DTEXT=old -Wl,-soname,libone.so; probe game -DWITH_LIBRARY -L. -lone '-Wl,-rpath,$ORIGIN'
          wrap game; root/app call -; library libone.so -DTEXT=new -Wl,-soname,libone.so
          ingrain update root/app libone.so; root/app call -; bare call -
          library libinner.so -DFUNCTION=inner -DTEXT=inner
          library libone.so -DINNER=inner -L. -linner '-Wl,-rpath,$ORIGIN' -Wl,-soname,libone.so",
    );
    assert_eq!(said, "old new new");
    dir.refuses("ingrain update root/app libone.so", 1, &["libinner.so", "not packed", "--add"]);
    dir.refuses("ingrain update root/app libone.so=/etc/passwd", 1, &["not a program or library"]);
    dir.refuses("ingrain update root/app --remove libone.so", 2, &["cannot start without 'libone.so'"]);
    dir.refuses("ingrain update root/app --remove game", 2, &["cannot start without 'game'"]);
    assert_eq!(run(dir, "ingrain update root/app libone.so libinner.so --add; bare call -"), "inner");
}
