//! Plain mouse and keyboard input, for an agent that sees only pixels.
//!
//! The first line of a message says only what was done, and may be withheld from the model. What it must know goes
//! into the notes.

mod address_bar;
mod key_names;
mod keys;
mod limits;
mod mouse;
mod pop_ups;
mod shortcuts;
mod typing;
mod zoom;

use futures::future::join_all;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::browser::error::{SessionResult, unless_gone};
use crate::browser::session::Session;
use crate::browser::text_line::TextLine;
use crate::browser::world::IsolatedWorld;
use crate::types::Action;
pub use keys::Keys;
pub use limits::check;
use mouse::HeldButton;

/// What one action leaves for the next to go on with.
#[derive(Default)]
pub struct UnfinishedInput {
    button: Option<HeldButton>,
    /// While it has the focus.
    address_bar: Option<TextLine>,
}

impl UnfinishedInput {
    /// Ends what the action does not go on with.
    pub(super) fn end_before(&mut self, action: &Action) {
        match action {
            Action::Wait { .. } | Action::TypeText { .. } | Action::PressKeys { .. } => {}
            Action::MouseMove(_) | Action::MouseUp { .. } | Action::MouseWheel { .. } => {
                self.address_bar = None
            }
            _ => *self = Self::default(),
        }
    }
}

pub fn is_plain_input(action: &Action) -> bool {
    may_open_pop_up(action)
        || matches!(action, Action::MouseMove(_) | Action::MouseWheel { .. } | Action::Zoom { .. })
}

pub fn may_open_pop_up(action: &Action) -> bool {
    matches!(
        action,
        Action::MouseClick { .. }
            | Action::MouseDown { .. }
            | Action::MouseUp { .. }
            | Action::MouseDrag { .. }
            | Action::TypeText { .. }
            | Action::PressKeys { .. }
    )
}

impl Session {
    /// Gives the answers of those frames of the current tab that have one.
    async fn ask_frames<T: DeserializeOwned>(
        &self,
        function: &'static str,
        arguments: Value,
    ) -> SessionResult<Vec<(IsolatedWorld, T)>> {
        let worlds = self.context.state().current().map(|tab| tab.worlds.clone()).unwrap_or_default();
        let asked = worlds.values().map(|world| world.call::<Option<T>>(function, arguments.clone()));
        let answers = join_all(asked).await;
        let mut found = Vec::new();
        for (world, answer) in worlds.into_values().zip(answers) {
            found.extend(unless_gone(answer)?.flatten().map(|answer| (world, answer)));
        }
        Ok(found)
    }

    /// Whether the page has taken the latest key or right click for itself.
    async fn page_took_input(&self) -> SessionResult<bool> {
        // It is leaving in answer, and would hold the question back until it has gone.
        if self.context.state().is_navigating() {
            return Ok(true);
        }
        Ok(self.ask_frames("tookInput", Value::Array(Vec::new())).await?.iter().any(|&(_, took)| took))
    }

    fn tell(&self, note: impl Into<String>) {
        self.context.state().note(note.into());
    }
}
