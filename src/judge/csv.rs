//! The verdicts as a table for spreadsheets, with a row for every attempt.

use crate::scoring::{AttemptStatus, Failure};
use crate::store::Run;
use crate::types::{Status, spreadsheet_text};

/// The first six are the Python harness's.
const COLUMNS: [&str; 13] = [
    "task_id",
    "correct",
    "accuracy",
    "reason",
    "answer",
    "ground_truth",
    "status",
    "attempt",
    "method",
    "judge_model",
    "finish_reason",
    "level",
    "domain",
];

/// `statuses` are in the order of [`Run::attempts`].
pub fn to_csv(run: &Run, statuses: &[AttemptStatus]) -> anyhow::Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let has_rewards = run.tasks.iter().any(|entry| entry.task.code.check.is_some());
    writer.write_record(COLUMNS.into_iter().chain(["failure"]).chain(has_rewards.then_some("reward")))?;
    for ((task, attempt), judged) in run.attempts().zip(statuses) {
        let (correct, accuracy) = match judged.status {
            Status::Correct => ("True", "1.0"),
            Status::Wrong => ("False", "0.0"),
            Status::Error | Status::Unjudged | Status::Missing => ("", ""),
        };
        let (result, verdict) = (attempt.result(), judged.verdict.as_ref());
        let cells: [&str; COLUMNS.len()] = [
            task.id.as_str(),
            correct,
            accuracy,
            &judged.reason,
            result.map_or("", |result| &result.answer),
            &task.truth_text().unwrap_or_default(),
            judged.status.as_str(),
            &attempt.number.to_string(),
            verdict.map_or("", |verdict| verdict.method.as_str()),
            verdict.and_then(|verdict| verdict.model.as_deref()).unwrap_or_default(),
            result.and_then(|result| result.finish_reason).map_or("", |reason| reason.as_str()),
            &task.field("level").unwrap_or_default(),
            &task.field("domain").unwrap_or_default(),
        ];
        let reward =
            result.and_then(|result| result.reward).map(|reward| reward.to_string()).unwrap_or_default();
        let failure = Failure::of(run, task, attempt, judged.status).map_or("", Failure::as_str);
        let cells = cells.into_iter().chain([failure]).map(|cell| spreadsheet_text(cell).into_owned());
        writer.write_record(cells.chain(has_rewards.then_some(reward)))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

pub fn has_our_header(text: &str) -> bool {
    text.split_once('\n').is_some_and(|(header, _)| header == COLUMNS.join(","))
}
