//! Filling fields, and checking that the page took them.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::masks::{is_same_or_reformatted, is_undone};
use super::{Target, keyboard, pointer};
use crate::browser::error::{SessionResult, refuse, unless_gone};
use crate::browser::session::Session;
use crate::browser::world::{ElementHandle, IsolatedWorld};
use crate::types::{Click, shortened};

const LONGEST_QUOTE: usize = 200;
/// A longer text is not meant to be spread over small boxes.
pub(super) const LONGEST_CODE: usize = 32;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum FillKind {
    Type,
    /// A grid's cell, whose editor a double click opens.
    Cell,
    /// A picker, which takes no keystrokes as text.
    Set,
    Choose,
    /// A file field.
    Attach,
    /// The text names a file, so the element may lead to a file chooser.
    Upload,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum TypingManner {
    Keys,
    /// Small fields that hand the focus on, perhaps some time after each key.
    Boxes,
    /// A code editor.
    Paste,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Selected {
    id: u32,
    /// What it held until now.
    before: String,
    is_secret: bool,
    is_multiline: bool,
    /// The page would not hear of the text until the field is left.
    needs_commit: bool,
    manner: TypingManner,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Held {
    value: String,
    is_secret: bool,
    /// The browser's words, if the value is out of range.
    complaint: String,
}

impl Session {
    pub(super) async fn input_text(&mut self, target: &Target, text: &str) -> SessionResult<String> {
        match target.cannot("type into", target.handle.call("fillKind", &[text.into()]).await)? {
            FillKind::Choose => self.select(target, text).await,
            FillKind::Type => self.type_into(target, text, Click::PLAIN).await,
            FillKind::Cell => self.type_into(target, text, Click::DOUBLE).await,
            FillKind::Attach => self.attach(target, text).await,
            FillKind::Upload => self.upload(target, text).await,
            FillKind::Set => {
                target.cannot("set", self.aim(&target.handle, false).await)?;
                let value: String =
                    target.cannot("set", target.handle.call("setValue", &[text.into()]).await)?;
                let complaint = self.verify(target, &value).await?;
                Ok(format!("Set {} to {}.{complaint}", target.name, quote(&value)))
            }
        }
    }

    pub(super) async fn type_into(
        &mut self,
        target: &Target,
        text: &str,
        opening: Click,
    ) -> SessionResult<String> {
        let (clicked, tab) = (&target.handle, &target.handle.world.tab);
        pointer::click(tab, target.cannot("type into", self.aim(clicked, false).await)?, opening).await?;
        self.type_at_focus(target, text).await
    }

    /// After a click on the target.
    pub(super) async fn type_at_focus(&mut self, target: &Target, text: &str) -> SessionResult<String> {
        let Target { handle: clicked, name } = target;
        let selected = match unless_gone(clicked.call("selectForTyping", &[]).await)? {
            Some(selected) => selected,
            None => {
                // The click may be about to bring up the real field.
                self.settle(Duration::ZERO).await?;
                target.cannot("type into", clicked.call("selectForTyping", &[]).await)?
            }
        };
        let Selected { id, before, is_secret, is_multiline, needs_commit, manner } = selected;
        let (field, text) = (clicked.sibling(id), text.replace("\r\n", "\n"));
        let text = if is_multiline { text } else { text.trim_end_matches('\n').replace('\n', " ") };
        self.enter(&field, &text, manner, !before.is_empty()).await?;
        self.settle(Duration::ZERO).await?;
        if needs_commit && unless_gone(field.call("commit", &[]).await)? == Some(true) {
            self.settle(Duration::ZERO).await?;
        }

        let typed = if is_secret {
            format!("Typed into {name}")
        } else {
            format!("Typed {} into {name}", quote(&text))
        };
        let done = if text.is_empty() { format!("Cleared {name}") } else { typed.clone() };
        if manner == TypingManner::Paste {
            let other = unless_gone(field.world.call("editorShowsOtherThan", json!([text])).await)?.flatten();
            return match other {
                Some(value) => not_kept(name, &text, &Held { value, ..Held::default() }),
                None => Ok(format!("{done}.")),
            };
        }
        // A field that is gone by now has done its job.
        let Some(held) = unless_gone(field.call::<Held>("readBack", &[]).await)? else {
            return Ok(format!("{done}."));
        };
        if !is_same_or_reformatted(&text, &held.value) || is_undone(&text, &held.value, &before) {
            let is_drawn = unless_gone(field.world.call("drewTypedText", json!([text, held.value])).await)?;
            return match is_drawn {
                Some(true) => Ok(format!("{typed}.")),
                _ => not_kept(name, &text, &held),
            };
        }
        let complaint = held.objection();
        Ok(match held.value == text || text.is_empty() || is_secret {
            true => format!("{done}.{complaint}"),
            false => format!("{typed}, which shows it as {}.{complaint}", quote(&held.value)),
        })
    }

    /// Puts the text in the place of what is selected in the field, or of all that an editor holds.
    async fn enter(
        &mut self,
        field: &ElementHandle,
        text: &str,
        manner: TypingManner,
        has_text: bool,
    ) -> SessionResult<()> {
        let tab = &field.world.tab;
        match manner {
            TypingManner::Paste => {
                keyboard::press(tab, "Control+a").await?;
                if text.is_empty() {
                    keyboard::press(tab, "Backspace").await?;
                } else if !field.call::<bool>("paste", &[text.into()]).await? {
                    keyboard::insert_whole(tab, text).await?;
                }
            }
            _ if text.is_empty() && has_text => keyboard::press(tab, "Backspace").await?,
            TypingManner::Boxes if text.chars().count() <= LONGEST_CODE => {
                self.type_into_boxes(&field.world, text).await?;
            }
            _ if keyboard::is_inserted_whole(text) => keyboard::insert_whole(tab, text).await?,
            _ => {
                let (first, rest) = text.split_at(text.chars().next().map_or(0, char::len_utf8));
                self.type_text(tab, first).await?;
                match !rest.is_empty() && unless_gone(field.call("refocus", &[]).await)? == Some(true) {
                    true => keyboard::insert_whole(tab, text).await?,
                    false => self.type_text(tab, rest).await?,
                }
            }
        }
        Ok(())
    }

    pub(super) async fn type_into_boxes(&mut self, world: &IsolatedWorld, text: &str) -> SessionResult<()> {
        for (position, character) in text.chars().enumerate() {
            if position > 0 && !world.call::<bool>("hasLeftBox", json!([])).await? {
                self.settle(Duration::ZERO).await?;
            }
            world.call::<()>("prepareBox", json!([position == 0])).await?;
            self.type_text(&world.tab, &character.to_string()).await?;
        }
        Ok(())
    }

    /// Lets the page react to a value that was set, and checks that it has stayed. Gives the browser's objection.
    pub(super) async fn verify(&mut self, target: &Target, wanted: &str) -> SessionResult<String> {
        self.settle(Duration::ZERO).await?;
        match unless_gone(target.handle.call::<Held>("readBack", &[]).await)? {
            Some(held) if held.value != wanted => not_kept(&target.name, wanted, &held),
            held => Ok(held.unwrap_or_default().objection()),
        }
    }
}

impl Held {
    /// The field holds the value all the same, so this is no error.
    fn objection(&self) -> String {
        match self.complaint.as_str() {
            "" => String::new(),
            words => format!(" The browser marks it as invalid: {words}"),
        }
    }
}

fn not_kept(name: &str, wanted: &str, held: &Held) -> SessionResult<String> {
    let (wanted, holds) = match held.is_secret {
        true => ("the text".into(), format!("{} characters", held.value.chars().count())),
        false => (quote(wanted), quote(&held.value)),
    };
    refuse(format!(
        "The page did not keep {wanted} in {name}, which now holds {holds}. Check what the field allows, and look \
         at the page before you try again."
    ))
}

pub(super) fn quote(text: &str) -> String {
    format!("\"{}\"", shortened(text, LONGEST_QUOTE))
}
