//! Tool arguments: their schema for a model, and reading them as loosely as models write them.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::types::{ToolSpec, parse_as_written};

/// The tool whose arguments are `T`, described by `T`'s doc comments.
///
/// Only the keywords that every provider accepts are kept, and an optional argument is simply not required.
pub fn spec<T: JsonSchema>(name: &str) -> ToolSpec {
    let generator =
        SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into_generator();
    let schema = generator.into_root_schema_for::<T>().to_value();
    let plain = |property: &Value| {
        let kind = property["type"].get(0).unwrap_or(&property["type"]);
        let mut plain = json!({ "type": kind, "description": property["description"] });
        if let Some(values) = property["enum"].as_array() {
            plain["enum"] = values.iter().filter(|value| !value.is_null()).cloned().collect();
        }
        plain
    };
    let properties = schema["properties"].as_object().into_iter().flatten();
    let properties: Map<_, _> = properties.map(|(key, property)| (key.clone(), plain(property))).collect();
    let required = schema.get("required").cloned().unwrap_or_else(|| properties.keys().cloned().collect());
    ToolSpec {
        name: name.into(),
        description: schema["description"].as_str().unwrap_or_default().into(),
        parameters: json!({ "type": "object", "properties": properties, "required": required }),
    }
}

/// Reads a call's arguments, or says what is wrong with them.
///
/// A value of the wrong type is taken where its meaning is plain, such as `"3"` for `3`. Nulls and unknown
/// arguments are passed over.
pub fn read<T: DeserializeOwned>(tool: &ToolSpec, arguments: &str) -> Result<T, String> {
    let parsed = if arguments.trim().is_empty() { Ok(json!({})) } else { parse_as_written(arguments) };
    let given = match parsed.map_err(|error| format!("they are not valid JSON ({error})"))? {
        // Encoded twice.
        Value::String(inner) => parse_as_written(&inner).unwrap_or_default(),
        other => other,
    };
    let Value::Object(given) = given else { return Err("they must be one JSON object".into()) };
    let known = given.into_iter().filter(|(_, value)| !value.is_null()).filter_map(|(key, value)| {
        let property = &tool.parameters["properties"][&key];
        let is_left_blank = property["enum"].is_array() && value == "";
        Some((key, as_type(property["type"].as_str()?, value).filter(|_| !is_left_blank)?))
    });
    serde_path_to_error::deserialize(Value::Object(known.collect())).map_err(|error| {
        match error.path().iter().next() {
            Some(argument) => format!("`{argument}`: {}", error.inner()),
            None => error.inner().to_string(),
        }
    })
}

/// `None` for an empty string in place of another type, by which some models mean "not given".
fn as_type(kind: &str, value: Value) -> Option<Value> {
    let value = match (kind, value) {
        ("string", Value::String(text)) => return Some(text.into()),
        ("string", other) => return Some(other.to_string().into()),
        (_, Value::String(text)) if text.trim().is_empty() => return None,
        (_, Value::String(text)) => {
            serde_json::from_str(&text.trim().trim_matches(['[', ']']).to_lowercase())
                .unwrap_or(Value::String(text))
        }
        (_, other) => other,
    };
    Some(match value.as_f64() {
        Some(number) if kind == "integer" && number.fract() == 0.0 => json!(number as i64),
        _ => value,
    })
}
