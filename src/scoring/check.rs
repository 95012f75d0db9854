//! The verdict of a task's own check, which ran when the attempt ended. It outranks every rule and every judge.

use crate::store::{AttemptResult, fingerprint};
use crate::types::{Method, Task, Verdict};

pub(super) fn verdict(task: &Task, result: &AttemptResult) -> Option<Verdict> {
    let check = result.check.as_ref()?;
    Some(Verdict {
        correct: check.correct,
        reason: check.reason.clone(),
        method: Method::Check,
        model: None,
        judged: fingerprint(Method::Check, task, result),
        protocol: None,
        usage: None,
    })
}
