//! Checks a tree against the types and ranges that the settings declare, and gives each value its type.
//!
//! Serde alone would stop at the first problem, quote the value (perhaps a key) and refuse `"2"` for 2.

use std::sync::LazyLock;

use schemars::generate::SchemaSettings;
use serde_json::{Map, Number, Value};

use super::yaml::ConfigNode;
use super::{Config, env, nearest};

static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<Config>().to_value()
});

/// The full name of every section and setting.
pub fn known_keys() -> Vec<String> {
    fn collect(schema: &Value, path: &str, keys: &mut Vec<String>) {
        for (key, inner) in without_null(schema)["properties"].as_object().into_iter().flatten() {
            keys.push(join(path, key));
            collect(inner, &join(path, key), keys);
        }
    }
    let mut keys = Vec::new();
    collect(&SCHEMA, "", &mut keys);
    keys
}

pub struct SettingProblem {
    pub key: String,
    /// Continues a sentence that begins with the key.
    pub complaint: String,
    /// The config may be sound, and only this shell lacks something.
    pub is_unset_variable: bool,
}

impl SettingProblem {
    pub fn new(key: &str, complaint: impl Into<String>) -> Self {
        Self { key: key.into(), complaint: complaint.into(), is_unset_variable: false }
    }
}

pub struct CheckedSettings {
    /// The sound settings, without nulls and empty sections.
    pub settings: Value,
    pub problems: Vec<SettingProblem>,
}

pub fn check(tree: &ConfigNode, lookup: env::EnvLookup) -> CheckedSettings {
    let mut walk = Walk { lookup, problems: Vec::new() };
    let settings = walk.value(tree, &SCHEMA, "").unwrap_or_else(|| Map::new().into());
    CheckedSettings { settings, problems: walk.problems }
}

struct Walk<'a> {
    lookup: env::EnvLookup<'a>,
    problems: Vec<SettingProblem>,
}

impl Walk<'_> {
    /// `None` leaves the setting at its default.
    fn value(&mut self, node: &ConfigNode, schema: &Value, path: &str) -> Option<Value> {
        let schema = without_null(schema);
        let is_free_form = schema.is_boolean();
        match (node, type_of(schema)) {
            (ConfigNode::Null, _) => is_free_form.then_some(Value::Null),
            (ConfigNode::Map(entries), kind) if kind == "object" || is_free_form => {
                self.map(entries, schema, path)
            }
            (ConfigNode::List(items), kind) if kind == "array" || is_free_form => {
                let inner = schema.get("items").unwrap_or(&Value::Bool(true));
                // A null in a list of arguments is a mistake, and dropping it would shift the rest.
                if !inner.is_boolean() && items.contains(&ConfigNode::Null) {
                    return self.refuse(path, "has an item that is null; put it in quotes".into());
                }
                Some(items.iter().filter_map(|item| self.value(item, inner, path)).collect())
            }
            (ConfigNode::Scalar { text, typed }, _) => {
                let text = self.expand(text, path)?;
                if is_free_form {
                    return Some(if typed.is_boolean() || typed.is_number() {
                        typed.clone()
                    } else {
                        text.into()
                    });
                }
                scalar(&text, schema).unwrap_or_else(|complaint| self.refuse(path, complaint))
            }
            _ => self.refuse(path, format!("must be {}", expectation(schema))),
        }
    }

    fn map(&mut self, entries: &[(String, ConfigNode)], schema: &Value, path: &str) -> Option<Value> {
        let any = if schema.is_boolean() { Some(schema) } else { schema.get("additionalProperties") };
        let (mut map, problems_before) = (Map::new(), self.problems.len());
        for (key, node) in entries {
            match schema["properties"].get(key).or(any) {
                Some(inner) => {
                    map.extend(self.value(node, inner, &join(path, key)).map(|v| (key.clone(), v)))
                }
                None => self.refuse_unknown(key, schema, path),
            }
        }
        if map.is_empty() && !schema.is_boolean() {
            return None;
        }
        let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let missing: Vec<_> = required.filter(|key| !map.contains_key(*key)).collect();
        match (missing.is_empty(), self.problems.len() > problems_before) {
            (true, _) => Some(map.into()),
            (false, true) => None,
            (false, false) => self.refuse(path, format!("also needs `{}`", missing.join("` and `"))),
        }
    }

    fn expand(&mut self, text: &str, path: &str) -> Option<String> {
        let unset = |name| {
            let complaint = format!("names the environment variable {name}, which is not set; export it");
            self.problems
                .push(SettingProblem { is_unset_variable: true, ..SettingProblem::new(path, complaint) });
        };
        env::expand(text, self.lookup).map_err(unset).ok()
    }

    fn refuse(&mut self, path: &str, complaint: String) -> Option<Value> {
        self.problems.push(SettingProblem::new(path, complaint));
        None
    }

    fn refuse_unknown(&mut self, key: &str, schema: &Value, path: &str) {
        const MOST_NAMED: usize = 50;
        if self.problems.len() >= MOST_NAMED {
            return;
        }
        // With no space after its colon, a value becomes part of the name, and it may be a secret.
        let name = key.split([':', '=']).next().unwrap_or(key);
        let siblings = schema["properties"].as_object().into_iter().flat_map(|known| known.keys());
        let sibling = nearest(name, siblings.map(String::as_str)).unwrap_or_default();
        let misplaced = known_keys().into_iter().find(|known| {
            strsim::osa_distance(name, sibling) > 2 && (known == name || known.ends_with(&format!(".{name}")))
        });
        let meant = misplaced.unwrap_or_else(|| join(path, sibling));
        let shown = join(path, name) + if name == key { "" } else { ":…" };
        self.refuse(&shown, format!("is an unknown setting; the nearest known one is `{meant}`"));
    }
}

