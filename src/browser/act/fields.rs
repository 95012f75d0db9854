//! Filling fields, and checking that the page took them.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::{Target, keyboard, pointer};
use crate::browser::error::{SessionResult, refuse, unless_gone};
use crate::browser::session::Session;
use crate::browser::world::ElementHandle;
use crate::types::Click;

const LONGEST_QUOTE: usize = 200;
/// A longer text is not meant to be spread over small boxes.
const LONGEST_CODE: usize = 32;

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
                target.cannot("set", pointer::aim(&target.handle, false).await)?;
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
        pointer::click(tab, target.cannot("type into", pointer::aim(clicked, false).await)?, opening).await?;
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
        let Selected { id, before, is_multiline, needs_commit, manner } = selected;
        let (field, text) = (clicked.sibling(id), text.replace("\r\n", "\n"));
        let text = if is_multiline { text } else { text.trim_end_matches('\n').replace('\n', " ") };
        self.enter(&field, &text, manner, !before.is_empty()).await?;
        self.settle(Duration::ZERO).await?;
        if needs_commit && unless_gone(field.call("commit", &[]).await)? == Some(true) {
            self.settle(Duration::ZERO).await?;
        }

        let typed = format!("Typed {} into {name}", quote(&text));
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
        Ok(match held {
            Held { is_secret: true, .. } => format!("Typed into {name}."),
            Held { value, .. } if value != text && !text.is_empty() => {
                format!("{typed}, which shows it as {}.{complaint}", quote(&value))
            }
            _ => format!("{done}.{complaint}"),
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
                for (position, character) in text.chars().enumerate() {
                    if position > 0 {
                        self.settle(Duration::ZERO).await?;
                    }
                    field.world.call::<()>("prepareBox", json!([position == 0])).await?;
                    keyboard::type_text(tab, &character.to_string()).await?;
                }
            }
            _ if keyboard::is_inserted_whole(text) => keyboard::insert_whole(tab, text).await?,
            _ => {
                let (first, rest) = text.split_at(text.chars().next().map_or(0, char::len_utf8));
                keyboard::type_text(tab, first).await?;
                match !rest.is_empty() && unless_gone(field.call("refocus", &[]).await)? == Some(true) {
                    true => keyboard::insert_whole(tab, text).await?,
                    false => keyboard::type_text(tab, rest).await?,
                }
            }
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
    let start: String = text.chars().take(LONGEST_QUOTE).collect();
    format!("\"{start}{}\"", if start.len() < text.len() { "…" } else { "" })
}

/// The old value may happen to hold the new one, as "Adam" holds "Ada". Digits that a mask puts in front do not count.
fn is_undone(typed: &str, held: &str, before: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    held == before && letters(held) != letters(typed)
}

/// A mask may add or drop punctuation, change the case, add a prefix or complete the text, but loses none of it.
fn is_same_or_reformatted(typed: &str, held: &str) -> bool {
    let number = |text: &str| text.replace([',', ' ', '$', '€', '£', '%'], "").parse::<f64>().ok();
    let essence = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let (typed_essence, held_essence) = (essence(typed), essence(held));
    match (number(typed), number(held)) {
        _ if typed == held => true,
        (Some(typed), Some(held)) if typed == held => true,
        // A field for money may take the digits as cents, which is another amount.
        (Some(_), Some(_)) => {
            let has_cents = held.split_once('.').is_some_and(|(_, after)| after.len() < 3);
            typed_essence == held_essence && !has_cents && !typed.contains(['.', '-'])
        }
        _ if typed_essence.is_empty() => {
            held_essence.is_empty() && (typed.trim().is_empty() || !held.is_empty())
        }
        _ => held_essence.contains(&typed_essence) || is_same_date(typed, held),
    }
}

/// A picker may write the parts of a date in another order, with leading zeros, or the month by its name.
fn is_same_date(typed: &str, held: &str) -> bool {
    const MONTHS: [&str; 12] =
        ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let parts = |text: &str| {
        let text = text.to_lowercase();
        let month = (1..).zip(MONTHS).find_map(|(number, name)| text.contains(name).then_some(number));
        let mut parts: Vec<u32> =
            text.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).chain(month).collect();
        parts.sort_unstable();
        parts
    };
    let typed = parts(typed);
    typed.len() >= 3 && typed == parts(held)
}

#[cfg(test)]
mod tests {
    use super::is_same_or_reformatted;

    #[test]
    fn a_mask_may_reformat_but_not_lose() {
        let kept = [
            ("5551234567", "+1 (555) 123-4567"),
            ("4111111111111111", "4111 1111 1111 1111"),
            ("1234.5", "$1,234.50"),
            ("12000", "12.000"),
            ("ab12", "AB-12"),
            ("Lis", "Lisbon"),
            ("2027-03-09", "Tue, March 9th 2027"),
            ("3/9/2027", "03/09/2027"),
            ("", "(___) ___"),
        ];
        for (typed, held) in kept {
            assert!(is_same_or_reformatted(typed, held), "{typed} as {held}");
        }
        let lost = [
            ("abcdef", "abc"),
            ("50", "500"),
            ("12.5", "125"),
            ("-5", "5"),
            ("125", "1.25"),
            ("2027-02-30", "March 2, 2027"),
            ("x", ""),
            ("", "old"),
            ("🙂", ""),
        ];
        for (typed, held) in lost {
            assert!(!is_same_or_reformatted(typed, held), "{typed} as {held}");
        }
    }
}
