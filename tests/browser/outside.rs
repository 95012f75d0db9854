//! Outside hosts that are slow, down or gone.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use super::outcome::{assert_answer, assert_error, click_and_tell};
use super::script::{case, pass_with};
use crate::support::{FakeModel, Host, Workspace, reply};

const SCRIPT: &str = "content-type: text/javascript";
const BUTTON: &str = "<button onclick=order()>Order</button>";
const ORDER: &str = "function order() { document.body.append('Ordered') }";

/// The file's name says what happens.
fn by_name(request: &str, _: &str) -> String {
    let status = [404, 429, 503].into_iter().find(|status| request.contains(&format!("/{status}.")));
    match status {
        Some(status) => reply(status, "content-type: text/html", "<html>Sorry"),
        None if request.contains("/dropped.") => String::new(),
        None if request.contains("/cut.") => reply(200, SCRIPT, ORDER).replace("Ordered", ""),
        None => reply(200, SCRIPT, ORDER),
    }
}

fn behind(host: &Host, model: &FakeModel, network: &str) -> Workspace {
    let workspace = Workspace::with_model(model);
    workspace.configure(json!({"browser": {"proxy": host.url(), "network": network}}));
    workspace
}

fn losses(workspace: &Workspace, id: &str) -> Vec<String> {
    let words =
        |lost: &Value| format!("{} {}", lost["url"].as_str().unwrap(), lost["reason"].as_str().unwrap());
    let mut losses: Vec<_> =
        workspace.result(id)["lost_resources"].as_array().unwrap().iter().map(words).collect();
    losses.sort();
    losses
}

#[test]
fn a_slow_script_is_awaited_and_not_in_the_agents_time() {
    let host = Host::start(|_, _| {
        std::thread::sleep(Duration::from_secs(6));
        reply(200, SCRIPT, ORDER)
    });
    let model = FakeModel::start(click_and_tell);
    let workspace = behind(&host, &model, "assets");
    workspace.configure(json!({"agent": {"task_timeout_seconds": 5}, "browser": {"settle_max_ms": 4000}}));
    workspace.add_task("a", "x", "<a href=next.html>Next</a>");
    workspace.add_page(
        "a",
        "next.html",
        "<script src=http://cdn.example/a.js></script><script>order()</script>",
    );
    workspace.eval(&[]).exits(0);
    assert_answer(&workspace, "a", "Ordered");
}

#[test]
fn a_script_or_style_sheet_that_a_host_fails_to_give_is_a_site_error() {
    let (host, model) = (Host::start(by_name), FakeModel::start(click_and_tell));
    for network in ["assets", "open"] {
        let workspace = behind(&host, &model, network);
        workspace.configure(json!({"pipeline": {"max_workers": 3}}));
        let script = |name| format!("<script src=http://cdn.example/{name}.js></script>");
        let pages = [
            ("silent", script("silent")),
            ("down", script("503")),
            ("dropped", script("dropped")),
            ("cut", script("cut")),
            ("style", "<link rel=stylesheet href=http://cdn.example/429.css>".into()),
        ];
        // Each on a later page, where the agent has had its say.
        for (id, page) in &pages {
            workspace.add_task(id, "x", "<a href=next.html>Next</a>");
            workspace.add_page(id, "next.html", page);
        }
        workspace.add_task("start", "x", &(script("503") + BUTTON));
        workspace.add_task("fine", "x", &(script("404") + &script("fine") + BUTTON));
        // A run may stop early once many attempts end alike, so each has a command of its own.
        for id in pages.iter().map(|(id, _)| *id).chain(["start"]) {
            workspace.eval(&["--task-id", id]).exits(3);
            assert_error(&workspace, id, "site", &["cdn.example", "browser.network: offline"]);
        }
        workspace.eval(&["--task-id", "fine"]);
        assert_answer(&workspace, "fine", "Ordered");
        assert_eq!(
            losses(&workspace, "fine"),
            ["http://cdn.example/404.js the host answers with HTTP status 404"]
        );
    }
}

