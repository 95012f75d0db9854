//! `--export sft`, against the requests that the model really received.

use std::fs;
use std::sync::Mutex;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::report;
use crate::navidom::{Role, plan, role};
use crate::server::clients::Server;
use crate::support::{FakeModel, Finished, Reply, Request, Workspace, act, terminate};
use crate::webvoyager::say;

const KEY: &str = "sk-test-0123456789abcdef";
const TOOLS_HEADING: &str = "\n\nYou can call these functions:\n";

/// Each click changes its text and its screenshot.
const COUNTER: &str = "<button style='width: 300px; height: 200px' onclick='out.textContent++'>More</button>
    <h1 id=out>0</h1><p>Write &lt;image&gt; or &lt;video&gt;.</p>";

/// One attempt, whose model gives these replies in order.
pub fn play(settings: Value, replies: impl IntoIterator<Item = Reply>) -> (Workspace, Vec<Request>) {
    let replies = Mutex::new(Vec::from_iter(replies).into_iter());
    play_with(settings, move |_| replies.lock().unwrap().next().expect("the script has no reply left"))
}

fn play_with(
    settings: Value,
    answer: impl Fn(&Request) -> Reply + Send + Sync + 'static,
) -> (Workspace, Vec<Request>) {
    let model = FakeModel::start(answer);
    let workspace = Workspace::with_model(&model);
    workspace.configure(json!({"browser": {"viewport": {"width": 560, "height": 420}, "clock": "virtual"}}));
    workspace.configure(settings);
    workspace.add_task("count", "done", COUNTER);
    workspace.eval(&[]).exits(0);
    (workspace, model.requests())
}

pub fn click() -> Value {
    json!({"action": "click_element", "index": 1})
}

pub fn broken_call() -> Reply {
    act(json!({})).edited(|body| {
        body["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"] = "{\"action\": ".into();
    })
}

fn clicks_and_answer(clicks: usize) -> impl Iterator<Item = Reply> {
    (0..clicks).map(|_| act(click())).chain([terminate("done")])
}

fn export(workspace: &Workspace, flags: &[&str]) -> Finished {
    report(workspace, &[&["--export", "sft", "--out", "sft"], flags].concat())
}

