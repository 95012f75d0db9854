//! The checks that need only the task's row. What makes a row unreadable was found when it was read.

use serde_json::{Map, Value};

use super::code::has_code;
use super::finding::{Check, Findings};
use super::probes::check_prompt;
use crate::types::{Dimension, Ratings, Task};

pub fn check(task: &Task, findings: &mut Findings) {
    if task.ground_truth.is_none() && task.code.check.is_none() && task.live_url().is_none() {
        findings.error(Check::Row, "ground_truth", "the row has none, so no answer can be right");
    }
    let is_of_webforge = task.live_url().is_none() && task.code.check.is_none();
    if let Some(truth) = task.truth_text().filter(|_| is_of_webforge && !has_code(task)) {
        check_prompt(&task.prompt, &truth, findings);
    }
    let level = task.field("level");
    let known_level =
        level.as_deref().and_then(|level| level.parse::<u8>().ok()).filter(|n| (1..=3).contains(n));
    // Other benchmarks have levels of their own.
    if let (Some(level), None, true) = (&level, known_level, is_of_webforge) {
        findings.warning(Check::Row, "level", format!("it is {level}, but must be 1, 2 or 3"));
    }
    match (Ratings::of(task), known_level) {
        (Some(ratings), Some(level)) if ratings.level() != level => {
            let message = format!(
                "it is {level}, but the dimensions {:?} make level {}. Level 1 has at most two dimensions at 2 \
                 and none at 3; level 3 has at least two at 3 and two more at 2 or above",
                ratings.0,
                ratings.level()
            );
            findings.warning(Check::Level, "level", message);
        }
        (Some(_), _) if level.is_none() => findings.warning(Check::Level, "level", "the row has none"),
        (None, _) if names_a_dimension(&task.metadata) => {
            let unrated = Dimension::ALL.into_iter().filter(|dimension| dimension.of(task).is_none());
            let keys = unrated.map(Dimension::key).collect::<Vec<_>>().join(", ");
            let message = format!("the level cannot be checked without a rating of 1, 2 or 3 for {keys}");
            findings.warning(Check::Level, "dimensions", message);
        }
        _ => {}
    }
}

fn names_a_dimension(keys: &Map<String, Value>) -> bool {
    keys.iter().any(|(key, value)| {
        Dimension::named(key).is_some() || value.as_object().is_some_and(names_a_dimension)
    })
}
