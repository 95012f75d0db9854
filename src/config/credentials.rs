//! Finds the keys and passwords in settings, in the environment and in URLs.

use std::path::Path;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::Value;
use url::Url;

use super::LlmSection;
use crate::types::{MASK, as_text, pattern};

pub enum Credential {
    Bare(String),
    /// A password, where it stands between a URL's user and host.
    InUrl(String),
}

/// Whether a header, parameter, flag or variable of this name is likely to hold a credential.
pub fn names_a_secret(name: &str) -> bool {
    const ENDINGS: &str = "key keys token secret password passwd passphrase auth authorization cookie credential credentials signature sig";
    // As in `API_KEY_2`, `OPENAI_API_KEY_JUDGE` and `DB_PASS`.
    const PARTS: [&str; 7] =
        ["_api_key_", "_apikey_", "_secret_", "_password_", "_access_token_", "_pass_", "_pat_"];
    let name = name.to_lowercase().replace('-', "_");
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    ENDINGS.split(' ').any(|ending| stem.ends_with(ending))
        || PARTS.iter().any(|part| format!("_{stem}_").contains(part))
}

pub fn in_environment() -> Vec<Credential> {
    let variables =
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    variables.flat_map(|(name, value)| in_named_value(&name, &value)).collect()
}

pub fn in_settings(settings: &Value) -> Vec<Credential> {
    let text = |value: &'_ Value| value.as_str().unwrap_or_default().to_owned();
    let mut found = Vec::new();
    for llm in LlmSection::ALL.map(|section| &settings[section.key()]) {
        found.extend(in_credential(&text(&llm["api_key"])));
        found.extend(in_url(&text(&llm["base_url"])));
        for (name, value) in llm["extra_headers"].as_object().into_iter().flatten() {
            if names_a_secret(name) || looks_like_a_token(&text(value)) || has_the_form_of_a_key(&text(value))
            {
                found.extend(in_credential(&text(value)));
            }
        }
        found.extend(in_fields("", &llm["extra_body"]));
    }
    found.extend(in_url(&text(&settings["browser"]["proxy"])));
    let browser = text(&settings["browser"]["cdp_url"]);
    found.extend(
        in_url(&browser).into_iter().chain(browser.split(['/', '?', '=', '&']).skip(3).filter_map(if_random)),
    );
    found.extend(in_url(&text(&settings["agent"]["search_url"])));
    for command in [&settings["agent"]["command"], &settings["browser"]["args"]] {
        found.extend(in_command(&Vec::from_iter(command.as_array().into_iter().flatten().map(text))));
    }
    found
}

/// In a cookie or an item of local storage. Most of those are settings and data, which pages must be free to show.
pub fn in_stored_value(name: &str, value: &str, is_hidden_from_scripts: bool) -> Vec<Credential> {
    static NAMES_A_SESSION: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)token|jwt|session|sess($|[^a-z]|id)|auth($|[^o])|(^|[^a-z])sid$"));
    let is_named = names_a_secret(name) || NAMES_A_SESSION.is_match(name);
    let inner = |(name, value): (&str, &Value)| in_stored_value(name, &as_text(value), false);
    match serde_json::from_str(value) {
        Ok(Value::Object(fields)) => {
            fields.iter().map(|(name, value)| (&**name, value)).flat_map(inner).collect()
        }
        Ok(Value::Array(items)) => items.iter().map(|item| (name, item)).flat_map(inner).collect(),
        Ok(text @ Value::String(_)) => inner((name, &text)),
        _ => {
            let is_marked = (is_named || is_hidden_from_scripts) && value.len() >= 16;
            // Shorter ones of this form are mostly the ids of records.
            let is_due = is_marked || (value.len() >= 32 && looks_like_a_token(value));
            Vec::from_iter(bare(value).filter(|_| is_due))
        }
    }
}

/// At any depth, by the name of the field that holds it.
fn in_fields(name: &str, value: &Value) -> Vec<Credential> {
    match value {
        Value::String(text) => in_named_value(name, text),
        Value::Array(items) => items.iter().flat_map(|item| in_fields(name, item)).collect(),
        Value::Object(fields) => fields.iter().flat_map(|(name, value)| in_fields(name, value)).collect(),
        _ => Vec::new(),
    }
}

/// As in `--api-key X`, `--api-key=X` and `env API_KEY=X`, also in JSON and in the script of `sh -c`.
fn in_command(command: &[String]) -> Vec<Credential> {
    let words =
        command.iter().flat_map(|word| word.split_whitespace()).map(|word| word.trim_matches(['"', '\'']));
    let objects = command.iter().filter_map(|word| serde_json::from_str(&word[word.find('{')?..]).ok());
    let (mut found, mut before) = (Vec::from_iter(objects.flat_map(|object| in_fields("", &object))), "");
    for word in words {
        let is_named = (before.starts_with('-') || before.ends_with(':')) && !word.starts_with('-');
        let is_bearer = before.eq_ignore_ascii_case("bearer");
        match before {
            _ if is_scheme(before) => {
                found.extend(bare(word).filter(|_| is_bearer || looks_like_a_token(word)))
            }
            name if is_named && !name.contains('=') => {
                found.extend(in_named_value(name.trim_end_matches(':'), word))
            }
            _ => found.extend(in_named_value("", word)),
        }
        if let Some((name, value)) = word.split_once('=') {
            found.extend(in_named_value(name, value.trim_matches(['"', '\''])));
        }
        before = word;
    }
    found
}

/// Such names also go with the path of a key's file, and with numbers such as a limit.
fn in_named_value(name: &str, value: &str) -> Vec<Credential> {
    let is_number = value.len() < 12 && value.bytes().all(|byte| byte.is_ascii_digit());
    if (names_a_secret(name) || has_the_form_of_a_key(value)) && !is_number && !Path::new(value).exists() {
        return in_credential(value);
    }
    password_in(value)
}

