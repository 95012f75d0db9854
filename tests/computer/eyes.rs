//! What a model sees of a request, in any API.

use base64::Engine;
use serde_json::Value;

/// Every JPEG in it, oldest first.
pub fn images(body: &Value) -> Vec<Vec<u8>> {
    match body {
        Value::Array(items) => items.iter().flat_map(images).collect(),
        Value::Object(fields) => fields.values().flat_map(images).collect(),
        Value::String(text) => {
            let data = Some(text.trim_start_matches("data:image/jpeg;base64,"))
                .filter(|data| data.starts_with("/9j/"));
            Vec::from_iter(data.map(|data| base64::engine::general_purpose::STANDARD.decode(data).unwrap()))
        }
        _ => Vec::new(),
    }
}
