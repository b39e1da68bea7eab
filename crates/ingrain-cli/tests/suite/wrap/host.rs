//! The ways in which one-file programs are known to fail on another machine.

use super::{GLIBC, SOURCES, run};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    let needs = &format!("{GLIBC} ldd");
    cases!(suite, needs:
        the_hosts_c_library_serves_unless_it_is_older,
        the_packed_c_library_resolves_names_with_no_module_of_the_hosts,
    );
    let needs = &format!("{GLIBC} /usr/lib/locale/C.utf8");
    cases!(suite, needs: iconv_and_utf8_need_nothing_of_the_hosts);
    cases!(suite, GLIBC:
        the_hosts_programs_see_nothing_of_us,
        a_driver_gets_the_newer_of_a_library_that_is_packed_too,
        an_absent_driver_gives_one_line,
        it_runs_where_every_writable_folder_is_noexec,
        a_daemon_that_closes_all_and_changes_user_keeps_its_files,
        a_damaged_cache_is_mended,
    );
    let needs = &format!("{GLIBC} /usr/bin/openssl");
    cases!(suite, needs: openssl_finds_the_hosts_certificates);
}

/// Gives `root` this machine's loader and C library, as if they were release `$1`.
const HOST_PAIR: &str = r#"host_pair() {
    for file in $(ldd game | grep -o '/[^ ]*'); do
        mkdir -p root${file%/*}; LC_ALL=C sed "s/release version 2\.[0-9][0-9]/release version $1/" $file > root$file
        chmod +x root$file
    done
}"#;

fn the_hosts_c_library_serves_unless_it_is_older(dir: &Scratch) {
    let script = "probe game; wrap game /bin/sh; whose() { bare system 'while read -r line; do case $line in
            *memfd:libc.so*) echo packed; exit;; */libc.so*) echo hosts; exit;; esac; done < /proc/self/maps' | sed -n 1p; }
        whose; host_pair 2.99; whose; host_pair 2.33; whose";
    assert_eq!(run(dir, &format!("{HOST_PAIR}\n{script}")), "packed hosts packed");
}

fn the_packed_c_library_resolves_names_with_no_module_of_the_hosts(dir: &Scratch) {
    dir.write("root/etc/nsswitch.conf", "passwd: alien files\nhosts: alien files\n");
    dir.write("root/etc/passwd", "ada:x:4242:4242::/home/ada:/bin/sh\n");
    dir.write("root/etc/hosts", "192.0.2.7 printer\n");
    let script = format!(
        "{HOST_PAIR}
         probe game -DWITH_NAMES; wrap game; host_pair 2.31; mkdir -p root/usr/lib
         cc -Wall -shared -fPIC '{SOURCES}/name_service.c' -o root/usr/lib/libnss_alien.so.2
         bare account ada host printer
         host_pair 2.99; (bare account ada || echo $?) 2> /dev/null"
    );
    // With the host's own pair, its module is loaded as it would be for the original.
    assert_eq!(run(dir, &script), "/home/ada 192.0.2.7 134");
}

fn iconv_and_utf8_need_nothing_of_the_hosts(dir: &Scratch) {
    dir.write("root/usr/lib/locale/locale-archive", "the data of another release");
    let said = run(
        dir,
        "probe game -DWITH_TEXT; wrap game; bare LANG=de_DE.UTF-8 convert KOI8-R charset -; bare LANG=C.UTF-8 charset -
         mkdir root/tmp; bare LANG=de_DE.UTF-8 convert KOI8-R charset -; bare LANG=C.UTF-8 charset -
         printf '\\344' > root/text; wrap /usr/bin/iconv; bare -f KOI8-R -t UTF-8 /text",
    );
    assert_eq!(said, "cannot convert UTF-8 UTF-8 Д UTF-8 UTF-8 Д");
}

fn the_hosts_programs_see_nothing_of_us(dir: &Scratch) {
    dir.write(
        "look",
        "env | grep -v ^_= | sort; ls /proc/self/fd; grep -E '^(Sig[BI]|NoNew|Seccomp)' /proc/self/status; ulimit -a",
    );
    let script = "probe game; wrap game; export LD_LIBRARY_PATH=/nowhere; trap '' USR1
        for how in 'exec /bin/sh look' 'exec /proc/self/exe exec /bin/sh look'; do
            ./game $how 7< look > disk; root/app $how 7< look > wrapped; diff disk wrapped
        done
        grep -c nowhere wrapped";
    assert_eq!(run(dir, script), "1");
}

