//! Whose fault it is when a live site does not deliver.

use super::*;
use crate::support::{Host, reply};
use crate::webvoyager::say;

const HTML: &str = "content-type: text/html";
const CODE: &str = "K-17";
const SWAPS: &str = "Hold on<script>setTimeout(() => document.body.textContent = 'K-17', 2500)</script>";

/// `/NAME` is a healthy page whose link leads to `/to/NAME`, which answers as its name says.
fn walled_site() -> Host {
    Host::start(|request, _| {
        let path = request.split(' ').nth(1).unwrap_or_default();
        let Some(name) = path.strip_prefix("/to/") else {
            let target = if path.ends_with("tab") { "_blank" } else { "_self" };
            return reply(
                200,
                HTML,
                &format!("<a href=/to{} target={target}>Order</a>", path.replace("mute", "silent")),
            );
        };
        match name {
            "dropped" | "silent" | "silent-tab" => String::new(),
            "stalled" => reply(200, HTML, "<head><script src=/to/silent></script></head>Hello"),
            "swapped" => reply(403, "cf-mitigated: challenge\r\ncontent-type: text/html", SWAPS),
            "form" => reply(
                200,
                HTML,
                "<p>Write to us, and we will answer within two working days, or call.</p><iframe src=/to/worded></iframe>",
            ),
            "cut" => reply(200, HTML, &"<p>Half a page".repeat(200))[..1500].into(),
            "empty" => reply(502, HTML, ""),
            "tab" => reply(503, HTML, "Down"),
            "redirect" => reply(302, "location: /to/429", ""),
            "marked" => reply(403, "cf-mitigated: challenge", "Wait"),
            "worded" => reply(200, HTML, "<h1>Please verify that you are a human</h1>"),
            "framed" => reply(200, HTML, "<iframe src=/to/worded></iframe>"),
            "article" => reply(200, HTML, &"<p>Sites ask you to verify that you are human.".repeat(60)),
            "password" => reply(401, "www-authenticate: Basic realm=shop", "Who are you?"),
            "timer" => reply(
                403,
                HTML,
                "Checking your browser<script>setTimeout(() => location = '/to/open', 2500)</script>",
            ),
            "refresh" => reply(503, "refresh: 1; url=/to/open", "Busy"),
            "open" => reply(200, HTML, CODE),
            status => reply(status.parse().unwrap_or(404), HTML, "Sorry"),
        }
    })
}

fn finish(answer: &str, success: bool) -> Reply {
    Reply::calls(&[("terminate", json!({"success": success, "answer": answer}))])
}

/// Clicks the link if there is one, and gives up unless it then sees the code.
fn giving_up() -> FakeModel {
    FakeModel::start(|request| match request.page().contains(CODE) {
        false if request.turn() == 0 && request.find("Order").is_some() => click(request, "Order"),
        false if request.turn() == 1 && request.text().contains("<mute>") => {
            act(json!({"action": "scroll_down"}))
        }
        is_there => finish(if is_there { CODE } else { "I cannot." }, is_there),
    })
}

fn tasks_at(model: &FakeModel, prefix: &str, names: &[&str]) -> Workspace {
    let workspace = Workspace::with_model(model);
    // All start at once, so that a streak of errors stops none.
    workspace.configure(json!({"pipeline": {"max_workers": names.len()}}));
    names.iter().for_each(|name| add_task(&workspace, name, &format!("{prefix}/{name}")));
    workspace
}

#[track_caller]
fn assert_site_error(workspace: &Workspace, id: &str, words: &str) {
    let error = workspace.json(&format!("output/{id}/error.json"));
    assert!(error["cause"] == "site" && error["message"].as_str().unwrap().contains(words), "{error}");
    let last = workspace.trace(id).into_iter().rfind(|event| event["type"] == "observation").unwrap();
    assert!(workspace.exists(&format!("output/{id}/trace/{}", last["screenshot"].as_str().unwrap())));
}

#[test]
fn giving_up_at_an_outage_is_a_site_error_of_which_the_model_was_told() {
    let cases = [
        ("503", "HTTP status 503"),
        ("451", "HTTP status 451"),
        ("redirect", "HTTP status 429"),
        ("empty", "HTTP status 502"),
        ("tab", "HTTP status 503"),
        ("dropped", "ERR_EMPTY_RESPONSE"),
        ("cut", "ERR_CONTENT_LENGTH_MISMATCH"),
        ("mute", "answer in time"),
        ("mute-tab", "answer in time"),
        ("stalled", "answer in time"),
    ];
    let (site, model) = (walled_site(), giving_up());
    let workspace = tasks_at(&model, &site.url(), &cases.map(|(name, _)| name));
    workspace.eval(&[]).exits(3);
    for (name, words) in cases {
        assert_site_error(&workspace, name, words);
        let last = model
            .requests()
            .into_iter()
            .rfind(|it| it.turn() == 1 && it.text().contains(&format!("<{name}>")))
            .unwrap();
        assert!(last.results().join("\n").contains(words), "{name}: {:?}", last.results());
        assert!(name.starts_with("mute") || last.page().contains(words), "{name}: {}", last.page());
    }
    let navigations = workspace.trace("redirect").into_iter().filter(|event| event["type"] == "navigation");
    let recorded: Vec<_> = navigations.map(|event| json!([event["url"], event["status"]])).collect();
    assert_eq!(recorded, [json!([site.url() + "/redirect", 200]), json!([site.url() + "/to/429", 429])]);

    let report = workspace.run(&["report", "--format", "json"]).exits(0).stdout;
    let by_site = &serde_json::from_str::<Value>(&report).unwrap()["runs"][0]["site_errors"][&site.address];
    assert_eq!([&by_site["errors"], &by_site["attempts"]], [cases.len(); 2]);
    workspace.run(&["report"]).exits(0).prints("Site errors by site");
}