fn rows(workspace: &Workspace, trainer: &str) -> Vec<Value> {
    let lines = workspace.read(&format!("sft/{trainer}.jsonl"));
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn parsed(text: &Value) -> Value {
    text.as_str().map_or_else(|| text.clone(), |text| serde_json::from_str(text).unwrap())
}

/// A message of a request or a row in one form, with each image as `image` gives it.
fn plain(message: &Value, mut image: impl FnMut(&Value) -> Value) -> Value {
    let whole = message["content"].as_str().map(|text| json!({"text": text}));
    let parts = whole.iter().chain(items(&message["content"])).filter(|part| part["text"] != "");
    let parts = Value::from_iter(parts.map(|part| part.get("text").cloned().unwrap_or_else(|| image(part))));
    let calls = items(&message["tool_calls"]).iter();
    let calls = calls
        .map(|call| json!([call["id"], call["function"]["name"], parsed(&call["function"]["arguments"])]));
    json!({"role": message["role"], "parts": parts, "calls": Value::from_iter(calls), "answers": message["tool_call_id"]})
}

fn images(workspace: &Workspace, row: &Value) -> Vec<String> {
    let read = |path: &Value| fs::read(workspace.path("sft").join(path.as_str().unwrap())).unwrap();
    items(&row["images"]).iter().map(|path| STANDARD.encode(read(path))).collect()
}

/// The request before each reply that TRL's rows hold as new.
fn exported_requests(workspace: &Workspace) -> Vec<Value> {
    let mut requests = Vec::new();
    for row in rows(workspace, "trl") {
        let mut images = images(workspace, &row).into_iter();
        let mut messages = Vec::from_iter(
            items(&row["messages"]).iter().map(|it| plain(it, |_| images.next().unwrap().into())),
        );
        assert_eq!(images.next(), None);
        assert_eq!(messages.last().unwrap()["role"], "assistant");
        let mut tools = parsed(row.get("tools").unwrap_or(&json!([])));
        if let Some((system, described)) = messages[0]["parts"][0].as_str().unwrap().split_once(TOOLS_HEADING)
        {
            (tools, messages[0]["parts"][0]) = (serde_json::from_str(described).unwrap(), json!(system));
        }
        let replies = (0..messages.len()).filter(|&place| messages[place]["role"] == "assistant");
        let new = replies.skip(row["source"]["context_replies"].as_u64().unwrap() as usize);
        requests.extend(new.map(|place| json!({"messages": messages[..place], "tools": tools})));
    }
    requests
}

/// Also checks what LLaMA-Factory demands of a row, and that it has the same words and images.
#[track_caller]
fn assert_exact<'a>(workspace: &Workspace, received: impl IntoIterator<Item = &'a Request>) {
    let data = |part: &Value| part["image_url"]["url"].as_str().unwrap().split_once(',').unwrap().1.into();
    let mut received = Vec::from_iter(received.into_iter().map(|request| {
        let messages = Value::from_iter(request.messages().iter().map(|message| plain(message, data)));
        json!({"messages": messages, "tools": items(&request.body["tools"])})
    }));
    let mut exported = exported_requests(workspace);
    // Roles may work side by side.
    [&mut received, &mut exported].into_iter().for_each(|all| all.sort_by_key(Value::to_string));
    assert_eq!(exported, received);

    let (ours, theirs) = (rows(workspace, "trl"), rows(workspace, "llama_factory"));
    assert_eq!(ours.len(), theirs.len());
    for (trl, row) in ours.iter().zip(&theirs) {
        let turns =
            Vec::from_iter(items(&row["conversations"]).iter().filter(|turn| turn["from"] != "system"));
        let is_reply = |turn: &Value| turn["from"] == "gpt" || turn["from"] == "function_call";
        assert!(turns.chunks(2).all(|pair| !is_reply(pair[0]) && is_reply(pair[1])), "{row}");
        let told = turns.iter().step_by(2).map(|turn| turn["value"].as_str().unwrap());
        let told = Vec::from_iter(told).join("\n");
        assert_eq!(
            (told.matches("<image>").count(), &row["images"]),
            (items(&trl["images"]).len(), &trl["images"])
        );
        let inputs = items(&trl["messages"]).iter().filter(|it| it["role"] == "user" || it["role"] == "tool");
        let parts = inputs.flat_map(|it| items(&plain(it, |_| "<image>".into())["parts"]).to_vec());
        let expected = Vec::from_iter(parts.map(|part| part.as_str().unwrap().to_owned())).join("\n");
        assert!(!told.contains("<video>"));
        assert_eq!(told.replace("<image >", "<image>").replace("<video >", "<video>"), expected);
    }
}