fn a_driver_gets_the_newer_of_a_library_that_is_packed_too(dir: &Scratch) {
    dir.write("1.map", "V1 { global: *; };");
    dir.write("2.map", "V1 { global: *; }; V2 {} V1;");
    let said = run(
        dir,
        "shared() { library $1 -DFUNCTION=inner -DTEXT=$2 -Wl,-soname,libshared.so.1 ${3:+-Wl,--version-script=$3}; }
         shared own/libshared.so.1 packed 1.map; library own/libGL.so.1 -DINNER=inner own/libshared.so.1
         probe game -Wl,--no-as-needed own/libshared.so.1; install -D own/libGL.so.1 host/libdriver.so
         try() { LD_LIBRARY_PATH=$PWD/host root/app load libdriver.so; }
         wrap game --library-path own --host libdriver.so
         shared host/libshared.so.1 newer 2.map; try; shared host/libshared.so.1 same 1.map; try
         shared own/libshared.so.1.9 packed 1.map; ln -sf libshared.so.1.9 own/libshared.so.1
         wrap game --library-path own --host libdriver.so
         shared host/libshared.so.1.10 later 1.map; ln -sf libshared.so.1.10 host/libshared.so.1; try
         wrap game --library-path own; try",
    );
    // The last has no library of the host's that is known to need it.
    assert_eq!(said, "newer packed later packed");
}

fn an_absent_driver_gives_one_line(dir: &Scratch) {
    let said = run(
        dir,
        "library libcuda.so.1 -DTEXT=driver -Wl,-soname,libcuda.so.1; probe game -DWITH_LIBRARY ./libcuda.so.1
         wrap game; bare call - 2> said || echo $?; wc -l < said; grep -o libcuda.so.1 said
         install -D libcuda.so.1 root/usr/lib/libcuda.so.1; bare call -",
    );
    assert_eq!(said, "127 1 libcuda.so.1 driver");
}

fn it_runs_where_every_writable_folder_is_noexec(dir: &Scratch) {
    let said = run(
        dir,
        "probe game; library plugin.so -DTEXT=loaded; wrap game plugin.so; mkdir root/tmp
         bare NOEXEC=1 HOME=/tmp load ^/plugin.so exec ^/game load ^/plugin.so",
    );
    assert_eq!(said, "loaded loaded");
}

/// Only root can change user, so for anyone else this tries the descriptors alone.
fn a_daemon_that_closes_all_and_changes_user_keeps_its_files(dir: &Scratch) {
    dir.write("data", "packed");
    let said = run(
        dir,
        "probe game; library plugin.so -DTEXT=loaded; wrap game data plugin.so; mkdir root/tmp
         bare AS_ROOT=1 read ^/data daemon - user 4242 read ^/data load ^/plugin.so daemon - exec ^/game read ^/data",
    );
    assert_eq!(said, "packed ordinary packed loaded packed");
}

fn a_damaged_cache_is_mended(dir: &Scratch) {
    let said = run(
        dir,
        "probe game; wrap game; root/app say first; chmod -R u+w cache
         for file in $(find cache -type f -size +1); do head -c $(stat -c %s $file) /dev/zero > $file; done
         root/app say second; rm -r cache; for n in 1 2 3 4; do root/app say together > $n & done; wait; cat 1 2 3 4",
    );
    assert_eq!(said, "first second together together together together");
}

/// The root has its authorities where Fedora does.
fn openssl_finds_the_hosts_certificates(dir: &Scratch) {
    let said = run(
        dir,
        "/usr/bin/openssl req -x509 -newkey ed25519 -nodes -subj /CN=ours -keyout key -out root/ours.pem 2> /dev/null
         wrap /usr/bin/openssl; bare verify /ours.pem &> /dev/null || echo untrusted
         install -D root/ours.pem root/etc/pki/tls/certs/ca-bundle.crt; bare verify /ours.pem",
    );
    assert_eq!(said, "untrusted /ours.pem: OK");
}
