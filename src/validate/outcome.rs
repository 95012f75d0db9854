//! Holds what came of a replay against the ground truth, and against another replay.

use super::finding::{Check, Findings, SOLUTION, step_name};
use crate::agent::{Replay, ReplayError};
use crate::scoring::{decide_answer, is_same_answer};
use crate::types::{Task, pattern};

/// Where and how a replay fell short of the task's check, or else of its ground truth.
pub fn miss(task: &Task, replay: &Replay) -> Option<(String, String)> {
    Some(match &replay.answer {
        Ok(_) if let Some(check) = &replay.check => match check.correct {
            true => return None,
            false => (SOLUTION.into(), format!("the replay does not pass the check: {}", check.reason)),
        },
        Ok(answer) if is_truth(task, answer) => return None,
        Ok(answer) => {
            let truth = task.truth_text().unwrap_or_default();
            (SOLUTION.into(), format!("the replay answers \"{answer}\", but the ground truth is \"{truth}\""))
        }
        Err(ReplayError::Step { number, deed, reason }) => {
            (step_name(*number), format!("the replay fails to {deed}: {reason}"))
        }
        Err(ReplayError::OutOfSteps { number, max_steps }) => (
            step_name(*number),
            format!("the replay takes more than {max_steps} steps, which is all that an agent has"),
        ),
        Err(failure @ ReplayError::Answer(_)) => (SOLUTION.into(), failure.to_string()),
    })
}

/// The first has reached the ground truth.
pub fn compare(task: &Task, first: &Replay, second: &Replay, findings: &mut Findings) {
    // A task's own server has another port each time, and a query may hold an order's number or the time.
    let fleeting = pattern(r"^(\w+://[^/]+):\d+|(=)[^&#]*");
    let lasting = |page: &str| fleeting.replace_all(page, "$1$2").into_owned();
    let [pages, pages_again] = [first, second].map(|it| Vec::from_iter(it.pages().into_iter().map(lasting)));
    if let Some((place, message)) = miss(task, second) {
        let message =
            format!("two replays differ. The first reaches the ground truth; the second time, {message}");
        findings.error(Check::Replay, &place, message);
    } else if pages != pages_again {
        let other = second.pages().into_iter().find(|page| !pages.contains(&lasting(page)));
        let detail = other.map(|page| format!(": only the second opens {page}")).unwrap_or_default();
        findings.warning(
            Check::Replay,
            SOLUTION,
            format!("two replays reach the truth by different pages{detail}"),
        );
    }
}

/// As the scorer's rules say, where they are certain.
fn is_truth(task: &Task, answer: &str) -> bool {
    decide_answer(task, answer).unwrap_or_else(|| would_pass_a_judge(task, answer))
}

/// A code must be exact. Other answers may differ in form.
fn would_pass_a_judge(task: &Task, answer: &str) -> bool {
    let is_bare_code = task.is_operation_code()
        && task.ground_truth.as_ref().is_some_and(|it| !it.is_object() && !it.is_array());
    task.truth_text().is_some_and(|truth| {
        if is_bare_code { answer.trim() == truth.trim() } else { is_same_answer(answer, &truth) }
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn task(kind: &str, truth: Value) -> Task {
        let row = json!({"id": "t", "prompt": "", "url": "", "ground_truth": truth, "metadata": {"answer_type": kind}});
        serde_json::from_value(row).unwrap()
    }

    #[test]
    fn only_form_may_differ_from_the_truth() {
        for (kind, truth, same, other) in [
            ("operation_code", json!("AB-12"), " AB-12", "ab-12"),
            ("direct_answer", json!("Oak desk"), "oak  DESK", "Oak desks"),
            ("direct_answer", json!("19.90"), "19.9", "199"),
            ("direct_answer", json!(100), "100.00", "1"),
            ("mixed", json!({"a": 1, "b": "x"}), r#"{"b":"x","a":1}"#, r#"{"a":1}"#),
        ] {
            let task = task(kind, truth);
            assert!(is_truth(&task, same) && !is_truth(&task, other), "{same} and {other}");
        }
    }

    /// Not planted in a site: replays share no state, so a page could only differ by chance.
    #[test]
    fn a_second_replay_with_another_answer_is_an_error() {
        let replay = |answer: &str| Replay {
            answer: Ok(answer.into()),
            prompt: String::new(),
            messages: vec![],
            whole_pages: vec![],
            readings: vec![],
            charts: vec![],
            actions: vec![],
            observations: vec![],
            is_done: false,
            check: None,
        };
        let mut findings = Findings::default();
        compare(&task("direct_answer", json!(7)), &replay("7"), &replay("8"), &mut findings);
        assert_eq!(
            findings.into_sorted()[0].to_string(),
            "error: solution: two replays differ. The first reaches the ground truth; the second time, \
             the replay answers \"8\", but the ground truth is \"7\""
        );
    }
}
