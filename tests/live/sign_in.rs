//! `storage_state`.

use super::*;

const SESSION: &str = "madeup-5d41402abc4b2a76";
const TOKEN: &str = "madeup-9f86d081884c7d65";

/// Shows the cookies that it gets and what is in local storage, and then signs the visitor out.
pub fn telltale() -> FakeModel {
    site(|request| {
        let script =
            "document.write(`${localStorage.login}, ${history.length} entries`); localStorage.clear()";
        html(200, &format!("Cookies: {}.<p><script>{script}</script>", header(request, "cookie")))
            .header("set-cookie", "name=; max-age=0")
    })
}

pub fn state(site: &FakeModel, name: &str) -> Value {
    let cookie = |name: &str, value: &str| {
        json!({"name": name, "value": value, "domain": "127.0.0.1", "path": "/", "expires": -1,
            "httpOnly": true, "secure": false, "sameSite": "None"})
    };
    let login = json!({"user": name, "accessToken": TOKEN}).to_string();
    let origin =
        |origin: &str| json!({"origin": origin, "localStorage": [{"name": "login", "value": login}]});
    let own = url::Url::parse(&site.url).unwrap().origin().ascii_serialization();
    json!({"cookies": [cookie("name", name), cookie("sid", SESSION)], "origins": [origin("https://other.example"), origin(&own)]})
}

#[test]
fn every_attempt_starts_signed_in_and_no_credential_is_kept() {
    let (web, model) = (telltale(), clicking(&[]));
    let workspace = visiting(&model, &web.url, json!({"storage_state": "state.json"}));
    add_task(&workspace, "b", &web.url);
    workspace.write("state.json", format!("\u{feff}{:#}", state(&web, "Ada")));
    workspace.eval(&[]).exits(0);
    for id in ["a", "b"] {
        assert_told(&workspace, id, &["name=Ada", "\"user\":\"Ada\"", "2 entries"]);
    }
    assert_eq!(web.requests().iter().filter(|it| header(it, "cookie").contains(SESSION)).count(), 2);
    for secret in [SESSION, TOKEN] {
        assert_not_stored(&workspace, secret);
        assert!(model.requests().iter().all(|request| !request.text().contains(secret)));
    }
}

#[test]
fn a_row_has_its_own_unless_the_config_has_one() {
    let (web, model) = (telltale(), clicking(&[]));
    let workspace = Workspace::with_model(&model);
    let row = |id: &str, state: Value| json!({"id": id, "task_prompt": "Look.", "url": web.url, "storage_state": state});
    let mut inline = state(&web, "Bo");
    inline["cookies"][1]["value"] = "short1".into();
    let rows = [row("file", json!("auth/ada.json")), row("inline", inline), row("none", Value::Null)];
    workspace.write("data/tasks.jsonl", rows.map(|row| format!("{row}\n")).concat());
    workspace.write("data/auth/ada.json", state(&web, "Ada").to_string());
    workspace.write("cy.json", state(&web, "Cy").to_string());
    let eval =
        |flags: &[&str]| workspace.run(&[&["eval", "--task-file", "data/tasks.jsonl"], flags].concat());
    eval(&[]).exits(0);
    assert_told(&workspace, "file", &["name=Ada"]);
    assert_told(&workspace, "inline", &["name=Bo"]);
    assert_told(&workspace, "none", &["Cookies: ."]);
    workspace.run(&["report", "--task-file", "data/tasks.jsonl"]).exits(0);
    assert_not_stored(&workspace, "httpOnly");

    eval(&["--set", "browser.storage_state=cy.json"]).exits(2).logs("browser.storage_state");
    std::fs::remove_dir_all(workspace.path("output")).unwrap();
    eval(&["--set", "browser.storage_state=cy.json"]).exits(0);
    ["file", "inline", "none"].iter().for_each(|id| assert_told(&workspace, id, &["name=Cy"]));
}

#[test]
fn a_state_that_would_not_sign_in_is_refused_unquoted() {
    let model = clicking(&[]);
    let workspace = visiting(&model, "http://localhost:9/", json!({"storage_state": "state.json"}));
    workspace.eval(&[]).exits(2).logs("state.json does not exist");
    let cookie = json!({"name": "sid", "value": SESSION, "domain": "localhost", "expires": 1000});
    for (state, cause) in [
        (format!("sid={SESSION}"), "not JSON"),
        (json!([cookie]).to_string(), "no `cookies`"),
        (json!({"cookies": [SESSION]}).to_string(), "cookies[0]"),
        (json!({"cookies": [{"name": "sid", "value": SESSION}]}).to_string(), "`domain`"),
        (json!({"cookies": [cookie]}).to_string(), "expired"),
        (json!({"origins": [{"origin": "http://localhost:9", "indexedDB": [{}]}]}).to_string(), "IndexedDB"),
    ] {
        workspace.write("state.json", state);
        assert!(!workspace.eval(&[]).exits(2).logs(cause).stderr.contains(SESSION));
    }
    assert!(!workspace.exists("output"));
}

#[test]
fn a_state_needs_no_cookies_and_hides_nothing_that_a_task_is_about() {
    let (web, model) = (telltale(), clicking(&[]));
    let (workspace, mut state) = (Workspace::with_model(&model), state(&web, "Ada"));
    state["cookies"] = json!([]);
    let row = |id: &str, state: Value| json!({"id": id, "task_prompt": "Look.", "url": web.url, "ground_truth": TOKEN, "storage_state": state});
    workspace.add_row(row("a", state.to_string().into()));
    workspace.eval(&[]).exits(0);
    assert_told(&workspace, "a", &[TOKEN]);

    workspace.add_row(row("b", json!([{"name": "sid", "value": SESSION}])));
    assert!(!workspace.eval(&[]).exits(2).logs("a row's storage_state").stderr.contains(SESSION));
}
