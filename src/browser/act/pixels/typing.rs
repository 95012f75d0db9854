//! Typing at the focus.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::Keys;
use crate::browser::act::fields::LONGEST_CODE;
use crate::browser::act::keyboard::{self, KEY_INTERVAL, MOST_KEYSTROKES};
use crate::browser::error::{SessionResult, refuse};
use crate::browser::session::Session;
use crate::browser::world::IsolatedWorld;

/// The page is awaited after each line that Enter sends.
const MOST_BREAKS: usize = 200;
/// No date field has more.
const MOST_DATE_PARTS: usize = 8;

/// In the order in which they count, should two frames both claim the focus.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
enum FocusKind {
    /// A `<select>` that is open.
    List,
    /// A date, time or colour field.
    Picker,
    /// A text area or an editor.
    Lines,
    /// Small fields that hand the focus on.
    Boxes,
    Line,
    Other,
}

#[derive(PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum PickerEntry {
    Set,
    Keys,
    /// Keys, from the field's first part on.
    Rewind,
}

impl Session {
    pub(in crate::browser::act) async fn type_plainly(&mut self, text: &str) -> SessionResult<String> {
        let keys = Keys::Text(text);
        if self.edit_address(&keys).await? {
            return Ok(keys.done().into());
        }
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let mut rest = text.as_str();
        while !rest.is_empty() {
            let (world, kind) = self.focus().await?;
            let (piece, after) = rest.split_at(piece_length(rest, kind));
            if after.matches(['\n', '\t']).count() > MOST_BREAKS {
                return refuse(format!(
                    "The text has over {MOST_BREAKS} line breaks and tabs, and the focus is in no text area. Click \
                     one first, or type the text in parts."
                ));
            }
            if !piece.is_empty() {
                self.type_piece(&world, kind, piece).await?;
            }
            let Some((separator, later)) = after.split_at_checked(1) else { break };
            if separator == "\t" && kind == FocusKind::List {
                keyboard::press(&world.tab, "Enter").await?;
            }
            self.pass_time(KEY_INTERVAL).await?;
            keyboard::press(&world.tab, if separator == "\t" { "Tab" } else { "Enter" }).await?;
            // What follows may be meant for a field or a page that is yet to come.
            if separator == "\n" && !later.is_empty() {
                self.settle(Duration::ZERO).await?;
            }
            rest = later;
        }
        Ok(keys.done().into())
    }

    /// In the browser's own list, Tab takes the option that is highlighted.
    pub(super) async fn choose_before_leaving(&mut self) -> SessionResult<()> {
        match self.focus().await? {
            (world, FocusKind::List) => keyboard::press(&world.tab, "Enter").await,
            _ => Ok(()),
        }
    }

    async fn focus(&mut self) -> SessionResult<(IsolatedWorld, FocusKind)> {
        match self.ask_frames("focusKind", json!([])).await?.into_iter().min_by_key(|&(_, kind)| kind) {
            Some(focus) => Ok(focus),
            None => Ok((self.main_world().await?, FocusKind::Other)),
        }
    }

    async fn type_piece(&mut self, world: &IsolatedWorld, kind: FocusKind, text: &str) -> SessionResult<()> {
        let (tab, length) = (&world.tab, text.chars().count());
        match kind {
            FocusKind::List => world.call("highlightOption", json!([text])).await,
            FocusKind::Picker => self.type_into_picker(world, text).await,
            FocusKind::Boxes if length <= LONGEST_CODE => self.type_into_boxes(world, text).await,
            FocusKind::Other if length > MOST_KEYSTROKES => {
                refuse("No text field has the focus, so the text was not typed. Click one first.")
            }
            FocusKind::Other => {
                self.tell("No text field had the focus, so the page got the text only as key presses.");
                self.type_text(tab, text).await
            }
            _ => self.type_text(tab, text).await,
        }
    }

    async fn type_into_picker(&mut self, world: &IsolatedWorld, text: &str) -> SessionResult<()> {
        let entry: PickerEntry = world.call("typeIntoPicker", json!([text])).await?;
        if entry == PickerEntry::Set {
            return Ok(());
        }
        // A click in the middle of the field lands on any of its parts.
        for _ in 0..if entry == PickerEntry::Rewind { MOST_DATE_PARTS } else { 0 } {
            keyboard::press(&world.tab, "ArrowLeft").await?;
        }
        // A space would open the picker.
        self.type_text(&world.tab, &text.replace(' ', "")).await
    }
}

/// How much of the text comes before the next Enter or Tab.
fn piece_length(text: &str, kind: FocusKind) -> usize {
    // As a key, an inner line break might send half of a message. A last one is meant to send it.
    let body = text.strip_suffix('\n').unwrap_or(text);
    match kind == FocusKind::Lines && body.contains('\n') {
        true => body.len(),
        false => text.find(['\n', '\t']).unwrap_or(text.len()),
    }
}
