//! Signals that would otherwise end the process without a word, and leave temporary files behind.

pub use system::handle;

/// What a shell reports for Ctrl-C.
const INTERRUPTED: i32 = 130;

fn clean_up_and_exit() -> ! {
    ingrain::abandon_outputs();
    crate::messages::say("interrupted");
    std::process::exit(INTERRUPTED)
}

#[cfg(unix)]
mod system {
    use std::{mem, ptr, thread};

    use libc::{c_int, sigset_t};

    /// Cleaning up takes locks, which a signal handler may not do. So the signals are blocked, and one
    /// thread waits for them. Call this before any other thread starts, since each inherits the mask.
    pub fn handle() {
        // A write past `ulimit -f` then fails like any other.
        // SAFETY: ignoring a signal installs no code.
        unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };

        // A signal that is ignored on purpose, as under `nohup`, must stay so.
        let signals = set_of([libc::SIGINT, libc::SIGTERM, libc::SIGHUP].into_iter().filter(is_not_ignored));
        let old_mask = change_mask(libc::SIG_BLOCK, &signals);
        if thread::Builder::new().spawn(move || wait_for(&signals)).is_err() {
            // The job goes on, and an interrupt ends it as it would any program.
            change_mask(libc::SIG_SETMASK, &old_mask);
        }
    }

    fn wait_for(signals: &sigset_t) {
        let mut received = 0;
        // SAFETY: both pointers come from references.
        while unsafe { libc::sigwait(signals, &mut received) } == libc::EINTR {}
        if received != 0 {
            super::clean_up_and_exit();
        }
    }

    fn is_not_ignored(&signal: &c_int) -> bool {
        // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut action) != 0 || action.sa_sigaction != libc::SIG_IGN
        }
    }

    fn set_of(signals: impl IntoIterator<Item = c_int>) -> sigset_t {
        // SAFETY: a set is plain integers, and the calls write only to it.
        unsafe {
            let mut set = mem::zeroed();
            libc::sigemptyset(&mut set);
            for signal in signals {
                libc::sigaddset(&mut set, signal);
            }
            set
        }
    }

    /// Returns this thread's mask as it was before.
    fn change_mask(how: c_int, signals: &sigset_t) -> sigset_t {
        let mut old_mask = set_of([]);
        // SAFETY: both pointers come from references.
        unsafe { libc::pthread_sigmask(how, signals, &mut old_mask) };
        old_mask
    }
}

#[cfg(windows)]
mod system {
    use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
    use windows_sys::core::BOOL;

    /// Covers Ctrl-C, Ctrl-Break and closing the console. If it fails, they end the job as they would any program.
    pub fn handle() {
        // SAFETY: Windows calls the handler on a new thread, where any code may run.
        unsafe { SetConsoleCtrlHandler(Some(on_console_event), true.into()) };
    }

    extern "system" fn on_console_event(_event: u32) -> BOOL {
        super::clean_up_and_exit()
    }
}
