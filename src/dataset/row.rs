//! The keys of one row, read the same however they were typed.

use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Number, Value};
use url::Url;

use super::rows::cause_of;
use crate::types::{TaskId, parse_as_written, parse_unrounded, plain_name};

const MAX_ROW_MIB: usize = 16;
const MAX_DEPTH: usize = 64;

/// A format takes the keys that it knows, in any letter case; the rest become metadata.
/// Where a key is unsound, the problem is noted and a stand-in returned, so that all are named at once.
pub struct TaskRow<'a> {
    fields: Vec<Field<'a>>,
    pub problems: Vec<String>,
    pub warnings: Vec<String>,
}

struct Field<'a> {
    key: String,
    plain_key: String,
    value: Value,
    /// The value as written, for a key whose numbers keep their spelling.
    json: &'a str,
}

impl<'a> TaskRow<'a> {
    pub fn parse(json: &'a RawValue) -> Result<Self, String> {
        if json.get().len() > MAX_ROW_MIB << 20 {
            return Err(format!("the row is too large: the size limit is {MAX_ROW_MIB} MiB"));
        }
        let entries = entries_of(json)
            .ok_or("not a JSON object; each row must look like {\"id\": …, \"task_prompt\": …}")?;
        let fields = entries.into_iter().map(|(key, json)| {
            let too_deep = || format!("`{key}` is nested too deeply: the limit is {MAX_DEPTH} levels");
            let value = match parse_unrounded(json.get()) {
                Ok(value) if depth(&value) > MAX_DEPTH => return Err(too_deep()),
                Ok(value) => value,
                Err(error) if cause_of(&error).contains("recursion") => return Err(too_deep()),
                Err(error) => return Err(format!("invalid JSON in `{key}`: {}", cause_of(&error))),
            };
            Ok(Field { plain_key: plain_name(&key), key, value, json: json.get() })
        });
        Ok(Self { fields: fields.collect::<Result<_, _>>()?, problems: Vec::new(), warnings: Vec::new() })
    }

    pub fn has(&self, key: &str) -> bool {
        let plain = plain_name(key);
        self.fields.iter().any(|field| field.plain_key == plain && !field.value.is_null())
    }

    /// Refuses `theirs`, as other benchmarks name a key, where the row has none of `ours`. As mere metadata, it
    /// would leave the task to run on another page, or with nothing to score it by.
    pub fn refuse_other_name(&mut self, theirs: &str, ours: &[&str]) {
        let filled = |key: &str| {
            let is_blank =
                |value: &Value| value.is_null() || value.as_str().is_some_and(|it| it.trim().is_empty());
            self.fields.iter().find(|field| field.plain_key == plain_name(key) && !is_blank(&field.value))
        };
        if let (Some(Field { key, .. }), [name, ..]) = (filled(theirs), ours)
            && ours.iter().all(|ours| filled(ours).is_none())
        {
            self.problems.push(format!(
                "the row has `{key}` but no `{name}`, and only that is read. Rename it to `{name}`, or to \
                 another name if it means something else"
            ));
        }
    }

    pub fn peek(&self, key: &str) -> Option<&Value> {
        let exact = self.fields.iter().find(|field| field.key == key);
        exact.or_else(|| self.fields.iter().find(|field| field.plain_key == key)).map(|field| &field.value)
    }

    pub fn discard(&mut self, key: &str) {
        self.take(key);
    }

