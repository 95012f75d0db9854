//! The Python harness's `result.json`, in which fixed strings stand for what it has no keys for.

use serde_json::{Map, Value};

use crate::store::read::bare_task;
use crate::store::{AttemptOutcome, AttemptResult, Stats, fingerprint};
use crate::types::{Benchmark, FinishReason, Method, Task, TaskId, Usage, Verdict};

const OUT_OF_STEPS: &str = "Reached the maximum number of steps";
const OUT_OF_CONTEXT: &str = "Token limit exceeded";
const CRASHED: &str = "Task ended unexpectedly due to an error";
/// It writes this, and its latest reason, for an exception that came after a turn without a tool call.
const CRASHED_LATER: &str = "Task ended with reason:";
/// It stores these beside `judge_correct: false`, though nothing was judged.
const JUDGE_FAILURES: [&str; 2] = ["Judge error:", "Failed to parse judge response"];

/// `has_notes` tells of `steps`, which the keys may have been stripped of.
pub fn outcome(mut keys: Map<String, Value>, has_notes: bool) -> anyhow::Result<AttemptOutcome> {
    tidy(&mut keys);
    let mut result: Box<AttemptResult> = serde_json::from_value(keys.into())?;
    result.finish_reason = Some(match result.answer.trim().trim_end_matches('.') {
        words if words == CRASHED || words.starts_with(CRASHED_LATER) => {
            return Ok(AttemptOutcome::ForeignError(result.answer));
        }
        // It spends a step on each call whose retries failed.
        OUT_OF_STEPS if !has_notes && !shows_a_reply(&result.stats) => {
            return Ok(AttemptOutcome::ForeignError("the steps ran out with no reply from the model".into()));
        }
        OUT_OF_STEPS => FinishReason::MaxSteps,
        OUT_OF_CONTEXT => FinishReason::ContextOverflow,
        _ => FinishReason::Terminated,
    });
    let tokens = &result.stats.token_usage;
    result.usage = result.usage.or(Some(Usage {
        prompt_tokens: tokens.prompt_tokens,
        cached_tokens: tokens.prompt_tokens_cached,
        completion_tokens: tokens.completion_tokens,
        ..Usage::default()
    }));
    Ok(AttemptOutcome::Result(result))
}

/// Actions count too, as a server may reply without counting tokens.
fn shows_a_reply(Stats { total_actions, token_usage: tokens, .. }: &Stats) -> bool {
    *total_actions > 0 || tokens.total_tokens > 0 || tokens.prompt_tokens > 0 || tokens.completion_tokens > 0
}

/// It stores a tool's arguments as the model sent them, of whatever type.
fn tidy(keys: &mut Map<String, Value>) {
    fn to_text(value: Option<&mut Value>) {
        if let Some(value) = value.filter(|value| !value.is_string()) {
            *value = if value.is_null() { String::new() } else { value.to_string() }.into();
        }
    }

    keys.retain(|_, value| !value.is_null());
    to_text(keys.get_mut("task_id"));
    to_text(keys.get_mut("answer"));
    if let Some(success) = keys.get_mut("success").filter(|success| !success.is_boolean()) {
        *success = success.as_str().is_some_and(|word| word.eq_ignore_ascii_case("true")).into();
    }
    if keys.get("judge_correct").is_some_and(|correct| !correct.is_boolean()) {
        keys.remove("judge_correct");
    }
    to_text(keys.get_mut("judge_reason"));
    for step in keys.get_mut("steps").and_then(Value::as_array_mut).into_iter().flatten() {
        for key in ["observation", "reasoning", "action"] {
            to_text(step.get_mut(key));
        }
    }
}

/// What its judge said, of the ground truth that the result holds.
pub fn verdict(result: &AttemptResult) -> Option<Verdict> {
    let correct = result.judge_correct?;
    let reason = result.judge_reason.clone().unwrap_or_default();
    if JUDGE_FAILURES.iter().any(|failure| reason.trim_start().starts_with(failure)) {
        return None;
    }
    let judged = judged_against(Some(result.ground_truth.clone()).filter(|truth| !truth.is_null()), result);
    Some(Verdict { correct, reason, method: Method::Model, model: None, judged, protocol: None, usage: None })
}

/// Whether this is its verdict on a result without a ground truth, which its judge then took from a task file.
pub fn had_no_truth(verdict: &Verdict, result: &AttemptResult) -> bool {
    verdict.is_from_python_harness() && verdict.judged == judged_against(None, result)
}

fn judged_against(ground_truth: Option<Value>, result: &AttemptResult) -> String {
    let task = Task { ground_truth, ..bare_task(TaskId::new(""), Benchmark::Webforge) };
    fingerprint(Method::Model, &task, result)
}
