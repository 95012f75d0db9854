//! The names that xdotool, pyautogui and the models' makers give to keys.

use crate::browser::act::fields::quote;
use crate::browser::act::keyboard::{Key, SHIFT, key_named, modifier_bit};
use crate::browser::error::{SessionResult, refuse};

const MOST_KEYS: usize = 8;

/// Beyond those that `send_keys` knows, where "menu" or "next" is a word to type. In lower case, with no separators.
const ALIASES: [(&str, &str); 44] = [
    // Pages are told that this is not a Mac, and the key has no other use in a page.
    ("meta super win windows", "Control"),
    ("opt", "Alt"),
    ("altgr", "AltGraph"),
    ("\n \r linefeed", "Enter"),
    ("\t", "Tab"),
    ("prior", "PageUp"),
    ("next", "PageDown"),
    ("ins", "Insert"),
    ("bksp", "Backspace"),
    ("caps", "CapsLock"),
    ("menu apps", "ContextMenu"),
    ("prtsc prtscr prntscrn", "PrintScreen"),
    ("add", "+"),
    ("minus subtract hyphen dash", "-"),
    ("asterisk multiply", "*"),
    ("slash divide", "/"),
    ("period dot decimal", "."),
    ("equal equals", "="),
    ("comma", ","),
    ("semicolon", ";"),
    ("colon", ":"),
    ("apostrophe quote", "'"),
    ("quotedbl", "\""),
    ("grave backquote", "`"),
    ("asciitilde tilde", "~"),
    ("backslash", "\\"),
    ("bar", "|"),
    ("bracketleft", "["),
    ("bracketright", "]"),
    ("braceleft", "{"),
    ("braceright", "}"),
    ("parenleft", "("),
    ("parenright", ")"),
    ("less", "<"),
    ("greater", ">"),
    ("underscore", "_"),
    ("question", "?"),
    ("exclam", "!"),
    ("at", "@"),
    ("numbersign", "#"),
    ("dollar", "$"),
    ("percent", "%"),
    ("asciicircum", "^"),
    ("ampersand", "&"),
];

/// Keys that are down together, the modifiers first.
#[derive(Clone)]
pub struct Chord(pub Vec<Key>);

impl Chord {
    pub fn named(names: &[String]) -> SessionResult<Self> {
        if names.len() > MOST_KEYS {
            return refuse(format!("At most {MOST_KEYS} keys can be down together. To write text, type it."));
        }
        let mut keys: Vec<Key> = Vec::new();
        for name in names {
            let Some(key) = fold(name) else {
                return refuse(format!(
                    "{} names no key. Use names like Enter, Escape, ArrowDown, Ctrl or a. To write text, type it.",
                    quote(name)
                ));
            };
            if keys.iter().all(|it| it.key != key.key) {
                keys.push(key);
            }
        }
        keys.sort_by_key(|&key| (modifier_bit(key) == 0, modifier_bit(key)));
        let is_shifted = keys.iter().any(|&key| modifier_bit(key) == SHIFT);
        Ok(Self(keys.into_iter().map(|key| if is_shifted { shifted(key) } else { key }).collect()))
    }

    /// Such as `Alt+Control+Shift+K`.
    pub fn name(&self) -> String {
        self.0.iter().map(|key| key.key).collect::<Vec<_>>().join("+")
    }

    /// The character that it types.
    pub fn text(&self) -> Option<&'static str> {
        let (last, held) = self.0.split_last()?;
        (last.key.len() == 1 && held.iter().all(|&key| modifier_bit(key) == SHIFT)).then_some(last.key)
    }
}

fn fold(name: &str) -> Option<Key> {
    let name = name.to_lowercase();
    let name = if name.len() > 1 { name.replace(['_', '-', ' '], "") } else { name };
    let known = |name: &str| {
        let alias = ALIASES.iter().find(|(aliases, _)| aliases.split(' ').any(|alias| alias == name));
        // The layout has a key with no name.
        key_named(alias.map_or(name, |(_, key)| key)).filter(|key| !matches!(key.key, "" | "\0"))
    };
    let of_a_side = || {
        let stems = ["l", "r", "left", "right"].iter().filter_map(|side| name.strip_suffix(side));
        stems.filter_map(known).find(|&key| modifier_bit(key) != 0)
    };
    let of_a_block =
        || ["kp", "numpad", "num", "digit", "key"].iter().find_map(|it| known(name.strip_prefix(it)?));
    known(&name).or_else(of_a_side).or_else(of_a_block)
}

/// What the key types with Shift, on a US keyboard.
fn shifted(key: Key) -> Key {
    const ALONE: &str = r"`1234567890-=[]\;',./";
    const WITH_SHIFT: &str = r#"~!@#$%^&*()_+{}|:"<>?"#;
    let twin = match ALONE.find(key.key) {
        _ if key.key.len() > 1 => None,
        Some(at) => key_named(&WITH_SHIFT[at..=at]),
        None => key_named(&key.key.to_uppercase()),
    };
    twin.unwrap_or(key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_makers_names_fold_to_one() {
        let name = |names: &str| {
            Chord::named(&Vec::from_iter(names.split('+').map(String::from))).map(|it| it.name())
        };
        for (spellings, folded) in [
            ("Return KP_Enter ENTER \n", "Enter"),
            ("Page_Down Next pgdn pagedown KP_Next", "PageDown"),
            ("Control_L ctrlright super Super_R CMD META win winleft", "Control"),
            ("ARROWLEFT Left KP_Left", "ArrowLeft"),
            ("BackSpace", "Backspace"),
            ("SPACE space", " "),
            ("minus KP_Subtract -", "-"),
            ("A a KeyA", "a"),
            ("KP_7 num7 Digit7", "7"),
            ("t+SHIFT+ctrl cmd+ctrl+shift+T", "Control+Shift+T"),
            ("shift+1 Shift_L+exclam", "Shift+!"),
            ("shift+8", "Shift+*"),
            ("shift+equal", "Shift++"),
            ("w+d", "w+d"),
        ] {
            spellings.split(' ').for_each(|it| assert_eq!(name(it).unwrap(), folded, "{it}"));
        }
        ["", "__", "kp", "hello", "é", "al"].iter().for_each(|it| assert!(name(it).is_err(), "{it}"));
        assert!(ALIASES.iter().all(|(_, key)| key_named(key).is_some()));
    }
}
