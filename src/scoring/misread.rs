//! Whether a score may be too low because the model's coordinates were misread.

use crate::store::Attempt;
use crate::types::{PointTally, Status};

/// What a reader of these attempts' score must be told, if anything.
pub fn misread_points<'a>(attempts: impl Iterator<Item = (&'a Attempt, Status)>) -> Option<String> {
    let mut all = PointTally::default();
    for (attempt, status) in attempts {
        let own = attempt.result().and_then(|result| result.pointing).unwrap_or_default();
        all.add(own, status == Status::Correct);
    }
    all.doubt().map(|doubt| format!("the score may be too low: {doubt}."))
}
