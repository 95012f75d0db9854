//! Answering a `prompt` dialog with keys.

use std::time::Duration;

use super::fields::quote;
use super::keyboard::chord_names;
use crate::browser::context::OpenPrompt;
use crate::browser::error::SessionResult;
use crate::browser::session::Session;

impl Session {
    pub(super) async fn answer_prompt(
        &mut self,
        mut prompt: OpenPrompt,
        keys: &str,
    ) -> SessionResult<String> {
        let Some(is_accepted) = edit(&mut prompt, keys) else {
            let told =
                format!("The prompt's field now holds {}. Press Enter to send it.", quote(&prompt.answer));
            self.context.state().prompt = Some(prompt);
            return Ok(told);
        };
        let told = match is_accepted {
            true => format!("Answered the prompt with {}.", quote(&prompt.answer)),
            false => "Dismissed the prompt.".into(),
        };
        prompt.close(is_accepted);
        self.settle(Duration::ZERO).await?;
        Ok(told)
    }
}

/// Does to the prompt's field what the keys would. Once they close the dialog, says whether it was accepted.
fn edit(prompt: &mut OpenPrompt, keys: &str) -> Option<bool> {
    const EDITING: [&str; 7] = ["Enter", "Escape", "Backspace", "Delete", "Control+a", "End", "ArrowRight"];
    // A folder may well be called "Home", so only the keys that do something here are taken for keys.
    let chords = chord_names(keys).filter(|chords| chords.iter().all(|it| EDITING.contains(&it.as_str())));
    let Some(chords) = chords else {
        let sent = keys.strip_suffix('\n').or_else(|| keys.strip_suffix(" Enter"));
        let text = sent.unwrap_or(keys);
        if !text.is_empty() && std::mem::take(&mut prompt.is_selected) {
            prompt.answer.clear();
        }
        prompt.answer += text;
        return sent.map(|_| true);
    };
    for chord in chords {
        match chord.as_str() {
            "Enter" | "Escape" => return Some(chord == "Enter"),
            "Control+a" => prompt.is_selected = true,
            "End" | "ArrowRight" => prompt.is_selected = false,
            _ if std::mem::take(&mut prompt.is_selected) => prompt.answer.clear(),
            "Backspace" => drop(prompt.answer.pop()),
            _ => {}
        }
    }
    None
}
