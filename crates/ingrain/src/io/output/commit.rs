//! The last step: complete outputs get their names.

use std::io::{self, Write};

use super::{Destination, Finished, temporary};
use crate::base::error::{Cannot, Result};
use crate::io::host;
use crate::io::plan::Plan;

/// Gives each output its name, in order, or pours it into the stream that it is meant for. All else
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
        pour(&stream.plan, &stream.destination, is_only_output)?;
    }
    temporary::rename_all(&files)
}

/// Closes a copy of standard output, which is when NFS or a quota reports a full disk. Public for the
/// command's sake alone.
pub fn check_stdout() -> Result<()> {
    host::stdout().and_then(host::close).cannot("write", Destination::Stdout.path())
}

fn pour(plan: &Plan, destination: &Destination, is_only_output: bool) -> Result<()> {
    // A caller may take a broken pipe for success, as in `| head`. It is none if it costs other outputs.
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
