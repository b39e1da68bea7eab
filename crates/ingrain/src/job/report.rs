//! What a job returns when it succeeds.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::base::message::Message;
use crate::select::Choice;

/// What a job that succeeded has to say.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// One line for each thing that the user may not have meant.
    pub warnings: Vec<String>,
    /// The files and folders that the result depends on.
    pub dependencies: Vec<PathBuf>,
    /// After a dry run: what would go in, what would not, and why.
    pub choices: Vec<Choice>,
    /// After a pack: the paths in the bundle, in the order of its index.
    pub(crate) paths: Vec<String>,
    /// The symbolic links on the way to the inputs.
    pub(crate) links: Vec<PathBuf>,
    /// The message that a warning was made from, by the warning's position.
    messages: HashMap<usize, Message>,
}

impl Report {
    /// The warnings, with their advice.
    #[doc(hidden)]
    pub fn messages(&self) -> impl Iterator<Item = Message> {
        let message = |(at, text): (usize, &String)| self.messages.get(&at).cloned().unwrap_or(text.as_str().into());
        self.warnings.iter().enumerate().map(message)
    }

    pub(crate) fn warn(&mut self, warnings: impl IntoIterator<Item = Message>) {
        for message in warnings {
            self.warnings.push(message.to_string());
            self.messages.insert(self.warnings.len() - 1, message);
        }
    }
}
