//! Reads the text of a model's reply: what follows its thinking, and the JSON inside its prose.

use serde_json::{Deserializer, Map, Value};

pub type JsonObject = Map<String, Value>;

/// The reply without the thinking that some servers leave in it.
///
/// `<think>` is a special token, so it counts wherever it stands, and a chat template may have written the opening
/// tag itself. The other tags are ordinary text that a page can hold too, so they count only where a reply opens
/// with one. In a reply that is one JSON object, any tag is text in a string.
pub fn without_thinking(reply: &str) -> &str {
    if serde_json::from_str::<JsonObject>(reply).is_ok() {
        return reply;
    }
    // It has the same offsets as the reply.
    let lower = reply.to_ascii_lowercase();
    let after_last = |tag: &str| lower.rfind(tag).map(|start| start + tag.len());
    let opens_with = |name: &&str| lower.trim_start().starts_with(&format!("<{name}>"));
    let start = match ["thinking", "thought", "reasoning"].into_iter().find(opens_with) {
        Some(name) => after_last(&format!("</{name}>")).unwrap_or(reply.len()),
        None => after_last("</think>").unwrap_or(0),
    };
    let end = lower[start..].find("<think>").map_or(reply.len(), |length| start + length);
    reply[start..end].trim_start()
}

/// The outermost JSON objects of a reply, without those in the model's thinking.
pub fn json_objects(reply: &str) -> Vec<JsonObject> {
    let found = json_in_prose(without_thinking(reply), |_| true);
    found.into_iter().filter_map(|(_, object)| object.ok()).collect()
}

/// Each object in the text that is `wanted`, with its source. The search continues inside one that is not. A brace
/// that opens no valid object comes with the reason, and with all the text from there on.
pub fn json_in_prose(
    mut text: &str,
    wanted: impl Fn(&JsonObject) -> bool,
) -> Vec<(&str, serde_json::Result<JsonObject>)> {
    let mut found = Vec::new();
    while let Some(start) = text.find('{') {
        text = &text[start..];
        let (mut objects, mut used) = (Deserializer::from_str(text).into_iter(), 1);
        match objects.next() {
            Some(Ok(object)) if wanted(&object) => {
                used = objects.byte_offset();
                found.push((&text[..used], Ok(object)));
            }
            Some(Err(error)) => found.push((text, Err(error))),
            _ => {}
        }
        text = &text[used..];
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinking_is_dropped_in_each_form_that_servers_leave() {
        for reply in [
            "Said.",
            "<think>Hm.</think>\nSaid.",
            "Hm.</think>Said.",
            "<think>One.</think><think>Two.</think>Said.",
            " <Thinking>Hm.</Thinking> Said.",
            "<reasoning>It quotes </reasoning> here.</reasoning>Said.",
            "Said.<think>But",
        ] {
            assert_eq!(without_thinking(reply), "Said.", "{reply}");
        }
        assert_eq!(["<think>Hm", "<thought>Hm"].map(without_thinking), ["", ""]);
    }

    #[test]
    fn a_tag_that_is_only_quoted_stays() {
        for reply in ["ANSWER; Wrap it in <reasoning> and </reasoning>.", r#"{"reason": "It says </think>"}"#]
        {
            assert_eq!(without_thinking(reply), reply);
        }
    }

    #[test]
    fn the_search_enters_only_objects_that_are_not_wanted() {
        let text = r#"So {x} {"list": [{"a": {"a": 1}}]} and {"a": 2}"#;
        let found = json_in_prose(text, |object| object.contains_key("a"));
        let found: Vec<_> = found.into_iter().map(|(source, object)| object.ok().map(|_| source)).collect();
        assert_eq!(found, [None, Some(r#"{"a": {"a": 1}}"#), Some(r#"{"a": 2}"#)]);
    }
}
