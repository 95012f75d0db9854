//! `max_cost` and `max_total_tokens`. Each reply has 100 tokens of prompt and 20 of completion.

use serde_json::json;

use super::{NONE, asked, having, solve, task_of, workspace_with};
use crate::support::{FakeModel, Reply};

#[test]
fn tokens_count_over_all_invocations_and_failed_attempts() {
    let model = FakeModel::start(|request| match (task_of(request).as_str(), request.turn()) {
        ("a", 0) => Reply::text("Let me think."),
        ("a", _) => Reply::error(500, "server_error", "oops"),
        _ => solve(request),
    });
    let workspace = workspace_with(&model, &["a", "b", "c", "d"]);
    workspace.configure(json!({"pipeline": {"max_total_tokens": 200}}));
    workspace.eval(&[]).exits(3).prints("pipeline.max_total_tokens (200) is reached: 240 spent");
    assert_eq!(having(&workspace, "result.json"), ["b"]);

    let requests = model.requests().len();
    workspace.eval(&["--set", "pipeline.max_total_tokens=360"]).exits(3).prints("360 spent");
    assert_eq!(asked(&model)[requests..], ["c"]);
}

#[test]
fn max_cost_needs_a_price_and_then_counts_what_came_before_it() {
    let model = FakeModel::start(solve);
    let workspace = workspace_with(&model, &["a", "b", "c", "d"]);
    workspace.configure(json!({"pipeline": {"max_cost": 0.3}}));
    workspace.eval(&[]).exits(1).logs("llm.price");
    assert_eq!(model.requests().len(), 1);
    assert_eq!(having(&workspace, "error.json"), NONE);

    workspace.configure(json!({"llm": {"price": {"input": 1000, "output": 0}}}));
    workspace.eval(&[]).exits(3).prints("pipeline.max_cost (0.3) is reached");
    assert_eq!(model.requests().len(), 3);
}

#[test]
fn a_budget_that_is_met_by_the_last_attempt_leaves_the_run_complete() {
    let model = FakeModel::start(solve);
    workspace_with(&model, &["a"]).eval(&["--set", "pipeline.max_total_tokens=1"]).exits(0);
}
