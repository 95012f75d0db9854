//! Playing over MCP, on HTTP and on standard streams.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use super::clients::{ENV, Server, assert_says, click, tool_call};
use super::{CODE, statuses, workspace};

fn episode_of(result: &Value) -> Value {
    assert!(result["structuredContent"]["episode"].is_string(), "{result}");
    result["structuredContent"]["episode"].clone()
}

#[test]
fn an_agent_is_shown_pages_and_never_its_score() {
    let workspace = workspace();
    let server = Server::start(&workspace, &["--task-id", "shop"]);
    let play = |answer: &str| {
        let first = server.tool(&[], "reset", json!({}));
        assert_says(&first["content"][0]["text"], "Buy it.");
        assert_eq!(first["content"][2]["mimeType"], "image/jpeg");
        assert!(!first.to_string().contains(CODE));
        let mut action = click(&first["structuredContent"], "Buy");
        action["episode"] = episode_of(&first);
        assert_says(&server.tool(&[], "browser_use", action.clone())["content"][1]["text"], CODE);
        let mut last = server.tool(&[], "terminate", json!({"episode": action["episode"], "answer": answer}));
        assert_eq!(server.tool(&[], "browser_use", action)["isError"], true);
        last["structuredContent"]["episode"].take();
        last
    };
    let (right, wrong) = (play(CODE), play("No idea"));
    assert_eq!(right["structuredContent"]["done"], true);
    assert_eq!(right, wrong);
    server.stop();
    assert_eq!(statuses(&workspace), "shop 1 correct, shop 2 wrong");
}

#[test]
fn a_reset_ends_the_callers_open_episode_as_wrong_and_no_one_elses() {
    let workspace = workspace();
    let server = Server::start(&workspace, &["--workers", "4"]);
    let (_, head, _) =
        server.http("POST /mcp", &[], r#"{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}"#);
    let offered = |name| head.lines().find_map(|line| line.strip_prefix(name)).unwrap().to_owned();
    let (ann, bob) = (format!("Cookie: a=b; {}", offered("set-cookie: ")), "Mcp-Session-Id: bob");
    assert_says(&json!(ann), &offered("mcp-session-id: "));
    let reset = |client: &[&str], task: &str| server.tool(client, "reset", json!({"task_id": task}));
    let answer = |episode: &Value| server.tool(&[], "terminate", json!({"episode": episode, "answer": CODE}));

    let [of_ann, of_bob] = [&ann, bob].map(|client| episode_of(&reset(&[client], "shop")));
    assert_eq!(reset(&[&ann], "no such task")["isError"], true);
    reset(&[bob], "switch");
    assert_eq!([&answer(&of_bob)["isError"], &answer(&of_ann)["isError"]], [true, false]);

    // Clients without a name are told apart by their tasks.
    let [first, second] = [(); 2].map(|()| episode_of(&reset(&[], "shop")));
    reset(&[], "switch");
    assert_eq!([&answer(&first)["isError"], &answer(&second)["isError"]], [true, false]);

    // An episode outlives the session that began it.
    let kept = episode_of(&reset(&[&ann], "shop"));
    assert_eq!(server.http("DELETE /mcp", &[&ann], "").0, 200);
    answer(&kept);
    server.stop();
    assert_eq!(
        statuses(&workspace),
        "shop 1 correct, shop 2 wrong, shop 3 wrong, shop 4 correct, shop 5 correct, switch 1 error, switch 2 error"
    );
}

#[test]
fn a_bad_request_ends_only_itself() {
    let workspace = workspace();
    let server = Server::start(&workspace, &["--task-id", "shop"]);
    let episode = episode_of(&server.tool(&[], "reset", json!({})));
    let huge = tool_call("terminate", json!({"episode": episode, "answer": "x".repeat(6 << 20)}));
    for (body, status, code) in [
        ("{".into(), 400, -32700),
        ("{}".into(), 200, -32600),
        (tool_call("fly", json!({})).to_string(), 200, -32602),
        (huge.to_string(), 413, -32600),
    ] {
        let (given, _, body) = server.http("POST /mcp", &[], &body);
        assert_eq!(
            (given, &serde_json::from_str::<Value>(&body).unwrap()["error"]["code"]),
            (status, &json!(code))
        );
    }
    assert_eq!(server.tool(&[], "terminate", json!({"episode": "e0", "answer": "x"}))["isError"], true);
    assert_eq!(server.tool(&[], "terminate", json!({"answer": "x"}))["isError"], true);
    server.tool(&[], "terminate", json!({"episode": episode, "answer": CODE}));
    server.stop();
    assert_eq!(statuses(&workspace), "shop 1 correct");
}

#[test]
fn standard_streams_serve_one_client_until_it_leaves() {
    let workspace = workspace();
    let mut command = workspace.command(&[&ENV[..], &["--stdio", "--task-id", "shop"]].concat());
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut input, mut output) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    // Answers to the bad lines among them have another id, or none.
    let mut ask = |lines: String| {
        writeln!(input, "{lines}").unwrap();
        let mut replies = output.by_ref().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        replies.find(|reply| reply["id"] == 7).unwrap()["result"].take()
    };
    let client = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    let begun = ask(json!({"jsonrpc": "2.0", "id": 7, "method": "initialize", "params": client}).to_string());
    assert_eq!(begun["serverInfo"]["name"], "webforge");
    let reset = tool_call("reset", json!({})).to_string();
    ask(reset.clone());
    ask(reset.clone());
    let (junk, answer) = ("x".repeat(2 << 20), tool_call("terminate", json!({"answer": CODE})));
    assert_eq!(ask(format!("not JSON\n{junk}\n{answer}"))["structuredContent"]["done"], true);
    ask(reset);
    drop(input);
    assert!(child.wait().unwrap().success());
    assert_eq!(statuses(&workspace), "shop 1 wrong, shop 2 correct, shop 3 error");
}
