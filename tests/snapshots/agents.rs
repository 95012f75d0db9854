//! Each model agent makes two runs. With the default settings it answers; with others it meets the step limit.

use std::collections::VecDeque;
use std::sync::Mutex;

use serde_json::{Value, json};

use super::picture::Pages;
use super::{assert_snapshots, folder, requests};
use crate::navidom::{Role, keep_only, plan, role};
use crate::support::{FakeModel, Reply, Request, Workspace, act};
use crate::webvoyager::say;

/// See [`Pages::Plain`].
const STYLE: &str = "<style>
    * { color: #ccc; background: #fff; caret-color: transparent; outline: none; appearance: none }
    body { margin: 0 }
    body > * { position: absolute; left: 40px; width: 300px; height: 40px; margin: 0; padding: 0;
        box-sizing: border-box; border: 1px solid #ccc; font-size: 16px; overflow: hidden }
    </style>";

/// Its elements are numbered Help 1, Name 2, Size 3 and Order 4.
const SHOP: &str = "<a href=help.html style='top: 20px'>Help</a>
    <h1 style='top: 500px'>Hats</h1>
    <input id=buyer aria-label=Name style='top: 550px'>
    <select id=size aria-label=Size style='top: 600px'><option>Small<option>Large</select>
    <button style='top: 650px' onclick='out.textContent = `${size.value} hat for ${buyer.value}: K-7`'>Order</button>
    <p id=out style='top: 700px'></p>
    <p style='top: 2960px'>Returns are free.</p>";

const HELP: &str = "<h1 style='top: 20px'>Help</h1><a href=index.html style='top: 70px'>Back to the shop</a>";

/// The rules cannot tell that this is right, so the judge's model is asked.
const ANSWER: &str = "The code is K-7, for a large hat.";

pub fn add_shop(workspace: &Workspace) {
    workspace.add_task("shop", "K-7", &format!("{STYLE}{SHOP}"));
    workspace.add_page("shop", "help.html", &format!("{STYLE}{HELP}"));
}

/// What a run sent and what it stored.
struct Run {
    requests: String,
    output: String,
}

fn run(agent: &str, name: &str, settings: Value, model: &FakeModel, finish_reason: &str) -> Run {
    let judge = FakeModel::start(|_| Reply::text(r#"{"correct": true, "reason": "The code is the same."}"#));
    let workspace = Workspace::with_model(model);
    workspace.configure(json!({"agent": {"type": agent}, "judge_llm": judge.section()}));
    workspace.configure(settings);
    add_shop(&workspace);
    workspace.eval(&["--output-dir", name]).exits(0);
    assert_eq!(workspace.json(&format!("{name}/shop/result.json"))["finish_reason"], finish_reason);
    workspace.run(&["judge", "--output-dir", name]).exits(0);

    let sent = if agent == "navidom" { in_cycles(model.requests()) } else { model.requests() };
    Run { requests: requests::render(name, &sent), output: folder::render(&workspace, name, Pages::Plain) }
}

/// `endless` has replies for four turns.
fn assert_agent(agent: &str, answering: FakeModel, endless: FakeModel) {
    let answered = run(agent, "answered", json!({}), &answering, "terminated");
    let settings = json!({
        "llm": {"temperature": 0.5, "max_tokens": 900, "seed": 7, "price": {"input": 10, "output": 50}},
        "agent": {"max_steps": 4, "extra_actions": true, "history": "compact"},
        "image": {"resize_width": 640, "max_images_per_turn": 2},
    });
    let cut_short = run(agent, "step-limit", settings, &endless, "max_steps");
    assert_snapshots(&[
        (&format!("{agent}.requests"), answered.requests + &cut_short.requests),
        (&format!("{agent}.output"), answered.output + &cut_short.output),
    ]);
}

/// A model that gives these replies in order, with tool calls that are numbered and not random.
fn replying(replies: impl IntoIterator<Item = Reply>) -> FakeModel {
    let numbered = (1..).zip(replies).map(|(number, reply)| {
        reply.edited(|body| {
            let calls = body.pointer_mut("/choices/0/message/tool_calls").and_then(Value::as_array_mut);
            for (place, call) in (1..).zip(calls.into_iter().flatten()) {
                call["id"] = format!("call_{number}_{place}").into();
            }
        })
    });
    let replies = Mutex::new(numbered.collect::<VecDeque<_>>());
    FakeModel::start(move |_| replies.lock().unwrap().pop_front().expect("the script has no reply left"))
}

fn cut_off(text: &str) -> Reply {
    Reply::message(json!({"role": "assistant", "content": text}), "length")
}

fn click(index: u32) -> Value {
    json!({"action": "click_element", "index": index})
}

fn fill_in() -> [Value; 2] {
    [
        json!({"action": "input_text", "index": 2, "text": "Ada"}),
        json!({"action": "select_dropdown_option", "index": 3, "text": "Large"}),
    ]
}

fn assert_tool_agent(agent: &str) {
    let turn = |intent: &str, calls: Vec<(&str, Value)>| {
        if agent == "full" {
            let note =
                json!({"observation": "A hat shop.", "reasoning": "This comes next.", "action": intent});
            Reply::calls(&[vec![("record_step", note)], calls].concat())
        } else {
            Reply::calls(&calls).edited(|body| body["choices"][0]["message"]["content"] = intent.into())
        }
    };
    let acts = |intent: &str, actions: &[Value]| {
        turn(intent, actions.iter().map(|action| ("browser_use", action.clone())).collect())
    };
    let broken_arguments = Reply::calls(&[("browser_use", json!({}))]).edited(|body| {
        body["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"] = "{\"action\": ".into();
    });
    let end = ("terminate", json!({"success": true, "answer": ANSWER}));
    let answering = replying([
        acts("Read the help.", &[click(1)]),
        acts("Go back.", &[json!({"action": "go_back"})]),
        acts("Click what is not there.", &[click(99), click(4)]),
        Reply::text("I am not sure."),
        broken_arguments,
        acts("Read the terms.", &[json!({"action": "extract_content", "goal": "the terms of return"})]),
        Reply::text("Returns are free."),
        acts("List the sizes.", &[json!({"action": "get_dropdown_options", "index": 3})]),
        acts("Fill in the form.", &fill_in()),
        acts("Order.", &[click(4), json!({"action": "scroll_down", "scroll_amount": 300})]),
        turn("Answer.", vec![("browser_use", json!({"action": "scroll_to_text", "text": "Returns"})), end]),
    ]);
    let endless = replying([
        acts(
            "Point.",
            &[json!({"action": "hover", "index": 4}), json!({"action": "click_at", "x": 90, "y": 335})],
        ),
        cut_off("Let me think about"),
        acts("Open the help.", &[json!({"action": "open_tab", "url": "help.html"})]),
        acts(
            "Leave it.",
            &[json!({"action": "close_tab"}), json!({"action": "send_keys", "keys": "Escape"})],
        ),
    ]);
    assert_agent(agent, answering, endless);
}

#[test]
fn full() {
    assert_tool_agent("full");
}

#[test]
fn simple() {
    assert_tool_agent("simple");
}

#[test]
fn webvoyager() {
    let answering = replying([
        say("GoBack"),
        say("Click [1]"),
        say("GoBack"),
        say("Click [99]"),
        Reply::text("<think>Action: Wait</think>I am not sure."),
        say("Type [2]; Ada"),
        say("Click [3]"),
        say("Type [3]; Large"),
        say("Click [4]"),
        say("Scroll [WINDOW]; down"),
        say(&format!("ANSWER; {ANSWER}")),
    ]);
    let endless = replying([
        say("Scroll [WINDOW]; down"),
        cut_off("Thought: Let me think about"),
        say("Scroll [WINDOW]; up"),
        say("Click [1]"),
    ]);
    assert_agent("webvoyager", answering, endless);
}

#[test]
fn simple_runs_out_of_time() {
    let model = replying([act(json!({"action": "wait", "seconds": 11}))]);
    let run = run("simple", "timeout", json!({"agent": {"task_timeout_seconds": 10}}), &model, "timeout");
    assert_snapshots(&[("simple-timeout.output", run.output)]);
}

/// A model that gives Planning and Act these replies in order. The other roles always say the same.
fn navidom_model(plans: &[String], acts: &[String]) -> FakeModel {
    let script = |replies: &[String]| Mutex::new(VecDeque::from(replies.to_vec()));
    let (plans, acts) = (script(plans), script(acts));
    FakeModel::start(move |request| {
        Reply::text(&match role(request) {
            Role::Planning => plans.lock().unwrap().pop_front().expect("no plan is left"),
            Role::Act => acts.lock().unwrap().pop_front().expect("no act is left"),
            Role::Filter => keep_only(request, "Order"),
            Role::Observation => "Change: The page reacted.\nReached: yes".into(),
            Role::Extraction => "- The shop sells hats.".into(),
            Role::Refinement => "- One to six are done.".into(),
            Role::Feedback => "- [x] Order a hat\n- [ ] Read the code".into(),
            Role::Answer => ANSWER.into(),
        })
    })
}

/// Extraction and Refinement work beside the other roles, so their requests are put last in their cycle.
fn in_cycles(requests: Vec<Request>) -> Vec<Request> {
    let (mut cycle, mut before) = (0, None);
    let mut placed = Vec::new();
    for request in requests {
        let role = role(&request);
        let begins =
            role == Role::Observation || (role == Role::Planning && before != Some(Role::Observation));
        cycle += u32::from(begins);
        before = Some(role);
        placed.push(((cycle, role == Role::Refinement, role == Role::Extraction), request));
    }
    placed.sort_by_key(|(place, _)| *place);
    placed.into_iter().map(|(_, request)| request).collect()
}

#[test]
fn navidom() {
    let next = |goal| plan("none", "no", "ongoing", goal);
    let [name, size] = fill_in();
    let missing_option = json!({"action": "select_dropdown_option", "index": 3, "text": "Huge"});
    let answering = navidom_model(
        &[
            plan(
                "\n- one\n- two\n- three\n- four\n- five\n- six",
                "yes, the goods",
                "ongoing",
                "Order a huge hat.",
            ),
            "I am not sure.".into(),
            next("Read the help."),
            next("Order a large hat for Ada."),
            plan("The hat is ordered.", "no", "finished", "It is ordered."),
            plan("none", "yes, the code", "finished", "The code is K-7."),
        ],
        &[
            format!("{missing_option}\n{}", click(4)),
            click(1).to_string(),
            format!("{name}\n{size}\n{}", click(4)),
        ],
    );
    let endless = navidom_model(
        &[next("Point at Order."), next("Pay."), next("Read the help."), next("Go back.")],
        &[
            json!({"action": "hover", "index": 4}).to_string(),
            "I see no Pay button.".into(),
            json!({"action": "go_to_url", "url": "help.html"}).to_string(),
            json!({"action": "go_back"}).to_string(),
        ],
    );
    assert_agent("navidom", answering, endless);
}
