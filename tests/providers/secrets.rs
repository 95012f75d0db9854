//! No key reaches a file or a log.

use serde_json::json;

use super::{events, model_by_task, stream, workspace};
use crate::support::{Reply, Running, terminate};

const KEY: &str = "sk-live-Zq81xKfe02LmPw77";
const HEADER: &str = "gw-Hh55TtRr90aaBbCc31";
const PASSWORD: &str = "pw-Uu12NnMm83kkJj";
const QUERY: &str = "qk-Ee47DdSs65ffGg";

#[test]
fn no_secret_is_stored_or_logged_though_the_server_echoes_them_all() {
    let model = model_by_task(|id, before| {
        let echo = format!("ECHO {KEY} {HEADER} {PASSWORD} {QUERY}");
        match (id, before) {
            ("replies", 0) => Reply::raw(502, "text/html", echo),
            ("replies", 1) => Reply::raw(200, "text/html", format!("{} {echo}", "-".repeat(180))),
            ("replies", 2) => {
                Reply::error(400, "invalid_request_error", &format!("Unknown parameter: seed. {echo}"))
            }
            ("replies", 3) => Reply::message(json!({"content": echo, "reasoning_content": echo}), "stop"),
            ("replies", 4) => {
                let piece = |text: &str| json!({"choices": [{"delta": {"content": text}}]});
                stream(events(&[piece(&echo[..12]), piece(&echo[12..])]) + "data: [DONE]\n\n")
            }
            ("replies", 5) => Reply::calls(&[(KEY, json!({ "text": echo }))]),
            ("replies", _) => terminate(&echo),
            ("overflows", _) => Reply::error(400, "context_length_exceeded", &echo),
            // JSON may spell any letter as an escape.
            ("fails", _) => Reply::raw(
                500,
                "application/json",
                json!({"error": echo}).to_string().replace('-', r"\u002d"),
            ),
            _ => Reply::error(401, KEY, &echo),
        }
    });
    let workspace = workspace(&model, ["replies", "overflows", "fails", "stops"]);
    let base_url = format!("{}?key={QUERY}", model.url.replace("//", &format!("//user:{PASSWORD}@")));
    let headers = json!({"X-Gateway-Key": HEADER});
    workspace.configure(
        json!({"llm": {"api_key": KEY, "base_url": base_url, "extra_headers": headers, "seed": 1}}),
    );
    let mut command = workspace.eval_command(&["-vvv"]);
    command.env("RUST_LOG", "trace");
    let finished = Running::start(command).finish().exits(1).logs("ECHO [redacted]");

    let sent = &model.requests()[0];
    assert!(sent.headers.get_all("authorization").iter().any(|value| value == &format!("Bearer {KEY}")));
    assert_eq!(sent.headers["x-gateway-key"], HEADER);
    assert!(workspace.result("replies")["answer"].as_str().unwrap().starts_with("ECHO [redacted]"));
    assert!(workspace.read("output/fails/error.json").contains("ECHO [redacted]"));

    let mut texts = vec![("stdout".into(), finished.stdout), ("stderr".into(), finished.stderr)];
    for entry in walkdir::WalkDir::new(workspace.path("output")).into_iter().map(Result::unwrap) {
        if let Ok(bytes) = std::fs::read(entry.path()) {
            texts.push((entry.into_path(), String::from_utf8_lossy(&bytes).into_owned()));
        }
    }
    for (place, text) in texts {
        for secret in [KEY, HEADER, PASSWORD, QUERY] {
            let mut pieces = [&secret[..12], &secret[8..]].into_iter();
            assert!(!pieces.any(|piece| text.contains(piece)), "{secret} is in {}", place.display());
        }
    }
}
