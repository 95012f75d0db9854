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

#[test]
fn a_limit_that_replies_escape_says_so() {
    let model = FakeModel::start(|request| {
        let usage = match task_of(request).as_str() {
            "priced" => json!({"prompt_tokens": 100, "cost": 0.01}),
            "unpriced" => json!({"prompt_tokens": 100}),
            _ => json!(null),
        };
        let choice = json!({"message": {"role": "assistant", "content": "Hm."}, "finish_reason": "stop"});
        Reply::json(200, json!({"choices": [choice], "usage": usage}))
    });
    let workspace = workspace_with(&model, &["priced", "unpriced", "uncounted"]);
    workspace.configure(json!({"agent": {"max_steps": 1}}));
    let costed = workspace.eval(&["--limit", "2", "--set", "pipeline.max_cost=1"]);
    costed.exits(0).logs("pipeline.max_cost leaves some spending out").logs("llm.price");
    let counted = workspace.eval(&["--set", "pipeline.max_total_tokens=1000"]);
    counted.exits(0).logs("pipeline.max_total_tokens leaves some spending out");
}
