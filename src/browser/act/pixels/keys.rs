//! Pressing and holding keys.

use std::time::Duration;

use super::key_names::Chord;
use super::shortcuts::Shortcut;
use crate::browser::act::keyboard::{HeldKeys, KEY_INTERVAL};
use crate::browser::error::SessionResult;
use crate::browser::session::Session;
use crate::browser::text_line::TextLine;
use crate::types::Action;

/// A key that is held begins to repeat after this long.
const REPEAT_DELAY: Duration = Duration::from_millis(500);
const REPEAT_INTERVAL: Duration = Duration::from_millis(50);

/// What an action does on the keyboard.
pub enum Keys<'a> {
    Text(&'a str),
    Chord(Chord, u32),
}

impl<'a> Keys<'a> {
    pub fn of(action: &'a Action) -> SessionResult<Option<Self>> {
        Ok(match action {
            Action::TypeText { text } => Some(Self::Text(text)),
            Action::PressKeys { keys, times, .. } => Some(Self::Chord(Chord::named(keys)?, *times)),
            _ => None,
        })
    }

    pub fn is(&self, name: &str) -> bool {
        matches!(self, Self::Chord(chord, _) if chord.name() == name)
    }

    pub fn done(&self) -> &'static str {
        match self {
            Self::Text(_) => "Typed the text.",
            Self::Chord(..) => "Pressed the keys.",
        }
    }

    /// Once a key ends the editing, says whether the text was accepted.
    pub fn edit(&self, field: &mut TextLine) -> Option<bool> {
        match self {
            Self::Text(text) => {
                let sent = text.split_once(['\r', '\n']);
                field.insert(sent.map_or(text, |(line, _)| line));
                sent.map(|_| true)
            }
            Self::Chord(chord, times) => (0..*times).find_map(|_| {
                field.insert(chord.text().unwrap_or_default());
                field.press(&chord.name())
            }),
        }
    }
}

impl Session {
    pub(in crate::browser::act) async fn press_keys(
        &mut self,
        names: &[String],
        times: u32,
        seconds: f64,
    ) -> SessionResult<String> {
        let chord = Chord::named(names)?;
        let (keys, hold) = (Keys::Chord(chord.clone(), times), Duration::from_secs_f64(seconds));
        if let Some(shortcut) = Shortcut::of(&chord) {
            self.use_shortcut(shortcut, &chord, times).await?;
        } else if !self.edit_address(&keys).await? {
            if keys.is("Tab") || keys.is("Shift+Tab") {
                self.choose_before_leaving().await?;
            }
            for _ in 0..times {
                self.press_chord(&chord, hold).await?;
            }
        }
        Ok(keys.done().into())
    }

    pub(super) async fn press_chord(&mut self, chord: &Chord, hold: Duration) -> SessionResult<()> {
        self.pass_time(KEY_INTERVAL).await?;
        let mut held = HeldKeys::press(&self.tab().await?.cdp, &chord.0);
        let (mut left, mut step) = (hold, REPEAT_DELAY);
        while !left.is_zero() {
            // On the virtual clock the page must have had the key before time moves on.
            held.arrived().await?;
            self.cpu_permit.release();
            self.pause(step.min(left)).await?;
            (left, step) = (left.saturating_sub(step), REPEAT_INTERVAL);
            if !left.is_zero() {
                held.repeat();
            }
        }
        held.release().await
    }
}
