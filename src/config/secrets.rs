//! Keeps keys and passwords out of files, logs and prompts.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use parking_lot::{RwLock, RwLockWriteGuard};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::credentials;
use crate::types::{MASK, Task};

/// Process-wide, because the log and the error printer have no config at hand.
static KNOWN: LazyLock<RwLock<Secrets>> = LazyLock::new(|| {
    let mut secrets = Secrets::default();
    secrets.add(credentials::in_environment());
    secrets.into()
});

/// A value that no file or log may hold. Neither `Debug` nor `Serialize` gives it away.
#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MASK)
    }
}

impl Serialize for Secret {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(MASK)
    }
}

/// The text without any known secret.
pub fn redact(text: &str) -> Cow<'_, str> {
    KNOWN.read().redact(text, |_| true)
}

/// For text that bears on a score, such as a prompt or an answer. A secret stays if it could be an ordinary word, or
/// if a task holds it.
pub fn redact_unmistakable(text: &str) -> Cow<'_, str> {
    KNOWN.read().redact(text, |secret| secret.is_unmistakable)
}

/// The value as JSON with no secret in any string. Masking the finished text instead could break its syntax.
///
/// A secret that could be an ordinary word is masked only in free text. Elsewhere the same word is an id, a tag of
/// our formats, or something that is scored.
pub fn redacted_json(value: &impl Serialize) -> serde_json::Result<Value> {
    const FREE_TEXT: &str = "action adaptations arguments command content element error extra_body labels \
        message observation reason reasoning result search_url text title url";
    fn walk(json: &mut Value, is_free_text: bool) {
        match json {
            Value::String(text) => {
                if let Cow::Owned(clean) = if is_free_text { redact(text) } else { redact_unmistakable(text) }
                {
                    *text = clean;
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| walk(item, is_free_text)),
            Value::Object(keys) => {
                for (key, value) in keys.iter_mut().filter(|(key, _)| *key != "ground_truth") {
                    walk(value, is_free_text || FREE_TEXT.split(' ').any(|free| free == key));
                }
            }
            _ => {}
        }
    }
    let mut json = serde_json::to_value(value)?;
    walk(&mut json, false);
    Ok(json)
}

pub(super) fn note(found: impl IntoIterator<Item = credentials::Credential>) {
    known().add(found);
}

/// For a value that nothing marks as a secret, but that may be one.
pub(super) fn note_if_random(value: &str) {
    note(credentials::if_random(value));
}

pub fn note_secrets_of_settings(settings: &Value) {
    note(credentials::in_settings(settings));
}

/// Learns the passwords in start URLs, and which secrets the agent has to read or type.
pub fn note_secrets_of_tasks<'a>(tasks: impl Iterator<Item = &'a Task> + Clone) {
    let mut secrets = known();
    let words =
        |task: &Task| format!("{} {} {}\n", task.id, task.prompt, task.truth_text().unwrap_or_default());
    secrets.tasks += &tasks.clone().map(words).collect::<String>().to_lowercase();
    secrets.add(tasks.flat_map(|task| credentials::password_in(&task.url)));
}

fn known() -> RwLockWriteGuard<'static, Secrets> {
    KNOWN.write()
}

#[derive(Default)]
struct Secrets {
    /// The longest first, as one secret may hold another.
    spellings: Vec<Spelling>,
    /// The ids, prompts and truths of the tasks, in lower case.
    tasks: String,
}

struct Spelling {
    text: String,
    mask: String,
    is_unmistakable: bool,
}

impl Secrets {
    fn redact<'a>(&self, text: &'a str, is_due: fn(&&Spelling) -> bool) -> Cow<'a, str> {
        self.spellings.iter().filter(is_due).fold(text.into(), |text: Cow<str>, secret| {
            if text.contains(&secret.text) { text.replace(&secret.text, &secret.mask).into() } else { text }
        })
    }

    fn add(&mut self, found: impl IntoIterator<Item = credentials::Credential>) {
        for spelling in found.into_iter().flat_map(spellings) {
            if self.spellings.iter().all(|known| known.text != spelling.text) {
                self.spellings.push(spelling);
            }
        }
        self.spellings.sort_by_key(|spelling| std::cmp::Reverse(spelling.text.len()));
        self.leave_readable();
    }

    /// A word that the tasks use is no secret. A key that they hold must reach the model, but still no log.
    fn leave_readable(&mut self) {
        self.spellings.retain_mut(|secret| {
            let is_needed = self.tasks.contains(&secret.text.to_lowercase());
            secret.is_unmistakable &= !is_needed;
            !is_needed || secret.mask != MASK || is_no_word(&secret.text)
        });
    }
}

/// As it is, and as JSON and URLs spell it.
fn spellings(found: credentials::Credential) -> Vec<Spelling> {
    match found {
        // Inside its URL, even the shortest password can be told from ordinary text.
        credentials::Credential::InUrl(password) => {
            vec![Spelling { text: format!(":{password}@"), mask: format!(":{MASK}@"), is_unmistakable: true }]
        }
        credentials::Credential::Bare(secret) => {
            let quoted = Value::from(&*secret).to_string();
            let in_json = &quoted[1..quoted.len() - 1];
            let in_url = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
            let is_unmistakable = is_no_word(&secret);
            let spellings = [in_json.into(), in_json.replace('/', "\\/"), in_url, secret];
            spellings.map(|text| Spelling { text, mask: MASK.into(), is_unmistakable }).into()
        }
    }
}

/// Whether no page or answer would hold it by chance, as one might `password123` or `red-running-shoes`.
fn is_no_word(secret: &str) -> bool {
    let kinds: Vec<bool> = secret.chars().filter(|c| c.is_alphanumeric()).map(char::is_numeric).collect();
    let has_both_cases = secret.contains(char::is_uppercase) && secret.contains(char::is_lowercase);
    secret.len()
        >= match kinds.windows(2).filter(|pair| pair[0] != pair[1]).count() {
            0 if has_both_cases => 24,
            0 => 40,
            1 => 16,
            _ => 8,
        }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_secret_that_no_page_would_hold_is_unmistakable() {
        let words = ["changeme", "password123", "the-heron-lamp-in-brushed-steel", "20261229", "a1b2"];
        let keys = ["Tr0ub4dor", "sk-test-0123456789", "AbcdEfghIjklMnopQrstUvwx"];
        assert!(!words.into_iter().any(super::is_no_word) && keys.into_iter().all(super::is_no_word));
    }
}
