//! Evidence that a model's coordinates are read in the wrong convention, which would lower its score unseen.

use serde::{Deserialize, Serialize};

/// Fewer points than this prove nothing.
const ENOUGH: u32 = 10;

/// Where the points fell that a model gave.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PointTally {
    pub points: u32,
    /// Of the image.
    pub outside: u32,
    /// In the image's top left quarter, where points on too small a scale all fall.
    pub in_corner: u32,
    /// On something that a person could use.
    pub on_target: u32,
    /// The same, had they been read in the other convention. A point that an attempt repeats counts once.
    pub on_target_otherwise: u32,
}

impl PointTally {
    /// Counts an attempt's points too. Those of a solved one did their job, whatever they seem to have hit.
    pub fn add(&mut self, attempt: Self, is_solved: bool) {
        let on_target =
            if is_solved { attempt.points.saturating_sub(attempt.outside) } else { attempt.on_target };
        for (sum, more) in [
            (&mut self.points, attempt.points),
            (&mut self.outside, attempt.outside),
            (&mut self.in_corner, attempt.in_corner),
            (&mut self.on_target, on_target),
            (&mut self.on_target_otherwise, attempt.on_target_otherwise),
        ] {
            *sum = sum.saturating_add(more);
        }
    }

    /// What suggests the wrong convention, with the remedy.
    pub fn doubt(self) -> Option<String> {
        let Self { points, outside, in_corner, on_target, on_target_otherwise } = self;
        let sign = if outside >= ENOUGH && outside >= points / 4 {
            format!("{outside} of the model's {points} points fell outside the screenshot")
        } else if on_target_otherwise >= ENOUGH && on_target <= on_target_otherwise / 3 {
            format!(
                "{on_target} of the model's {points} points fell on a control, but {on_target_otherwise} would in the \
                 other convention"
            )
        } else if points >= 2 * ENOUGH && in_corner == points && on_target <= points / 4 {
            format!(
                "all of the model's {points} points fell in the top left corner, and {on_target} on a control"
            )
        } else {
            return None;
        };
        Some(format!("{sign}. Check agent.coordinates (pixels, or a grid from 0 to 1000) and agent.dialect"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn doubt(attempts: &[([u32; 5], bool)]) -> String {
        let mut sum = PointTally::default();
        for &([points, outside, in_corner, on_target, on_target_otherwise], is_solved) in attempts {
            sum.add(PointTally { points, outside, in_corner, on_target, on_target_otherwise }, is_solved);
        }
        sum.doubt().unwrap_or_default()
    }

    #[test]
    fn each_sign_of_the_wrong_convention_is_named() {
        assert!(doubt(&[([30, 10, 5, 9, 9], false)]).contains("outside"));
        assert!(doubt(&[([15, 0, 5, 2, 13], false)]).contains("other convention"));
        assert!(doubt(&[([10, 0, 10, 1, 0], false); 2]).contains("corner"));
    }

    #[test]
    fn a_model_that_is_only_weak_or_a_page_that_is_only_small_raises_no_doubt() {
        let stuck_outside_once = [([300, 0, 90, 200, 40], false), ([50, 45, 0, 3, 0], false)];
        let small_page = [([40, 0, 40, 30, 8], false)];
        let solved_on_a_canvas = [([40, 0, 40, 0, 12], true)];
        let few_points = [([9, 9, 0, 0, 9], false)];
        for attempts in [&stuck_outside_once[..], &small_page, &solved_on_a_canvas, &few_points] {
            assert_eq!(doubt(attempts), "", "{attempts:?}");
        }
    }
}
