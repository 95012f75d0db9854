//! Tool calls as models really write them: with no id, with odd arguments, or left in the text.

use std::collections::HashSet;
use std::ops::Range;

use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::json::text;
use crate::types::{Message, ToolCall, ToolSpec, parse_as_written};

/// Gives each call of a conversation an id of its own.
pub struct ToolCallIds(HashSet<String>);

impl ToolCallIds {
    pub fn after(history: &[Message]) -> Self {
        let calls = history.iter().flat_map(|message| match message {
            Message::Assistant(reply) => reply.calls.as_slice(),
            _ => &[],
        });
        Self(calls.map(|call| call.id.clone()).collect())
    }

    /// Reads a call from its fields in a reply.
    pub fn call(&mut self, id: &Value, name: &Value, arguments: &Value) -> ToolCall {
        ToolCall { id: self.claim(text(id)), name: text(name).into(), arguments: arguments_text(arguments) }
    }

    /// The server's id, unless it is empty or taken.
    fn claim(&mut self, given: &str) -> String {
        let mut id = given.to_owned();
        let mut number = self.0.len();
        while id.is_empty() || !self.0.insert(id.clone()) {
            number += 1;
            // Nine letters and digits, the only form that Mistral takes.
            id = format!("call{number:05}");
        }
        id
    }
}

/// Arguments as text, whether they came as that, as an object or not at all.
fn arguments_text(arguments: &Value) -> String {
    match arguments {
        Value::Null => "{}".into(),
        Value::String(text) if text.trim().is_empty() => "{}".into(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// Arguments that may go back to a server, some of which refuse a history with broken ones.
pub fn replayable(arguments: &str) -> &str {
    if serde_json::from_str::<Map<String, Value>>(arguments).is_ok() { arguments } else { "{}" }
}

/// A name that a model made up, outside what the APIs allow, would have every later request refused.
pub fn replayable_name(name: &str) -> &str {
    if pattern!("^(?-u:[a-z0-9_-]){1,64}$").is_match(name) { name } else { "unknown" }
}

/// The calls of declared tools that stand in `text`, with no ids yet, and the text without them.
pub fn recover(text: &str, tools: &[ToolSpec]) -> Option<(String, Vec<ToolCall>)> {
    if tools.is_empty() {
        return None;
    }
    // A call that the model only thought about is none, wherever the thought stands.
    let start = match text.rfind("</think>") {
        Some(end) => end + "</think>".len(),
        None if text.contains("<think>") => return None,
        None => 0,
    };
    let openings = pattern!(r#"\{\s*"(name|arguments|parameters|type|function|id)"|<function=([\w.-]+)>"#);
    let (mut rest, mut calls) = (text[..start].to_owned(), Vec::new());
    let (mut kept_from, mut position) = (start, start);
    while let Some(opening) = openings.captures_at(text, position) {
        let Range { start, end } = opening.get_match().range();
        let found = match opening.get(2) {
            Some(name) => {
                tagged_call(name.as_str(), &text[end..], tools).map(|(call, size)| (call, end + size))
            }
            None => json_call(&text[start..], tools).map(|(call, size)| (call, start + size)),
        };
        position = end;
        if let Some((call, end)) = found {
            calls.push(call);
            let wrapper = pattern!(r"(<tool_call>|```(json)?)\s*$");
            rest.push_str(&wrapper.replace(&text[kept_from..start], ""));
            let closing = pattern!(r"^\s*(</tool_call>|```(\s|$))").find(&text[end..]);
            position = end + closing.map_or(0, |closing| closing.end());
            kept_from = position;
        }
    }
    rest.push_str(&text[kept_from..]);
    (!calls.is_empty()).then(|| (rest.trim().to_owned(), calls))
}

fn call(tool: &ToolSpec, arguments: &Value) -> ToolCall {
    ToolCall { id: String::new(), name: tool.name.clone(), arguments: arguments_text(arguments) }
}

/// `{"name": …, "arguments": …}`, and its length.
fn json_call(text: &str, tools: &[ToolSpec]) -> Option<(ToolCall, usize)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let value = parse_as_written(values.next()?.ok()?.get()).ok()?;
    let function = value.get("function").unwrap_or(&value);
    let tool = tools.iter().find(|tool| function["name"] == *tool.name)?;
    let arguments = function.get("arguments").or(function.get("parameters"))?;
    // Small models recite a tool's declaration.
    (*arguments != tool.parameters).then(|| (call(tool, arguments), values.byte_offset()))
}

/// What follows `<function=NAME>`: `<parameter=KEY>value</parameter>…</function>`, and its length.
fn tagged_call(name: &str, text: &str, tools: &[ToolSpec]) -> Option<(ToolCall, usize)> {
    let tool = tools.iter().find(|tool| tool.name == name)?;
    let end = pattern!(r"(</function>)|</tool_call>|<tool_call>|<function=|$").captures(text)?;
    let body = &text[..end.get_match().start()];
    let size = end.get(1).map_or(body.len(), |closing| closing.end());
    let mut arguments = parse_as_written(body).ok().filter(Value::is_object).unwrap_or_else(|| json!({}));
    for parameter in body.split("<parameter=").skip(1) {
        let (key, value) = parameter.split_once('>')?;
        let value = value.split("</parameter>").next().unwrap_or_default().trim_matches(['\r', '\n']);
        let kind = &tool.parameters["properties"][key]["type"];
        let is_text =
            kind == "string" || kind.as_array().is_some_and(|kinds| kinds.contains(&"string".into()));
        // Python's `True` is as common here as JSON's.
        let literal = if value.trim().len() <= "false".len() { &value.to_lowercase() } else { value };
        let typed = serde_json::from_str(literal).ok().filter(|_| !is_text);
        arguments[key] = typed.unwrap_or_else(|| value.into());
    }
    Some((call(tool, &arguments), size))
}
