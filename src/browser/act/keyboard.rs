//! The keyboard.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::input::{
    DispatchKeyEventParams, DispatchKeyEventReturns, DispatchKeyEventType, InsertTextParams,
};
use chromiumoxide::keys::{KeyDefinition, USKEYBOARD_LAYOUT};
use futures::future::BoxFuture;

use crate::browser::cdp::Cdp;
use crate::browser::error::{SessionResult, refuse, unless_gone};
use crate::browser::session::Session;

/// A longer text is inserted at once, as if pasted.
pub const MOST_KEYSTROKES: usize = 100;
/// About what a key takes on the real clock. A mask tidies up after each in a timer.
pub const KEY_INTERVAL: Duration = Duration::from_millis(4);

const ALT: i64 = 1;
const CONTROL: i64 = 2;
const META: i64 = 4;
pub const SHIFT: i64 = 8;

/// Other names by which models call keys.
const ALIASES: [(&str, &str); 17] = [
    ("ctrl", "Control"),
    ("controlormeta", "Control"),
    // Pages are told that this is not a Mac, but a model may think that it is.
    ("cmd", "Control"),
    ("command", "Control"),
    ("option", "Alt"),
    ("return", "Enter"),
    ("esc", "Escape"),
    ("del", "Delete"),
    ("space", " "),
    ("spacebar", " "),
    ("plus", "+"),
    ("up", "ArrowUp"),
    ("down", "ArrowDown"),
    ("left", "ArrowLeft"),
    ("right", "ArrowRight"),
    ("pgup", "PageUp"),
    ("pgdn", "PageDown"),
];

pub type Key = &'static KeyDefinition;

pub fn key_named(name: &str) -> Option<Key> {
    let plain = if name.len() > 1 { name.replace(['_', '-'], "") } else { name.into() };
    let name =
        ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(&plain)).map_or(&*plain, |(_, key)| key);
    let is_named = |key: &Key| key.key == name || (name.len() > 1 && key.key.eq_ignore_ascii_case(name));
    // The table has the number pad's keys too, some of them first.
    let mut named = USKEYBOARD_LAYOUT.iter().filter(is_named);
    named.clone().find(|key| !key.code.starts_with("Numpad")).or_else(|| named.next())
}

pub fn modifier_bit(key: Key) -> i64 {
    match key.key {
        "Alt" => ALT,
        "Control" => CONTROL,
        "Meta" => META,
        "Shift" => SHIFT,
        _ => 0,
    }
}

/// The keys of `Control+Shift+K`, the last of which is pressed while the others are held.
fn parse_chord(chord: &str) -> Option<Vec<Key>> {
    let (held, last) = match chord.strip_suffix("++") {
        Some(held) => (held, "+"),
        None => chord.rsplit_once('+').filter(|_| chord != "+").unwrap_or(("", chord)),
    };
    let held = held.split('+').filter(|name| !name.is_empty());
    let mut keys: Vec<Key> =
        held.map(|name| key_named(name).filter(|&key| modifier_bit(key) != 0)).collect::<Option<_>>()?;
    // `Control+A` means the key, not the capital.
    let last = match keys.iter().any(|&key| modifier_bit(key) == SHIFT) {
        _ if keys.is_empty() || last.len() > 1 => last.into(),
        true => last.to_uppercase(),
        false => last.to_lowercase(),
    };
    keys.push(key_named(&last)?);
    Some(keys)
}

fn event(kind: DispatchKeyEventType, key: Key, modifiers: i64) -> DispatchKeyEventParams {
    let text = key.text.or((key.key.len() == 1).then_some(key.key));
    let types = kind == DispatchKeyEventType::KeyDown && modifiers & !SHIFT == 0;
    DispatchKeyEventParams {
        key: Some(key.key.into()),
        code: Some(key.code.into()),
        windows_virtual_key_code: Some(key.key_code),
        text: text.filter(|_| types).map(Into::into),
        modifiers: Some(modifiers),
        commands: editing_command(key, modifiers)
            .filter(|_| kind == DispatchKeyEventType::KeyDown)
            .map(|it| vec![it.into()]),
        ..DispatchKeyEventParams::new(kind)
    }
}

/// On a Mac these shortcuts belong to the menu bar, which synthetic keys do not reach.
fn editing_command(key: Key, modifiers: i64) -> Option<&'static str> {
    let commands = [("a", "selectAll"), ("c", "copy"), ("v", "paste"), ("x", "cut"), ("z", "undo")];
    let applies = modifiers == META || (modifiers == CONTROL && cfg!(target_os = "macos"));
    commands.iter().find(|(letter, _)| applies && *letter == key.key).map(|&(_, command)| command)
}

/// Keys that are down. They come up when this is dropped, as it is when an action fails or a dialog cuts it off.
pub struct HeldKeys {
    tab: Cdp,
    keys: Vec<Key>,
    /// The answer to the latest event.
    latest: Option<BoxFuture<'static, SessionResult<DispatchKeyEventReturns>>>,
}

impl HeldKeys {
    pub fn press(tab: &Cdp, keys: &[Key]) -> Self {
        let mut held = Self { tab: tab.clone(), keys: Vec::new(), latest: None };
        for &key in keys {
            held.keys.push(key);
            held.send(event(DispatchKeyEventType::KeyDown, key, held.modifiers()));
        }
        held
    }

    pub fn modifiers(&self) -> i64 {
        self.keys.iter().fold(0, |bits, &key| bits | modifier_bit(key))
    }

