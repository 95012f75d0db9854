//! A model that finds coloured 16-pixel targets in the images alone.

use serde_json::{Value, json};

use super::eyes::images;
use super::replies::{Move, finish, moves};
use super::{Turn, model, play, workspace};
use crate::support::{Picture, Reply, Workspace};

const VIEWPORTS: [[u32; 2]; 3] = [[1280, 1100], [1366, 850], [1920, 1080]];

/// The width and height in the model's coordinates. A server resizes an image unasked, and the model points in that.
fn extent(dialect: &str, [width, height]: [f64; 2]) -> [f64; 2] {
    let shrunk = |by: f64| [width, height].map(|side| side * by.min(1.0));
    let patches = |size: [f64; 2]| size.map(|side| (side / 28.0).ceil()).into_iter().product::<f64>();
    match dialect {
        "qwen" => [1000.0; 2],
        "ui-tars" => [width, height].map(|side| (side / 28.0).round() * 28.0),
        "anthropic" => (1..=100)
            .rev()
            .map(|share| shrunk(f64::from(share) / 100.0))
            .find(|size| patches(*size) <= 1568.0)
            .unwrap(),
        "generic" => shrunk(768.0 / width.min(height)),
        _ => [width, height],
    }
}

fn answer(dialect: &str, turn: &Turn<'_>) -> Reply {
    let picture = Picture::decode(images(&turn.request.body).last().unwrap());
    let extent = extent(dialect, [picture.size.0 as f64, picture.size.1 as f64]);
    let at = |colour| {
        let shares = picture.find(colour);
        [0, 1].map(|axis| (shares[axis] * extent[axis]).round() as i64)
    };
    let middle = extent.map(|side| side as i64 / 2);
    match turn.number {
        0 => {
            let typing = [Move::Click(at("f00")), Move::Click(at("00f")), Move::Type("it's é")];
            moves(
                dialect,
                &[&typing[..], &[Move::Drag(at("0f0"), at("f0f")), Move::Click(at("ff0"))]].concat(),
            )
        }
        1 => moves(dialect, &[Move::Click(at("0ff")), Move::ScrollDown(middle)]),
        2 => moves(dialect, &[Move::Click(at("000"))]),
        _ => finish(dialect, "done"),
    }
}

fn solve(dialect: &'static str, settings: Value) -> Workspace {
    let model = model(move |turn| answer(dialect, turn));
    let workspace = workspace(&model, json!({"dialect": dialect}));
    workspace.configure(settings);
    let check = r#"return { reward: Number(done.join() === "clicked,it's é,dragged,large,scrolled"), reason: done.join() }"#;
    for [width, height] in VIEWPORTS {
        let id = format!("at{width}");
        workspace.add_row(json!({
            "id": id, "task_prompt": format!("Do task <{id}>."), "check": {"page": check},
            "viewport": {"width": width, "height": height},
        }));
        workspace.add_page(&id, "index.html", include_str!("targets.html"));
    }
    workspace.eval(&[]).exits(0);
    for [width, _] in VIEWPORTS {
        let result = workspace.result(&format!("at{width}"));
        assert_eq!(result["reward"], 1.0, "at {width}: {}", result["check"]);
    }
    for request in model.requests() {
        assert!(!request.body.to_string().contains("]<"), "the model was sent a list of elements");
    }
    // The trace holds the very image that the model saw.
    let first = workspace.trace("at1280").into_iter().find(|event| event["type"] == "observation").unwrap();
    let stored = workspace.path(&format!("output/at1280/trace/{}", first["screenshot"].as_str().unwrap()));
    assert!(images(&model.requests()[0].body) == [std::fs::read(stored).unwrap()]);
    workspace
}

fn replays(workspace: &Workspace) {
    let replay = ["replay", "output", "--task-file", "tasks.jsonl", "--website-dir", "websites"];
    workspace.run(&replay).exits(0);
}

#[test]
fn generic_hits_every_target_and_the_run_replays() {
    replays(&solve("generic", json!({})));
}

#[test]
fn anthropic_hits_every_target() {
    solve("anthropic", json!({}));
}

#[test]
fn openai_hits_every_target() {
    solve("openai", json!({}));
}

#[test]
fn qwen_hits_every_target() {
    solve("qwen", json!({}));
}

#[test]
fn ui_tars_hits_every_target_on_the_virtual_clock_and_the_run_is_like_any_other() {
    let workspace = solve("ui-tars", json!({"browser": {"clock": "virtual"}}));
    replays(&workspace);
    workspace
        .run(&["judge", "--output-dir", "output", "--task-file", "tasks.jsonl"])
        .exits(0)
        .prints("100.0%");
    workspace.run(&["report", "output"]).exits(0).prints("100.0");
}

#[test]
fn a_page_that_overflows_to_the_left_is_shown_and_zoomed_where_it_is() {
    let page = "<body dir=rtl><a style='position:absolute;left:-9999px'>Skip</a>
        <div style='position:fixed;left:196px;top:92px;width:16px;height:16px;background:#f00'></div>";
    let (_, requests) = play(json!({"dialect": "generic"}), page, |turn| match turn {
        0 => Reply::calls(&[
            ("scroll", json!({"x": 9, "y": 9, "direction": "left"})),
            ("zoom", json!({"left": 184, "top": 80, "right": 224, "bottom": 120})),
        ]),
        _ => finish("generic", "done"),
    });
    let target = [204.0 / 840.0, 100.0 / 560.0];
    let found =
        Vec::from_iter(images(&requests[1].body).iter().map(|image| Picture::decode(image).find("f00")));
    assert_eq!(found.len(), 3);
    for (found, expected) in found.into_iter().zip([target, [0.5; 2], target]) {
        assert!((found[0] - expected[0]).abs() + (found[1] - expected[1]).abs() < 0.01, "{found:?}");
    }
}
