//! Corners of interception that only a wrapped program reaches.

use super::{GLIBC, SOURCES, run};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, GLIBC:
        deep_binding_and_small_stacks_see_the_files,
        functions_that_the_loader_finds_see_the_files,
        the_hosts_real_folder_is_not_hidden_by_a_packed_link,
        a_script_for_the_hosts_shell_has_its_whole_folder,
        origin_never_leads_to_a_library_beside_the_app,
        a_relative_trace_stays_one_file,
    );
}

fn deep_binding_and_small_stacks_see_the_files(dir: &Scratch) {
    let script = format!(
        r#"programs='{SOURCES}/../intercept/programs'; bash "$programs/binding.sh" $PWD/share cc; mv tree share
           cc -no-pie "-DAT=\"$PWD/share\"" "$programs/binding.c" -o game; wrap game $PWD/share; rm -r share
           LD_LIBRARY_PATH=host root/app"#
    );
    assert_eq!(run(dir, &script), "deep 1 1 deep 1 1 deep 1 1 needs 111 own folder 1");
}

fn functions_that_the_loader_finds_see_the_files(dir: &Scratch) {
    dir.write("share/a", "a");
    let script = format!(
        r#"programs='{SOURCES}/../intercept/programs'; cc -shared -fPIC "$programs/finder.c" -o finder.so
           cc "-DAT=\"$PWD/share\"" "$programs/handles.c" -o game; wrap game $PWD/share; rm -r share; root/app"#
    );
    assert_eq!(run(dir, &script), "found");
}

fn the_hosts_real_folder_is_not_hidden_by_a_packed_link(dir: &Scratch) {
    dir.write("usr/lib/packed", "packed");
    let said = run(
        dir,
        "probe game; ln -s usr/lib lib; wrap game $PWD/lib/packed; root/app link $PWD/lib
         rm -r lib usr; root/app link $PWD/lib; mkdir lib; echo hosts > lib/own
         root/app link $PWD/lib read $PWD/lib/own read $PWD/lib/packed",
    );
    assert_eq!(said, "usr/lib usr/lib Invalid argument hosts packed");
}

fn a_script_for_the_hosts_shell_has_its_whole_folder(dir: &Scratch) {
    dir.write("tool/bin/run", "#!/bin/sh\n. \"${0%/*}/../share/words\"\n");
    dir.write("tool/share/words", "echo sourced\n");
    let script = "probe game; chmod +x tool/bin/run; wrap game $PWD/tool; rm -r tool; root/app exec $PWD/tool/bin/run";
    assert_eq!(run(dir, script), "sourced");
}

fn origin_never_leads_to_a_library_beside_the_app(dir: &Scratch) {
    let said = run(
        dir,
        "probe game; library own.so -DTEXT=own; wrap game own.so; library root/other.so -DTEXT=stranger
         root/app load '$ORIGIN/own.so' load '$ORIGIN/other.so'",
    );
    assert!(said.starts_with("own ") && said.contains("other.so: cannot open"), "{said}");
}

fn a_relative_trace_stays_one_file(dir: &Scratch) {
    let said = run(
        dir,
        "probe game; wrap game /bin/sh; mkdir below
         INGRAIN_TRACE=trace root/app system 'cd below; /proc/ingrain/game read absent' > log
         ls below; grep -c 'missing.absent' trace",
    );
    assert_eq!(said, "1");
}