#[test]
fn a_history_that_only_grows_is_one_row_and_each_other_role_has_its_own() {
    let note = json!({"observation": "A button.", "reasoning": "It counts.", "action": "Click <image>."});
    let with_prose = Reply::calls(&[("record_step", note.clone()), ("browser_use", click())])
        .edited(|body| body["choices"][0]["message"]["content"] = "I will click.".into());
    let extract = act(json!({"action": "extract_content", "goal": "the count"}));
    let replies = [with_prose, Reply::text("Hm."), extract, Reply::text("It is 1."), terminate("done")];
    let (workspace, received) = play(json!({"agent": {"type": "full"}}), replies);

    export(&workspace, &[]).exits(2).logs("left out 1 attempt (count): there is no verdict");
    assert!(!workspace.exists("sft"));
    workspace.run(&["judge"]).exits(0);
    export(&workspace, &[]).exits(0).prints("2 conversations from 1 attempt");
    assert_exact(&workspace, &received);
    let said = |row: &Value| items(&row["messages"]).last().unwrap().clone();
    let trl = rows(&workspace, "trl");
    assert_eq!(
        said(&trl[0])["tool_calls"][0]["function"]["arguments"],
        json!({"success": true, "answer": "done"})
    );
    assert_eq!(said(&trl[1])["content"][0]["text"], "It is 1.");
    let first_reply = rows(&workspace, "llama_factory")[0]["conversations"][2]["value"].take();
    let calls = first_reply.as_str().unwrap().strip_prefix("I will click.<tool_call>").unwrap();
    assert!(!calls.contains("<image>"));
    assert_eq!(
        parsed(&calls.strip_suffix("</tool_call>").into()),
        json!([{"name": "record_step", "arguments": note}, {"name": "browser_use", "arguments": click()}])
    );
    // The tools and the system message are stored once.
    let record = workspace.read("output/count/trace/requests.jsonl");
    assert_eq!((record.matches("\"tools\":").count(), record.matches("\"system\"").count()), (1, 1));

    workspace.write("sft/images/mine.jpg", "mine");
    export(&workspace, &["--row-per-call"]).exits(0).prints("5 conversations");
    assert_exact(&workspace, &received);
    assert_eq!(workspace.read("sft/images/mine.jpg"), "mine");
    workspace.write("sft/dataset_info.json", "{}");
    export(&workspace, &[]).exits(2).logs("dataset_info.json would be replaced");
}

#[test]
fn a_rewritten_history_starts_a_new_row() {
    let cases = [
        (json!({"agent": {"history": "compact"}, "image": {"use_image": false}}), 6, [0, 5]),
        (json!({"image": {"max_images_per_turn": 2}}), 2, [0, 2]),
    ];
    for (settings, clicks, context_replies) in cases {
        let (workspace, received) = play(settings, clicks_and_answer(clicks));
        export(&workspace, &["--all-attempts"]).exits(0);
        assert_exact(&workspace, &received);
        let rows = rows(&workspace, "trl");
        assert_eq!(
            Value::from_iter(rows.iter().map(|row| row["source"]["context_replies"].clone())),
            json!(context_replies)
        );
        // The trace has screenshots either way.
        let saw_images = !received[0].images().is_empty();
        assert_eq!(
            (workspace.exists("sft/images"), rows[0].get("images").is_some()),
            (saw_images, saw_images)
        );
        assert_eq!(rows[0]["messages"][0]["content"].is_array(), saw_images);
    }
}

#[test]
fn the_other_agents_are_exported_as_they_asked() {
    let agent = |name: &str| json!({"agent": {"type": name}, "image": {"max_images_per_turn": 2}});
    let point = || Reply::calls(&[("click", json!({"x": 50, "y": 50}))]);
    let finish = Reply::calls(&[("finish", json!({"answer": "done", "success": true}))]);
    let navidom = |request: &Request| {
        Reply::text(&match role(request) {
            Role::Planning if request.text().contains("It rose.") => plan("none", "yes", "finished", "Done."),
            Role::Planning => plan("none", "no", "ongoing", "Click."),
            Role::Act => click().to_string(),
            Role::Observation => "Change: It rose.\nReached: yes".into(),
            _ => "done".into(),
        })
    };
    for (workspace, received) in [
        play(
            agent("webvoyager"),
            [say("Click [1]"), Reply::text("Hm."), say("Click [1]"), say("ANSWER; done")],
        ),
        play(agent("computer"), [point(), point(), finish]),
        play_with(json!({"agent": {"type": "navidom"}}), navidom),
    ] {
        export(&workspace, &["--all-attempts"]).exits(0);
        assert!(rows(&workspace, "trl").len() > 1);
        assert_exact(&workspace, &received);
    }
}

