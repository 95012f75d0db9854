//! The trace of an agent that sees only pixels, and what the exports and `report.md` make of it.

use serde_json::{Value, json};

use super::report;
use super::runs::RunFolder;
use crate::support::Workspace;

/// In CSS pixels.
pub const AREA: [u32; 2] = [1000, 800];

/// A run of the one task `t0`. Each turn is a list of events.
pub fn pointer_run(turns: &[&[Value]]) -> Workspace {
    let workspace = Workspace::new();
    RunFolder::new(&workspace, "output", "m").with_tasks("c");
    let events =
        turns.iter().zip(1..).flat_map(|(events, turn)| events.iter().map(move |it| (it.clone(), turn)));
    let lines = events.zip(0..).map(|((mut event, turn), start_ms)| {
        (event["turn"], event["start_ms"], event["duration_ms"]) = (turn.into(), start_ms.into(), 1.into());
        format!("{event}\n")
    });
    workspace.write("output/t0/trace/trace.jsonl", String::from_iter(lines));
    for (name, shade) in [("first", 255), ("later", 0), ("zoom", 128)] {
        workspace.write(&format!("output/t0/trace/{name}.png"), picture(shade));
    }
    workspace
}

/// Half of [`AREA`] across, and 0.48 of it down.
fn picture(shade: u8) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, 500, 384).write_header().unwrap();
    writer.write_image_data(&vec![shade; 500 * 384]).unwrap();
    writer.finish().unwrap();
    bytes
}

pub fn seen(name: &str) -> Value {
    json!({
        "type": "observation", "url": "http://shop/", "title": name, "text": "", "page_text": format!("The {name} text"),
        "screenshot": format!("{name}.png"), "area": {"width": AREA[0], "height": AREA[1]},
    })
}

pub fn reply() -> Value {
    json!({"type": "model_call", "role": "agent", "model": "m", "text": "", "reasoning": "", "calls": [], "usage": {}})
}

pub fn did(action: Value) -> Value {
    json!({"type": "action", "action": action, "element": null, "target": null, "ok": true, "result": ""})
}

pub fn click(x: f64, y: f64, button: &str, count: u32) -> Value {
    did(json!({"action": "mouse_click", "x": x, "y": y, "button": button, "count": count}))
}

pub fn drag(path: &[[f64; 2]]) -> Value {
    did(
        json!({"action": "mouse_drag", "path": Vec::from_iter(path.iter().map(|[x, y]| json!({"x": x, "y": y})))}),
    )
}

#[test]
fn an_export_has_the_benchmarks_verbs_and_points_in_the_screenshot_that_was_answered() {
    let workspace = pointer_run(&[&[
        seen("first"),
        reply(),
        click(200.0 + 1.0 / 3.0, 100.0, "right", 1),
        seen("later"),
        drag(&[[0.0, 0.0], [1000.0, 800.0]]),
        drag(&[]),
        did(json!({"action": "mouse_move", "x": 20, "y": 50})),
        did(json!({"action": "mouse_wheel", "x": 20, "y": 50, "right": 0, "down": 300})),
        did(json!({"action": "type_text", "text": "Oslo"})),
        did(json!({"action": "press_keys", "keys": ["Enter"], "times": 1})),
        did(json!({"action": "zoom", "x": 20, "y": 50, "width": 100, "height": 50, "scale": 2})),
        did(json!({"action": "go_forward"})),
        did(json!({"action": "reload"})),
    ]]);
    report(&workspace, &["--export", "online-mind2web-v2", "--out", "out"]).exits(0);
    let steps = workspace.json("out/t0/result.json")["action_history"].take();
    let actions = steps.as_array().unwrap().iter().map(|step| step["action"].as_str().unwrap());
    assert_eq!(
        Vec::from_iter(actions.filter_map(|action| action.strip_suffix(" | SUCCESS"))),
        [
            r#"CLICK coords(100, 48) -> mouse_click button="right" count=1"#,
            "CLICK coords(0, 0) -> mouse_drag to coords(500, 384)",
            "CLICK page -> mouse_drag path=[]",
            "HOVER coords(10, 24) -> mouse_move",
            "SCROLL coords(10, 24) -> mouse_wheel right=0 down=300",
            r#"TYPE page -> type_text text="Oslo""#,
            r#"PRESS_KEY page -> press_keys keys=["Enter"] times=1"#,
            "WAIT coords(10, 24) -> zoom to coords(60, 48)",
            "page -> GO_FORWARD -> go_forward",
            "page -> REFRESH -> reload",
        ]
    );
    let image =
        |step: u32| std::fs::read(workspace.path(&format!("out/t0/trajectory/{step:04}.png"))).unwrap();
    assert!([1, 9, 10].map(image) == [255, 255, 0].map(picture));

    // `webjudge` reads the same lines.
    report(&workspace, &["--export", "online-mind2web", "--out", "out"]).exits(0);
    assert_eq!(
        workspace.json("out/t0/result.json")["action_history"][0],
        r#"{"action":"mouse_click","x":200.33,"y":100.0,"button":"right","count":1}"#
    );
}

#[test]
fn the_markdown_story_has_a_close_up_and_a_later_screenshot_where_they_came() {
    let workspace = pointer_run(&[&[
        seen("first"),
        reply(),
        did(json!({"action": "zoom", "x": 20, "y": 50, "width": 100, "height": 50, "scale": 2})),
        json!({"type": "message", "role": "agent", "speaker": "user", "text": "", "images": ["zoom.png"]}),
        seen("later"),
        did(json!({"action": "reload"})),
    ]]);
    // `judge` rewrites only a page that has webforge's seal.
    report(&workspace, &[]).exits(0);
    workspace.write("output/report.md", workspace.read("output/report.html"));
    workspace.run(&["judge"]).exits(0);
    let story = workspace.read("output/report.md");
    let parts = ["first.png", "### zoom", "zoom.png", "Page later in the turn", "later.png", "### reload"];
    let places = parts.map(|part| story.find(part));
    assert!(places[0].is_some() && places.is_sorted(), "{story}");
}
