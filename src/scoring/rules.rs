//! The verdicts that are certain without a model. Whatever is in doubt gets none.

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::scorer::method_for;
use super::{Evidence, check, operation_code, valid_verdicts};
use crate::store::{AttemptResult, fingerprint};
use crate::types::{FinishReason, Method, MethodChoice, Status, Task, Verdict, parse_as_written};

/// The ground truth as text, unless it is absent or blank.
pub(super) fn truth(task: &Task) -> Option<String> {
    let is_null = task.ground_truth.as_ref().is_some_and(Value::is_null);
    task.truth_text().map(|truth| truth.trim().to_owned()).filter(|truth| !truth.is_empty() && !is_null)
}

/// What the task's check says of an attempt, or else the rules, as far as the chosen method lets them decide.
pub(super) fn verdict(task: &Task, evidence: Evidence<'_>, choice: MethodChoice) -> Option<Verdict> {
    let Evidence { attempt, result } = evidence;
    let outright = check::verdict(task, result).or_else(|| forfeit(task, result, method_for(task, choice)));
    let compares = matches!(choice, MethodChoice::Auto | MethodChoice::Only(Method::Rules));
    if outright.is_some() || !compares || result.answer.trim().is_empty() {
        return outright;
    }
    // Of another harness's run only a task file tells the `answer_type`. So without one, a verdict that was
    // reached with it stands.
    let stored = || valid_verdicts(task, attempt).find(|verdict| verdict.method == Method::Rules).cloned();
    compare(task, result).or_else(stored)
}

/// Whether an answer that its agent stands by is correct, where the rules are certain.
pub fn decide_answer(task: &Task, answer: &str) -> Option<bool> {
    let result = AttemptResult { answer: answer.into(), success: true, ..AttemptResult::default() };
    compare(task, &result).map(|verdict| verdict.correct)
}

/// Whether wrong answers too can be told without a model. A rare answer may still leave doubt.
pub(super) fn can_decide(task: &Task) -> bool {
    task.code.check.is_some() || decide_answer(task, "?") == Some(false)
}

/// `None` unless the task's check or the rules are certain.
pub fn verdict_by_rules(task: &Task, result: &AttemptResult) -> Option<Verdict> {
    let forfeited = || forfeit(task, result, method_for(task, MethodChoice::Auto));
    check::verdict(task, result).or_else(forfeited).or_else(|| compare(task, result))
}

pub fn status_by_rules(task: &Task, result: &AttemptResult) -> Status {
    verdict_by_rules(task, result).map_or(Status::Unjudged, |verdict| verdict.status())
}

/// Whether the task's check, or else a rule, is certain that the attempt is correct.
pub fn is_plainly_solved(task: &Task, result: &AttemptResult) -> bool {
    check::verdict(task, result).or_else(|| compare(task, result)).is_some_and(|verdict| verdict.correct)
}

/// The verdict on an attempt that leaves `method` nothing to judge.
pub(super) fn forfeit(task: &Task, result: &AttemptResult, method: Method) -> Option<Verdict> {
    let reason = match result.finish_reason {
        // It goes by what was done, and the last step may have done it.
        Some(FinishReason::MaxSteps) if method == Method::Webjudge => return None,
        Some(FinishReason::MaxSteps) => "The agent ran out of steps.",
        Some(FinishReason::ContextOverflow) => "The agent ran out of context.",
        Some(FinishReason::ContentFilter) => "A content filter stopped the agent.",
        Some(FinishReason::Timeout) => "The agent ran out of time.",
        Some(FinishReason::Abandoned) => "The agent left it for another episode.",
        // WebJudge never sees the answer: its tasks may ask only for something to be done.
        _ if result.answer.trim().is_empty() && method != Method::Webjudge => "The agent gave no answer.",
        Some(FinishReason::Terminated | FinishReason::Done) | None => return None,
    };
    Some(decided(task, result, false, reason))
}

/// The verdict on an answer, where comparing it with the truth leaves no doubt.
fn compare(task: &Task, result: &AttemptResult) -> Option<Verdict> {
    compare_as(task.is_operation_code(), task, result)
}

/// Whether today's rules give a verdict that was stored, perhaps by a release whose rules were bolder.
pub(super) fn confirm(stored: &Verdict, task: &Task, result: &AttemptResult) -> bool {
    // Of another harness's run only a task file tells the `answer_type`, and `judge` may have had one.
    let may_be_code = task.is_operation_code() || task.field("answer_type").is_none();
    let today = forfeit(task, result, Method::Rules).or_else(|| compare_as(may_be_code, task, result));
    today.is_some_and(|today| today.correct == stored.correct)
}

fn compare_as(is_code: bool, task: &Task, result: &AttemptResult) -> Option<Verdict> {
    if task.is_stochastic() {
        return None;
    }
    let (truth, value) = (truth(task)?, task.ground_truth.as_ref()?);
    let answer = result.answer.trim();
    let is_code = is_code && (value.is_string() || value.is_number());
    // Tables turn whole numbers into floats.
    let code = truth.strip_suffix(".0").filter(|_| value.is_number()).unwrap_or(&truth);
    let (correct, reason) = if is_equal(answer, &truth, value) {
        (true, "The answer equals the ground truth.")
    } else if is_code && result.success && operation_code::is_plainly_given(code, answer) {
        (true, "The answer gives the operation code, whole and with no other.")
    } else if is_code && !task.truth_is_example && operation_code::is_absent(code, answer) {
        (false, "The answer does not contain the operation code.")
    } else {
        return None;
    };
    Some(decided(task, result, correct, reason))
}

fn is_equal(answer: &str, truth: &str, value: &Value) -> bool {
    answer.nfc().eq(truth.nfc())
        || match value {
            // Not compared as numbers: `1.000` is a thousand in half the world.
            Value::Number(_) => truth.strip_suffix(".0") == Some(answer),
            Value::Object(_) | Value::Array(_) => {
                // Of a key that is given twice, reading keeps one value and hides its rival.
                let has_no_more_keys = answer.matches(':').count() == truth.matches(':').count();
                has_no_more_keys && parse_as_written(answer).is_ok_and(|answer| answer == *value)
            }
            _ => false,
        }
}

fn decided(task: &Task, result: &AttemptResult, correct: bool, reason: &str) -> Verdict {
    let (method, reason) = (Method::Rules, reason.into());
    let judged = fingerprint(method, task, result);
    Verdict { correct, reason, method, model: None, judged, protocol: None, usage: None }
}

#[cfg(test)]
mod tests;
