//! Providers' errors, in the forms in which they come.

use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::{Value, json};

use crate::config::LlmSettings;
use crate::llm::Request;
use crate::llm::adapt::{Adaptation, Dialect, candidates};
use crate::llm::classify::Cause::*;
use crate::llm::classify::Class::*;
use crate::llm::classify::classify;
use crate::llm::refusal::Refusal;
use crate::llm::wire::{Outgoing, OutputRoom};
use crate::types::{Image, Message, Part};

fn refusal(status: u16, body: Value) -> Refusal {
    Refusal::from_response(status, &HeaderMap::new(), body.to_string().as_bytes())
}

fn plain(status: u16, code: &str, message: &str) -> Refusal {
    refusal(status, json!({"error": {"code": code, "message": message}}))
}

#[test]
fn each_providers_words_are_understood() {
    for (status, code, message, class) in [
        (429, "slow_down", "", RateLimit),
        (429, "1302", "High concurrency", RateLimit),
        (429, "insufficient_quota", "Allocated quota exceeded", RateLimit),
        (429, "", "Rate limit reached on requests per day. Please try again in 8.6s.", RateLimit),
        (429, "", "Rate limit exceeded: free-models-per-day", Fatal(Quota)),
        (429, "", "Please try again in 59m1.5s", Fatal(Quota)),
        (429, "1113", "", Fatal(Credit)),
        (429, "exceeded_current_quota_error", "", Fatal(Credit)),
        (400, "", "Your credit balance is too low", Fatal(Credit)),
        (400, "Arrearage", "", Fatal(Credit)),
        (402, "", "", Fatal(Credit)),
        (400, "", "API key not valid. Please pass a valid API key.", Fatal(Key)),
        (403, "", "Forbidden", Fatal(Key)),
        (403, "", "Your input was flagged for violence", Filter),
        (529, "overloaded_error", "Overloaded", Transient),
        (503, "", "Loading model", Transient),
        (400, "", "prompt is too long: 201000 tokens > 200000 maximum", Overflow),
        (400, "", "The input token count (9) exceeds the maximum number of tokens allowed (8)", Overflow),
        (400, "", "Your request exceeded model token limit: 262144", Overflow),
        (400, "", "Range of input length should be [1, 30720]", Overflow),
        (400, "", "This model's maximum context length is 4096 tokens.", Overflow),
        (400, "", "unknown variant `image_url`, expected `text`", Fatal(Images)),
        (400, "", "This model does not support images", Fatal(Images)),
        (404, "", "No endpoints found that support image input", Fatal(Images)),
        (404, "", "No endpoints found that support tool use", Fatal(Tools)),
        (400, "", "\"auto\" tool choice requires --enable-auto-tool-choice", Fatal(Tools)),
        (400, "", "Unrecognized request argument supplied: tools", Fatal(Tools)),
        (400, "", "Unrecognized request argument supplied: reasoning_effort", Fatal(Reasoning)),
        (400, "", "adaptive thinking is not supported on this model", Fatal(Reasoning)),
        (400, "", "Model Not Exist", Fatal(Model)),
        (404, "", "model 'x' not found", Fatal(Model)),
        (404, "", "Not Found", Fatal(Address)),
        (400, "", "You uploaded an unsupported image", Rejected),
    ] {
        assert_eq!(classify(&plain(status, code, message)), class, "{status} {code} {message}");
    }
}

#[test]
fn an_error_is_found_in_any_envelope() {
    let details = json!([{"violations": [{"quotaId": "TokensPerMinute"}]}, {"retryDelay": "47s"}]);
    let gemini =
        refusal(429, json!([{"error": {"message": "You exceeded your current quota", "details": details}}]));
    assert_eq!((classify(&gemini), gemini.retry_after), (RateLimit, Some(Duration::from_secs(48))));

    let upstream = json!({"error": {"code": "context_length_exceeded"}}).to_string();
    for (inside, class) in [
        (
            json!({"error": {"code": 400, "message": "Provider returned error", "metadata": {"raw": upstream}}}),
            Overflow,
        ),
        (json!({"object": "error", "code": 400, "message": "The maximum context length is 8"}), Overflow),
        (json!({"choices": [{"error": {"code": 402}}]}), Fatal(Credit)),
        (json!({"type": "error", "error": {"type": "overloaded_error"}}), Transient),
        (
            json!({"type": "response.failed", "response": {"error": {"code": "rate_limit_exceeded"}}}),
            RateLimit,
        ),
    ] {
        assert_eq!(Refusal::inside(&inside).as_ref().map(classify), Some(class), "{inside}");
    }
    assert!(Refusal::inside(&json!({"error": null, "choices": []})).is_none());
}

#[test]
fn only_what_the_server_objects_to_is_changed() {
    let extra = json!({"provider": {}, "enable_thinking": true, "user": "me"});
    let settings = LlmSettings {
        max_tokens: Some(40960),
        extra_body: extra.as_object().unwrap().clone(),
        ..Default::default()
    };
    let messages = [Message::User(vec![Part::Image(Image::new(Vec::new())); 51])];
    let (request, dialect) = (Request { messages: &messages, ..Request::default() }, Dialect::default());
    let sent = Outgoing::new(request, &settings, &dialect, OutputRoom::Configured);
    for (message, cure) in [
        ("Provider returned error", None),
        ("Unknown parameter: 'enable_thinking'", None),
        ("Unknown parameter: 'reasoning_effort'", None),
        ("The user message must include text", None),
        ("Unknown parameter: 'user'", Some(Adaptation::Omit("user".into()))),
        ("enable_thinking must be set to false for non-streaming calls", Some(Adaptation::Stream(true))),
        ("Exceeded maximum number of images (50)", Some(Adaptation::MaxImages(50))),
        ("Too many images in request", Some(Adaptation::MaxImages(50))),
        ("messages[0]: too many images for gpt-4.1", Some(Adaptation::MaxImages(50))),
        ("qwen2.5-vl-7b takes at most 10 images", Some(Adaptation::MaxImages(10))),
        ("max_tokens is too large for gpt-4-1106: at most 1,024", Some(Adaptation::MaxOutput(1024))),
        ("max_tokens must be in the range 1-8192", Some(Adaptation::MaxOutput(8192))),
        ("max dimension for many-image requests: 2000 pixels", Some(Adaptation::MaxImages(20))),
        (
            "max_tokens: 40960 > 8192, the maximum for claude-3-5-haiku-20241022",
            Some(Adaptation::MaxOutput(8192)),
        ),
        ("Unexpected role 'user' after role 'tool'", Some(Adaptation::TurnAfterTools)),
    ] {
        assert_eq!(candidates(&plain(400, "", message), &sent).first(), cure.as_ref(), "{message}");
    }
}
