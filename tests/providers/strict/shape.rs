//! Checks of a request's JSON.

use serde_json::Value;

use crate::support::Request;

pub type Checked = Result<(), String>;

pub fn require(holds: bool, words: &str) -> Checked {
    if holds { Ok(()) } else { Err(words.into()) }
}

/// An object with all of the `required` fields and no others but the `optional` ones.
pub fn fields(value: &Value, required: &str, optional: &str) -> Checked {
    let object = value.as_object().ok_or(format!("Expected an object with {required}"))?;
    let is_known = |key: &&String| required.split(' ').chain(optional.split(' ')).any(|name| name == *key);
    if let Some(unknown) = object.keys().find(|key| !is_known(key)) {
        return Err(format!("{unknown}: Extra inputs are not permitted"));
    }
    match required.split_whitespace().find(|name| value[name].is_null()) {
        Some(missing) => Err(format!("{missing}: Field required")),
        None => Ok(()),
    }
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn header(request: &Request, name: &str, value: &str) -> Checked {
    require(request.headers.get(name).is_some_and(|sent| sent == value), &format!("Bad header {name}"))
}

/// `data`, after `prefix`, is a JPEG in base64.
pub fn jpeg(data: &Value, prefix: &str) -> Checked {
    use base64::Engine;
    let data = data.as_str().and_then(|data| data.strip_prefix(prefix)).unwrap_or_default();
    let bytes = base64::engine::general_purpose::STANDARD.decode(data).unwrap_or_default();
    require(bytes.starts_with(b"\xff\xd8"), "The image does not match its media type")
}

pub fn tool_schema(schema: &Value) -> Checked {
    let is_union = ["oneOf", "anyOf", "allOf"].iter().any(|key| schema.get(key).is_some());
    require(schema["type"] == "object" && !is_union, "A tool's schema must be a plain object")
}

/// A string in pieces of a few characters, as a stream brings it.
pub fn fragments(text: &Value) -> Vec<String> {
    let characters: Vec<_> = text.as_str().unwrap().chars().collect();
    characters.chunks(5).map(String::from_iter).collect()
}