/// A server may echo only the token of `Bearer <token>`, or one cookie or key of several.
fn in_credential(value: &str) -> Vec<Credential> {
    let value = value.trim();
    let token = value
        .split_once(' ')
        .filter(|(scheme, _)| is_scheme(scheme))
        .map_or(value, |(_, token)| token.trim());
    let cookies = value.split(';').filter_map(|pair| Some(pair.split_once('=')?.1));
    let parts = cookies.chain(token.split(',').map(str::trim)).filter(|part| part.len() >= 16);
    parts.chain([token]).filter_map(bare).collect()
}

fn in_url(text: &str) -> Vec<Credential> {
    let mut found = password_in(text);
    if let Ok(url) = Url::parse(text) {
        found.extend(bare(url.username()).filter(|_| url.password().is_none() && url.username().len() >= 16));
        found.extend(
            url.query_pairs().filter(|(name, _)| names_a_secret(name)).filter_map(|(_, value)| bare(&value)),
        );
    }
    found
}

/// The password of a URL: as it is written there, by itself, and as the header that carries it.
pub fn password_in(text: &str) -> Vec<Credential> {
    let Some(url) = Url::parse(text).ok().filter(|url| url.password().is_some()) else { return Vec::new() };
    let decoded = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
    let password = url.password().unwrap_or_default();
    if is_masked(&decoded(password)) {
        return Vec::new();
    }
    let header = STANDARD_NO_PAD.encode(format!("{}:{}", decoded(url.username()), decoded(password)));
    let spellings = [password.to_owned(), decoded(password)];
    let alone = spellings.iter().chain([&header]).filter_map(|spelling| bare(spelling));
    alone.chain(spellings.clone().map(Credential::InUrl)).collect()
}

/// By a long run of letters and digits, which no name of a model has.
pub fn if_random(value: &str) -> Option<Credential> {
    let is_random =
        |run: &str| run.len() >= 16 && run.contains(char::is_numeric) && run.contains(char::is_alphabetic);
    bare(value)
        .filter(|_| !Path::new(value).exists() && value.split(|c: char| !c.is_alphanumeric()).any(is_random))
}

fn bare(secret: &str) -> Option<Credential> {
    (!is_dummy(secret) && !is_scheme(secret) && !is_masked(secret)).then(|| Credential::Bare(secret.into()))
}

/// As a run records it.
fn is_masked(text: &str) -> bool {
    text.contains("${") || text.contains(MASK)
}

fn is_scheme(word: &str) -> bool {
    ["bearer", "basic", "token", "api-key"].contains(&word.to_lowercase().as_str())
}

fn has_the_form_of_a_key(value: &str) -> bool {
    let is_authorization = |(scheme, token)| is_scheme(scheme) && looks_like_a_token(token);
    (value.starts_with("sk-") && value.len() >= 16) || value.split_once(' ').is_some_and(is_authorization)
}

/// A model's name or a commit may look like this too.
fn looks_like_a_token(value: &str) -> bool {
    value.len() >= 24
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.=+".contains(&byte))
        && value.bytes().any(|byte| byte.is_ascii_digit())
        && (value.bytes().any(|byte| byte.is_ascii_uppercase()) || !value.contains('-'))
}

/// What people type for a server that checks no key. Hiding it would protect nothing.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_value_is_a_secret_by_its_name_or_its_form() {
        let is_secret = |name: &str, value: &str| !in_stored_value(name, value, false).is_empty();
        let id = "3f2b8c1e-77aa-4c0d-9e51-0b6a5d4c3e2f";
        assert!(
            ["PHPSESSID", "connect.sid", "authState", "refresh_token"].iter().all(|name| is_secret(name, id))
        );
        assert!(!["authorId", "president", "sidebar", "lastOrder"].iter().any(|name| is_secret(name, id)));
        assert!(
            is_secret("x", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln")
                && !is_secret("order_sid", "ORD-7K2Q9X")
        );
    }

    #[test]
    fn a_name_marks_a_secret_by_its_words() {
        for name in
            ["HF_TOKEN", "PGPASSWORD", "API_KEY_2", "SECRET_KEY_BASE", "--api-key", "DB_PASS", "apiKey"]
        {
            assert!(names_a_secret(name), "{name}");
        }
        for name in
            ["PWD", "PATH", "MAX_TOKENS", "TOKENIZERS_PARALLELISM", "SSH_AUTH_SOCK", "--config", "KEYMAP"]
        {
            assert!(!names_a_secret(name), "{name}");
        }
    }

    #[test]
    fn a_command_holds_a_secret_where_a_name_or_its_form_says_so() {
        let command = [
            "agent --model Qwen2.5-VL-72B-Instruct-AWQ --token first-one --key-file /etc --auth --verbose",
            "API_KEY='second-one' --password=third-one sk-fourth-0123456789 --credentials /",
            "X-Api-Key: fifth-one",
            "Authorization: Bearer sixth-one",
            r#"--options={"llm": {"api_key": "seventh-one"}}"#,
        ];
        let found = in_command(&command.map(String::from));
        let texts: Vec<_> =
            found.iter().map(|(Credential::Bare(text) | Credential::InUrl(text))| text.as_str()).collect();
        let expected = [
            "first-one",
            "second-one",
            "third-one",
            "sk-fourth-0123456789",
            "fifth-one",
            "sixth-one",
            "seventh-one",
        ];
        assert_eq!(texts.into_iter().collect::<std::collections::BTreeSet<_>>(), expected.into());
    }
}
