//! What an action may ask for. It can come from any trace or client.

use super::key_names::Chord;
use crate::browser::error::{SessionResult, refuse};
use crate::types::{Action, Point, Viewport};

const LONGEST_PATH: usize = 500;
const LONGEST_TEXT: usize = 100_000;
const MOST_PRESSES: u32 = 200;
const LONGEST_HOLD_SECONDS: f64 = 30.0;

/// Refuses before anything has been done. No message has coordinates, since the model's are not the page's.
pub fn check(action: &Action, viewport: Viewport) -> SessionResult<()> {
    if !super::is_plain_input(action) {
        return Ok(());
    }
    let is_inside = |&Point { x, y }: &Point| {
        (0.0..viewport.width.into()).contains(&x) && (0.0..viewport.height.into()).contains(&y)
    };
    if !action.points().iter().all(is_inside) {
        return refuse("A point lies outside the page. Give one that is inside the screenshot.");
    }
    match action {
        Action::MouseClick { count, .. } if !(1..=3).contains(count) => {
            refuse(format!("A click cannot count {count}. Click once, twice or three times."))
        }
        Action::MouseDrag { path, .. } if !(2..=LONGEST_PATH).contains(&path.len()) => refuse(format!(
            "A drag needs from 2 to {LONGEST_PATH} points. Give at least its start and its end."
        )),
        Action::MouseWheel { right, down, .. } if !(right.is_finite() && down.is_finite()) => {
            refuse("The distance to scroll is not a number. Give a finite one.")
        }
        Action::TypeText { text } if text.chars().count() > LONGEST_TEXT => {
            refuse(format!("The text has more than {LONGEST_TEXT} characters. Type it in parts."))
        }
        Action::PressKeys { keys, .. } if keys.is_empty() => {
            refuse("No key was named. Name one, such as Enter.")
        }
        Action::PressKeys { times, .. } if !(1..=MOST_PRESSES).contains(times) => {
            refuse(format!("Keys cannot be pressed {times} times. Ask for 1 to {MOST_PRESSES}."))
        }
        Action::PressKeys { times, seconds, .. }
            if !(0.0..=LONGEST_HOLD_SECONDS).contains(&(seconds * f64::from(*times))) =>
        {
            refuse(format!(
                "Keys cannot be held for that long. Ask for 0 to {LONGEST_HOLD_SECONDS} s in all."
            ))
        }
        Action::MouseClick { held: keys, .. }
        | Action::MouseDrag { held: keys, .. }
        | Action::MouseWheel { held: keys, .. }
        | Action::PressKeys { keys, .. } => Chord::named(keys).map(drop),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::Button;

    #[test]
    fn what_no_dialect_would_send_is_refused() {
        let at = Point { x: 5.0, y: 5.0 };
        let keys = |times, seconds| Action::PressKeys { keys: vec!["a".into()], times, seconds };
        let click = |count| Action::MouseClick { at, button: Button::Left, count, held: Vec::new() };
        let drag = |points| Action::MouseDrag { path: vec![at; points], held: Vec::new() };
        let passes = |action: &Action| check(action, Viewport { width: 10, height: 10 }).is_ok();
        assert!([keys(2, 15.0), click(3), drag(2)].iter().all(passes));
        for action in [
            Action::MouseMove(Point { x: 10.0, y: 0.0 }),
            Action::MouseMove(Point { x: 0.0, y: f64::NAN }),
            Action::MouseWheel { at, right: 0.0, down: f64::INFINITY, held: Vec::new() },
            Action::MouseWheel { at, right: 0.0, down: 1.0, held: vec!["no key".into()] },
            Action::TypeText { text: "a".repeat(LONGEST_TEXT + 1) },
            Action::PressKeys { keys: Vec::new(), times: 1, seconds: 0.0 },
            keys(0, 0.0),
            keys(u32::MAX, 0.0),
            keys(3, 15.0),
            keys(1, -1.0),
            keys(1, f64::NAN),
            click(0),
            click(4),
            drag(0),
            drag(LONGEST_PATH + 1),
        ] {
            assert!(!passes(&action), "{action:?}");
        }
    }
}
