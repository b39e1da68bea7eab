//! Every command that writes, under every fault. Afterwards each file is whole: the old one or the new.
//!
//! The commands read `in/` and write `out/`. `old/` is what `out/` holds at the start, and `new/` what
//! an undisturbed run leaves there. strace makes system calls fail, and kills at them.

use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::pack::prose;
use crate::support::{Scratch, Suite, noise, programs};

/// Each command, and the input that it reads the most of.
const COMMANDS: [(&str, &str, Option<&str>); 14] = [
    ("embed", "embed in/data in/main.lua -o out/a.o --depfile out/a.d", Some("in/data")),
    ("embed_dll", "embed in/data -o out/a.dll --target x86_64-pc-windows-msvc", Some("in/data")),
    ("embed_c", "embed in/main.lua -o out/a.c", Some("in/main.lua")),
    ("objres", "objres in/data -o out/a.o", Some("in/data")),
    ("pack", "pack in -o out/a.o", Some("in/data")),
    ("pack_compressed", "pack in --compress zstd -o out/a.a", Some("in/data")),
    ("update", "update out/app data=in/data", Some("in/data")),
    ("update_copy", "update old/app data=in/data -o out/app", Some("in/data")),
    ("inject", "inject out/app BLOB in/data --sentinel-fuse FUSE_OF_THE_TEST --overwrite", Some("in/data")),
    ("lua", "lua in/main.lua in/data -o out/app", Some("in/data")),
    ("extract", "extract all.ingrain -o out", Some("all.ingrain")),
    ("runtime", "runtime out", None),
    ("man", "man out", None),
    ("bundle", "pack in -o out/a.ingrain", Some("in/data")),
];

const STRACE: &str = "strace -f -o /dev/null";

pub fn register(suite: &mut Suite) {
    for (name, arguments, input) in COMMANDS {
        suite.add(&format!("faults::nothing_is_lost::{name}"), "host:linux cc strace", move |dir| {
            let run = Run::prepare(dir, arguments);
            run.a_kill_at_a_call();
            run.a_kill_at_a_random_moment();
            run.a_full_disk_or_a_read_only_folder();
            run.no_short_cuts_threads_or_descriptors();
            run.two_at_once();
            input.inspect(|input| run.an_input_that_shrinks_or_grows(input));
        });
    }
    suite.again_with_ingrain_exe(&["faults::"], |suite| {
        for (name, arguments, _) in COMMANDS {
            suite.add(&format!("faults::nothing_is_lost::{name}"), "host:linux cc strace", move |dir| {
                // Windows would add `.exe` to the Lua program's name.
                let run = Run::prepare(dir, &arguments.replace("in/data -o out/app", "in/data -o out/app.exe"));
                run.a_kill_or_a_full_disk_under_wine();
                run.two_at_once();
            });
        }
    });
}

struct Run<'a> {
    dir: &'a Scratch,
    command: String,
    usual_time: Duration,
}

impl<'a> Run<'a> {
    fn prepare(dir: &'a Scratch, arguments: &str) -> Self {
        dir.write("in/data", [noise(1, 1_500_000), prose(1, 1_500_000)].concat());
        dir.write("in/main.lua", "print 'hello'");
        dir.write("main.c", programs::FUSED);
        for name in ["a.o", "a.a", "a.d", "a.dll", "a.ingrain", "data", "ingrain.1"] {
            dir.write(format!("old/{name}"), "old");
        }
        dir.sh("ingrain pack old/data -o assets.o && cc main.c assets.o -o old/app && ingrain pack in -o all.ingrain");

        let command = format!("ingrain {arguments}");
        dir.sh("cp -r old out");
        let start = Instant::now();
        dir.sh(&command);
        let usual_time = start.elapsed();
        dir.sh("mv out new && cp -r old out && ! diff -rq old new");
        Self { dir, command, usual_time }
    }

    /// Checks that nothing is half written or gone, puts the old files back, and says if the run got to its end.
    ///
    /// A file that replaces another has a passing name for an instant, which only a kill can leave behind.
    #[track_caller]
    fn settle(&self, fault: &str, was_killed: bool) -> bool {
        let strays = if was_killed { "find out -name '.ingrain-*' -delete" } else { "" };
        let verdict = self.dir.sh(&format!(
            "{strays}
             for file in $(cd out && find . -type f) $(cd old && find . -type f); do
                 cmp -s out/$file old/$file || cmp -s out/$file new/$file || echo \"$file is neither old nor new\"
             done
             if diff -rq out new > /dev/null; then echo new; fi
             rm -r out && cp -r old out"
        ));
        assert!(!verdict.contains("neither"), "{fault}: {verdict}");
        verdict == "new\n"
    }

