//! Reads Act's reply: JSON objects, wherever in the text they stand.

use serde_json::Value;
use url::Url;

use crate::agent::search::results_page;
use crate::llm::{JsonObject, json_in_prose};
use crate::types::{Action, Click, parse_as_written};

const NUMBERS: [&str; 6] = ["index", "count", "target_index", "tab_id", "scroll_amount", "seconds"];
/// None takes a point: Act's picture is cut down, so a point in it is no point on the page.
const ACTIONS: &str = "go_to_url, go_back, open_tab, switch_tab, close_tab, click_element, input_text, \
    get_dropdown_options, select_dropdown_option, scroll_down, scroll_up, scroll_to_text, send_keys, wait";
const EXTRA_ACTIONS: &str = ", hover, drag";

/// What Act may do in this turn.
pub struct ActionOffer<'a> {
    /// The indexes of the elements that it was shown.
    pub shown: &'a [u32],
    pub extra_actions: bool,
    pub search_engine: Option<Url>,
}

/// The actions, or why none is done. Doing those around a faulty one could submit half a form.
pub fn read(reply: &str, offer: &ActionOffer<'_>) -> Result<Vec<Action>, String> {
    let actions = objects(reply)?.into_iter().map(|object| action(object, offer));
    let actions = actions.collect::<Result<Vec<_>, _>>()?;
    if actions.is_empty() {
        Err(format!("No action was taken. The operator said: {}", reply.trim()))
    } else {
        Ok(actions)
    }
}

/// Every object that names an action, also within a list or another object.
fn objects(reply: &str) -> Result<Vec<JsonObject>, String> {
    let names_action = |object: &JsonObject| object.get("action").is_some_and(Value::is_string);
    let mut objects = Vec::new();
    for (source, parsed) in json_in_prose(reply, names_action) {
        // A number that is to be typed keeps its digits.
        match parsed.and_then(|_| serde_json::from_value(parse_as_written(source)?)) {
            Ok(object) => objects.push(object),
            Err(error) if source[1..].trim_start().starts_with("\"action\"") => {
                return Err(format!(
                    "Error: nothing was done, because an action is not valid JSON: {error}."
                ));
            }
            Err(_) => {}
        }
    }
    Ok(objects)
}

fn action(mut object: JsonObject, offer: &ActionOffer<'_>) -> Result<Action, String> {
    let &ActionOffer { shown, extra_actions, .. } = offer;
    let written = Value::from(object.clone());
    let refuse = |why: &str| format!("Error: nothing was done, because of {written}: {why}.");
    for (key, value) in &mut object {
        match value {
            Value::String(text) if NUMBERS.contains(&key.as_str()) => {
                *value = serde_json::from_str(text.trim().trim_matches(['[', ']'])).unwrap_or_default();
            }
            Value::Number(number) if key == "text" || key == "query" => *value = number.to_string().into(),
            _ => {}
        }
    }
    if object["action"] == "search" {
        let engine = offer.search_engine.as_ref().ok_or_else(|| refuse("this task has no search engine"))?;
        let query = ["query", "keywords", "text"].iter().find_map(|key| object.get(*key)?.as_str());
        let query =
            query.filter(|words| !words.trim().is_empty()).ok_or_else(|| refuse("it needs a `query`"))?;
        return Ok(Action::GoToUrl { url: results_page(engine, query) });
    }
    let offered = format!("{ACTIONS}{}", if extra_actions { EXTRA_ACTIONS } else { "" });
    if !offered.split(", ").any(|name| object["action"] == name) {
        return Err(refuse(&format!("there is no such action. Use one of {offered}")));
    }
    let action: Action = serde_json::from_value(object.into()).map_err(|error| refuse(&error.to_string()))?;
    match action {
        Action::ClickElement { click, .. } if click != Click::PLAIN && !extra_actions => {
            Err(refuse("click_element takes only an index"))
        }
        _ if action.index().is_some_and(|index| !shown.contains(&index)) => {
            Err(refuse("no element that was shown has this index"))
        }
        _ => Ok(action),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(reply: &str) -> Result<Vec<Action>, String> {
        super::read(reply, &ActionOffer { shown: &[1], extra_actions: false, search_engine: None })
    }

    #[test]
    fn actions_are_found_in_lines_lists_and_prose() {
        let expected = vec![Action::InputText { index: 1, text: "42".into() }, Action::GoBack];
        for reply in [
            "{\"action\": \"input_text\", \"index\": 1, \"text\": \"42\"}\n{\"action\": \"go_back\"}",
            r#"So {this}: ```json [{"action": "input_text", "index": "[1]", "text": 42}, {"action": "go_back"}]```"#,
            r#"{"actions": [{"index": 1, "action": "input_text", "text": "42"}, {"action": "go_back", "why": "{"}]}"#,
        ] {
            assert_eq!(read(reply).as_ref(), Ok(&expected), "{reply}");
        }
    }

    #[test]
    fn a_number_is_typed_as_it_was_written() {
        for digits in ["19.90", "98765432109876543210"] {
            let reply = format!(r#"{{"action": "input_text", "index": 1, "text": {digits}}}"#);
            assert_eq!(read(&reply), Ok(vec![Action::InputText { index: 1, text: digits.into() }]));
        }
    }

    #[test]
    fn one_faulty_action_stops_them_all() {
        for (faulty, hint) in [
            (r#"{"action": "click_element", "index": 2}"#, "no element that was shown"),
            (r#"{"action": "click_element"}"#, "missing field `index`"),
            (r#"{"action": "input_text", "index": 1, "text": "a"#, "not valid JSON"),
            (r#"{"action": "click_element", "index": 1, "button": "right"}"#, "takes only an index"),
            (r#"{"action": "hover", "index": 1}"#, "no such action"),
            (r#"{"action": "mouse_move", "x": 1, "y": 1}"#, "no such action. Use one of go_to_url,"),
            (r#"{"action": "search", "query": "tea"}"#, "no search engine"),
        ] {
            let error = read(&format!("{{\"action\": \"go_back\"}}\n{faulty}")).unwrap_err();
            assert!(error.contains(hint), "{error}");
        }
        assert!(read("I see no Pay button.").unwrap_err().ends_with("I see no Pay button."));
    }
}
