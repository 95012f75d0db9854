//! The accuracy so far, as far as checks and rules can tell.

use super::state::AttemptState;
use crate::types::Status;

#[derive(Default)]
pub struct Tally {
    correct: usize,
    wrong: usize,
    undecided: usize,
}

impl Tally {
    /// It leaves out what the score does: errors, and second chances.
    pub fn count(&mut self, state: &AttemptState) {
        let AttemptState::Completed { so_far: Some(status), .. } = state else { return };
        match status {
            Status::Correct => self.correct += 1,
            Status::Wrong => self.wrong += 1,
            _ => self.undecided += 1,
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
