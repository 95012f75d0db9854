//! Reads calls that are written as in Python, with text for each argument: `type(content='It\'s\n')`.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Map, Value};

use super::call::ComputerCall;
use crate::types::pattern;

static OPENING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:[\s`;]|#.*\n)*(\w+)\("));
static ARGUMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^[\s,]*(\w+)\s*=\s*(['"])"#));
static CLOSING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[\s,]*(\)|$)"));
/// Models leave quotes unescaped, so a text ends only at one that another argument or the call's end follows.
static AFTER_TEXT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^\s*(,\s*\w+\s*=\s*['"]|,?\s*\)[ \t`;.]*(\r?\n|$|# )|$)"#));
static ESCAPE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))"));

/// The calls at the start of the text. If one cannot be read, it is the last, and has no object of arguments.
pub fn read_all(mut text: &str) -> Vec<ComputerCall> {
    let mut calls = Vec::new();
    while let Some(opening) = OPENING.captures(text) {
        let (arguments, rest) = arguments(&text[opening[0].len()..]).unwrap_or((Value::Null, ""));
        calls.push(ComputerCall::new(None, &opening[1], arguments));
        text = rest;
    }
    calls
}

/// With what follows the closing bracket.
fn arguments(mut text: &str) -> Option<(Value, &str)> {
    let mut arguments = Map::new();
    while let Some(start) = ARGUMENT.captures(text) {
        let (body, quote) = (&text[start[0].len()..], start[2].chars().next()?);
        let mut is_escaped = false;
        let (end, _) = body.char_indices().find(|&(at, character)| {
            let is_end = !is_escaped && character == quote && AFTER_TEXT.is_match(&body[at + 1..]);
            is_escaped = !is_escaped && character == '\\';
            is_end
        })?;
        arguments.insert(start[1].into(), unescape(&body[..end]).into());
        text = &body[end + 1..];
    }
    Some((arguments.into(), &text[CLOSING.find(text)?.end()..]))
}

fn unescape(text: &str) -> String {
    let plain = |escape: &Captures<'_>| {
        let code = escape.get(1).or(escape.get(2)).and_then(|hex| u32::from_str_radix(hex.as_str(), 16).ok());
        match (code.and_then(char::from_u32), escape.get(3).map(|it| it.as_str())) {
            (Some(character), _) => character.to_string(),
            (_, Some("n")) => "\n".into(),
            (_, Some("r")) => "\r".into(),
            (_, Some("t")) => "\t".into(),
            (_, Some(itself @ ("\\" | "'" | "\""))) => itself.into(),
            _ => escape[0].into(),
        }
    };
    ESCAPE.replace_all(text, plain).into()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(text: &str) -> Value {
        read_all(text).into_iter().map(|call| json!([call.verb, call.arguments])).collect()
    }

    #[test]
    fn text_is_unescaped_as_in_python_and_may_hold_bare_quotes() {
        assert_eq!(
            read(r#"type(content='It\'s \"é\u00e9\" C:\\new \d\n')"#),
            json!([["type", {"content": "It's \"éé\" C:\\new \\d\n"}]])
        );
        assert_eq!(
            read("type(content='O'Neil ('the elder') & co')"),
            json!([["type", {"content": "O'Neil ('the elder') & co"}]])
        );
        assert_eq!(read(r"type(content='ends in \\')"), json!([["type", {"content": "ends in \\"}]]));
    }

    #[test]
    fn calls_follow_each_other_up_to_one_that_is_broken() {
        assert_eq!(
            read(" a(x='1', y=\"2\") # first(1)\n\nb()\nc(x='3'\n"),
            json!([["a", {"x": "1", "y": "2"}], ["b", {}], ["c", {"x": "3"}]])
        );
        assert_eq!(read("a()\n\nb(x='never ends\n\nc()"), json!([["a", {}], ["b", null]]));
        assert_eq!(read("a(1, 2)"), json!([["a", null]]));
        assert_eq!(read("I will click."), json!([]));
    }
}
