//! What the viewer draws on a screenshot for an action.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::types::{Action, Button, Point, Rect, Viewport};

#[derive(Clone, Serialize)]
pub struct Mark {
    /// Among those of its turn, from 1.
    number: usize,
    #[serde(flatten)]
    shape: Shape,
    label: String,
    ok: bool,
}

/// In CSS pixels of the observed area.
#[derive(Clone, Serialize)]
#[serde(tag = "shape", rename_all = "snake_case")]
enum Shape {
    Element(Rect),
    Region(Rect),
    Point(Point),
    /// It has at least one point.
    Path {
        points: Vec<Point>,
    },
    /// `angle` is in radians, clockwise from the right.
    Arrow {
        from: Point,
        angle: f64,
    },
}

impl Mark {
    /// `None` for an action that has no place.
    pub fn of(number: usize, action: &Value, target: Option<Rect>, ok: bool, area: Viewport) -> Option<Self> {
        let name = action["action"].as_str().unwrap_or("action");
        let (shape, label) = match target {
            _ if area.width == 0 || area.height == 0 => return None,
            Some(place) => (Shape::Element(place), name.into()),
            None => by_pointer(&Action::deserialize(action).ok()?, name, area)?,
        };
        Some(Self { number, shape, label, ok })
    }
}

/// A point beyond the area goes to its edge, so that a model which misses the picture is seen to.
fn by_pointer(action: &Action, name: &str, area: Viewport) -> Option<(Shape, String)> {
    let asked = match *action {
        Action::Zoom { region, .. } => region.corners().into(),
        _ => action.points(),
    };
    let within = |&Point { x, y }: &Point| Point {
        x: x.clamp(0.0, area.width.into()),
        y: y.clamp(0.0, area.height.into()),
    };
    let points: Vec<Point> = asked.iter().map(within).collect();
    let (first, last) = (*points.first()?, *points.last()?);
    let label = label(action, name) + if points == asked { "" } else { " (outside)" };
    let shape = match *action {
        Action::Zoom { .. } => Shape::Region(Rect {
            x: first.x.min(last.x),
            y: first.y.min(last.y),
            width: (last.x - first.x).abs(),
            height: (last.y - first.y).abs(),
        }),
        Action::MouseDrag { .. } => Shape::Path { points },
        Action::MouseWheel { right, down, .. } if right != 0.0 || down != 0.0 => {
            Shape::Arrow { from: first, angle: down.atan2(right) }
        }
        _ => Shape::Point(first),
    };
    Some((shape, label))
}

fn label(action: &Action, name: &str) -> String {
    let with = |button: &Button, verb: &str| match button {
        Button::Left => verb.to_owned(),
        Button::Right => format!("right {verb}"),
        Button::Middle => format!("middle {verb}"),
    };
    let holding = |held: &[String], what: String| [held, &[what]].concat().join(" + ");
    match action {
        Action::MouseClick { button, count, held, .. } => {
            let clicks = match count {
                1 => "click".into(),
                2 => "double click".into(),
                3 => "triple click".into(),
                _ => format!("click ×{count}"),
            };
            holding(held, with(button, &clicks))
        }
        Action::MouseMove(_) => "move".into(),
        Action::MouseDown { button, .. } => with(button, "press"),
        Action::MouseUp { button, .. } => with(button, "release"),
        Action::MouseDrag { held, .. } => holding(held, "drag".into()),
        Action::MouseWheel { right, down, held, .. } => {
            let ways = [(*down, "down"), (-down, "up"), (*right, "right"), (-right, "left")];
            let ways = ways.into_iter().filter(|(pixels, _)| *pixels > 0.0).map(|(_, way)| way);
            holding(held, Vec::from_iter(["scroll"].into_iter().chain(ways)).join(" "))
        }
        _ => name.into(),
    }
}
