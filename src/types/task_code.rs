//! The code that a task's row can carry, and what its check makes of an attempt.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::pattern;

/// Each field is the row's key of that name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TaskCode {
    /// Runs in the start page. A string that it returns is the attempt's prompt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub setup: Option<PageScript>,
    /// Scores the attempt when it ends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<TaskCheck>,
    /// Is asked after each action whether the episode is over.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub done: Option<PageScript>,
    /// Is the task's site, started afresh for each attempt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<TaskCommand>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PageScript {
    /// The body of an async function.
    pub page: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TaskCommand {
    /// A program and its arguments, which no shell reads.
    pub command: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum TaskCheck {
    Page(PageScript),
    Command(TaskCommand),
}

impl TaskCode {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether it gives another instance of the task for each seed.
    pub fn is_seeded(&self) -> bool {
        static SEED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u:\b)seed(?-u:\b)"));
        let check = match &self.check {
            Some(TaskCheck::Page(script)) => Some(script),
            _ => None,
        };
        self.setup.iter().chain(check).any(|script| SEED.is_match(&script.page))
            || self.commands().flat_map(|it| &it.command).any(|word| word.contains("{seed}"))
    }

    /// Whether it has a check that never reads the agent's answer.
    pub fn ignores_answer(&self) -> bool {
        self.check.as_ref().is_some_and(|check| match check {
            TaskCheck::Page(script) => !script.page.contains("answer"),
            TaskCheck::Command(program) => !program.command.iter().any(|word| word.contains("{answer}")),
        })
    }

    /// What would run on the user's machine, outside the browser.
    pub fn commands(&self) -> impl Iterator<Item = &TaskCommand> {
        let check = match &self.check {
            Some(TaskCheck::Command(command)) => Some(command),
            _ => None,
        };
        self.server.iter().chain(check)
    }
}

impl TaskCommand {
    /// The words that may name a file, also as in `--rules=rules.json`.
    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        self.command.iter().map(|word| word.split_once('=').map_or(word.as_str(), |(_, value)| value))
    }
}

/// What a task's check made of an attempt.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckResult {
    pub correct: bool,
    /// From 0 to 1.
    pub reward: f64,
    pub reason: String,
}

impl CheckResult {
    pub fn new(correct: bool, reason: impl Into<String>) -> Self {
        Self { correct, reward: f64::from(u8::from(correct)), reason: reason.into() }
    }

    /// Reads a boolean, a reward, or an object with `reward`, `correct` and `reason`. Anything else is no verdict:
    /// a check that forgot to return, or returned `"false"`, must not score a whole run.
    pub fn read(value: &Value) -> Option<Self> {
        let (correct, reward) = match value {
            Value::Object(keys) => (keys.get("correct"), keys.get("reward")),
            Value::Bool(_) => (Some(value), None),
            _ => (None, Some(value)),
        };
        let correct = correct.map(|it| it.as_bool().ok_or(())).transpose().ok()?;
        let in_range = |it: &Value| it.as_f64().filter(|reward| (0.0..=1.0).contains(reward)).ok_or(());
        let reward = reward.map(in_range).transpose().ok()?;
        let reason = match &value["reason"] {
            Value::Null => String::new(),
            Value::String(reason) => reason.clone(),
            other => other.to_string(),
        };
        let result = Self::new(correct.or(reward.map(|reward| reward == 1.0))?, reason);
        Some(Self { reward: reward.unwrap_or(result.reward), ..result })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_full_reward_is_correct_unless_the_check_says_otherwise() {
        for (value, correct, reward) in [
            (json!(true), true, 1.0),
            (json!(false), false, 0.0),
            (json!(1), true, 1.0),
            (json!(0.99), false, 0.99),
            (json!({"reward": 0.5}), false, 0.5),
            (json!({"reward": 0.5, "correct": true}), true, 0.5),
            (json!({"correct": true, "detail": []}), true, 1.0),
        ] {
            let result = CheckResult::read(&value).unwrap();
            assert_eq!((result.correct, result.reward), (correct, reward), "{value}");
        }
    }

    #[test]
    fn nonsense_is_no_verdict() {
        let values = json!([
            null, "true", "1", -1, 1.5, [], [true], {}, {"reason": "Fine."}, {"correct": "false"}, {"correct": 1},
            {"correct": true, "reward": null}, {"correct": true, "reward": 2}, {"reward": true},
        ]);
        for value in values.as_array().unwrap() {
            assert_eq!(CheckResult::read(value), None, "{value}");
        }
    }
}
