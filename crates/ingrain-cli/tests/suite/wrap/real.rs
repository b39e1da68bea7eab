//! Debian's own programs. Each does a job twice, from the disk and wrapped in a root with nothing else.

use super::{SOURCES, run};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    let slow = "host:linux-x86_64 glibc:2.34 cc env:INGRAIN_SLOW_TESTS";
    let needs = &format!("{slow} /usr/lib/git-core/git-upload-pack");
    cases!(suite, needs: git_clones_commits_and_logs);
    let needs = &format!("{slow} /usr/lib/python3.11");
    cases!(suite, needs: python_has_its_c_modules_and_its_children);
    let needs = &format!("{slow} /usr/share/perl/5.36");
    cases!(suite, needs: perl_loads_its_xs_modules);
    let needs = &format!("{slow} /usr/bin/curl");
    cases!(suite, needs: curl_reads_a_file_and_lists_its_libraries);
    let needs = &format!("{slow} /usr/lib/gcc/x86_64-linux-gnu/12/cc1");
    cases!(suite, needs: gcc_compiles_and_links_a_program);
    let needs = &format!("{slow} /usr/include/SDL2/SDL.h");
    cases!(suite, needs: an_sdl_program_draws_its_picture);
}

/// `job` runs the program as `app`, in a writable folder. Both runs must print the same, which is returned.
#[track_caller]
fn compare(dir: &Scratch, program: &str, inputs: &str, job: &str) -> String {
    let variables = "PATH=/usr/bin:/bin LANG=C.UTF-8 TZ=UTC SDL_VIDEODRIVER=dummy";
    let from_disk = run(
        dir,
        &format!(
            "mkdir -p work; cp -r work root/work; cd work; app() {{ env -i {variables} {program} \"$@\"; }}; {job}"
        ),
    );
    let wrapped = run(
        dir,
        &format!(
            "wrap {program} {inputs}; top=$PWD; chmod -R a+rwX root/work; cd root/work
             app() {{ (cd $top; bare {variables} \"$@\"); }}; {job}"
        ),
    );
    assert_eq!(wrapped, from_disk);
    wrapped
}

fn git_clones_commits_and_logs(dir: &Scratch) {
    let job = "git() { app -c user.name=Ada -c user.email=ada@example.org -c init.defaultBranch=main \"$@\"; }
        git init -q first; echo one > first/a; git -C first add a; git -C first commit -q -m 'Añade a'
        git clone -q --no-local first second; echo two >> second/a; git -C second commit -q -am Second
        git -C second gc -q; git -C second log --format='%T %s' --encoding=ISO-8859-15 | od -An -tx1 | md5sum
        git -C second submodule status; git -C second -c alias.hello='!echo hello' hello; ls first/.git/hooks | wc -l
        git -C second log --format=%s; git ls-remote http:// 2>&1 | head -c 6 || :";
    let inputs = "/usr/lib/git-core /usr/share/git-core /bin/sh /usr/bin/{basename,sed,uname} --exclude '*{imap,daemon,backend,shell,push,fetch,scalar}'";
    std::fs::create_dir_all(dir.path("root/tmp")).unwrap();
    assert!(compare(dir, "/usr/bin/git", inputs, job).ends_with("hello 13 Second Añade a fatal:"));
}

fn python_has_its_c_modules_and_its_children(dir: &Scratch) {
    dir.write("work/job.py", include_str!("job.py"));
    let inputs = "/usr/lib/python3.11 --exclude 'config-*' --exclude '{test,lib2to3,idlelib,tkinter,pydoc_data}'";
    assert!(compare(dir, "/usr/bin/python3", inputs, "app job.py").ends_with("child 42 forked 9 spawned 9"));
}

fn perl_loads_its_xs_modules(dir: &Scratch) {
    let inputs = "/usr/lib/x86_64-linux-gnu/{perl-base,perl/5.36} /usr/share/perl/5.36 --exclude '{CORE,unicore,Unicode,CPAN,pod}'";
    let job = r#"app -MPOSIX -MDigest::SHA=sha1_hex -MList::Util=sum -MStorable=dclone -MFile::Temp -e '
        print floor(2.5), " ", sha1_hex("a"), " ", sum(@{dclone([1, 2])}), "\n"; $| = 1; system($^X, "-e", "print 7")'"#;
    assert_eq!(compare(dir, "/usr/bin/perl", inputs, job), "2 86f7e437faa5a7fce15d1ddcb9eaeaea377667b8 3 7");
}

fn curl_reads_a_file_and_lists_its_libraries(dir: &Scratch) {
    dir.write("work/page", "page\n");
    assert!(
        compare(dir, "/usr/bin/curl", "--exclude gconv", "app --version; app -s file:///proc/self/cwd/page")
            .ends_with("page")
    );
}

fn gcc_compiles_and_links_a_program(dir: &Scratch) {
    dir.write("work/library.c", include_str!("library.c"));
    dir.write("work/probe.c", include_str!("probe.c"));
    let (own, system) = ("/usr/lib/gcc/x86_64-linux-gnu/12", "/usr/lib/x86_64-linux-gnu");
    let inputs = format!(
        "/usr/bin/{{as,ld}} {own}/{{cc1,collect2,lto-wrapper,liblto_plugin.so,libgcc*,crt*,include}} \
         {system}/{{{{Scrt1,crti,crtn}}.o,libc.so,libc_nonshared.a,libgcc_s.so.1}} \
         /usr/include/{{*.h,asm-generic,linux/{{limits,errno,falloc,stat,types,posix_types,stddef,close_range}}.h}} \
         /usr/include/x86_64-linux-gnu/{{asm,bits,gnu,sys}} --compress none"
    );
    let job = "app -DWITH_LIBRARY -DTEXT=compiled probe.c library.c -o made; md5sum made; ./made call -";
    assert!(compare(dir, "/usr/bin/gcc", &inputs, job).ends_with("compiled"));
}

fn an_sdl_program_draws_its_picture(dir: &Scratch) {
    dir.sh(&format!("mkdir game; cc -Wall '{SOURCES}/picture.c' -lSDL2 -o game/game; game/game save"));
    let program = dir.path("game/game").canonicalize().unwrap();
    let picture = format!("'{}.bmp' --exclude gconv", program.display());
    assert_eq!(compare(dir, &program.display().to_string(), &picture, "app"), "dummy ff2060a0");
}
