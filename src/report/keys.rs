//! The values by which attempts are grouped, and their order.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::scored::{ScoredAttempt, ScoredRun};
use crate::config::nearest;
use crate::types::{Dimension, Domain, Task, as_text, site_host};

/// The keys of `--by` that are the attempt's rather than its row's.
const FINISH_REASON: &str = "finish_reason";
const FAILURE: &str = "failure";
const NAMED_LEVELS: [&str; 3] = ["easy", "medium", "hard"];

/// A group's name. Numbers sort by size, `easy` before `hard`, and the attempts without a value last.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Label {
    Value(String),
    None,
}

impl Ord for Label {
    fn cmp(&self, other: &Self) -> Ordering {
        let (Self::Value(a), Self::Value(b)) = (self, other) else {
            return (*self == Self::None).cmp(&(*other == Self::None));
        };
        let rank = |text: &str| {
            let named = NAMED_LEVELS.iter().position(|level| level.eq_ignore_ascii_case(text));
            named.map(|place| place as f64).or_else(|| text.parse().ok()).unwrap_or(f64::INFINITY)
        };
        rank(a).total_cmp(&rank(b)).then_with(|| a.cmp(b))
    }
}

impl PartialOrd for Label {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Value(text) => text,
            Self::None => "(none)",
        })
    }
}

impl Serialize for Label {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

pub fn level(task: &Task) -> Option<String> {
    task.field("level")
}

/// A live site by its name or its host. Those that webforge serves count as one.
pub fn site(task: &Task) -> String {
    let named = task.field("web_name").or_else(|| task.live_url().as_ref().map(site_host));
    named.map_or("(served)".into(), |name| if name.is_empty() { "(no start page)".into() } else { name })
}

/// Where the domain has a name beside its key.
pub fn domain_and_name(task: &Task) -> Option<(String, String)> {
    let key = Domain::key_of(task)?;
    let name = task.field("domain_name").or_else(|| Some(Domain::of(task)?.name.into()))?;
    (name != key).then_some((key, name))
}

/// The attempt's values for a key of `--by`: several where its row has a list.
pub fn values(scored: &ScoredAttempt, key: &str) -> BTreeSet<String> {
    let task = scored.task;
    if let Some(Value::Array(items)) = task.metadata.get(key) {
        return items.iter().map(as_text).collect();
    }
    let value = task.field(key).or_else(|| match key {
        FINISH_REASON => Some(scored.ending()),
        FAILURE => Some(scored.failure?.as_str().into()),
        "domain_name" => Some(domain_and_name(task)?.1),
        _ => Some(Dimension::named(key)?.of(task)?.to_string()),
    });
    value.into_iter().collect()
}

/// Why nothing can be grouped by `key`, if that is so.
pub fn problem_with(key: &str, runs: &[ScoredRun]) -> Option<String> {
    let attempts = || runs.iter().flat_map(ScoredRun::attempts);
    if key == FAILURE || attempts().any(|each| !values(each, key).is_empty()) {
        return None;
    }
    let mut known: BTreeSet<&str> =
        attempts().flat_map(|each| each.task.metadata.keys()).map(String::as_str).collect();
    let remedy = if known.is_empty() {
        "the run does not record its rows, so give --task-file".into()
    } else {
        known.extend([FINISH_REASON, FAILURE]);
        known.remove(key);
        match nearest(key, known.iter().copied()) {
            Some(near) => format!("the nearest is `{near}`"),
            None => format!("the keys are {}", Vec::from_iter(known).join(", ")),
        }
    };
    Some(format!("--by: no task has a value for `{key}`; {remedy}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_sort_as_a_reader_expects() {
        for expected in [["2", "10", "apple", "pear"], ["easy", "medium", "hard", "other"]] {
            let values = expected.iter().rev().map(|text| Label::Value(text.to_string()));
            let sorted: BTreeSet<Label> = values.chain([Label::None]).collect();
            let shown: Vec<String> = sorted.iter().map(Label::to_string).collect();
            assert_eq!(shown, [&expected[..], &["(none)"]].concat());
        }
    }
}
