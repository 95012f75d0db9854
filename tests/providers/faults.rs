//! A provider's fault is waited out, left unscored or stops the run. It is never the agent's wrong answer.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::body::Body;
use serde_json::json;

use super::{events, model_by_task, stream, workspace};
use crate::support::{Reply, terminate};

/// A task's id, and what the provider answers to it.
type Case = (&'static str, fn() -> Reply);

fn reply_to(id: &str, cases: &[Case]) -> Reply {
    cases.iter().find(|(name, _)| *name == id).map_or_else(|| terminate("done"), |(_, reply)| reply())
}

fn ids(cases: &[Case]) -> impl Iterator<Item = &'static str> {
    cases.iter().map(|(id, _)| *id)
}

fn half_a_stream() -> String {
    events(&[json!({"choices": [{"index": 0, "delta": {"content": "I will now"}}]})])
}

const PASSING: [Case; 15] = [
    ("rate-limit", || Reply::error(429, "rate_limit_exceeded", "Slow down")),
    ("minute-quota", || Reply::error(429, "insufficient_quota", "Allocated quota exceeded")),
    ("bad-gateway", || Reply::raw(502, "text/html", "<h1>Bad gateway</h1>")),
    ("cut", || {
        let pieces = [Ok("{\"choices\""), Err(std::io::Error::other("cut"))];
        Reply::raw(200, "application/json", Body::from_stream(futures::stream::iter(pieces)))
    }),
    ("cut-stream", || stream(half_a_stream())),
    ("error-in-200", || {
        Reply::json(200, json!({"error": {"code": 502, "message": "Provider returned error"}}))
    }),
    ("error-in-stream", || {
        stream(half_a_stream() + &events(&[json!({"error": {"message": "Overloaded"}})]) + "data: [DONE]\n\n")
    }),
    ("no-body", || Reply::raw(200, "application/json", "")),
    ("no-choices", || Reply::json(200, json!({"choices": []}))),
    ("no-text", || Reply::text(" ")),
    ("shared-cache", || Reply::error(500, "server_error", "Context size has been exceeded.")),
    ("in-flight", || {
        Reply::error(402, "402", "This would exceed your credits given your in-flight requests.")
    }),
    ("token-limit", || {
        Reply::error(429, "insufficient_quota", "Exceeded your quota: see error-code#token-limit")
    }),
    ("odd-ending", || Reply::message(json!({"role": "assistant", "content": "I will"}), "node_lost")),
    ("lost-upstream", || stream(half_a_stream() + "data: [DONE]\n\n")),
];

#[test]
fn a_passing_fault_is_retried_and_costs_no_turn() {
    let model = model_by_task(|id, before| match (id, before) {
        ("max-tokens", 0) => Reply::message(json!({"role": "assistant", "content": ""}), "length"),
        (_, 0 | 1) => reply_to(id, &PASSING),
        _ => terminate("done"),
    });
    let workspace = workspace(&model, ids(&PASSING).chain(["max-tokens"]));
    workspace.eval(&["--workers", "2"]).exits(0);
    let counts = |id| {
        let result = workspace.result(id);
        json!([result["answer"], result["llm_turns"], result["call_retries"]])
    };
    for id in ids(&PASSING) {
        assert_eq!(counts(id), json!(["done", 1, 2]), "{id}");
    }
    assert_eq!(counts("max-tokens"), json!(["done", 2, 0]), "running out of tokens is the model's own doing");
    assert_eq!(workspace.result("no-text")["usage"]["prompt_tokens"], 300, "empty replies are paid for too");
}

