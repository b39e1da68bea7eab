//! Signals that would otherwise end the process without a word.

/// What a shell reports for Ctrl-C.
const INTERRUPTED: i32 = 130;

pub fn handle() {
    // This fails where a signal is ignored on purpose, as under `nohup`; then it should stay so.
    let _ignored_on_purpose = ctrlc::try_set_handler(|| {
        ingrain::abandon_outputs();
        crate::messages::say("interrupted");
        std::process::exit(INTERRUPTED);
    });

    // A write past `ulimit -f` then fails like any other.
    #[cfg(unix)]
    // SAFETY: ignoring a signal installs no code.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}
