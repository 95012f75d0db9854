//! The command's last line: its answer, and perhaps what it did and used.

use serde_json::Value;

use crate::env::Journal;
use crate::types::{AGENT_ROLE, Ending, Usage, number_in, parse_as_written};

pub struct CommandReport {
    line: String,
    /// Null where the line reports nothing.
    json: Value,
}

impl CommandReport {
    /// For a line that is to give the answer. Without an `answer` key all of it is the answer, and it reports nothing.
    pub fn with_answer(line: &str) -> Self {
        let json = parse_as_written(line).ok().filter(|json| json.get("answer").is_some());
        Self { line: line.into(), json: json.unwrap_or_default() }
    }

    /// For a line that follows the answer.
    pub fn after_answer(line: &str) -> Self {
        Self { line: line.into(), json: parse_as_written(line).unwrap_or_default() }
    }

    pub fn ending(&self) -> Ending {
        let answer = self.json.get("answer").map_or_else(|| self.line.clone(), text);
        let claim = &self.json["success"];
        let success = claim.as_bool().or_else(|| claim.as_str()?.to_lowercase().parse().ok());
        success.map_or_else(|| Ending::assumed(answer.clone()), |success| Ending::answered(&answer, success))
    }

    /// For a command whose steps we do not see.
    pub fn count_steps(&self, journal: &Journal) {
        if self.json.is_null() {
            return;
        }
        let steps = self.json["steps"].as_array().map_or(&[][..], Vec::as_slice);
        for step in steps {
            let action = if step.is_object() { &step["action"] } else { step };
            journal.note(text(&step["observation"]), text(&step["reasoning"]), text(action));
        }
        let turns = self.json["steps"].as_u64().unwrap_or(steps.len() as u64);
        let small = |count: u64| u32::try_from(count).unwrap_or(u32::MAX);
        journal.take_counts(small(turns), small(self.json["actions"].as_u64().unwrap_or(turns)));
    }

    pub fn bill(&self, journal: &Journal) {
        let usage = usage(&self.json);
        if usage != Usage::default() {
            journal.bill(AGENT_ROLE, self.json["model"].as_str().unwrap_or("command"), usage);
        }
    }
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// Under the names that the providers and `result.json` use, in an object of its own or beside the answer.
fn usage(report: &Value) -> Usage {
    let places = [&report["usage"], &report["token_usage"], report];
    let find = |names: &[&str]| {
        let mut values = places.iter().flat_map(|place| names.iter().map(move |name| &place[*name]));
        values.find_map(|value| number_in(value).filter(|number| *number >= 0.0))
    };
    let count = |names: &[&str]| find(names).unwrap_or_default() as u64;
    Usage {
        prompt_tokens: count(&["prompt_tokens", "input_tokens"]),
        cached_tokens: count(&["cached_tokens", "prompt_tokens_cached"]),
        completion_tokens: count(&["completion_tokens", "output_tokens"]),
        cost: find(&["cost"]),
        ..Usage::default()
    }
}
