//! One line of a dry run.

use std::fmt::{self, Display};

use crate::base::message::{Message, message};
use crate::base::text::printable;

/// What a job would do with one file or folder. It displays as one line that is safe on a terminal.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// The path in the bundle. A folder's ends in `/`.
    pub path: String,
    /// Whether it goes in.
    pub is_taken: bool,
    /// Where it comes from and how it is stored, or why it is left out.
    pub reason: String,
    /// What `reason` was made from, for a file that is left out.
    why_not: Option<Message>,
}

impl Choice {
    pub(super) fn taken(path: String, reason: String) -> Self {
        Self { path, is_taken: true, reason, why_not: None }
    }

    pub(crate) fn left_out(path: impl Into<String>, reason: impl Into<Message>) -> Self {
        let reason = reason.into();
        Self { path: path.into(), is_taken: false, reason: reason.to_string(), why_not: Some(reason) }
    }

    /// The whole line, not yet made safe for a terminal.
    #[doc(hidden)]
    pub fn message(&self) -> Message {
        let verdict = if self.is_taken { "in " } else { "out" };
        let reason = self.why_not.clone().filter(|message| message.to_string() == self.reason);
        message!([format!("{verdict} {}  (", self.path), reason.unwrap_or_else(|| self.reason.as_str().into()), ")"])
    }
}

impl Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.message().to_string()))
    }
}
