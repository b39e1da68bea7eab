//! What goes to standard error, and the exit status that goes with it.

use std::io::{self, Write};
use std::process::ExitCode;

use ingrain::{ErrorKind, Message, Report, printable};

use crate::{advice, display};

pub fn say(message: &str) {
    crate::progress_bar::remove();
    // If standard error fails, there is nowhere to report that.
    let _ = writeln!(io::stderr(), "ingrain: {}", printable(message));
}

pub fn warn(warnings: impl IntoIterator<Item = Message>) {
    for warning in warnings {
        say(&format!("warning: {}", advice::line(&warning)));
    }
}

/// Warnings, and on standard output what a dry run found.
pub fn report(report: &Report) -> anyhow::Result<()> {
    warn(report.messages());
    let mut lines = report.choices.iter().map(|choice| advice::line(&choice.message()));
    display::to_stdout(|out| lines.try_for_each(|line| writeln!(out, "{}", printable(&line))))
}

pub fn fail(error: &anyhow::Error) -> ExitCode {
    // A closed pipe is success: its reader has seen enough, as in `ingrain cat ... | head`.
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    if causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    match error.downcast_ref::<ingrain::Error>() {
        Some(error) => {
            say(&advice::error_line(error));
            ExitCode::from(if error.kind() == ErrorKind::Usage { 2 } else { 1 })
        }
        None => {
            say(&format!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}
