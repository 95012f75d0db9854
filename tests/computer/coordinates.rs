//! A run stops when its model's points look misread.

use serde_json::json;

use super::replies::{Move, finish, moves};
use super::{model, small_and_quick, workspace};
use crate::support::Workspace;

/// Its middle is at (420, 280) in pixels, and (500, 500) on the grid.
const BUTTON: &str = "<button style='position:fixed;left:400px;top:270px;width:40px;height:20px'>Go</button>";

/// In each of three tasks, a Qwen model clicks ten times: at this point, and each time `spread` further left.
fn run(coordinates: &str, point: [i64; 2], spread: i64, check: impl FnOnce(&Workspace)) {
    let model = model(move |turn| match (turn.number, point[1] > 1000) {
        // A batch would stop at the first.
        (..10, true) => moves("qwen", &[Move::Click(point)]),
        (0, false) => moves(
            "qwen",
            &Vec::from_iter((0..10).map(|step| Move::Click([point[0] - step * spread, point[1]]))),
        ),
        _ => finish("qwen", "unsure"),
    });
    let workspace = workspace(&model, json!({"dialect": "qwen", "coordinates": coordinates}));
    workspace.configure(small_and_quick());
    ["a", "b", "c"].into_iter().for_each(|id| workspace.add_task(id, "done", BUTTON));
    check(&workspace);
}

#[test]
fn points_that_keep_falling_outside_stop_the_run() {
    run("grid", [400, 1050], 0, |workspace| {
        workspace
            .eval(&[])
            .exits(3)
            .prints("10 of the model's 10 points fell outside")
            .prints("agent.coordinates");
        assert!(!workspace.exists("output/b/result.json"));
    });
}

#[test]
fn points_that_all_fall_in_one_corner_stop_the_run() {
    run("pixels", [1, 1], 0, |workspace| {
        workspace.eval(&[]).exits(3).prints("top left corner").prints("agent.coordinates");
        assert!(!workspace.exists("output/c/result.json"));
    });
}

#[test]
fn points_that_would_hit_in_the_other_convention_stop_the_run_once_and_are_reported() {
    run("pixels", [500, 500], 1, |workspace| {
        workspace.eval(&[]).exits(3).prints("10 would in the other convention").prints("agent.coordinates");
        workspace.eval(&[]).exits(0);
        workspace.run(&["judge"]).prints("Warning: the score may be too low");
        workspace.run(&["report", "output"]).exits(0).prints("30 would in the other convention");
    });
}

#[test]
fn points_that_hit_do_not_stop_a_run_whose_answers_are_wrong() {
    run("grid", [499, 499], 1, |workspace| {
        workspace.eval(&[]).exits(0);
        let tally =
            json!({"points": 10, "outside": 0, "in_corner": 10, "on_target": 10, "on_target_otherwise": 0});
        assert_eq!(workspace.result("c")["pointing"], tally);
    });
}

#[test]
fn a_model_that_is_stuck_on_one_point_does_not_stop_the_run() {
    run("pixels", [500, 500], 0, |workspace| drop(workspace.eval(&[]).exits(0)));
}
