//! NaviDOM beside the other agents: on the bundled tasks, and in what a long walk costs.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;
use crate::support::{act, terminate};
use crate::webvoyager::player::{Move, Next, Player, solve, webvoyager_model};

fn as_action(next: &Next) -> Value {
    match next {
        Next::Do(index, Move::Click) => json!({"action": "click_element", "index": index}),
        Next::Do(index, Move::Type(text)) => json!({"action": "input_text", "index": index, "text": text}),
        Next::Do(index, Move::Select(text)) => {
            json!({"action": "select_dropdown_option", "index": index, "text": text})
        }
        Next::Scroll | Next::Answer(_) => json!({"action": "scroll_down"}),
    }
}

fn full_model() -> FakeModel {
    let player = Player::default();
    FakeModel::start(move |request| match player.next(&request.text(), &request.page()) {
        Next::Answer(answer) => terminate(&answer),
        next => act(as_action(&next)),
    })
}

/// Planning cannot read its screenshot here, so Extraction reads each page for it, and notes the next move.
fn navidom_model() -> FakeModel {
    let (player, noted) = (Player::default(), Mutex::new(None));
    FakeModel::start(move |request| {
        Reply::text(&match role(request) {
            Role::Planning => match noted.lock().unwrap().take() {
                None => plan("none", "yes, the next move", "ongoing", "Nothing yet."),
                Some(Next::Answer(answer)) => plan("none", "no", "finished", &answer),
                Some(next) => plan("none", "no", "ongoing", &as_action(&next).to_string()),
            },
            Role::Extraction => {
                *noted.lock().unwrap() =
                    Some(player.next(&section(request, "Task"), &section(request, "Page")));
                "none".into()
            }
            Role::Act => section(request, "Goal"),
            _ => usual(request),
        })
    })
}

#[test]
fn three_agents_solve_the_same_bundled_tasks_and_one_report_compares_them() {
    let workspace = Workspace::new();
    for (agent, output, model) in [
        ("full", "a", full_model()),
        ("webvoyager", "b", webvoyager_model()),
        ("navidom", "c", navidom_model()),
    ] {
        workspace.configure(json!({"llm": model.section()}));
        solve(&workspace, output, &["--agent", agent, "--set", "agent.max_steps=50"]);
    }
    workspace.run(&["report", "a", "b", "c"]).exits(0).prints("full").prints("webvoyager").prints("navidom");
}

const PAGES: usize = 30;

/// Sixty cards a page, each with a picture, a name, a line of text, a link and a button.
fn add_catalogue(workspace: &Workspace) {
    let style = "<style>ul { display: grid; grid-template-columns: repeat(5, 1fr); gap: 12px; padding: 0 }
        li { list-style: none; border: 1px solid #bbb; padding: 8px } li div { height: 110px }</style>";
    let page = |number: usize| {
        let card = |card: usize| {
            let hue = (41 * card + 17 * number) % 360;
            format!(
                "<li><div style='background: hsl({hue} 55% 55%)'></div><h3>Lamp {number}.{card}</h3>
                <p>Brass and linen, from batch {card}</p><a href=#>More</a> <button>Buy</button>"
            )
        };
        format!(
            "{style}<a href={}.html>Next page</a><ul>{}</ul>",
            number + 1,
            (0..60).map(card).collect::<String>()
        )
    };
    workspace.add_task("t", "K-1", &page(0));
    for number in 1..PAGES {
        workspace.add_page("t", &format!("{number}.html"), &page(number));
    }
    workspace.add_page("t", &format!("{PAGES}.html"), "Code: K-1");
}

/// Four characters a token, and 765 tokens an image however small it is.
fn prompt_tokens(request: &Request) -> usize {
    let calls = request.messages().iter().map(|message| &message["tool_calls"]);
    let json = calls.chain([&request.body["tools"]]).filter(|value| !value.is_null());
    let characters = request.text().len() + json.map(|value| value.to_string().len()).sum::<usize>();
    characters / 4 + 765 * request.images().len()
}

/// The prompt tokens of the large and of the small models, for one walk through the catalogue.
fn walk(agent: &str, model: &FakeModel) -> (usize, usize) {
    let workspace = workspace(model);
    name_models(&workspace, model, &["secondary_llm"]);
    add_catalogue(&workspace);
    workspace.eval(&["--agent", agent, "--set", "agent.max_steps=50"]).exits(0);
    let result = workspace.result("t");
    assert_eq!((&result["answer"], &result["llm_turns"]), (&json!("K-1"), &json!(PAGES + 1)));
    let (small, large): (Vec<_>, Vec<_>) =
        model.requests().into_iter().partition(|request| request.body["model"] == "secondary_llm");
    (large.iter().map(prompt_tokens).sum(), small.iter().map(prompt_tokens).sum())
}

fn navidom_walker(keeps_all: bool) -> FakeModel {
    let seen = AtomicUsize::new(0);
    FakeModel::start(move |request| {
        Reply::text(&match role(request) {
            Role::Planning => match seen.fetch_add(1, Ordering::SeqCst) {
                PAGES => plan("none", "yes, the code", "finished", "The code is shown."),
                page => plan(
                    &format!("Page {page} has no code."),
                    "no",
                    "ongoing",
                    "Click the link to the next page.",
                ),
            },
            Role::Filter if !keeps_all => keep_only(request, "Next page"),
            Role::Act => click(request.index("Next page")),
            _ => usual(request),
        })
    })
}

/// `docs/performance.md` quotes what this prints.
#[test]
fn on_a_long_catalogue_the_large_models_get_at_most_a_fifth_of_fulls_prompt_tokens() {
    let full_walker = FakeModel::start(|request| {
        let note = json!({"observation": "No code.", "reasoning": "Go on.", "action": "Click."});
        let Some(index) = request.find("Next page") else { return terminate("K-1") };
        Reply::calls(&[
            ("record_step", note),
            ("browser_use", json!({"action": "click_element", "index": index})),
        ])
    });
    let (full, _) = walk("full", &full_walker);
    let [all, one] = [true, false].map(|keeps_all| walk("navidom", &navidom_walker(keeps_all)));
    println!("full: {full}; navidom (large, small) with every cluster kept: {all:?}, with one kept: {one:?}");
    assert!(all.0 * 5 <= full && one.0 < all.0);
}