#[test]
fn a_challenge_is_a_site_error_and_what_only_looks_like_one_is_not() {
    let (challenges, others) =
        (["marked", "worded", "framed"], ["article", "form", "403", "404", "password"]);
    let (site, model) = (walled_site(), giving_up());
    let workspace = tasks_at(&model, &site.url(), &[&challenges[..], &others].concat());
    workspace.eval(&["--set", "browser.settle_max_ms=3000"]).exits(3);
    challenges.iter().for_each(|name| assert_site_error(&workspace, name, "challenge page"));
    others.iter().for_each(|name| assert_eq!(workspace.result(name)["answer"], "I cannot."));
}

#[test]
fn a_wall_that_clears_itself_is_never_seen() {
    let (site, model) = (walled_site(), giving_up());
    for prefix in [site.url(), site.url() + "/to"] {
        let workspace = tasks_at(&model, &prefix, &["timer", "refresh", "swapped"]);
        workspace.eval(&["--set", "browser.settle_max_ms=60000"]).exits(0);
        assert_eq!(
            ["timer", "refresh", "swapped"].map(|id| workspace.result(id)["answer"].take()),
            [CODE; 3]
        );
    }
}

#[test]
fn a_start_page_that_fails_is_a_site_error_with_its_screenshot() {
    let cases = [
        ("401", "storage_state"),
        ("404", "404"),
        ("503", "503"),
        ("dropped", "ERR_EMPTY_RESPONSE"),
        ("silent", "in time"),
    ];
    let (site, model) = (walled_site(), giving_up());
    let workspace = tasks_at(&model, &(site.url() + "/to"), &cases.map(|(name, _)| name));
    workspace.eval(&[]).exits(3);
    cases.iter().for_each(|(name, words)| assert_site_error(&workspace, name, words));
    assert!(model.requests().is_empty());
}

#[test]
fn a_wall_excuses_only_an_agent_that_it_stopped() {
    let site = walled_site();
    let model = FakeModel::start(|request| {
        let is = |id: &str| request.text().contains(&format!("<{id}>"));
        match request.turn() {
            0 if is("made-up") => act(json!({"action": "go_to_url", "url": "http://shop.example:81/"})),
            0 => click(request, "Order"),
            1 if is("went-back") => act(json!({"action": "go_back"})),
            _ if is("ran-out") => act(json!({"action": "wait", "seconds": 0})),
            _ => finish(CODE, is("claimed")),
        }
    });
    // It answers nothing, as for a host that is not there.
    let proxy = Host::start(|_, _| String::new());
    let workspace = Workspace::with_model(&model);
    workspace.configure(json!({"agent": {"max_steps": 3}, "browser": {"proxy": proxy.url()}}));
    let url = site.url() + "/503";
    ["ran-out", "went-back", "claimed", "made-up"].iter().for_each(|id| add_task(&workspace, id, &url));
    workspace.add_row(json!({"id": "right", "task_prompt": "Do it.", "url": url, "ground_truth": CODE}));
    workspace.add_task("served", "", "<a href=wall.html>Order</a>");
    workspace.add_page("served", "wall.html", "Verify you are human");
    workspace.eval(&["--workers", "2"]).exits(3).prints("Finished 5 of 6");
    assert_site_error(&workspace, "ran-out", "max_steps");
}

#[test]
fn an_answer_of_webvoyager_s_claims_nothing() {
    let site = walled_site();
    let model = FakeModel::start(|request| {
        say(&request.find("Order").map_or("ANSWER; No luck.".into(), |link| format!("Click [{link}]")))
    });
    let workspace = tasks_at(&model, &site.url(), &["503", "open"]);
    workspace.eval(&["--agent", "webvoyager"]).exits(3);
    assert_site_error(&workspace, "503", "503");
    assert_eq!(workspace.result("open")["success"], false);
}

#[test]
fn a_command_at_a_wall_must_claim_success_itself() {
    let (site, model) = (walled_site(), giving_up());
    for (line, code) in [("No luck.", 3), (r#"{"answer": "Done.", "success": true}"#, 0)] {
        let workspace = tasks_at(&model, &(site.url() + "/to"), &["worded"]);
        workspace.configure(json!({"agent": {"type": "command", "command": ["echo", line]}}));
        workspace.eval(&[]).exits(code);
    }
}

#[test]
fn a_proxy_that_wants_a_password_is_named() {
    let proxy = Host::start(|_, _| reply(407, "proxy-authenticate: Basic realm=proxy", "Sign in"));
    let model = giving_up();
    let workspace = visiting(&model, "http://shop.example/", json!({"proxy": proxy.url()}));
    add_task(&workspace, "tunnel", "https://shop.example/");
    workspace.eval(&[]).exits(3);
    ["a", "tunnel"].iter().for_each(|id| assert_site_error(&workspace, id, "password in browser.proxy"));
}

#[test]
fn a_tunnel_carries_the_proxy_s_password_however_it_is_spelt() {
    let proxy = site(|_| html(403, ""));
    let address = format!("http://al%40ice:p@ss%2F%23%20w0rd@{}", proxy.url.split('/').nth(2).unwrap());
    let workspace = visiting(&giving_up(), "https://shop.example/", json!({"proxy": address}));
    workspace.eval(&[]).exits(3);
    // That of `al@ice:p@ss/# w0rd`.
    assert_eq!(header(&proxy.requests()[0], "proxy-authorization"), "Basic YWxAaWNlOnBAc3MvIyB3MHJk");
    assert_not_stored(&workspace, "w0rd");
    workspace.eval(&["--set", "browser.proxy=http://a:b#c@host"]).exits(2).logs("%23");
}
