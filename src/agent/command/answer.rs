//! The command's last line: its answer, and perhaps what it did and used.

use serde_json::Value;

use crate::env::Journal;
use crate::types::{AGENT_ROLE, Ending, Usage, number_in, parse_as_written};

/// Whatever else the line reports goes into the journal.
pub fn read(line: &str, journal: &Journal) -> Ending {
    let report = parse_as_written(line).unwrap_or_default();
    let Some(answer) = report.get("answer").map(text) else {
        return Ending::assumed(line.into());
    };

    let steps = report["steps"].as_array().map_or(&[][..], Vec::as_slice);
    for step in steps {
        let action = if step.is_object() { &step["action"] } else { step };
        journal.note(text(&step["observation"]), text(&step["reasoning"]), text(action));
    }
    let turns = report["steps"].as_u64().unwrap_or(steps.len() as u64);
    let small = |count: u64| u32::try_from(count).unwrap_or(u32::MAX);
    journal.take_counts(small(turns), small(report["actions"].as_u64().unwrap_or(turns)));
    let usage = usage(&report);
    if usage != Usage::default() {
        journal.bill(AGENT_ROLE, report["model"].as_str().unwrap_or("command"), usage);
    }
    let success =
        report["success"].as_bool().or_else(|| report["success"].as_str()?.to_lowercase().parse().ok());
    success.map_or_else(|| Ending::assumed(answer.clone()), |success| Ending::answered(&answer, success))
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