fn join(path: &str, key: &str) -> String {
    if path.is_empty() { key.into() } else { format!("{path}.{key}") }
}

/// The schema of `T`, given that of `Option<T>`.
fn without_null(schema: &Value) -> &Value {
    schema["anyOf"].get(0).unwrap_or(schema)
}

fn type_of(schema: &Value) -> &str {
    schema["type"].get(0).unwrap_or(&schema["type"]).as_str().unwrap_or("string")
}

/// An enum's values. Those with a doc comment each have a schema of their own.
fn choices(schema: &Value) -> Vec<&str> {
    let plain = schema["enum"].as_array().into_iter().flatten().chain(schema.get("const"));
    let documented = schema["oneOf"].as_array().into_iter().flatten().flat_map(choices);
    plain.filter_map(Value::as_str).chain(documented).collect()
}

fn scalar(text: &str, schema: &Value) -> Result<Option<Value>, String> {
    let (word, choices) = (text.trim().to_lowercase(), choices(schema));
    let value = match type_of(schema) {
        "string" if choices.is_empty() => Some(text.into()),
        // Python's spelling of null.
        _ if word.is_empty() || word == "none" && !choices.contains(&"none") => return Ok(None),
        "string" => choices.contains(&word.as_str()).then(|| word.as_str().into()),
        // The Python harness reads YAML 1.1, which has these words too.
        "boolean" => match word.as_str() {
            "true" | "yes" | "on" | "1" => Some(true.into()),
            "false" | "no" | "off" | "0" => Some(false.into()),
            _ => None,
        },
        "integer" | "number" => number(&word, schema).map(Value::Number),
        _ => return Err(format!("must be {}", expectation(schema))),
    };
    // Anything longer may be a key that landed in the wrong place.
    let found = if text.len() <= 16 { format!(", not `{text}`") } else { String::new() };
    value.map(Some).ok_or_else(|| format!("must be {}{found}", expectation(schema)))
}

fn number(text: &str, schema: &Value) -> Option<Number> {
    let text = text.replace('_', "");
    let real = text.parse::<f64>().ok()?;
    let (min, max) = range(schema);
    if !(min.unwrap_or(f64::MIN)..=max.unwrap_or(f64::MAX)).contains(&real) {
        return None;
    }
    if type_of(schema) == "number" {
        return Number::from_f64(real);
    }
    let whole =
        text.parse::<i64>().ok().or((real.fract() == 0.0 && real.abs() < 1e15).then_some(real as i64));
    whole.map(Number::from)
}

fn range(schema: &Value) -> (Option<f64>, Option<f64>) {
    let of_type = match schema["format"].as_str() {
        Some("uint32") => Some(f64::from(u32::MAX)),
        Some("int32") => Some(f64::from(i32::MAX)),
        _ => None,
    };
    (schema["minimum"].as_f64(), schema["maximum"].as_f64().or(of_type))
}

fn expectation(schema: &Value) -> String {
    let bounds = match range(schema) {
        (Some(min), Some(max)) => format!(" from {min} to {max}"),
        (Some(min), None) => format!(" of at least {min}"),
        _ => String::new(),
    };
    match (type_of(schema), choices(schema)) {
        ("integer", _) => format!("a whole number{bounds}"),
        ("number", _) => format!("a number{bounds}"),
        ("boolean", _) => "true or false".into(),
        ("array", _) => "a list, as in [a, b]".into(),
        ("object", _) => {
            let keys = schema["properties"].as_object().into_iter().flat_map(|known| known.keys());
            let keys: Vec<_> = keys.take(2).map(|key| format!("{key}: …")).collect();
            format!(
                "a mapping, as in {{{}}}",
                if keys.is_empty() { "name: value".into() } else { keys.join(", ") }
            )
        }
        (_, choices) if choices.is_empty() => "text; put it in quotes".into(),
        (_, choices) => format!("one of {}", choices.join(", ")),
    }
}
