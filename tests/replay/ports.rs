//! A site's port is never a difference.

use std::net::TcpListener;

use super::*;

const SHOWS_ITS_ADDRESS: &str = "<script>document.write(location.href, ' on ', location.port)</script>";

/// Goes to another page of its site by the whole address.
fn visitor() -> FakeModel {
    FakeModel::start(|request| {
        let page = request.page();
        let start = page.lines().find_map(|line| line.strip_prefix("URL: ")).unwrap();
        let url = url::Url::parse(start).unwrap().join("other.html").unwrap();
        if request.turn() == 0 { act(json!({"action": "go_to_url", "url": url})) } else { terminate("K-1") }
    })
}

/// Another test may have taken it meanwhile, which serves as well.
fn take_recorded_port(workspace: &Workspace) -> std::io::Result<TcpListener> {
    let trace = workspace.trace("a");
    let url = trace.iter().find_map(|event| event["url"].as_str()).unwrap();
    TcpListener::bind(("127.0.0.1", url::Url::parse(url).unwrap().port().unwrap()))
}

#[test]
fn a_served_site_replays_whether_or_not_its_port_is_free() {
    let model = visitor();
    let workspace = workspace(&model, "virtual");
    workspace.add_task("a", "K-1", REVEAL);
    workspace.add_page("a", "other.html", SHOWS_ITS_ADDRESS);
    workspace.eval(&["--port", "0"]).exits(0);
    assert!(workspace.read("output/a/trace/trace.jsonl").contains("other.html on "));
    replay(&workspace, &[]).exits(0).prints("1 identical");
    let _taken = take_recorded_port(&workspace);
    replay(&workspace, &[]).exits(0).prints("1 identical");
}

#[test]
fn a_tasks_own_server_replays_once_its_commands_are_trusted() {
    let model = visitor();
    let workspace = workspace(&model, "virtual");
    workspace.write("set/index.html", REVEAL);
    workspace.write("set/other.html", SHOWS_ITS_ADDRESS);
    let server = json!({"command": ["python3", "-m", "http.server", "--bind", "127.0.0.1", "{port}"]});
    let check = json!({"command": ["test", "-f", "other.html"]});
    let row =
        json!({"id": "a", "task_prompt": "Go.", "url": "/index.html", "server": server, "check": check});
    workspace.write("set/tasks.jsonl", row.to_string());
    workspace.run(&["eval", "--task-file", "set/tasks.jsonl", TRUST]).exits(0);
    assert_eq!(workspace.result("a")["reward"], 1.0);

    workspace.run(&["replay"]).exits(2).logs("http.server").logs(TRUST);
    workspace.run(&["replay", TRUST]).exits(3).prints("not replayed").prints("--task-file");
    let trusted = || workspace.run(&["replay", "--task-file", "set/tasks.jsonl", TRUST]);
    trusted().exits(0).prints("1 identical");
    let _taken = take_recorded_port(&workspace);
    trusted().exits(0).prints("1 identical");
}
