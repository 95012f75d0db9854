//! Requests that do not fit: beside `max_tokens`, in bytes, or in a context that the server trims in silence.

use serde_json::{Value, json};

use super::{CLICKS, CODE, model_by_task, next_call, task_of, walk, workspace};
use crate::support::{FakeModel, Reply, Request, terminate};

const CONTEXT: u64 = 32_768;

/// How a provider words a prompt of so many tokens that does not fit beside so much output.
fn no_room(provider: &str, prompt: u64, output: u64) -> Reply {
    let total = prompt + output;
    let words = match provider {
        "deepseek" => format!(
            "This model's maximum context length is {CONTEXT} tokens. However, you requested {total} tokens \
             ({prompt} in the messages, {output} in the completion)."
        ),
        "kimi" => format!("Your request exceeded model token limit: {CONTEXT} (requested: {total})"),
        "vllm" => format!(
            "You requested {output} output tokens. However, the model's context length is only {CONTEXT}"
        ),
        "groq" => {
            let words = format!(
                "Request too large for m on tokens per minute (TPM): Limit {CONTEXT}, Requested {total}"
            );
            return Reply::error(413, "rate_limit_exceeded", &words);
        }
        _ => return Reply::error(400, "context_length_exceeded", "Too long"),
    };
    Reply::error(400, "invalid_request_error", &words)
}

#[test]
fn a_prompt_that_fits_but_not_beside_max_tokens_is_sent_with_less_output() {
    let model = FakeModel::start(|request| {
        let id = task_of(request);
        let (provider, size) = id.split_once('.').unwrap();
        let prompt = if size == "fits" { 27_000 } else { 40_000 };
        // Only vLLM gives what is left where no limit is sent.
        let output = request.body["max_tokens"].as_u64().unwrap_or(if provider == "vllm" { 0 } else { 8192 });
        match request.turn() {
            0 => Reply::text("Let me think."),
            _ if prompt + output > CONTEXT => no_room(provider, prompt, output),
            _ => terminate(&request.body["max_tokens"].to_string()),
        }
    });
    let expected =
        [("deepseek", "5768"), ("kimi", "5768"), ("vllm", "null"), ("vague", "5120"), ("groq", "5768")];
    let ids: Vec<_> =
        expected.iter().flat_map(|(name, _)| [format!("{name}.fits"), format!("{name}.long")]).collect();
    let workspace = workspace(&model, ids.iter().map(String::as_str));
    workspace.configure(json!({"llm": {"max_tokens": 40960}}));
    workspace.eval(&["--workers", "2"]).exits(3).prints("max_tokens gives way");
    for (provider, output) in expected {
        let result = workspace.result(&format!("{provider}.fits"));
        assert_eq!(json!([result["answer"], result["llm_turns"]]), json!([output, 2]), "{provider}");
        if provider == "groq" {
            assert_eq!(
                workspace.json("output/groq.long/error.json")["cause"],
                "provider",
                "an account's limit"
            );
        } else {
            assert_eq!(workspace.result(&format!("{provider}.long"))["finish_reason"], "context_overflow");
        }
    }
}

#[test]
fn an_oversized_request_loses_images_in_that_attempt_alone() {
    let model = FakeModel::start(|request| match (task_of(request).as_str(), request.images().len()) {
        ("large", 2..) => {
            Reply::json(400, json!({"code": "BadRequest.TooLarge", "message": "Over the limit"}))
        }
        ("huge", 2..) => Reply::raw(413, "text/html", "<h1>413</h1>"),
        (_, images) if request.turn() == 2 => terminate(&images.to_string()),
        _ => Reply::text("Let me think."),
    });
    let workspace = workspace(&model, ["large", "huge", "small"]);
    workspace.eval(&[]).exits(0);
    assert_eq!(["large", "huge", "small"].map(|id| workspace.result(id)["answer"].take()), ["1", "1", "3"]);
    assert_eq!(model.requests().len(), 4 + 4 + 3, "each attempt is refused once");
}

/// Plays the walk on a server that counts up to `context` tokens.
fn counting(context: usize) -> FakeModel {
    let tokens =
        move |request: &Request| (request.text().len() / 4 + 700 * request.images().len()).min(context);
    FakeModel::start(move |request| {
        let usage = json!({"prompt_tokens": tokens(request), "completion_tokens": 20});
        Reply::calls(&[next_call(&request.page())]).edited(|reply| reply["usage"] = usage)
    })
}

#[test]
fn a_server_that_drops_old_messages_gives_no_score() {
    let model = counting(2800);
    let workspace = walk(&model);
    workspace.eval(&[]).exits(3).logs("OLLAMA_CONTEXT_LENGTH");
    assert_eq!(workspace.json("output/walk/error.json")["cause"], "provider");
    assert!(model.requests().len() <= CLICKS, "it is noticed at once");
}

#[test]
fn a_history_that_we_shorten_ourselves_is_not_taken_for_that() {
    for setting in ["agent.history=compact", "image.max_images_per_turn=1"] {
        let model = counting(usize::MAX);
        let workspace = walk(&model);
        workspace.eval(&["--set", setting]).exits(0);
        assert_eq!(workspace.result("walk")["answer"], CODE);
    }
}

#[test]
fn the_count_of_a_malformed_call_does_not_turn_it_into_an_error() {
    let model = model_by_task(|_, before| {
        let (reply, tokens) = match before {
            0 => (Reply::text("Let me think."), 2000),
            1 => (Reply::message(json!({}), "MALFORMED_FUNCTION_CALL"), 9000),
            _ => (terminate("done"), 4000),
        };
        reply.edited(|reply| reply["usage"]["prompt_tokens"] = tokens.into())
    });
    let workspace = workspace(&model, ["a"]);
    workspace.eval(&[]).exits(0);
    assert_eq!(workspace.result("a")["llm_turns"], 3);
}

#[test]
fn tokens_that_a_server_does_not_count_are_unknown() {
    let model = model_by_task(|_, before| match before {
        0 => Reply::text("Let me think."),
        _ => terminate("done").edited(|reply| reply["usage"] = Value::Null),
    });
    let workspace = workspace(&model, ["a"]);
    let priced = workspace.eval(&["--set", "llm.price={input: 1, output: 1}"]);
    priced.exits(0).prints("more than 120 tokens").prints("tokens and cost are not known");
    let usage = &workspace.result("a")["usage"];
    assert_eq!(json!([usage["uncounted_replies"], usage["cost"]]), json!([1, null]));
}
