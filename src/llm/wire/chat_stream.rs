//! A chat completion put together from its chunks.

use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{StreamAssembler, StreamProgress};
use crate::llm::json::{append, items, slot, text};

/// The fields whose strings come in fragments. Any other string comes whole, and some servers repeat it.
const FRAGMENTED: [&str; 8] =
    ["content", "refusal", "reasoning", "reasoning_content", "arguments", "text", "summary", "thinking"];

#[derive(Default)]
pub struct ChatStream {
    message: Value,
    text: String,
    /// Each with the index that the server gave it.
    calls: Vec<(Option<u64>, Value)>,
    finish_reason: Value,
    native_finish_reason: Value,
    /// `usage`, `model` and `provider`, as far as any chunk has given them.
    about: Value,
}

impl StreamAssembler for ChatStream {
    fn take(&mut self, mut chunk: Value) {
        // Kimi reports usage on the choice.
        for place in ["/choices/0/usage", "/usage"] {
            if let Some(usage) = chunk.pointer_mut(place).filter(|usage| usage.is_object()) {
                *slot(&mut self.about, "usage") = usage.take();
            }
        }
        for key in ["model", "provider"] {
            if !text(&chunk[key]).is_empty() {
                *slot(&mut self.about, key) = chunk[key].take();
            }
        }
        let Some(choice) = chunk.pointer_mut("/choices/0") else { return };
        if !text(&choice["finish_reason"]).is_empty() {
            self.finish_reason = choice["finish_reason"].take();
            self.native_finish_reason = choice["native_finish_reason"].take();
        }
        let Value::Object(delta) = slot(choice, "delta").take() else { return };
        for (key, value) in delta {
            match (key.as_str(), value) {
                ("tool_calls", Value::Array(calls)) => {
                    calls.into_iter().for_each(|call| self.take_call(call))
                }
                ("content", value) => self.take_content(value),
                (_, value) => merge(slot(&mut self.message, &key), &key, value),
            }
        }
    }

    fn text(&self) -> &str {
        &self.text
    }

    fn progress(&self) -> StreamProgress {
        if self.finish_reason.is_null() { StreamProgress::Partial } else { StreamProgress::Whole }
    }

    fn finish(mut self: Box<Self>) -> Value {
        *slot(&mut self.message, "tool_calls") = self.calls.into_iter().map(|(_, call)| call).collect();
        // A gateway that loses its provider may still end the stream in form, but has no usage to give.
        if self.finish_reason.is_null() && self.about["usage"].is_null() {
            self.finish_reason = "no reason given".into();
        }
        *slot(&mut self.about, "choices") = json!([{
            "message": self.message,
            "finish_reason": self.finish_reason,
            "native_finish_reason": self.native_finish_reason,
        }]);
        self.about
    }
}

impl ChatStream {
    fn take_content(&mut self, mut fragment: Value) {
        self.text.push_str(text(&fragment));
        self.text.extend(items(&fragment).iter().map(|part| text(&part["text"])));
        let content = slot(&mut self.message, "content");
        // Mistral streams its thinking as a list of parts, and then its text as strings.
        if content.is_array() && fragment.is_string() {
            fragment = json!([{"type": "text", "text": fragment}]);
        }
        merge(content, "content", fragment);
    }

    fn take_call(&mut self, mut delta: Value) {
        let Some(fields) = delta.as_object_mut() else { return };
        let index = fields.shift_remove("index").and_then(|index| index.as_u64());
        let open = self.calls.iter_mut().rfind(|(known, _)| index.is_none() || *known == index);
        match open.filter(|(_, call)| !starts_another(call, &delta, index.is_some())) {
            Some((_, call)) => {
                if !text(&call["id"]).is_empty() {
                    delta["id"].take();
                }
                merge(call, "", delta);
            }
            None => self.calls.push((index, delta)),
        }
    }
}

/// Gemini gives parallel calls the same index or none, and may give them no id.
fn starts_another(call: &Value, delta: &Value, has_index: bool) -> bool {
    let (id, new_id) = (text(&call["id"]), text(&delta["id"]));
    let is_named = |call: &Value| !text(&call["function"]["name"]).is_empty();
    if !is_named(call) || !is_named(delta) {
        return false;
    }
    let is_whole = match &call["function"]["arguments"] {
        Value::String(arguments) => serde_json::from_str::<IgnoredAny>(arguments).is_ok(),
        arguments => arguments.is_object(),
    };
    let arguments = &delta["function"]["arguments"];
    let brings_more = arguments.is_object() || !text(arguments).trim().is_empty();
    let is_repeat = call["function"]["name"] == delta["function"]["name"] && (has_index || !id.is_empty());
    (!id.is_empty() && !new_id.is_empty() && id != new_id) || (is_whole && (brings_more || !is_repeat))
}

fn merge(whole: &mut Value, key: &str, delta: Value) {
    match (whole, delta) {
        (_, Value::Null) => {}
        (whole @ Value::Null, delta) if !delta.is_array() => *whole = delta,
        (_, Value::String(fragment)) if fragment.is_empty() => {}
        (whole, Value::String(fragment)) if FRAGMENTED.contains(&key) => append(whole, &fragment),
        (whole, Value::Object(fields)) => {
            fields.into_iter().for_each(|(key, value)| merge(slot(whole, &key), &key, value));
        }
        (whole, Value::Array(more)) => {
            let mut list = match whole.take() {
                Value::Array(list) => list,
                _ => Vec::new(),
            };
            for item in more {
                match list.last_mut().filter(|last| continues(last, &item)) {
                    Some(last) => merge(last, "", item),
                    None => list.push(item),
                }
            }
            *whole = list.into();
        }
        (whole, delta) => *whole = delta,
    }
}

/// Whether an entry of a list is a further fragment of the last. A signature closes a block of reasoning.
fn continues(last: &Value, next: &Value) -> bool {
    matches!(text(&last["type"]), "text" | "thinking" | "reasoning.text" | "reasoning.summary")
        && last["type"] == next["type"]
        && last["index"] == next["index"]
        && text(&last["signature"]).is_empty()
}