#[test]
fn the_models_own_failure_costs_a_turn_whichever_side_noticed_it() {
    const OWN: [Case; 7] = [
        ("gemini", || Reply::message(json!({}), "function_call_filter: MALFORMED_FUNCTION_CALL")),
        ("gateway", || {
            Reply::message(json!({}), "error").edited(|reply| {
                reply["choices"][0]["native_finish_reason"] = "MALFORMED_FUNCTION_CALL".into()
            })
        }),
        ("ollama", || Reply::error(500, "api_error", "error parsing tool call: raw='invalid api key'")),
        ("groq", || Reply::error(400, "tool_use_failed", "See 'failed_generation'.")),
        ("in-stream", || stream(events(&[json!({"error": {"code": "tool_use_failed", "message": "No."}})]))),
        ("only-thought", || Reply::message(json!({"content": "", "reasoning_content": "Hm."}), "stop")),
        ("said-nothing", || {
            Reply::text("")
                .edited(|reply| reply["usage"] = json!({"prompt_tokens": 100, "completion_tokens": 2}))
        }),
    ];
    let model = model_by_task(|id, before| if before == 0 { reply_to(id, &OWN) } else { terminate("done") });
    let workspace = workspace(&model, ids(&OWN));
    workspace.eval(&["--workers", "2"]).exits(0);
    for id in ids(&OWN) {
        let result = workspace.result(id);
        assert_eq!(json!([result["llm_turns"], result["call_retries"]]), json!([2, 0]), "{id}");
    }
    let requests = model.requests();
    let told = |words| requests.iter().filter(|request| request.page().contains(words)).count();
    assert_eq!((told("nothing was done"), told("was malformed")), (7, 5));
}

#[test]
fn a_task_that_the_provider_refuses_is_an_error_while_the_others_finish() {
    const REFUSED: [Case; 4] = [
        ("a-forbidden", || Reply::raw(403, "text/html", "<h1>Forbidden</h1>")),
        ("c-not-found", || Reply::error(404, "404", "No endpoints found that support image input")),
        ("d-flagged", || Reply::error(400, "content_filter", "Filtered")),
        ("e-too-long", || Reply::error(400, "", "prompt is too long: 9 tokens > 8 maximum")),
    ];
    let model = model_by_task(|id, _| reply_to(id, &REFUSED));
    let workspace = workspace(&model, ["a-forbidden", "b", "c-not-found", "d-flagged", "e-too-long", "f"]);
    workspace.eval(&[]).exits(3).prints("Finished 2 of 6").prints("4 provider");
    assert_eq!(model.requests().len(), 6);
}

#[test]
fn a_silent_server_times_out_and_the_wait_is_not_the_agents_time() {
    let model = model_by_task(|_, before| if before == 0 { Reply::hang() } else { terminate("done") });
    let workspace = workspace(&model, ["silent"]);
    let agent = json!({"llm_timeout_seconds": 9, "task_timeout_seconds": 8});
    workspace.configure(json!({"agent": agent}));
    workspace.eval(&[]).exits(0).logs("timed out after 9 s");
    assert_eq!(workspace.result("silent")["finish_reason"], "terminated");
}

#[test]
fn a_rate_limit_holds_back_every_worker_for_as_long_as_the_server_says() {
    const WAIT: Duration = Duration::from_secs(3);
    // `other` is answered only after `limited` was refused, so its next request can only follow the refusal.
    let both_asked = std::sync::Barrier::new(2);
    let times = Arc::new(Mutex::new(Vec::new()));
    let noted = Arc::clone(&times);
    let model = model_by_task(move |id, before| {
        if before == 0 {
            both_asked.wait();
        }
        let note = || noted.lock().unwrap().push(Instant::now());
        match (id, before) {
            ("limited", 0) => {
                note();
                Reply::error(429, "rate_limit_exceeded", "Slow down").header("retry-after", "3")
            }
            (_, 0) => crate::support::act(json!({"action": "wait", "seconds": 1})),
            _ => {
                note();
                terminate("done")
            }
        }
    });
    workspace(&model, ["limited", "other"]).eval(&["--workers", "2"]).exits(0);
    let [refused, first, second] = times.lock().unwrap()[..] else { panic!("three requests were expected") };
    assert!(first - refused >= WAIT && second - refused >= WAIT);
}

