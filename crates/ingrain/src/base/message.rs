//! The text of an error or a warning: a fact, and perhaps advice.

use std::any::Any;
use std::fmt::{self, Display};
use std::sync::Arc;

use crate::base::advice::Advice;

/// A fact and its advice. It displays as the fact alone, with options under their Rust names.
#[derive(Clone, Debug)]
pub struct Message {
    pub(crate) fact: Vec<Phrase>,
    pub(crate) advice: Option<Arc<dyn Advice>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Phrase {
    Text(String),
    Option(OptionName),
}

/// An option that a fact mentions, by the name of its field in a job. Each caller spells it in its own way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OptionName(pub &'static str);

impl Message {
    /// The fact, with each option as `spell` gives it.
    pub fn fact(&self, spell: impl Fn(OptionName) -> String) -> String {
        let text = |phrase: &Phrase| match phrase {
            Phrase::Text(text) => text.clone(),
            Phrase::Option(option) => spell(*option),
        };
        self.fact.iter().map(text).collect()
    }

    /// What the caller can do about it, if the advice is of kind `A`.
    pub fn advice<A: Advice>(&self) -> Option<&A> {
        (self.advice.as_deref()? as &dyn Any).downcast_ref()
    }

    /// Replaces the advice.
    pub fn advising(self, advice: impl Advice) -> Self {
        Self { advice: Some(Arc::new(advice)), ..self }
    }

    /// Appends the fact of `rest`, and takes its advice in place of this one's.
    pub fn then(mut self, rest: impl Into<Self>) -> Self {
        let Self { fact, advice } = rest.into();
        self.fact.extend(fact);
        Self { advice, ..self }
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self { fact: vec![Phrase::Text(text)], advice: None }
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<OptionName> for Message {
    fn from(option: OptionName) -> Self {
        Self { fact: vec![Phrase::Option(option)], advice: None }
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.fact(|OptionName(field)| format!("`{field}`")))
    }
}

/// Makes a [`Message`] from a format string, or from a list of texts and options. Either may follow
/// an [`Advice`]:
///
/// ```text
/// message!("'{name}' is missing")
/// message!([OptionName("reserve"), " needs ", OptionName("updatable")])
/// message!(advice: LinkAdvice::Reserve { size }, "'{name}' cannot move")
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! message {
    (advice: $advice:expr, $($fact:tt)+) => {
        $crate::message!($($fact)+).advising($advice)
    };
    ([$first:expr $(, $rest:expr)* $(,)?]) => {
        $crate::Message::from($first)$(.then($rest))*
    };
    ($($format:tt)+) => {
        $crate::Message::from(format!($($format)+))
    };
}
pub(crate) use message;
