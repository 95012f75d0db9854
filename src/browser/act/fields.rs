//! Filling fields and choosing options, and checking that the page took them.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::{Target, keyboard, pointer};
use crate::browser::error::{SessionError, SessionResult, refuse, unless_gone};
use crate::browser::session::Session;
use crate::browser::world::ElementHandle;

const LONGEST_QUOTE: usize = 200;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum FillKind {
    Type,
    /// A picker, which takes no keystrokes as text.
    Set,
    Choose,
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
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Held {
    value: String,
    is_secret: bool,
    /// The browser's words, if the value is out of range.
    complaint: String,
}

#[derive(Deserialize)]
#[serde(tag = "next", rename_all = "lowercase")]
enum Choice {
    Done { label: String },
    Type { label: String },
    Click { label: String, id: u32 },
    Open,
}

pub async fn options(target: &Target) -> SessionResult<String> {
    let options: String = target.cannot("list the options of", target.handle.call("options", &[]).await)?;
    Ok(format!("The options of {} are:\n{options}", target.name))
}

impl Session {
    pub(super) async fn input_text(&mut self, target: &Target, text: &str) -> SessionResult<String> {
        match target.cannot("type into", target.handle.call("fillKind", &[text.into()]).await)? {
            FillKind::Choose => self.select(target, text).await,
            FillKind::Type => self.type_into(target, text).await,
            FillKind::Set => {
                target.cannot("set", pointer::aim(&target.handle, false).await)?;
                let value: String =
                    target.cannot("set", target.handle.call("setValue", &[text.into()]).await)?;
                self.verify(target, &target.handle, &value, str::eq).await?;
                Ok(format!("Set {} to {}.", target.name, quote(&value)))
            }
        }
    }

    pub(super) async fn select(&mut self, target: &Target, text: &str) -> SessionResult<String> {
        let list = &target.handle;
        let mut is_opened = false;
        let label = loop {
            let choice = async {
                if !is_opened {
                    pointer::aim(list, false).await?;
                }
                list.call("choose", &[text.into(), is_opened.into()]).await
            };
            match target.cannot("choose from", choice.await)? {
                Choice::Type { label } => return self.type_into(target, &label).await,
                Choice::Done { label } => {
                    self.verify(target, list, &label, str::eq).await?;
                    break label;
                }
                Choice::Click { label, id } => {
                    target.cannot("choose from", self.click_and_settle(&list.sibling(id)).await)?;
                    break label;
                }
                Choice::Open => target.cannot("open", self.click_and_settle(list).await)?,
            }
            is_opened = true;
        };
        Ok(format!("Selected {} in {}.", quote(&label), target.name))
    }

    async fn click_and_settle(&mut self, element: &ElementHandle) -> SessionResult<()> {
        pointer::click(&element.world.tab, pointer::aim(element, false).await?, 1).await?;
        self.settle(Duration::ZERO).await
    }

    async fn type_into(&mut self, target: &Target, text: &str) -> SessionResult<String> {
        let (clicked, tab) = (&target.handle, &target.handle.world.tab);
        pointer::click(tab, target.cannot("type into", pointer::aim(clicked, false).await)?, 1).await?;
        let selected = match unless_gone(clicked.call("selectForTyping", &[]).await)? {
            Some(selected) => selected,
            None => {
                // The click may be about to bring up the real field.
                self.settle(Duration::ZERO).await?;
                target.cannot("type into", clicked.call("selectForTyping", &[]).await)?
            }
        };
        let Selected { id, before, is_multiline, needs_commit } = selected;
        let text = text.replace("\r\n", "\n");
        let text = if is_multiline { text } else { text.trim_end_matches('\n').replace('\n', " ") };
        if text.is_empty() && !before.is_empty() {
            keyboard::press(tab, "Backspace").await?;
        }
        keyboard::type_text(tab, &text).await?;
        if needs_commit {
            unless_gone(clicked.sibling(id).call::<()>("commit", &[]).await)?;
        }
        let agrees =
            |typed: &str, held: &str| is_same_or_reformatted(typed, held) && !is_undone(typed, held, &before);
        let held = match self.verify(target, &clicked.sibling(id), &text, agrees).await {
            Err(refused @ SessionError::Refused(_)) => {
                let is_drawn = unless_gone(clicked.world.call("drewTypedText", json!([text])).await)?;
                if is_drawn == Some(true) { None } else { return Err(refused) }
            }
            verified => verified?,
        };
        Ok(match held {
            Some(Held { is_secret: true, .. }) => format!("Typed into {}.", target.name),
            _ if text.is_empty() => format!("Cleared {}.", target.name),
            Some(Held { value, .. }) if value != text => {
                format!("Typed {} into {}, which shows it as {}.", quote(&text), target.name, quote(&value))
            }
            _ => format!("Typed {} into {}.", quote(&text), target.name),
        })
    }

    /// Lets the page react, then reads the field back. One that is gone by then has done its job.
    async fn verify(
        &mut self,
        target: &Target,
        field: &ElementHandle,
        wanted: &str,
        agrees: impl Fn(&str, &str) -> bool,
    ) -> SessionResult<Option<Held>> {
        self.settle(Duration::ZERO).await?;
        let Some(held) = unless_gone(field.call::<Held>("readBack", &[]).await)? else { return Ok(None) };
        let name = &target.name;
        if !agrees(wanted, &held.value) {
            let (wanted, holds) = match held.is_secret {
                true => ("the text".into(), format!("{} characters", held.value.chars().count())),
                false => (quote(wanted), quote(&held.value)),
            };
            return refuse(format!(
                "The page did not keep {wanted} in {name}, which now holds {holds}. Check what the field allows, \
                 and look at the page before you try again."
            ));
        }
        if !held.complaint.is_empty() {
            return refuse(format!(
                "{name} rejects {}: {} Enter another value.",
                quote(wanted),
                held.complaint
            ));
        }
        Ok(Some(held))
    }
}

fn quote(text: &str) -> String {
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
        _ => held_essence.contains(&typed_essence),
    }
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
            ("x", ""),
            ("", "old"),
            ("🙂", ""),
        ];
        for (typed, held) in lost {
            assert!(!is_same_or_reformatted(typed, held), "{typed} as {held}");
        }
    }
}
