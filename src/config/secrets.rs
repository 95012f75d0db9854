//! Keeps keys and passwords out of files and logs.

use std::borrow::Cow;
use std::fmt;
use std::sync::{PoisonError, RwLock};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::LlmSection;

const MASK: &str = "[redacted]";

/// Process-wide, because the log and the error printer have no config at hand.
static LOADED: RwLock<Secrets> = RwLock::new(Secrets(Vec::new()));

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

/// The text without any secret of the settings that were loaded.
pub fn redact(text: &str) -> Cow<'_, str> {
    LOADED.read().unwrap_or_else(PoisonError::into_inner).redact(text)
}

pub fn remember(settings: &Value) {
    LOADED.write().unwrap_or_else(PoisonError::into_inner).add_settings(settings);
}

/// Whether a header, a query parameter or a field of this name is likely to hold a credential.
pub fn names_a_secret(name: &str) -> bool {
    const ENDINGS: [&str; 11] = [
        "key",
        "token",
        "secret",
        "password",
        "auth",
        "authorization",
        "cookie",
        "credential",
        "credentials",
        "signature",
        "sig",
    ];
    let name = name.to_lowercase();
    ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Each text to hide and what stands in for it, the longest first, as one secret may hold another.
#[derive(Default)]
struct Secrets(Vec<(String, String)>);

impl Secrets {
    fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.0.iter().fold(text.into(), |text: Cow<str>, (secret, mask)| {
            if text.contains(secret) { text.replace(secret, mask).into() } else { text }
        })
    }

    fn add_settings(&mut self, settings: &Value) {
        for llm in LlmSection::ALL.map(|section| &settings[section.key()]) {
            self.add_credential(llm["api_key"].as_str().unwrap_or_default());
            self.add_url(llm["base_url"].as_str().unwrap_or_default());
            for (name, value) in llm["extra_headers"].as_object().into_iter().flatten() {
                let value = value.as_str().unwrap_or_default();
                if names_a_secret(name) || looks_like_a_credential(value) {
                    self.add_credential(value);
                }
            }
            for (name, value) in llm["extra_body"].as_object().into_iter().flatten() {
                if ["api_key", "apikey", "access_token", "password"]
                    .iter()
                    .any(|end| name.to_lowercase().ends_with(end))
                {
                    self.add_credential(value.as_str().unwrap_or_default());
                }
            }
        }
        self.add_url(settings["browser"]["proxy"].as_str().unwrap_or_default());
        self.0.sort_by(|a, b| b.0.len().cmp(&a.0.len()).then_with(|| a.cmp(b)));
        self.0.dedup();
    }

    /// A server may echo only the token of `Bearer <token>`, or one cookie of several.
    fn add_credential(&mut self, value: &str) {
        let value = value.trim();
        match value.split_once(' ') {
            Some((scheme, token)) if is_scheme(scheme) => self.add(token.trim()),
            _ => self.add(value),
        }
        let cookies = value.split(';').filter_map(|pair| pair.split_once('='));
        cookies.filter(|(_, value)| value.len() >= 16).for_each(|(_, value)| self.add(value));
    }

    fn add_url(&mut self, text: &str) {
        let Ok(url) = Url::parse(text) else { return };
        let decoded = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
        if let Some(password) = url.password() {
            // Inside its URL, even the shortest password can be told from ordinary text.
            for spelling in [password.into(), decoded(password)] {
                self.0.push((format!(":{spelling}@"), format!(":{MASK}@")));
                self.add(&spelling);
            }
            self.add(&STANDARD_NO_PAD.encode(format!("{}:{}", decoded(url.username()), decoded(password))));
        } else if url.username().len() >= 16 {
            self.add(url.username());
        }
        url.query_pairs().filter(|(name, _)| names_a_secret(name)).for_each(|(_, value)| self.add(&value));
    }

    /// As it is, and as JSON and URLs spell it.
    fn add(&mut self, secret: &str) {
        if is_dummy(secret) {
            return;
        }
        let quoted = Value::from(secret).to_string();
        let in_json = &quoted[1..quoted.len() - 1];
        let in_url = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        let spellings = [secret.into(), in_json.into(), in_json.replace('/', "\\/"), in_url];
        self.0.extend(spellings.map(|spelling| (spelling, MASK.into())));
    }
}

fn is_scheme(word: &str) -> bool {
    ["bearer", "basic", "token", "api-key"].contains(&word.to_lowercase().as_str())
}

fn looks_like_a_credential(value: &str) -> bool {
    let is_token = value.len() >= 24
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.=+".contains(&byte))
        && value.bytes().any(|byte| byte.is_ascii_digit())
        && (value.bytes().any(|byte| byte.is_ascii_uppercase()) || !value.contains('-'));
    is_token || value.starts_with("sk-") || value.split_once(' ').is_some_and(|(scheme, _)| is_scheme(scheme))
}

/// What people type for a server that checks no key. Hiding it would protect nothing, and could change an
/// answer that happens to hold the same word.
fn is_dummy(key: &str) -> bool {
    const WORDS: &str = "123456 12345678 anything apikey default dummykey example fakekey ignored llamacpp \
        lmstudio localhost nokeyrequired notneeded notrequired notused nothing ollama openai password \
        placeholder secret testing unused whatever";
    let plain = key.to_lowercase().replace(['-', '_', ' '], "");
    key.len() < 6
        || plain.chars().all(|c| plain.starts_with(c))
        || WORDS.split(' ').any(|word| word == plain)
        || super::models::is_placeholder(key)
}
