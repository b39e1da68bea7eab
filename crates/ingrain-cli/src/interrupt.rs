//! Signals that would otherwise end the process without a word.

/// What a shell reports for Ctrl-C.
const INTERRUPTED: i32 = 130;

#[cfg(unix)]
pub fn handle() {
    // A signal that is ignored on purpose, as under `nohup`, must stay so.
    let ignored: Vec<_> = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP].into_iter().filter(is_ignored).collect();
    clean_up_on_interrupt();
    // A write past `ulimit -f` then fails like any other.
    for signal in ignored.into_iter().chain([libc::SIGXFSZ]) {
        // SAFETY: ignoring a signal installs no code.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
}

#[cfg(unix)]
fn is_ignored(&signal: &libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
pub fn handle() {
    clean_up_on_interrupt();
}

fn clean_up_on_interrupt() {
    let _the_job_matters_more = ctrlc::set_handler(|| {
        ingrain::abandon_outputs();
        crate::messages::say("interrupted");
        std::process::exit(INTERRUPTED);
    });
}
