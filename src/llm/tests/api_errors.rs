//! Providers' errors, in the forms in which they come.

use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::{Value, json};

use crate::config::LlmSettings;
use crate::llm::Request;
use crate::llm::adapt::{Adaptation, ServerDialect, candidates, image_cap};
use crate::llm::api_error::ApiError;
use crate::llm::classify::ReplyClass::*;
use crate::llm::classify::{ProviderFinish, TABLE, classify, row_for, tokens_left};
use crate::llm::fatal::FatalCause::*;
use crate::llm::output_limit::OutputLimit;
use crate::llm::wire::OutgoingRequest;
use crate::types::{Image, Message, Part};

fn api_error(status: u16, body: Value) -> ApiError {
    ApiError::from_response(status, &HeaderMap::new(), body.to_string().as_bytes())
}

fn plain(status: u16, code: &str, message: &str) -> ApiError {
    api_error(status, json!({"error": {"code": code, "message": message}}))
}

#[test]
fn each_row_of_the_table_has_a_source_and_is_the_first_to_take_its_reply() {
    for row in TABLE.iter() {
        let example = row.example.as_deref().unwrap_or_default();
        assert!(row.source.len() > 10 && (row.words.is_none() || !example.is_empty()), "{}", row.source);
        for reason in &row.finish {
            assert_eq!(ProviderFinish::new(&[reason], "").meaning, Some(row.means), "{reason}");
        }
        let statuses = if row.status.is_empty() { &[400, 500][..] } else { &row.status };
        let no_code = [String::new()];
        let codes = if row.code.is_empty() { &no_code[..] } else { &row.code };
        for &status in statuses.iter().filter(|_| row.finish.is_empty()) {
            for code in codes {
                let taker = row_for(&plain(status, code, example));
                assert!(taker.is_some_and(|taker| std::ptr::eq(taker, row)), "{status} {code} {example}");
            }
        }
    }
}

#[test]
fn the_room_beside_a_prompt_is_worked_out_from_the_providers_figures() {
    for (message, output_limit) in [
        (
            "maximum context length is 8192 tokens. You requested 8213 tokens (6683 in the messages, 730 in the functions, and 800 in the completion)",
            Some(779),
        ),
        (
            "maximum context length is 65536 tokens on this server. You requested a total of 70960 tokens: 30000 tokens from the input messages and 40960 tokens for the completion",
            Some(35536),
        ),
        ("maximum context length is 8192 tokens. However, your messages resulted in 8227 tokens", Some(0)),
        ("exceed context limit: 199759 + 40960 > 200000", Some(241)),
        ("exceeded model token limit: 262144 (requested: 269030)", Some(34074)),
        ("Request too large for m on tokens per minute (TPM): Limit 30000, Requested 45960", Some(25000)),
        ("Request too large for m on tokens per min (TPM): Limit 30000, Requested 36278", None),
        ("the model's context length is only 65536 tokens", None),
    ] {
        assert_eq!(tokens_left(&plain(400, "", message), Some(40960)), output_limit, "{message}");
    }
}

