//! The last step: complete outputs get their names.

use std::io::{self, Write};

use super::{Destination, Finished, temporary};
use crate::base::error::{Cannot, Result};
use crate::io::host;
use crate::io::plan::Plan;

/// Gives each output its name, in order, or copies it to its pipe or device. Every other step
/// that can fail comes before the first rename.
pub(crate) fn commit(outputs: impl IntoIterator<Item = Finished>) -> Result<()> {
    let (files, streams): (Vec<_>, Vec<_>) = outputs.into_iter().partition(|output| output.destination.is_file());
    let is_only_output = files.len() + streams.len() == 1;
    let close = |output: Finished| {
        let closed = output.temporary.close().cannot("write", output.destination.path())?;
        Ok((closed, output.destination))
    };
    let files = files.into_iter().map(close).collect::<Result<Vec<_>>>()?;
    for stream in &streams {
        write_to_stream(&stream.plan, &stream.destination, is_only_output)?;
    }
    let _uninterrupted = temporary::hold_off_interrupts();
    for (file, destination) in &files {
        let path = destination.resolved().unwrap_or(destination.path());
        file.rename(path).cannot("write", destination.path())?;
    }
    Ok(())
}

/// Closes a copy of standard output, which is when NFS or a quota reports a full disk. Public only
/// for the command.
pub fn check_stdout() -> Result<()> {
    host::stdout().and_then(host::close).cannot("write", Destination::Stdout.path())
}

fn write_to_stream(plan: &Plan, destination: &Destination, is_only_output: bool) -> Result<()> {
    // A caller may treat a broken pipe as success, as in `| head`. That is wrong if other outputs go unwritten.
    let explain = |error: io::Error| match error.kind() {
        io::ErrorKind::BrokenPipe if !is_only_output => {
            io::Error::other("the pipe's reader has closed it, so no output file was changed")
        }
        _ => error,
    };
    let mut stream = destination.open_stream()?;
    plan.for_each_chunk(|chunk| stream.write_all(chunk).map_err(explain).cannot("write", destination.path()))?;
    host::close(stream).cannot("write", destination.path())
}
