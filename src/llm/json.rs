//! JSON that borrows what it holds, so that a conversation is copied once: into the request's body.
//!
//! A `serde_json::Value` would hold a second copy of every image, which costs each worker about a quarter more
//! memory. A `Serialize` implementation would scan their base64 for escapes, which takes ten times as long.

use std::borrow::Cow;
use std::sync::Once;

use encoding_rs::UTF_8;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::config::redact_unmistakable;
use crate::types::{Image, number_in, parse_as_written};

pub enum RequestJson<'a> {
    /// An object leaves out a field with this value.
    Absent,
    Text(&'a str),
    Value(Cow<'a, Value>),
    Base64(&'a Image),
    DataUrl(&'a Image),
    Array(Vec<RequestJson<'a>>),
    Object(Vec<(&'a str, RequestJson<'a>)>),
}

/// `object! { "key": value }`, for any value that turns into [`RequestJson`].
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::llm::json::RequestJson::Object(vec![$(($key, $crate::llm::json::RequestJson::from($value))),*])
    };
}
pub(super) use object;

impl<'a> RequestJson<'a> {
    /// An array, or nothing where it would be empty.
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        let items: Vec<_> = items.into_iter().collect();
        if items.is_empty() { Self::Absent } else { Self::Array(items) }
    }

    /// The fields of an object, to be changed. Anything else becomes an empty object first.
    fn fields(&mut self) -> &mut Vec<(&'a str, Self)> {
        match self {
            Self::Object(fields) => return fields,
            Self::Value(Cow::Borrowed(Value::Object(map))) => {
                *self = Self::Object(map.iter().map(|(key, value)| (key.as_str(), value.into())).collect());
            }
            _ => *self = Self::Object(Vec::new()),
        }
        self.fields()
    }

    /// The field, which is added as [`Self::Absent`] if there is none.
    pub fn field(&mut self, key: &'a str) -> &mut Self {
        let fields = self.fields();
        let position = fields.iter().position(|(name, _)| *name == key).unwrap_or_else(|| {
            fields.push((key, Self::Absent));
            fields.len() - 1
        });
        &mut fields[position].1
    }

    pub fn set(&mut self, key: &'a str, value: impl Into<Self>) {
        *self.field(key) = value.into();
    }

    /// Lays `patch` over this object, as RFC 7386 does: objects merge, and a null removes a field.
    pub fn merge(&mut self, patch: &'a Map<String, Value>) {
        self.fields();
        for (key, value) in patch {
            match value {
                Value::Null => self.set(key, Self::Absent),
                Value::Object(inner) => self.field(key).merge(inner),
                _ => self.set(key, value),
            }
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(self.size_hint());
        self.write(&mut out);
        out
    }

    /// Generous, because growing the buffer would copy every image again.
    fn size_hint(&self) -> usize {
        match self {
            Self::Absent => 0,
            Self::Text(text) => 2 * text.len() + 4,
            Self::Value(_) => 2048,
            Self::Base64(image) | Self::DataUrl(image) => image.base64().len() + 32,
            Self::Array(items) => items.iter().map(Self::size_hint).sum(),
            Self::Object(fields) => fields.iter().map(|(key, value)| key.len() + 8 + value.size_hint()).sum(),
        }
    }

    fn write(&self, out: &mut Vec<u8>) {
        fn escaped(out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
            serde_json::to_writer(out, value).expect("strings and JSON values always serialise");
        }
        // Base64 holds nothing to escape, so it is copied unread.
        fn plain(out: &mut Vec<u8>, pieces: &[&str]) {
            out.push(b'"');
            pieces.iter().for_each(|piece| out.extend_from_slice(piece.as_bytes()));
            out.push(b'"');
        }
        match self {
            Self::Absent => out.extend_from_slice(b"null"),
            // Every message passes here. `extra_body`, which may hold a key for the provider, is a `Value`.
            Self::Text(text) => escaped(out, &without_keys(text)),
            Self::Value(value) => escaped(out, value),
            Self::Base64(image) => plain(out, &[image.base64()]),
            Self::DataUrl(image) => plain(out, &["data:", image.media_type(), ";base64,", image.base64()]),
            Self::Array(items) => {
                out.push(b'[');
                for (position, item) in items.iter().enumerate() {
                    out.extend((position > 0).then_some(b','));
                    item.write(out);
                }
                out.push(b']');
            }
            Self::Object(fields) => {
                out.push(b'{');
                let present = fields.iter().filter(|(_, value)| !matches!(value, Self::Absent));
                for (position, (key, value)) in present.enumerate() {
                    out.extend((position > 0).then_some(b','));
                    escaped(out, key);
                    out.push(b':');
                    value.write(out);
                }
                out.push(b'}');
            }
        }
    }
}

fn without_keys(text: &str) -> Cow<'_, str> {
    static WARNED: Once = Once::new();
    let masked = redact_unmistakable(text);
    if matches!(masked, Cow::Owned(_)) {
        WARNED.call_once(|| {
            tracing::warn!(
                "a key was masked in a prompt. If the agent needs it, put it in the task's prompt"
            );
        });
    }
    masked
}

impl<'a> From<&'a str> for RequestJson<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a String> for RequestJson<'a> {
    fn from(text: &'a String) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a Value> for RequestJson<'a> {
    fn from(value: &'a Value) -> Self {
        Self::Value(Cow::Borrowed(value))
    }
}

impl From<Vec<Self>> for RequestJson<'_> {
    fn from(items: Vec<Self>) -> Self {
        Self::Array(items)
    }
}

impl<T: Into<Self>> From<Option<T>> for RequestJson<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Absent, Into::into)
    }
}

