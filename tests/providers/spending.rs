//! Tokens and cost, as each provider counts them.

use serde_json::{Value, json};

use super::{model_by_task, workspace};
use crate::support::{Reply, terminate};

fn done_with(usage: Value) -> Reply {
    let function = json!({"name": "terminate", "arguments": r#"{"success": true, "answer": "done"}"#});
    let message = json!({"tool_calls": [{"id": "c", "function": function}]});
    Reply::json(200, json!({"choices": [{"message": message}], "usage": usage}))
}

#[test]
fn usage_is_counted_once_and_priced_unless_the_provider_states_a_cost() {
    let model = model_by_task(|id, _| {
        let mut usage = json!({"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100});
        match id {
            "openai" => {
                usage["prompt_tokens_details"] = json!({"cached_tokens": 600, "cache_write_tokens": 300})
            }
            "deepseek" => {
                usage["prompt_cache_hit_tokens"] = 600.into();
                usage["prompt_tokens_details"] = json!({"cached_tokens": 600});
            }
            "gemini" => usage["total_tokens"] = 1500.into(),
            _ => usage["cost"] = 0.5.into(),
        }
        done_with(usage)
    });
    let expected = [
        ("openai", 600, 100, 100.0 * 2.0 + 600.0 * 0.5 + 300.0 * 3.0 + 100.0 * 10.0),
        ("deepseek", 600, 100, 400.0 * 2.0 + 600.0 * 0.5 + 100.0 * 10.0),
        ("gemini", 0, 500, 1000.0 * 2.0 + 500.0 * 10.0),
        ("openrouter", 0, 100, 500_000.0),
    ];
    let workspace = workspace(&model, expected.map(|(id, ..)| id));
    workspace.configure(
        json!({"llm": {"price": {"input": 2, "cached_input": 0.5, "cache_write": 3, "output": 10}}}),
    );
    workspace.eval(&[]).exits(0);
    for (id, cached, completion, millionths) in expected {
        let usage = &workspace.result(id)["usage"];
        let counts = json!([usage["prompt_tokens"], usage["cached_tokens"], usage["completion_tokens"]]);
        assert_eq!(counts, json!([1000, cached, completion]), "{id}");
        assert!((usage["cost"].as_f64().unwrap() * 1e6 - millionths).abs() < 1e-6, "{id}: {usage}");
    }
}

#[test]
fn a_budget_counts_the_replies_that_were_of_no_use() {
    let model = model_by_task(|id, _| if id == "empty" { Reply::text("") } else { terminate("done") });
    let workspace = workspace(&model, ["empty", "never-started"]);
    workspace.configure(json!({"pipeline": {"max_total_tokens": 400}}));
    workspace.eval(&[]).exits(3);
    assert_eq!(workspace.json("output/empty/error.json")["usage"]["prompt_tokens"], 400);
    assert_eq!(model.requests().len(), 4);
}
