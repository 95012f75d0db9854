//! Translates between a site's port in the run and its port in the replay, where the first was taken.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::types::{Action, pattern};

/// The colon may be escaped, as in an address within a query.
static PORT_OF_ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)(?<before>localhost(?::|%3A))(?<number>\d+)"));
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?<before>)(?<number>\d+)"));

pub struct PortMap {
    recorded: String,
    replayed: String,
}

impl PortMap {
    pub fn new(recorded: Option<u16>, replayed: Option<u16>) -> Self {
        let (recorded, replayed) = recorded.zip(replayed).unwrap_or_default();
        Self { recorded: recorded.to_string(), replayed: replayed.to_string() }
    }

    /// The replay's text, as it would read on the run's port. A page may show its port without the host.
    pub fn as_recorded(&self, text: &str) -> String {
        replace_number(&NUMBER, text, &self.replayed, &self.recorded)
    }

    /// Whether the text holds the replay's port where the run had another.
    pub fn shows_other_port(&self, text: &str) -> bool {
        self.as_recorded(text) != text
    }

    /// Only addresses change, since a number such as 8000 may well be typed for its own sake.
    pub fn for_replay(&self, action: &Action) -> Action {
        let mut action = action.clone();
        if let Action::GoToUrl { url: text }
        | Action::OpenTab { url: text }
        | Action::InputText { text, .. }
        | Action::TypeText { text }
        | Action::ScrollToText { text }
        | Action::SendKeys { keys: text } = &mut action
        {
            *text = replace_number(&PORT_OF_ADDRESS, text, &self.recorded, &self.replayed);
        }
        action
    }
}

fn replace_number(places: &Regex, text: &str, old: &str, new: &str) -> String {
    let replaced = |found: &Captures<'_>| {
        format!("{}{}", &found["before"], if &found["number"] == old { new } else { &found["number"] })
    };
    places.replace_all(text, replaced).into()
}