#[test]
fn each_providers_words_are_understood() {
    for (status, code, message, class) in [
        (429, "slow_down", "", RateLimit),
        (429, "1302", "High concurrency", RateLimit),
        (429, "insufficient_quota", "Allocated quota exceeded", RateLimit),
        (429, "", "Rate limit reached on requests per day. Please try again in 8.6s.", RateLimit),
        (429, "", "Rate limit exceeded: free-models-per-day", Needs(Quota)),
        (429, "", "Please try again in 59m1.5s", Needs(Quota)),
        (429, "1113", "", Needs(Credit)),
        (429, "exceeded_current_quota_error", "", Needs(Credit)),
        (400, "", "Your credit balance is too low", Needs(Credit)),
        (400, "Arrearage", "", Needs(Credit)),
        (402, "", "", Needs(Credit)),
        (400, "", "API key not valid. Please pass a valid API key.", Needs(Key)),
        (403, "", "Forbidden", Rejected),
        (403, "", "Your input was flagged for violence", Filtered),
        (529, "overloaded_error", "Overloaded", Transient),
        (503, "", "Loading model", Transient),
        (400, "", "prompt is too long: 201000 tokens > 200000 maximum", PromptTooLong),
        (
            400,
            "",
            "The input token count (9) exceeds the maximum number of tokens allowed (8)",
            PromptTooLong,
        ),
        (400, "", "Your request exceeded model token limit: 262144", NoRoom),
        (400, "", "Range of input length should be [1, 30720]", PromptTooLong),
        (400, "", "This model's maximum context length is 4096 tokens.", NoRoom),
        (400, "", "unknown variant `image_url`, expected `text`", Needs(Vision)),
        (400, "", "This model does not support images", Needs(Vision)),
        (404, "", "No endpoints found that support image input", Needs(Vision)),
        (404, "", "No endpoints found that support tool use", Needs(Tools)),
        (400, "", "\"auto\" tool choice requires --enable-auto-tool-choice", Needs(Tools)),
        (400, "", "Unrecognized request argument supplied: tools", Needs(Tools)),
        (400, "", "Unrecognized request argument supplied: reasoning_effort", Needs(Reasoning)),
        (400, "", "adaptive thinking is not supported on this model", Needs(Reasoning)),
        (400, "", "Model Not Exist", Needs(Model)),
        (404, "", "model 'x' not found", Needs(Model)),
        (404, "", "Not Found", Needs(Address)),
        (400, "", "You uploaded an unsupported image", Rejected),
    ] {
        assert_eq!(classify(&plain(status, code, message)), class, "{status} {code} {message}");
    }
}

#[test]
fn an_error_is_found_in_any_envelope() {
    let details = json!([{"violations": [{"quotaId": "TokensPerMinute"}]}, {"retryDelay": "47s"}]);
    let gemini = api_error(
        429,
        json!([{"error": {"message": "You exceeded your current quota", "details": details}}]),
    );
    assert_eq!((classify(&gemini), gemini.retry_after), (RateLimit, Some(Duration::from_secs(48))));

    let upstream = json!({"error": {"code": "context_length_exceeded"}}).to_string();
    for (inside, class) in [
        (
            json!({"error": {"code": 400, "message": "Provider returned error", "metadata": {"raw": upstream}}}),
            NoRoom,
        ),
        (json!({"object": "error", "code": 400, "message": "The maximum context length is 8"}), NoRoom),
        (json!({"base_resp": {"status_code": 1008, "status_msg": "insufficient balance"}}), Needs(Credit)),
        (json!({"choices": [{"error": {"code": 402}}]}), Needs(Credit)),
        (json!({"type": "error", "error": {"type": "overloaded_error"}}), Transient),
        (
            json!({"type": "response.failed", "response": {"error": {"code": "rate_limit_exceeded"}}}),
            RateLimit,
        ),
    ] {
        assert_eq!(ApiError::inside(&inside).as_ref().map(classify), Some(class), "{inside}");
    }
    assert!(ApiError::inside(&json!({"error": null, "choices": []})).is_none());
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
    let (request, dialect) =
        (Request { messages: &messages, ..Request::default() }, ServerDialect::default());
    let sent = OutgoingRequest::new(request, &settings, &dialect, OutputLimit::Configured);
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
        ("max_tokens is too large", Some(Adaptation::MaxOutput(20480))),
        ("max_tokens参数非法：限制数值范围[1,16384]", Some(Adaptation::MaxOutput(16384))),
        (
            "The maximum tokens you requested exceeds the model limit of 4096",
            Some(Adaptation::MaxOutput(4096)),
        ),
        ("invalid max_tokens", Some(Adaptation::Omit("max_tokens".into()))),
        ("Unexpected role 'user' after role 'tool'", Some(Adaptation::TurnAfterTools)),
    ] {
        let api_error = plain(400, "", message);
        let found = match classify(&api_error) {
            TooManyImages => image_cap(&api_error, &sent).map(Adaptation::MaxImages),
            _ => candidates(&api_error, &sent).into_iter().next(),
        };
        assert_eq!(found, cure, "{message}");
    }
}