#[test]
fn a_passing_failure_spares_the_next_attempt() {
    let is_down = AtomicBool::new(true);
    let host = Host::start(move |_, _| {
        reply(if is_down.swap(false, Ordering::SeqCst) { 503 } else { 200 }, SCRIPT, ORDER)
    });
    let model = FakeModel::start(click_and_tell);
    let workspace = behind(&host, &model, "assets");
    for id in ["a", "b"] {
        workspace.add_task(id, "x", &format!("<script src=http://cdn.example/a.js></script>{BUTTON}"));
    }
    workspace.eval(&["--workers", "1"]).exits(3);
    assert_error(&workspace, "a", "site", &["503"]);
    assert_answer(&workspace, "b", "Ordered");
}

#[test]
fn what_a_page_can_do_without_is_recorded() {
    let (host, model) = (Host::start(by_name), FakeModel::start(click_and_tell));
    let page =
        "<link rel=stylesheet href=http://fonts.example/silent.css><img src=http://cdn.example/503.png>
        <button onclick=location.reload()>Again</button>";
    let lost_under = |network| {
        let workspace = behind(&host, &model, network);
        workspace.add_task("a", "x", page);
        workspace.eval(&[]).exits(0);
        losses(&workspace, "a")
    };
    assert_eq!(
        lost_under("assets"),
        [
            "http://cdn.example/503.png the host answers with HTTP status 503",
            "http://fonts.example/silent.css the host does not answer in time"
        ]
    );
    assert_eq!(
        lost_under("offline"),
        [
            "http://cdn.example/503.png browser.network is offline",
            "http://fonts.example/silent.css browser.network is offline"
        ]
    );
}

#[test]
fn a_live_page_does_without_another_hosts_script() {
    let host = Host::start(|request, local| match request.contains("shop.example") {
        true => reply(
            200,
            "content-type: text/html",
            "<script src=http://ads.example/503.js></script><button>Buy",
        ),
        false => by_name(request, local),
    });
    let model = FakeModel::start(click_and_tell);
    let workspace = Workspace::with_model(&model);
    workspace.configure(json!({"browser": {"proxy": host.url()}}));
    workspace.add_row(
        json!({"id": "a", "task_prompt": "Buy.", "ground_truth": "x", "url": "http://shop.example/"}),
    );
    workspace.eval(&[]).exits(0);
    assert_eq!(losses(&workspace, "a"), ["http://ads.example/503.js the host answers with HTTP status 503"]);
}

#[test]
fn a_host_that_the_agent_named_or_a_script_that_is_no_longer_wanted_is_no_error() {
    let host = Host::start(by_name);
    let load = "<script>const load = (src) => document.body.append(Object.assign(document.createElement('script'), {src, onerror: win}))</script>";
    let silent = "<script async src=http://cdn.example/silent.js></script>";
    let wait = json!({"seconds": 11});
    pass_with(
        json!({"browser": {"proxy": host.url()}, "pipeline": {"max_workers": 5}}),
        [
            case("address", format!("{load}<script>if (location.search) load(new URLSearchParams(location.search).get('s'))</script>"))
                .go("index.html?s=http%3A%2F%2FDead%2Eexample/503.js")
                .wins(),
            case("field", format!("{load}<input title=Source><button onclick=\"load($('input').value)\">Load</button>"))
                .fill("Source", "//dead.example/503.js")
                .click("Load")
                .wins(),
            case("left", format!("{silent}<script>setTimeout(() => location = 'b.html', 300)</script>"))
                .file("b.html", "Elsewhere")
                .act("wait", wait.clone())
                .sees("Elsewhere"),
            case("frame", "<iframe src=b.html></iframe>Home")
                .file("b.html", format!("{silent}<script>setTimeout(() => frameElement.remove(), 300)</script>"))
                .act("wait", wait.clone())
                .sees("Home"),
            case("closed", "<button onclick=\"window.open('b.html')\">Open</button>")
                .file("b.html", format!("{silent}<script>setTimeout(close, 300)</script>"))
                .click("Open")
                .act("wait", wait)
                .sees("Open"),
        ],
    );
}
