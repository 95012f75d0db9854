//! The browser's own dialogs, and its file chooser.
//!
//! A dialog stops its page, which then answers no call and draws nothing. All but a `prompt` are closed at once.

use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::dom::BackendNodeId;
use chromiumoxide::cdp::browser_protocol::page::HandleJavaScriptDialogParams;
use chromiumoxide::cdp::js_protocol::runtime::TerminateExecutionParams;
use serde::Deserialize;

use super::{BrowserContext, ContextState};
use crate::browser::cdp::{Cdp, CdpEvent};
use crate::browser::text_line::TextLine;
use crate::browser::truncate::brief;
use crate::browser::wording::Wording;

/// A script that asks this often, with nobody there to answer, would ask for ever, and is stopped.
const MOST_UNANSWERED: u32 = 10;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Dialog {
    r#type: String,
    message: String,
    #[serde(default)]
    default_prompt: String,
}

/// A `prompt` dialog that waits for the agent.
pub struct OpenPrompt {
    tab: Cdp,
    question: String,
    pub answer: TextLine,
}

/// A page has asked for files. It does not wait for them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileChooser {
    pub frame_id: String,
    /// The file field.
    pub backend_node_id: BackendNodeId,
}

impl OpenPrompt {
    /// For the model.
    fn describe(&self, wording: Wording) -> String {
        format!(
            "A prompt dialog is open, and asks \"{}\". Its field holds \"{}\". {} Any other action dismisses it.",
            self.question,
            brief(&self.answer.text),
            wording.to_answer_prompt()
        )
    }

    pub fn close(self, is_accepted: bool) {
        self.tab
            .post(HandleJavaScriptDialogParams { accept: is_accepted, prompt_text: Some(self.answer.text) });
    }

    fn dismiss(self, state: &mut ContextState) {
        state.note(format!("A prompt dialog asked \"{}\" and was dismissed.", self.question));
        self.close(false);
    }
}

impl ContextState {
    pub fn describe_prompt(&self) -> Option<String> {
        self.prompt.as_ref().map(|prompt| prompt.describe(self.wording))
    }

    /// Says whether one was open.
    pub fn dismiss_prompt(&mut self) -> bool {
        self.prompt.take().map(|prompt| prompt.dismiss(self)).is_some()
    }
}

impl BrowserContext {
    pub(super) fn on_dialog_event(&self, state: &mut ContextState, event: &CdpEvent<'_>) -> Option<()> {
        let is_handed_over = state.is_handed_over();
        let tab = state.tab_of(event.session)?;
        match event.method {
            "Page.fileChooserOpened" => state.file_chooser = Some(event.parse()?),
            "Page.javascriptDialogOpening" if is_handed_over => tab.has_dialog = true,
            "Page.javascriptDialogOpening" => {
                let tab = tab.cdp.clone();
                on_dialog(state, tab, event.parse()?);
            }
            _ => {
                tab.has_dialog = false;
                state.prompt.take_if(|prompt| prompt.tab.session() == event.session);
            }
        }
        Some(())
    }

    /// Does the work, unless a prompt dialog is open or opens first: then the work would wait for ever.
    pub async fn unless_prompted<T>(self: Arc<Self>, work: impl Future<Output = T>) -> Option<T> {
        let prompted = async {
            loop {
                let changed = self.changed.notified();
                if self.state().prompt.is_some() {
                    return;
                }
                changed.await;
            }
        };
        tokio::select! {
            biased;
            () = prompted => None,
            done = work => Some(done),
        }
    }
}

fn on_dialog(state: &mut ContextState, tab: Cdp, Dialog { r#type: kind, message, default_prompt }: Dialog) {
    let note = match kind.as_str() {
        "prompt" => {
            let prompt =
                OpenPrompt { tab, question: brief(&message), answer: TextLine::selected(default_prompt) };
            return match state.dismisses_prompts || state.prompt.is_some() {
                true => {
                    state.unanswered_prompts += 1;
                    if state.unanswered_prompts.is_multiple_of(MOST_UNANSWERED) {
                        prompt.tab.post(TerminateExecutionParams::default());
                    }
                    prompt.dismiss(state);
                }
                false => state.prompt = Some(prompt),
            };
        }
        "beforeunload" => "The page warned of unsaved changes, and was left anyway.".into(),
        "confirm" => format!("A confirm dialog asked \"{message}\" and was accepted."),
        _ => format!("An alert dialog said \"{message}\" and was closed."),
    };
    tab.post(HandleJavaScriptDialogParams::new(true));
    state.note(note);
}
