//! One call of a model in any dialect, with its arguments read as loosely as models write them.

use serde_json::Value;

use crate::types::{ToolCall, as_text, number_in, parse_as_written};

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
}

impl ComputerCall {
    /// Its verb is the argument `action` where it has one, and otherwise the function's name.
    pub fn of(call: &ToolCall) -> Self {
        let arguments = parse_as_written(&call.arguments).unwrap_or_default();
        let verb = arguments["action"].as_str().unwrap_or(&call.name).into();
        Self { id: Some(call.id.clone()).filter(|id| !id.is_empty()), verb, arguments }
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
        Some(&self.arguments[key]).filter(|given| !given.is_null()).map(|given| as_text(given).into())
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

    /// The keys of one chord, given as `ctrl+a` or as a list. There are none if it is not given.
    pub fn keys(&self, key: &str) -> Vec<String> {
        list(&self.arguments[key]).iter().flat_map(|item| chord(&as_text(item))).collect()
    }
}

/// A list, one that was sent as text, or a lone item.
fn list(given: &Value) -> Vec<Value> {
    match given {
        Value::Null => Vec::new(),
        Value::Array(items) => items.clone(),
        lone => lone
            .as_str()
            .and_then(|text| serde_json::from_str(text).ok())
            .unwrap_or_else(|| vec![lone.clone()]),
    }
}

/// The keys of `ctrl+shift+k`. The episode knows their spellings.
pub fn chord(written: &str) -> Vec<String> {
    if written == " " {
        return vec!["space".into()];
    }
    let names = written.split('+').map(str::trim).filter(|name| !name.is_empty());
    names.chain(written.trim_end().ends_with('+').then_some("+")).map(Into::into).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn call(arguments: Value) -> ComputerCall {
        ComputerCall { id: None, verb: "act".into(), arguments }
    }

    #[test]
    fn a_chord_is_split_however_it_is_written() {
        for keys in [json!("ctrl+a"), json!(["ctrl", "a"]), json!(["ctrl + a"]), json!(r#"["ctrl", "a"]"#)] {
            assert_eq!(call(json!({"keys": keys})).keys("keys"), ["ctrl", "a"]);
        }
        assert_eq!(chord("ctrl++"), ["ctrl", "+"]);
        assert_eq!(call(json!({"keys": ["+", " ", 5]})).keys("keys"), ["+", "space", "5"]);
    }

    #[test]
    fn a_point_is_read_or_its_fault_is_named() {
        for at in [json!([4, 9]), json!(["4", 9.0]), json!("[4, 9]")] {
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
