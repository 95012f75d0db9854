//! Whole requests as text. What a request repeats of the one before it is a reference to that one.

use base64::Engine;
use serde_json::{Value, json};

use super::outline::outline;
use super::picture::{Pages, describe};
use crate::support::Request;

pub fn render(title: &str, requests: &[Request]) -> String {
    let mut text = String::new();
    let mut before = &Value::Null;
    for (number, request) in (1..).zip(requests) {
        let mut body = request.body.clone();
        if body.get("tools").is_some_and(|tools| *tools == before["tools"]) {
            body["tools"] = json!("<as in the request before>");
        }
        body["messages"] =
            abridged(request.messages(), before["messages"].as_array().map_or(&[], Vec::as_slice));
        describe_images(&mut body);
        text += &outline(&format!("{title}, request {number}: {}", request.path), &body);
        before = &request.body;
    }
    text
}

/// Each run of messages that stand unchanged in their places becomes one line.
fn abridged(messages: &[Value], before: &[Value]) -> Value {
    let is_repeated = |at: usize| before.get(at) == Some(&messages[at]);
    let places: Vec<_> = (0..messages.len()).collect();
    let runs = places.chunk_by(|&left, &right| is_repeated(left) && is_repeated(right));
    runs.map(|run| match run[0] {
        first if is_repeated(first) => {
            json!(format!("<messages {} to {} of the request before>", first + 1, first + run.len()))
        }
        only => messages[only].clone(),
    })
    .collect()
}

fn describe_images(value: &mut Value) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(describe_images),
        Value::Array(items) => items.iter_mut().for_each(describe_images),
        Value::String(text) if text.starts_with("data:image/") => {
            let (head, data) = text.split_once(',').unwrap();
            let image = base64::engine::general_purpose::STANDARD.decode(data).unwrap();
            *text = format!("{head},{}", describe(&image, Pages::Plain));
        }
        _ => {}
    }
}