#[test]
fn a_native_tools_screenshot_moves_to_a_user_message_and_its_unsent_text_is_absent() {
    let response = |item: Value| Reply::json(200, json!({"status": "completed", "output": [item]}));
    let action = json!({"type": "click", "button": "left", "x": 50, "y": 50});
    let replies = [
        response(json!({"type": "computer_call", "call_id": "c1", "actions": [action]})),
        response(json!({"type": "message", "content": [{"type": "output_text", "text": "done"}]})),
    ];
    let settings =
        json!({"agent": {"type": "computer", "dialect": "openai"}, "llm": {"api_type": "responses"}});
    let (workspace, received) = play(settings, replies);
    export(&workspace, &["--all-attempts"]).exits(0).prints("1 conversation ");
    let row = &rows(&workspace, "trl")[0];
    let messages = items(&row["messages"]);
    assert_eq!(
        messages[3],
        json!({"role": "tool", "content": [{"type": "text", "text": ""}], "tool_call_id": "c1"})
    );
    assert_eq!(
        (&messages[4]["role"], &messages[4]["content"][0]),
        (&json!("user"), &json!({"type": "image"}))
    );
    let output =
        items(&received[1].body["input"]).iter().find_map(|item| item["output"]["image_url"].as_str());
    assert_eq!(output.unwrap().split_once(',').unwrap().1, images(&workspace, row)[1]);
}

#[test]
fn an_outside_clients_episode_is_one_row() {
    let workspace = Workspace::new();
    // With no judge model, the server takes only a task that rewards itself.
    workspace.add_row(json!({"id": "count", "task_prompt": "Click.", "check": {"page": "return true"}}));
    workspace.add_page("count", "index.html", COUNTER);
    let server = Server::start(&workspace, &[]);
    let mut trainer = server.trainer();
    let seen = [trainer.reset("count"), trainer.step(click())];
    trainer.answer("done");
    server.stop();

    export(&workspace, &[]).exits(0).prints("1 conversation ");
    let row = &rows(&workspace, "trl")[0];
    let roles = Value::from_iter(items(&row["messages"]).iter().map(|message| message["role"].clone()));
    assert_eq!(roles, json!(["system", "user", "assistant", "tool", "user", "assistant"]));
    assert_eq!(row["messages"][2]["tool_calls"][0]["function"]["arguments"], click());
    assert_eq!(json!(images(&workspace, row)), json!(seen.map(|it| it["observation"]["screenshot"].clone())));
}

#[test]
fn a_call_that_cannot_be_given_exactly_is_left_out_and_counted() {
    let too_many = Reply::error(400, "BadRequestError", "At most 2 image(s) may be provided in one request.");
    let replies = [broken_call(), act(click()), too_many, terminate("done")];
    let (workspace, received) = play(json!({}), replies);
    export(&workspace, &["--all-attempts"])
        .exits(0)
        .logs("left out 1 model call (count): a tool's arguments are not a JSON object")
        .logs("left out 1 model call (count): the request was adapted to the server");
    assert_exact(&workspace, [&received[1]]);
}

#[test]
fn a_wrong_attempt_needs_the_flag_and_a_key_is_in_no_file() {
    let (workspace, _) = play(json!({}), [Reply::text(&format!("I found {KEY}.")), terminate("")]);
    export(&workspace, &[]).exits(2).logs("the verdict is wrong").logs("no conversation to export");
    export(&workspace, &["--all-attempts"]).exits(0);
    for file in ["output/count/trace/requests.jsonl", "sft/trl.jsonl", "sft/llama_factory.jsonl"] {
        let text = workspace.read(file);
        assert!(text.contains("I found [redacted].") && !text.contains(KEY), "{file}");
    }

    let record = workspace.read("output/count/trace/requests.jsonl");
    workspace.write("output/count/trace/requests.jsonl", record.split_once('\n').unwrap().1);
    export(&workspace, &["--all-attempts"]).exits(1).logs("requests.jsonl is damaged");
}

#[test]
fn a_run_with_no_record_of_its_requests_is_refused() {
    let workspace = Workspace::new();
    workspace.copy_in("tests/fixtures/format-1", ".");
    export(&workspace, &["--all-attempts"])
        .exits(2)
        .logs("left out 3 attempts")
        .logs("no record of the requests");
    assert!(!workspace.exists("sft"));
    report(&workspace, &["--all-attempts"]).exits(2).logs("Give --export sft");
}
