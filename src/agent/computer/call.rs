//! One call of a model in any dialect, with its arguments read as loosely as models write them.

use serde_json::Value;

use crate::types::{ToolCall, as_text, chord, number_in, parse_as_written};

/// What is wrong with a call, for the model.
pub type Complaint = String;

#[derive(Debug, Clone)]
pub struct ComputerCall {
    /// `None` for a call in a reply's text.
    pub id: Option<String>,
    /// What to do.
    pub verb: String,
    /// An object, unless the model wrote something else.
    pub arguments: Value,
    /// What the reply says besides its calls.
    prose: String,
}

impl ComputerCall {
    pub fn new(id: Option<String>, verb: &str, arguments: Value) -> Self {
        Self { id, verb: verb.into(), arguments, prose: String::new() }
    }

    /// Its verb is the argument `action` where it has one, and otherwise the function's name.
    pub fn of(call: &ToolCall) -> Self {
        let arguments = parse_as_written(&call.arguments).unwrap_or_default();
        let verb = arguments["action"].as_str().unwrap_or(&call.name).to_owned();
        Self::new(Some(call.id.clone()).filter(|id| !id.is_empty()), &verb, arguments)
    }

    pub fn with_prose(self, prose: &str) -> Self {
        Self { prose: prose.into(), ..self }
    }

    /// The first of these arguments that says anything. Some models have none, and answer in their prose.
    pub fn answer(&self, keys: &[&str]) -> String {
        let given =
            keys.iter().filter_map(|key| self.optional_text(key)).find(|text| !text.trim().is_empty());
        given.as_ref().unwrap_or(&self.prose).trim().into()
    }

    pub fn unknown(&self) -> Complaint {
        match self.arguments {
            Value::Object(_) => format!("There is no action `{}`.", self.verb),
            _ => "The call's arguments are not one valid JSON object.".into(),
        }
    }

    /// An argument that `read` must make sense of if it is given.
    fn optional<T>(
        &self,
        key: &str,
        form: &str,
        read: impl Fn(&Value) -> Option<T>,
    ) -> Result<Option<T>, Complaint> {
        match &self.arguments[key] {
            Value::Null => Ok(None),
            given => read(given).map(Some).ok_or_else(|| format!("`{key}` must be {form}.")),
        }
    }

    pub fn needed<T>(&self, key: &str, given: Option<T>) -> Result<T, Complaint> {
        given.ok_or_else(|| format!("`{}` needs `{key}`.", self.verb))
    }

    pub fn optional_text(&self, key: &str) -> Option<String> {
        Some(&self.arguments[key]).filter(|given| !given.is_null()).map(as_text)
    }

    pub fn text(&self, key: &str) -> Result<String, Complaint> {
        self.needed(key, self.optional_text(key))
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>, Complaint> {
        self.optional(key, "true or false", |given| as_text(given).to_lowercase().parse().ok())
    }

    pub fn optional_number(&self, key: &str) -> Result<Option<f64>, Complaint> {
        self.optional(key, "a number", number_in)
    }

    pub fn number(&self, key: &str) -> Result<f64, Complaint> {
        self.needed(key, self.optional_number(key)?)
    }

    pub fn optional_numbers<const N: usize>(&self, key: &str) -> Result<Option<[f64; N]>, Complaint> {
        self.optional(key, &format!("a list of {N} numbers"), |given| {
            list(given).iter().map(number_in).collect::<Option<Vec<_>>>()?.try_into().ok()
        })
    }

    pub fn numbers<const N: usize>(&self, key: &str) -> Result<[f64; N], Complaint> {
        self.needed(key, self.optional_numbers(key)?)
    }

    /// The argument `coordinate`. Left out, it means the pointer's place, unless the point may stand under another name.
    pub fn coordinate(&self) -> Result<Option<[f64; 2]>, Complaint> {
        const HOLD_NO_POINT: [&str; 6] =
            ["action", "text", "keys", "pixels", "scroll_direction", "scroll_amount"];
        let given = self.optional_numbers("coordinate")?;
        let mut arguments = self.arguments.as_object().into_iter().flatten();
        match arguments.find(|(key, value)| !value.is_null() && !HOLD_NO_POINT.contains(&key.as_str())) {
            Some((key, _)) if given.is_none() => {
                Err(format!("`{}` takes its point as `coordinate`, and has no `{key}`.", self.verb))
            }
            _ => Ok(given),
        }
    }

    /// The keys of one chord, given as `ctrl+a` or as a list. There are none if it is not given.
    pub fn keys(&self, key: &str) -> Vec<String> {
        list(&self.arguments[key]).iter().flat_map(|item| chord(&as_text(item))).collect()
    }
}

/// A list, one that was sent as text in JSON or in Python, or a lone item.
fn list(given: &Value) -> Vec<Value> {
    let in_python = |text: &str| {
        let items = text.trim().strip_prefix(['[', '('])?.strip_suffix([']', ')'])?.split(',');
        Some(items.map(|item| item.trim().trim_matches('\'').into()).collect())
    };
    match given {
        Value::Null => Vec::new(),
        Value::Array(items) => items.clone(),
        lone => {
            let items =
                lone.as_str().and_then(|text| serde_json::from_str(text).ok().or_else(|| in_python(text)));
            items.unwrap_or_else(|| vec![lone.clone()])
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn call(arguments: Value) -> ComputerCall {
        ComputerCall::new(None, "act", arguments)
    }

    #[test]
    fn a_chord_is_split_however_it_is_written() {
        for keys in [
            json!("ctrl+a"),
            json!(["ctrl", "a"]),
            json!(["ctrl + a"]),
            json!(r#"["ctrl", "a"]"#),
            json!("['ctrl', 'a']"),
        ] {
            assert_eq!(call(json!({"keys": keys})).keys("keys"), ["ctrl", "a"]);
        }
        assert_eq!(chord("ctrl++"), ["ctrl", "+"]);
        assert_eq!(call(json!({"keys": ["+", " ", 5]})).keys("keys"), ["+", "space", "5"]);
    }

    #[test]
    fn a_point_under_another_name_is_not_taken_for_the_pointer_s() {
        assert_eq!(call(json!({"action": "act", "text": "shift", "x": null})).coordinate(), Ok(None));
        assert!(call(json!({"x": 4, "y": 9})).coordinate().unwrap_err().contains("has no `x`"));
        assert_eq!(call(json!({"coordinate": [4, 9], "why": "So."})).coordinate(), Ok(Some([4.0, 9.0])));
    }

    #[test]
    fn a_point_is_read_or_its_fault_is_named() {
        for at in [json!([4, 9]), json!(["4", 9.0]), json!("[4, 9]"), json!("(4,9)")] {
            assert_eq!(call(json!({"at": at})).numbers("at"), Ok([4.0, 9.0]));
        }
        for at in [json!([4]), json!([4, null]), json!("here"), json!({"x": 4, "y": 9})] {
            assert_eq!(
                call(json!({"at": at})).numbers::<2>("at").unwrap_err(),
                "`at` must be a list of 2 numbers."
            );
        }
        assert_eq!(call(json!([4, 9])).numbers::<2>("at").unwrap_err(), "`act` needs `at`.");
    }
}