    fn take(&mut self, key: &str) -> Option<Field<'a>> {
        let plain = plain_name(key);
        // A key in the standard spelling leaves its look-alikes, such as `_id`, to be metadata.
        let is_exact = self.fields.iter().any(|field| field.key == key);
        let matches = |field: &mut Field| if is_exact { field.key == key } else { field.plain_key == plain };
        let mut found: Vec<_> = self.fields.extract_if(.., matches).collect();
        if found.windows(2).any(|pair| pair[0].value != pair[1].value) {
            self.problems.push(format!("`{key}` is given twice with different values; keep one"));
        }
        found.pop().filter(|field| !field.value.is_null())
    }

    /// Text that is not blank. A number counts as its digits.
    pub fn optional_text(&mut self, key: &str) -> Option<String> {
        let field = self.take(key)?;
        match field.value {
            // Tables turn whole numbers into floats.
            _ if is_number(field.json) => Some(field.json.strip_suffix(".0").unwrap_or(field.json).into()),
            Value::String(text) => Some(text).filter(|text| !text.trim().is_empty()),
            _ => {
                self.problems.push(format!("`{key}` must be a string or a number"));
                None
            }
        }
    }

    pub fn text(&mut self, key: &str) -> String {
        let (was_given, problems_before) = (self.has(key), self.problems.len());
        self.optional_text(key).unwrap_or_else(|| {
            if self.problems.len() == problems_before {
                self.problems.push(format!("`{key}` is {}", if was_given { "empty" } else { "missing" }));
            }
            String::new()
        })
    }

    pub fn id(&mut self, key: &str) -> TaskId {
        TaskId::new(self.text(key))
    }

    /// The address of a live site, where a bare host name means HTTPS.
    pub fn live_url(&mut self, key: &str) -> String {
        let text = self.text(key).trim().to_owned();
        let url = if text.contains("://") { text.clone() } else { format!("https://{text}") };
        if !text.is_empty() && (text.starts_with('/') || !is_web_url(&url)) {
            self.problems.push(format!("`{key}` must be an http or https URL, not {text:?}"));
        }
        url
    }

    /// A number that a float would change, such as 19.90 or a code of 20 digits, is kept as text, at any depth.
    pub fn truth(&mut self, key: &str) -> Option<Value> {
        let field = self.take(key)?;
        match field.value {
            Value::String(text) if text.trim().is_empty() => None,
            _ => parse_as_written(field.json).ok(),
        }
    }

    /// The keys that are left, with those in `known` under that spelling.
    pub fn metadata(&mut self, known: &[&str]) -> Map<String, Value> {
        let mut metadata = Map::new();
        for key in known {
            let Some(Field { value, .. }) = self.take(key) else { continue };
            let trimmed = value.as_str().map(|text| text.trim().into());
            metadata.insert(key.to_string(), standard(trimmed.unwrap_or(value)));
        }
        metadata.extend(self.fields.drain(..).map(|field| (field.key, standard(field.value))));
        metadata.sort_keys();
        metadata
    }
}

pub fn is_web_url(text: &str) -> bool {
    Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
}

fn is_number(json: &str) -> bool {
    json.starts_with(|c: char| c.is_ascii_digit() || c == '-')
}

/// One form for `2`, `2.0` and `"2"`, and for `true` and `"True"`. Text such as `"007"` stays text.
pub fn standard(value: Value) -> Value {
    match value {
        Value::String(text) => match text.parse::<Number>() {
            Ok(number) if number.to_string() == text => standard(number.into()),
            _ if text.eq_ignore_ascii_case("true") => true.into(),
            _ if text.eq_ignore_ascii_case("false") => false.into(),
            _ => text.into(),
        },
        Value::Number(number) => match number.as_f64() {
            Some(real) if real.fract() == 0.0 && real.abs() < 1e15 => (real as i64).into(),
            _ => number.into(),
        },
        Value::Array(items) => items.into_iter().map(standard).collect(),
        Value::Object(mut map) => {
            map.sort_keys();
            map.into_iter().map(|(key, value)| (key, standard(value))).collect()
        }
        other => other,
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(map) => 1 + map.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// An object's entries, with those that a map would drop as repeats.
pub fn entries_of(json: &RawValue) -> Option<Vec<(String, &RawValue)>> {
    serde_json::Deserializer::from_str(json.get()).deserialize_map(Entries).ok()
}

struct Entries;

impl<'de> Visitor<'de> for Entries {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
