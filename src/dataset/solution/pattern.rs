//! Regular expressions that read values off an observation.

use std::fmt;
use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};
use serde_json::Value;

use super::{SolutionTemplate, SolutionValues};
use crate::types::pattern;

#[derive(Debug, Clone)]
pub struct SolutionPattern {
    source: SolutionTemplate,
    groups: Vec<String>,
    as_text: bool,
}

impl SolutionPattern {
    pub(super) fn new(source: SolutionTemplate, as_text: bool) -> Result<Self, String> {
        // The values are not known yet, and any word can stand in for them.
        let regex = compile(&source.with_stand_in("x"))?;
        let groups: Vec<_> = regex.capture_names().flatten().map(String::from).collect();
        if groups.is_empty() {
            return Err(
                r"the pattern names no value. Put what is wanted in a named group: (?<total>\d+)".into()
            );
        }
        Ok(Self { source, groups, as_text })
    }

    pub(super) fn groups(&self) -> &[String] {
        &self.groups
    }

    pub(super) fn source(&self) -> &SolutionTemplate {
        &self.source
    }

    /// Each match, with the whole lines that it touches and the values of its groups.
    pub fn matches(
        &self,
        text: &str,
        values: &SolutionValues,
    ) -> Result<Vec<(String, SolutionValues)>, String> {
        let regex = compile(&self.source.render_pattern(values)?)?;
        let matches = regex.captures_iter(text).map(|captures| {
            let whole = captures.get_match();
            let start = text[..whole.start()].rfind('\n').map_or(0, |newline| newline + 1);
            let end = text[whole.end()..].find('\n').map_or(text.len(), |newline| whole.end() + newline);
            let read = self.groups.iter().map(|group| {
                let text = captures.name(group).map_or("", |found| found.as_str().trim());
                (group.clone(), number(text).filter(|_| !self.as_text).unwrap_or_else(|| text.into()))
            });
            (text[start..end].to_owned(), read.collect())
        });
        Ok(matches.collect())
    }
}

fn compile(pattern: &str) -> Result<Regex, String> {
    RegexBuilder::new(pattern).multi_line(true).build().map_err(|error| {
        let explained = error.to_string();
        let cause = explained.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!("the pattern is not a regular expression: {cause}")
    })
}

/// A leading zero, or more digits than arithmetic keeps, marks an identifier, which stays text.
fn number(text: &str) -> Option<Value> {
    const EXACT_DIGITS: usize = 14;
    static DECIMAL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^-?(0|[1-9][0-9]*|[1-9][0-9]{0,2}(,[0-9]{3})+)(\.[0-9]+)?$"));
    let is_number = DECIMAL.is_match(text) && text.bytes().filter(u8::is_ascii_digit).count() <= EXACT_DIGITS;
    is_number.then(|| text.replace(',', "").parse().ok().map(Value::Number)).flatten()
}

impl fmt::Display for SolutionPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(as_text: bool, text: &str) -> Value {
        let pattern =
            SolutionPattern::new(SolutionTemplate::new("^Is (?<value>.+)$".into()).unwrap(), as_text)
                .unwrap();
        pattern.matches(&format!("Title\nIs {text}\nEnd"), &SolutionValues::new()).unwrap()[0].1["value"]
            .clone()
    }

    #[test]
    fn amounts_are_numbers_and_identifiers_are_text() {
        for (text, number) in [("12", json!(12)), ("-0.50", json!(-0.5)), ("1,234.5", json!(1234.5))] {
            assert_eq!(read(false, text), number);
            assert_eq!(read(true, text), text);
        }
        for text in ["007", "4000123412341234", "1,23", "12 kg", "1e5", "٣"] {
            assert_eq!(read(false, text), text);
        }
    }
}