    #[track_caller]
    fn fails(&self, wrapper: &str, cause: &str) {
        self.dir.refuses(&format!("{wrapper} {}", self.command), 1, &[cause]);
        assert!(!self.settle(wrapper, false), "{wrapper}");
    }

    fn a_kill_at_a_call(&self) {
        let mut stopped = 0;
        for call in ["pwrite64", "pwrite64:when=2", "ftruncate", "linkat", "linkat:when=3", "/^rename"] {
            self.dir.try_sh(&format!("{STRACE} -e inject={call}:signal=KILL {}", self.command));
            stopped += usize::from(!self.settle(call, true));
        }
        assert!(stopped >= 3);
    }

    fn a_kill_at_a_random_moment(&self) {
        let words: Vec<_> = self.command.split(' ').collect();
        for share in noise(2, 6) {
            let mut child = self.dir.command(words[0]).args(&words[1..]).stderr(Stdio::null()).spawn().unwrap();
            sleep(self.usual_time * share.into() / 256);
            child.kill().unwrap();
            child.wait().unwrap();
            self.settle("a kill", true);
        }
    }

    fn a_full_disk_or_a_read_only_folder(&self) {
        self.fails(&format!("{STRACE} -e inject=pwrite64,copy_file_range,ioctl:error=ENOSPC"), "No space left");
        self.fails(&format!("{STRACE} -e inject=linkat,/^rename:error=ENOSPC"), "No space left");
        self.fails(&format!("{STRACE} -e inject=linkat,/^rename:error=EROFS"), "Read-only");
        self.fails("ulimit -f 0;", "too large");
    }

    /// Wine writes with `pwrite64` for the program, and for nothing else. Its server does the renames.
    fn a_kill_or_a_full_disk_under_wine(&self) {
        self.dir.try_sh(&format!("{STRACE} -e inject=pwrite64:signal=KILL {}", self.command));
        assert!(!self.settle("a kill", true));
        self.fails(&format!("{STRACE} -e inject=pwrite64:error=ENOSPC"), "os error 112");
    }

    fn no_short_cuts_threads_or_descriptors(&self) {
        let plain = "-e inject=fallocate,copy_file_range,ioctl,flock:error=EOPNOTSUPP";
        let alone = "-e inject=clone,clone3:error=EAGAIN";
        self.dir.sh(&format!("ulimit -n 32; {STRACE} {plain} {alone} {}", self.command));
        assert!(self.settle("no short cuts", false));

        let starved = self.dir.try_sh(&format!("ulimit -n 4; {}", self.command));
        let message = String::from_utf8_lossy(&starved.stderr);
        assert!(starved.status.success() || message.contains("Too many open files"), "{message}");
        assert_eq!(self.settle("four descriptors", false), starved.status.success());
    }

    fn two_at_once(&self) {
        self.dir.sh(&format!("{0} & {0}; wait $!", self.command));
        assert!(self.settle("two at once", false));
    }

    /// strace stops each thread at its first read of the input's contents, by when the size has been noted.
    fn an_input_that_shrinks_or_grows(&self, input: &str) {
        for change in ["-1", "+1"] {
            let script = format!(
                "cp -p {input} saved && : > in.log
                 strace -f -o in.log -P \"$PWD/{input}\" -e inject=pread64,copy_file_range:signal=STOP:when=1 \
                     bash -c 'echo $$ > in.pid; exec {}' &
                 until grep -q 'stopped by' in.log; do kill -0 $!; sleep 0.01; done
                 truncate -s {change} {input}
                 while kill -CONT $(< in.pid) 2> /dev/null; do sleep 0.01; done
                 wait $!",
                self.command
            );
            let output = self.dir.try_sh(&script);
            let message = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.code() == Some(1) && message.contains("changed while"), "{change}: {message}");
            self.dir.sh(&format!("mv saved {input}"));
            assert!(!self.settle(change, false));
        }
    }
}