macro_rules! from_owned {
    ($($kind:ty),*) => {$(
        impl From<$kind> for RequestJson<'_> {
            fn from(value: $kind) -> Self {
                Self::Value(Cow::Owned(value.into()))
            }
        }
    )*};
}
from_owned!(Value, bool, u64, i64, f64);

/// The text at this place of a reply. Providers leave fields out, or null, as they please.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn count(value: &Value) -> u64 {
    value.as_u64().or_else(|| number_in(value).map(|number| number as u64)).unwrap_or_default()
}

/// The field of a reply, to be written to. Unlike indexing, it cannot panic on what a server sent.
pub fn slot<'v>(value: &'v mut Value, key: &str) -> &'v mut Value {
    if !value.is_object() {
        *value = Value::Object(Map::new());
    }
    &mut value[key]
}

/// Adds a streamed fragment to a string.
pub fn append(value: &mut Value, fragment: &str) {
    match value {
        Value::String(text) => text.push_str(fragment),
        _ => *value = fragment.into(),
    }
}

/// Reads a server's JSON. Half a character, as a model can produce, becomes U+FFFD, and a number that a model
/// wrote keeps its digits.
pub fn parse(bytes: &[u8]) -> Option<Value> {
    let (text, _) = UTF_8.decode_with_bom_removal(bytes);
    parse_as_written(&text).ok().or_else(|| {
        let escapes = pattern!(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)");
        let whole = escapes.replace_all(&text, |found: &regex::Captures| {
            if found.get(1).is_some() { "\u{fffd}" } else { &found[0] }.to_owned()
        });
        parse_as_written(&whole).ok()
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_patch_merges_replaces_and_removes() {
        let image = Image::new(b"abc".to_vec());
        let patch = json!({"reasoning": {"summary": "auto"}, "store": null, "seed": 2, "top_k": [1]});
        let mut body = object! {
            "unset": None::<u64>, "text": "a\"\n", "url": RequestJson::DataUrl(&image),
            "reasoning": object! { "effort": "low" }, "store": false, "seed": 1_u64,
        };
        body.merge(patch.as_object().unwrap());
        let expected = json!({
            "text": "a\"\n", "url": "data:image/jpeg;base64,YWJj",
            "reasoning": {"effort": "low", "summary": "auto"}, "seed": 2, "top_k": [1],
        });
        assert_eq!(body.to_bytes(), expected.to_string().as_bytes());
    }

    #[test]
    fn half_a_character_does_not_lose_the_reply() {
        assert_eq!(parse(br#""\ud83d \ud83d\ude00 \\ud83d""#), Some(json!("\u{fffd} \u{1f600} \\ud83d")));
        assert_eq!(parse(b"\"a\xe2\x82\""), Some(json!("a\u{fffd}")));
    }
}