    /// As a keyboard does with the last key, unless that is a modifier.
    pub fn repeat(&mut self) {
        if let Some(&key) = self.keys.last().filter(|&&key| modifier_bit(key) == 0) {
            let down = event(DispatchKeyEventType::KeyDown, key, self.modifiers());
            self.send(DispatchKeyEventParams { auto_repeat: Some(true), ..down });
        }
    }

    /// Waits until the page has had every event so far.
    pub async fn arrived(&mut self) -> SessionResult<()> {
        match self.latest.take() {
            // The key may close the tab before it is acknowledged.
            Some(answer) => unless_gone(answer.await).map(drop),
            None => Ok(()),
        }
    }

    pub async fn release(mut self) -> SessionResult<()> {
        self.let_go();
        self.arrived().await
    }

    fn let_go(&mut self) {
        while let Some(key) = self.keys.pop() {
            self.send(event(DispatchKeyEventType::KeyUp, key, self.modifiers()));
        }
    }

    fn send(&mut self, event: DispatchKeyEventParams) {
        self.latest = Some(Box::pin(self.tab.call(event)));
    }
}

impl Drop for HeldKeys {
    fn drop(&mut self) {
        self.let_go();
    }
}

async fn press_together(tab: &Cdp, keys: &[Key]) -> SessionResult<()> {
    HeldKeys::press(tab, keys).release().await
}

pub async fn press(tab: &Cdp, chord: &str) -> SessionResult<()> {
    press_together(tab, &parse_chord(chord).unwrap_or_default()).await
}

pub async fn insert_whole(tab: &Cdp, text: &str) -> SessionResult<()> {
    insert(tab, text, "Unidentified").await
}

/// As keys, line breaks and tabs would submit or leave; and after one is inserted, the caret is misplaced.
pub fn is_inserted_whole(text: &str) -> bool {
    text.contains(char::is_control) || text.chars().count() > MOST_KEYSTROKES
}

/// Search boxes and counters listen for keys, so text that no key has still comes between a down and an up.
async fn insert(tab: &Cdp, text: &str, key: &str) -> SessionResult<()> {
    let stroke = |kind| DispatchKeyEventParams { key: Some(key.into()), ..DispatchKeyEventParams::new(kind) };
    tab.post(stroke(DispatchKeyEventType::RawKeyDown));
    tab.call(InsertTextParams::new(text)).await?;
    tab.call(stroke(DispatchKeyEventType::KeyUp)).await.map(drop)
}

/// A key, a chord, or several of them with spaces between. Anything else is plain text.
fn parse_chords(keys: &str) -> Option<Vec<Vec<Key>>> {
    let joined = keys.replace(" + ", "+");
    let words = joined
        .split_whitespace()
        .map(|word| word.strip_suffix(',').filter(|it| !it.is_empty()).unwrap_or(word));
    words.map(parse_chord).collect::<Option<Vec<_>>>().filter(|chords| !chords.is_empty())
}

/// The chords in their standard spelling, such as `Control+a`, unless `keys` is plain text.
pub fn chord_names(keys: &str) -> Option<Vec<String>> {
    let name = |chord: Vec<Key>| chord.iter().map(|key| key.key).collect::<Vec<_>>().join("+");
    Some(parse_chords(keys)?.into_iter().map(name).collect())
}

impl Session {
    /// Types into whatever has the focus.
    pub(super) async fn type_text(&mut self, tab: &Cdp, text: &str) -> SessionResult<()> {
        if is_inserted_whole(text) {
            return insert_whole(tab, text).await;
        }
        for character in text.chars().map(String::from) {
            self.pass_time(KEY_INTERVAL).await?;
            match key_named(&character) {
                Some(key) => press_together(tab, &[key]).await?,
                None => insert(tab, &character, &character).await?,
            }
        }
        Ok(())
    }

    pub(super) async fn send_keys(&mut self, keys: &str) -> SessionResult<String> {
        let tab = &self.tab().await?.cdp;
        match parse_chords(keys) {
            Some(chords) => {
                for chord in chords {
                    self.pass_time(KEY_INTERVAL).await?;
                    press_together(tab, &chord).await?;
                }
                Ok(format!("Pressed {keys}."))
            }
            _ if keys == "\n" => press(tab, "Enter").await.map(|()| "Pressed Enter.".into()),
            _ if keys.is_empty()
                || keys.split_once('+').is_some_and(|(first, _)| {
                    key_named(first.trim_end()).is_some_and(|key| modifier_bit(key) != 0)
                }) =>
            {
                refuse(format!(
                    "\"{keys}\" names no key. Write keys like Enter, Escape, ArrowDown or Control+A."
                ))
            }
            _ => self
                .type_text(tab, keys)
                .await
                .map(|()| format!("Typed \"{keys}\" as text, since it names no key.")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chords_are_read_in_their_usual_spellings() {
        let names = |chord| parse_chord(chord).map(|keys| keys.iter().map(|key| key.key).collect::<Vec<_>>());
        assert_eq!(names("ctrl+A").unwrap(), ["Control", "a"]);
        assert_eq!(names("Control+Shift+k").unwrap(), ["Control", "Shift", "K"]);
        assert_eq!(names("Control++").unwrap(), ["Control", "+"]);
        assert_eq!(names("page_down").unwrap(), ["PageDown"]);
        assert_eq!(names("+").unwrap(), ["+"]);
        assert_eq!(names("a+b"), None);
        assert_eq!(key_named("5").unwrap().code, "Digit5");
    }
}
