//! The accuracy so far, as far as checks and rules can tell.

use crate::scoring::decide_result;
use crate::store::AttemptOutcome;
use crate::types::Task;

#[derive(Default)]
pub struct Tally {
    correct: usize,
    wrong: usize,
    undecided: usize,
}

impl Tally {
    /// It leaves out what the score does: errors, and second chances.
    pub fn count(&mut self, task: &Task, outcome: &AttemptOutcome) {
        let AttemptOutcome::Result(result) = outcome else { return };
        if result.rerun.is_some_and(|rerun| !rerun.reason.counts()) {
            return;
        }
        match decide_result(task, result) {
            Some(true) => self.correct += 1,
            Some(false) => self.wrong += 1,
            None => self.undecided += 1,
        }
    }

    /// `None` until something is decided. Rules are more often certain of a right answer than of a wrong one, so
    /// the undecided attempts make it a range: leaving them out would raise it.
    pub fn accuracy(&self) -> Option<String> {
        let Self { correct, wrong, undecided } = *self;
        let percent = |count: usize| 100.0 * count as f64 / (correct + wrong + undecided) as f64;
        let (least, most) = (percent(correct), percent(correct + undecided));
        (correct + wrong > 0).then(|| match undecided {
            0 => format!("accuracy {least:.0}% ({correct}/{})", correct + wrong),
            _ => format!("accuracy {least:.0}% to {most:.0}% ({undecided} undecided)"),
        })
    }
}
