//! Answering a `prompt` dialog with keys.

use std::time::Duration;

use super::fields::quote;
use super::keyboard::chord_names;
use crate::browser::context::OpenPrompt;
use crate::browser::error::SessionResult;
use crate::browser::session::Session;
use crate::browser::text_line::TextLine;

impl Session {
    /// `edit` says whether the answer was accepted, once the keys close the dialog.
    pub(super) async fn answer_prompt(
        &mut self,
        mut prompt: OpenPrompt,
        edit: impl FnOnce(&mut TextLine) -> Option<bool>,
    ) -> SessionResult<String> {
        let closing = edit(&mut prompt.answer);
        let answer = quote(&prompt.answer.text);
        let Some(is_accepted) = closing else {
            self.context.state().prompt = Some(prompt);
            return Ok(format!("The prompt's field now holds {answer}. Press Enter to send it."));
        };
        let told = match is_accepted {
            true => format!("Answered the prompt with {answer}."),
            false => "Dismissed the prompt.".into(),
        };
        prompt.close(is_accepted);
        self.settle(Duration::ZERO).await?;
        Ok(told)
    }
}

/// Does to the field what the argument of `send_keys` would.
pub fn send_keys(field: &mut TextLine, keys: &str) -> Option<bool> {
    // A folder may well be called "Home", so only the keys that do something here are taken for keys.
    match chord_names(keys).filter(|chords| chords.iter().all(|it| TextLine::CHORDS.contains(&it.as_str()))) {
        Some(chords) => chords.iter().find_map(|chord| field.press(chord)),
        None => {
            let sent = keys.strip_suffix('\n').or_else(|| keys.strip_suffix(" Enter"));
            field.insert(sent.unwrap_or(keys));
            sent.map(|_| true)
        }
    }
}
