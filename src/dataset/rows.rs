//! Splits a task file into rows: JSON Lines, objects spread over several lines, or one JSON array.

use std::borrow::Cow;

use regex::Captures;
use serde_json::Deserializer;
use serde_json::value::RawValue;

use crate::types::pattern;

/// A row's JSON or why there is none, and the line to look at.
pub type LocatedRow<'a> = (usize, Result<&'a RawValue, String>);

pub struct JsonRows<'a> {
    rest: &'a str,
    line: usize,
    open_array: bool,
}

impl<'a> JsonRows<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut rows = Self { rest: text, line: 1, open_array: false };
        rows.skip_separators();
        // A first row that is itself a list is a bad row, not the start of the file's array.
        let inside = rows.rest.strip_prefix('[').map(str::trim_start);
        if inside.is_some_and(|inside| inside.starts_with(['{', ']']) || text.trim_end().ends_with(']')) {
            rows.open_array = true;
            rows.advance(1);
        }
        rows
    }

    /// The rows of `part`, a slice of `text`, by their lines in all of that.
    pub fn of_part(text: &str, part: &'a str) -> Self {
        let (before, rows) = (&text[..part.as_ptr().addr() - text.as_ptr().addr()], Self::new(part));
        Self { line: rows.line + before.matches('\n').count(), ..rows }
    }

    /// Whether the text starts as JSON does, or is empty.
    pub fn are_json(text: &str) -> bool {
        let rows = JsonRows::new(text);
        rows.open_array || rows.rest.is_empty() || rows.rest.starts_with(['{', '['])
    }

    fn advance(&mut self, bytes: usize) {
        let (passed, rest) = self.rest.split_at(bytes);
        self.line += passed.matches('\n').count();
        self.rest = rest;
    }

    /// Joining files leaves byte order marks between rows, and some Windows tools end a file with Ctrl-Z.
    fn skip_separators(&mut self) {
        let rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() || ",\u{feff}\u{1a}".contains(c));
        self.advance(self.rest.len() - rest.len());
    }

    /// The line and the cause of a syntax error in the row at hand.
    fn explain(&self, error: &serde_json::Error) -> (usize, String) {
        let line = self.line + error.line().saturating_sub(1);
        if !self.rest.starts_with('{') {
            (self.line, "not a JSON object; a task file holds one object a line, or one array of them".into())
        } else if error.is_eof() {
            (self.line, "invalid JSON: the row is cut off before its closing `}`".into())
        } else if follows_comma(self.rest, error) {
            (line, "invalid JSON: remove the comma before the closing bracket".into())
        } else {
            (
                self.line,
                format!("invalid JSON: {} at line {line}, column {}", cause_of(error), error.column()),
            )
        }
    }
}

impl<'a> Iterator for JsonRows<'a> {
    type Item = LocatedRow<'a>;

    fn next(&mut self) -> Option<LocatedRow<'a>> {
        self.skip_separators();
        if self.open_array && self.rest.starts_with(']') {
            self.open_array = false;
            self.advance(1);
            self.skip_separators();
        }
        match Deserializer::from_str(self.rest).into_iter::<&RawValue>().next() {
            Some(Ok(json)) => {
                let line = self.line;
                self.advance(json.get().len());
                Some((line, Ok(json)))
            }
            // Nothing tells where the next row starts, so this is the last.
            Some(Err(error)) => {
                let (line, cause) = self.explain(&error);
                (self.rest, self.open_array) = ("", false);
                Some((line, Err(cause)))
            }
            // Rows may have been lost, which would change the score.
            None => std::mem::take(&mut self.open_array).then(|| {
                (self.line, Err("invalid JSON: the file is cut off before the array's closing `]`".into()))
            }),
        }
    }
}

/// Whether the parser stopped at a closing bracket that comes right after a comma.
fn follows_comma(text: &str, error: &serde_json::Error) -> bool {
    let line_start: usize = text.split_inclusive('\n').take(error.line() - 1).map(str::len).sum();
    let read = text.get(..line_start + error.column()).and_then(|read| read.strip_suffix(['}', ']']));
    read.is_some_and(|before| before.trim_end().ends_with(','))
}

/// Python writes `NaN` for a table's empty cell, and `Infinity` too, though JSON has neither.
pub fn without_python_floats(text: &str) -> Cow<'_, str> {
    if !text.contains("NaN") && !text.contains("Infinity") {
        return text.into();
    }
    let string_or_float = pattern(r#""(?:[^"\\\n]|\\.)*"|NaN|-?Infinity"#);
    string_or_float.replace_all(text, |found: &Captures| match &found[0] {
        "NaN" => "null".into(),
        string if string.starts_with('"') => string.into(),
        infinity => format!("\"{infinity}\""),
    })
}

/// The parser's words without its position, which counts from the row and not from the file.
pub fn cause_of(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause).into()
}
