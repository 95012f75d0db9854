//! Runs as flat tables for data frames: a row for each attempt, each step and each correction.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Value, json};

use super::Report;
use super::figures::{KnownUsage, RunFigures, flatten};
use super::scored::{ScoredAttempt, ScoredRun, ScoredTask};
use crate::store::{check_replaceable, write_with_seal_beside};
use crate::types::{BadInput, Event, EventKind, Status, Usage, some_of, spreadsheet_text};

const FILES: [&str; 3] = ["attempts.csv", "steps.csv", "corrections.csv"];
/// These join a step to its attempt.
const KEY: [&str; 4] = ["run", "task_id", "attempt", "verdict"];
const USAGE: [&str; 4] = ["prompt_tokens", "cached_tokens", "completion_tokens", "cost"];
const OF_ATTEMPT: [&str; 14] = [
    "correct",
    "failure",
    "finish_reason",
    "judge",
    "reason",
    "answer",
    "ground_truth",
    "task_prompt",
    "reward",
    "rerun",
    "rerun_verdict",
    "turns",
    "actions",
    "seconds",
];
const OF_STEP: [&str; 8] = ["turn", "url", "action", "arguments", "element", "ok", "outcome", "seconds"];

/// An empty cell is `null`.
type Cells = Vec<Value>;

impl Report<'_> {
    /// Only the results that count have rows, so that the mean of `correct` is the accuracy.
    pub fn export_csv(&self, out: &Path) -> anyhow::Result<()> {
        let mut bad = BadInput::default();
        if out.exists() && !out.is_dir() {
            bad.push(format!("--out is {}, which is a file. Name a folder.", out.display()));
        }
        for name in FILES {
            bad.gather(check_replaceable(&out.join(name), |_| false));
        }
        bad.into_result()?;

        let tasks = || self.runs.iter().flat_map(|run| run.tasks.iter().map(move |task| (run, task)));
        let attempts =
            || tasks().flat_map(|(run, task)| task.attempts.iter().map(move |each| (run, task, each)));
        let row_keys: BTreeSet<String> =
            attempts().flat_map(|(.., each)| row_fields(each).into_keys()).collect();
        let columns = |own: &[&str]| {
            let is_ours = |key: &str| [&KEY[..], &OF_ATTEMPT, &OF_STEP, &USAGE].concat().contains(&key);
            let theirs =
                row_keys.iter().map(|key| if is_ours(key) { format!("row.{key}") } else { key.clone() });
            [&KEY, own, &USAGE].concat().into_iter().map(String::from).chain(theirs).collect::<Vec<_>>()
        };
        let framed = |run: &ScoredRun, each: &ScoredAttempt, rows: Vec<Cells>| {
            let key =
                [json!(run.name), json!(each.task.id), json!(each.attempt.number), json!(each.judged.status)];
            let mut fields = row_fields(each);
            let fields: Cells = row_keys.iter().map(|key| fields.remove(key).unwrap_or_default()).collect();
            rows.into_iter().map(move |own| [&key[..], &own, &fields].concat())
        };
        let mut untraced = Vec::new();
        let steps = attempts().flat_map(|(run, _, each)| {
            let rows = step_rows(each);
            untraced.extend((rows.is_empty() && each.attempt.was_completed()).then(|| each.task.id.clone()));
            framed(run, each, rows)
        });
        let corrections = self.figures.runs.iter().flat_map(correction_rows);
        let tables = [
            to_csv(
                columns(&OF_ATTEMPT),
                attempts().flat_map(|(run, task, it)| framed(run, it, vec![attempt_row(task, it)])),
            )?,
            to_csv(columns(&OF_STEP), steps)?,
            to_csv(
                ["run", "task_id", "attempt", "correction", "detail"].map(Into::into).into(),
                corrections,
            )?,
        ];
        if !untraced.is_empty() {
            tracing::warn!("steps.csv lacks the attempts that have no trace: {}", some_of(&untraced));
        }
        FILES.iter().zip(tables).try_for_each(|(name, text)| write_with_seal_beside(&out.join(name), &text))
    }
}

