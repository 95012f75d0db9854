//! An Anthropic message put together from its events.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{StreamAssembler, StreamProgress};
use crate::llm::json::{append, count, slot, text};

#[derive(Default)]
pub struct MessageStream {
    blocks: BTreeMap<u64, Value>,
    text: String,
    /// Why the model stopped, once that is known.
    ending: Value,
    usage: Value,
    model: Value,
    has_stopped: bool,
}

impl StreamAssembler for MessageStream {
    fn take(&mut self, mut event: Value) {
        let index = count(&event["index"]);
        match text(&event["type"]) {
            "message_start" => {
                self.count(&event["message"]["usage"]);
                self.model = event["message"]["model"].clone();
            }
            "content_block_start" => {
                self.text.push_str(text(&event["content_block"]["text"]));
                self.blocks.insert(index, event["content_block"].take());
            }
            "content_block_delta" => self.extend(index, &event["delta"]),
            "message_delta" => {
                self.count(&event["usage"]);
                if event["delta"]["stop_reason"].is_string() {
                    self.ending = event["delta"].take();
                }
            }
            "message_stop" => self.has_stopped = true,
            _ => {}
        }
    }

    fn text(&self) -> &str {
        &self.text
    }

    fn progress(&self) -> StreamProgress {
        match (self.has_stopped, self.ending.is_null()) {
            (true, _) => StreamProgress::Ended,
            (false, false) => StreamProgress::Whole,
            (false, true) => StreamProgress::Partial,
        }
    }

    fn finish(self: Box<Self>) -> Value {
        json!({
            "content": self.blocks.into_values().collect::<Value>(),
            "stop_reason": self.ending["stop_reason"],
            "stop_details": self.ending["stop_details"],
            "usage": self.usage,
            "model": self.model,
        })
    }
}

impl MessageStream {
    /// Counts are totals so far, and a later event repeats only some.
    fn count(&mut self, usage: &Value) {
        for (key, figure) in usage.as_object().into_iter().flatten().filter(|(_, figure)| !figure.is_null()) {
            *slot(&mut self.usage, key) = figure.clone();
        }
    }

    fn extend(&mut self, index: u64, delta: &Value) {
        // A call's input stays text until the reply is read, so that broken JSON can be shown to the model.
        let (from, to) = match text(&delta["type"]) {
            "text_delta" => ("text", "text"),
            "thinking_delta" => ("thinking", "thinking"),
            "signature_delta" => ("signature", "signature"),
            "input_json_delta" => ("partial_json", "input"),
            _ => return,
        };
        self.text.push_str(text(&delta["text"]));
        let fragment = text(&delta[from]);
        if let Some(block) = self.blocks.get_mut(&index).filter(|_| !fragment.is_empty()) {
            append(slot(block, to), fragment);
        }
    }
}