#[test]
fn when_retries_run_out_the_attempt_is_unscored_and_the_next_run_repeats_it() {
    let model = model_by_task(|id, before| match (id, before) {
        ("down", 0..4) => Reply::error(503, "server_error", "Back soon"),
        ("refused", 0) => Reply::error(400, "invalid_request_error", "Nobody knows why"),
        _ => terminate("done"),
    });
    let workspace = workspace(&model, ["down", "refused", "fine"]);
    workspace.eval(&[]).exits(3);
    for (id, words) in [("down", "Back soon"), ("refused", "Nobody knows why")] {
        let error = workspace.json(&format!("output/{id}/error.json"));
        assert_eq!(error["cause"], "provider");
        assert!(error["message"].as_str().unwrap().contains(words), "{error}");
        assert!(!workspace.exists(&format!("output/{id}/result.json")));
    }
    assert_eq!(model.requests().len(), 4 + 1 + 1);

    workspace.eval(&[]).exits(0);
    assert_eq!(workspace.result("down")["answer"], "done");
    assert_eq!(model.requests().len(), 6 + 2);
}

#[test]
fn a_fault_that_needs_the_user_stops_at_once_with_the_servers_words_and_the_remedy() {
    let cases: [(Case, &str); 10] = [
        (("prepaid", || Reply::error(429, "RESOURCE_EXHAUSTED", "Said: credits are depleted")), "Add credit"),
        (("budget", || Reply::error(422, "budget_exceeded", "Said: over")), "Add credit"),
        (("names", || Reply::error(400, "", "Said: The supported API model names are a, b")), "llm.model"),
        (("key", || Reply::error(401, "invalid_api_key", "Said: incorrect key")), "llm.api_key"),
        (("credit", || Reply::error(429, "insufficient_quota", "Said: check your plan")), "Add credit"),
        (
            ("quota", || {
                let details = json!([{"violations": [{"quotaId": "RequestsPerDay"}]}, {"retryDelay": "1s"}]);
                Reply::json(
                    429,
                    json!([{"error": {"code": 429, "message": "Said: quota", "details": details}}]),
                )
            }),
            "renewed",
        ),
        (("model", || Reply::error(404, "model_not_found", "Said: no such thing")), "llm.model"),
        (
            ("images", || Reply::error(500, "server_error", "Said: image input is not supported")),
            "image.use_image",
        ),
        (("tools", || Reply::error(400, "api_error", "Said: tiny does not support tools")), "can call tools"),
        (
            ("effort", || {
                Reply::error(400, "", "Said: Function tools with reasoning_effort are not supported")
            }),
            "api_type: responses",
        ),
    ];
    for ((id, refusal), remedy) in cases {
        let model = model_by_task(move |_, _| refusal());
        let workspace = workspace(&model, [id, "never-started"]);
        workspace.configure(json!({"llm": {"reasoning_effort": "high"}}));
        workspace.eval(&[]).exits(1).logs("Said: ").logs(remedy);
        assert_eq!(model.requests().len(), 1, "{id}");
        assert!(!workspace.exists(&format!("output/{id}/result.json")), "{id}");
    }
}

#[test]
fn an_overflow_or_a_filter_is_a_result_with_that_reason() {
    const ENDINGS: [Case; 7] = [
        ("context_overflow.4", || Reply::error(400, "invalid_request_error", "Input token length too long")),
        ("content_filter.3", || Reply::error(400, "cyber_policy", "Flagged")),
        ("context_overflow.1", || Reply::error(400, "context_length_exceeded", "Too long")),
        ("context_overflow.2", || Reply::error(500, "exceed_context_size_error", "Too long")),
        ("context_overflow.3", || Reply::message(json!({}), "model_context_window_exceeded")),
        ("content_filter.1", || Reply::error(400, "content_filter", "Filtered")),
        ("content_filter.2", || Reply::message(json!({"content": null}), "content_filter")),
    ];
    let model = crate::support::FakeModel::start(|request| match request.turn() {
        0 => Reply::text("Let me think."),
        _ => reply_to(&super::task_of(request), &ENDINGS),
    });
    let workspace = workspace(&model, ids(&ENDINGS));
    workspace.eval(&[]).exits(0).prints("context_overflow").prints("content_filter");
    for id in ids(&ENDINGS) {
        assert_eq!(workspace.result(id)["finish_reason"], id.split_once('.').unwrap().0);
    }
    let requests = model.requests();
    let bodies: std::collections::HashSet<_> =
        requests.iter().map(|request| request.body.to_string()).collect();
    assert_eq!(bodies.len(), requests.len(), "no request is sent twice");
}
