//! Reads the text of a model's reply: what follows its thinking, and the JSON inside its prose.

use serde_json::{Deserializer, Map, Value};

pub type JsonObject = Map<String, Value>;

/// An agent's reply without the thinking that some servers leave at its start. A chat template may have written
/// the opening tag itself. Any later tag stays, since an answer may quote one from a page.
pub fn without_thinking(reply: &str) -> &str {
    let mut said = reply.split_once("</think>").map_or(reply, |(_, said)| said);
    while said.trim_start().starts_with("<think>") {
        said = said.split_once("</think>").map_or("", |(_, said)| said);
    }
    said
}

/// What a reply says after all its thinking, in whichever tags. This is for a verdict or a plan, where cutting
/// too much only means asking again, while a thought that is read as the conclusion would be believed.
pub fn conclusion(reply: &str) -> &str {
    // In a reply that is one JSON object, any tag is text in a string.
    if serde_json::from_str::<JsonObject>(reply).is_ok() {
        return reply;
    }
    let last_end = pattern!("</(think|thinking|thought|reasoning)>").find_iter(reply).last();
    let said = &reply[last_end.map_or(0, |tag| tag.end())..];
    let unfinished = pattern!("<(think|thinking|thought|reasoning)>").find(said);
    said[..unfinished.map_or(said.len(), |tag| tag.start())].trim()
}

/// The outermost JSON objects of a reply, without those in the model's thinking.
pub fn json_objects(reply: &str) -> Vec<JsonObject> {
    let found = json_in_prose(conclusion(reply), |_| true);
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
        for reply in
            ["Said.", "<think>Hm.</think>Said.", "Hm.</think>Said.", "<think>A</think><think>B</think>Said."]
        {
            assert_eq!([without_thinking(reply), conclusion(reply)], ["Said."; 2], "{reply}");
        }
        assert_eq!([without_thinking("<think>Hm"), conclusion("<think>Hm")], ["", ""]);
    }

    #[test]
    fn an_agent_s_answer_keeps_the_tags_that_it_quotes() {
        for said in
            ["ANSWER; Write <think> first.", "<thought>Action: Wait</thought>", "ANSWER; End with </think>."]
        {
            assert_eq!(without_thinking(&format!("<think>Hm.</think>{said}")), said);
        }
    }

    #[test]
    fn no_thought_is_read_as_a_conclusion() {
        for reply in [
            " <Thinking>Hm.</Thinking> Said.",
            "Let me see. <reasoning>It quotes </reasoning> here.</reasoning>Said.",
            "Hm.</thought>Said.",
            "Said.<thinking>But",
        ] {
            assert_eq!(conclusion(reply), "Said.", "{reply}");
        }
        let object = r#"{"reason": "It says </think>"}"#;
        assert_eq!(conclusion(object), object);
    }

    #[test]
    fn the_search_enters_only_objects_that_are_not_wanted() {
        let text = r#"So {x} {"list": [{"a": {"a": 1}}]} and {"a": 2}"#;
        let found = json_in_prose(text, |object| object.contains_key("a"));
        let found: Vec<_> = found.into_iter().map(|(source, object)| object.ok().map(|_| source)).collect();
        assert_eq!(found, [None, Some(r#"{"a": {"a": 1}}"#), Some(r#"{"a": 2}"#)]);
    }
}
