//! The plain mouse and keyboard input of the `computer` agent.

mod keyboard;
mod mouse;
mod pop_ups;

use serde_json::json;

use super::script::{Case, case};

type Point = (u32, u32);

/// Points in the elements of the classes `a`, `b` and `c`, and one in none.
const A: Point = (120, 115);
const B: Point = (120, 315);
const C: Point = (520, 115);
const NOWHERE: Point = (700, 550);

const STAGE: &str = "<style>.a, .b, .c {position:absolute; left:100px; top:100px; width:200px; height:30px; margin:0;
      box-sizing:border-box} .b {top:300px} .c {left:500px} iframe.c {height:300px; border:0}</style>
    <p id=logged style='position:fixed;top:0;margin:0'>Log:</p><script>const log = (text) => logged.append(' ' + text)</script>";

fn staged(name: &'static str, body: &str) -> Case {
    case(name, format!("{STAGE}{body}"))
}

/// A frame of another origin, whose top left corner is that of `c`.
fn foreign_frame(body: &str) -> String {
    format!(
        "<iframe class=c sandbox=allow-scripts srcdoc=\"<!doctype html><body style=margin:0>{body}\"></iframe>"
    )
}

impl Case {
    fn at(self, function: &'static str, (x, y): Point) -> Self {
        self.call(function, json!({"x": x, "y": y}))
    }

    fn tap(self, point: Point) -> Self {
        self.at("click", point)
    }

    fn pull(self, (x, y): Point, (to_x, to_y): Point) -> Self {
        self.call("drag", json!({"x": x, "y": y, "to_x": to_x, "to_y": to_y}))
    }

    fn wheel(self, (x, y): Point, direction: &str, distance: u32) -> Self {
        self.call("scroll", json!({"x": x, "y": y, "direction": direction, "distance": distance}))
    }

    fn write(self, text: &str) -> Self {
        self.call("type", json!({"text": text}))
    }

    fn press(self, keys: &str) -> Self {
        self.call("key", json!({"keys": keys}))
    }

    /// Clicks and types in one turn.
    fn write_at(self, point: Point, text: &str) -> Self {
        self.tap(point).write(text).in_the_same_turn()
    }
}