fn to_csv(columns: Vec<String>, rows: impl Iterator<Item = Cells>) -> anyhow::Result<String> {
    let cell = |value: &Value| match value {
        Value::Null => String::new(),
        Value::Bool(value) => if *value { "True" } else { "False" }.into(),
        Value::String(text) => spreadsheet_text(text).into_owned(),
        other => other.to_string(),
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in std::iter::once(columns.into_iter().map(Value::from).collect()).chain(rows) {
        writer.write_record(row.iter().map(cell))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// The row's own keys. Those of a nested object are named as `--by` takes them.
fn row_fields(scored: &ScoredAttempt) -> BTreeMap<String, Value> {
    let mut fields = BTreeMap::new();
    flatten("", &scored.task.metadata, &mut fields);
    fields
}

fn usage_cells(usage: KnownUsage) -> Cells {
    vec![
        json!(usage.prompt_tokens),
        json!(usage.cached_tokens),
        json!(usage.completion_tokens),
        json!(usage.cost),
    ]
}

fn attempt_row(of_task: &ScoredTask, scored: &ScoredAttempt) -> Cells {
    let (ScoredAttempt { task, attempt, judged, failure }, result) = (scored, scored.result());
    let is_resolved = matches!(judged.status, Status::Correct | Status::Wrong);
    let own: [Value; OF_ATTEMPT.len()] = [
        json!(is_resolved.then_some(u8::from(judged.status == Status::Correct))),
        json!(failure),
        json!(scored.ending()),
        json!(judged.verdict.as_ref().map(|verdict| verdict.source())),
        json!(judged.reason),
        json!(result.map(|result| &result.answer)),
        json!(task.truth_text()),
        json!(scored.prompt()),
        json!(result.and_then(|result| result.reward)),
        json!(attempt.rerun_number()),
        json!(
            of_task
                .uncounted
                .iter()
                .rfind(|it| it.attempt.is_rerun_after(attempt))
                .map(|it| it.judged.status)
        ),
        json!(result.map(|result| result.llm_turns)),
        json!(result.map(|result| result.stats.total_actions)),
        json!(scored.seconds()),
    ];
    [&own[..], &usage_cells(result.map(KnownUsage::of_result).unwrap_or_default().without_zeros())].concat()
}

/// A row for each action, and one for a turn without any. A turn's time and usage stand in its first row alone, so
/// that they add up.
fn step_rows(scored: &ScoredAttempt) -> Vec<Cells> {
    let events = scored.attempt.trace().unwrap_or_else(|error| {
        tracing::warn!("{error:#}. Its steps are left out.");
        Vec::new()
    });
    let mut turns: BTreeMap<u32, Vec<&Event>> = BTreeMap::new();
    events
        .iter()
        .filter(|event| event.turn > 0)
        .for_each(|event| turns.entry(event.turn).or_default().push(event));
    let last = turns.keys().next_back().copied();
    let ending = |turn| (Some(turn) == last).then(|| scored.ending());
    turns.iter().flat_map(|(&turn, events)| turn_rows(turn, events, ending(turn))).collect()
}

/// `ending` is the outcome of a last turn that has no action.
fn turn_rows(turn: u32, events: &[&Event], ending: Option<String>) -> Vec<Cells> {
    let (mut url, mut used, mut rows) = (Value::Null, Vec::new(), Vec::new());
    for event in events {
        match &event.kind {
            EventKind::Observation { url: seen, is_final: false, .. } => url = json!(seen),
            EventKind::ModelCall { usage, .. } => used.push(*usage),
            EventKind::Action { action, element, ok, result, .. } => {
                let mut arguments = action.clone();
                let name = arguments.as_object_mut().and_then(|keys| keys.shift_remove("action"));
                rows.push(vec![
                    json!(turn),
                    url.clone(),
                    json!(name),
                    arguments,
                    json!(element),
                    json!(ok),
                    json!(result),
                ]);
            }
            _ => {}
        }
    }
    if rows.is_empty() {
        rows.push(vec![json!(turn), url, Value::Null, Value::Null, Value::Null, Value::Null, json!(ending)]);
    }
    let start = events.iter().map(|event| event.start_ms).min().unwrap_or(0);
    let end =
        events.iter().map(|event| event.start_ms.saturating_add(event.duration_ms)).max().unwrap_or(start);
    rows[0].push(json!((end - start) as f64 / 1000.0));
    rows[0].extend(usage_cells(KnownUsage::of(used.into_iter().sum::<Usage>())));
    rows.iter_mut().for_each(|row| row.resize(OF_STEP.len() + USAGE.len(), Value::Null));
    rows
}

fn correction_rows(RunFigures { name, corrections: all, .. }: &RunFigures) -> Vec<Cells> {
    let row = |id, attempt: Option<u32>, kind: &str, detail: &str| {
        vec![json!(name), json!(id), json!(attempt), json!(kind), json!(detail)]
    };
    (all.excluded.iter().map(|it| row(&it.task_id, None, "excluded", &it.reason)))
        .chain(all.labels.iter().map(|it| row(&it.task_id, Some(it.attempt), "label", &it.note)))
        .chain(all.reruns.iter().map(|it| row(&it.task_id, Some(it.attempt), "rerun", it.reason.as_str())))
        .chain(all.rejudged.iter().map(|id| row(id, None, "rejudged", "")))
        .chain(all.edited.iter().map(|id| row(id, None, "edited", "")))
        .chain(all.ground_truths.iter().map(|id| row(id, None, "ground_truth", "")))
        .collect()
}
