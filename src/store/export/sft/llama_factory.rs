//! A conversation as a row in LLaMA-Factory's `sharegpt` format.

use serde_json::{Value, json};

use super::conversations::Conversation;
use crate::store::export::{arguments_of, declaration};
use crate::store::{Speaker, StoredMessage, StoredPart};

pub(super) const FILE: &str = "llama_factory.jsonl";
const DATASET: &str = "webforge";

/// `dataset_info.json`, by which LLaMA-Factory finds the rows.
pub(super) fn dataset_info(has_images: bool) -> Value {
    let mut columns = json!({"messages": "conversations", "tools": "tools"});
    if has_images {
        columns["images"] = "images".into();
    }
    json!({DATASET: {"file_name": FILE, "formatting": "sharegpt", "columns": columns}})
}

/// It skips a row whose sides do not take turns, so all that the model is told between two replies is one message.
pub(super) fn row(conversation: &Conversation, images: Option<&[String]>) -> Value {
    let (system, rest) = match &conversation.messages[..] {
        [first, rest @ ..] if first.speaker == Speaker::System => (Some(first), rest),
        all => (None, all),
    };
    let mut turns = Vec::from_iter(system.map(|system| turn("system", system.text())));
    for side in rest.chunk_by(|one, next| ![one.speaker, next.speaker].contains(&Speaker::Assistant)) {
        turns.push(match side[0].speaker {
            Speaker::Assistant => reply(&side[0]),
            speaker => {
                let parts = side.iter().flat_map(|message| &message.parts).map(|part| match part {
                    StoredPart::Text(text) => escaped(text),
                    StoredPart::Image(_) => "<image>".into(),
                });
                let from = if speaker == Speaker::Tool { "observation" } else { "human" };
                turn(from, Vec::from_iter(parts).join("\n"))
            }
        });
    }
    let tools = Value::from_iter(conversation.tools.iter().map(|tool| declaration(tool)["function"].take()));
    let mut row = json!({"conversations": turns, "tools": tools.to_string()});
    if let Some(images) = images {
        row["images"] = json!(images);
    }
    row
}

fn turn(from: &str, value: String) -> Value {
    json!({"from": from, "value": value})
}

fn reply(message: &StoredMessage) -> Value {
    let thought = match message.reasoning.as_str() {
        "" => String::new(),
        reasoning => format!("<think>\n{reasoning}\n</think>\n\n"),
    };
    let prose = escaped(&(thought + &message.text()));
    let calls = message.calls.iter().map(|call| json!({"name": call.name, "arguments": arguments_of(call)}));
    let calls = match &Vec::from_iter(calls)[..] {
        [] => return turn("gpt", prose),
        [only] => only.to_string(),
        several => json!(several).to_string(),
    };
    // It looks for its marks before it parses the calls. In JSON, a `<` can only be in a string.
    let calls = calls.replace('<', "\\u003c");
    let value = match prose.replace("<tool_call>", "<tool_call >") {
        prose if prose.is_empty() => calls,
        prose => format!("{prose}<tool_call>{calls}</tool_call>"),
    };
    turn("function_call", value)
}

/// It takes these for placeholders wherever they stand, and has no way to quote one.
fn escaped(text: &str) -> String {
    text.replace("<image>", "<image >").replace("<video>", "<video >").replace("<audio>", "<audio >")
}
