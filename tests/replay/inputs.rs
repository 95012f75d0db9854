//! Runs that cannot be replayed, or trusted.

use super::*;

fn released_run() -> Workspace {
    let workspace = Workspace::new();
    workspace.copy_in("tests/fixtures/format-1", ".");
    workspace
}

#[test]
fn a_released_folder_opens_and_what_cannot_be_replayed_is_named() {
    let workspace = released_run();
    workspace.write("config.yaml", "llm: [broken");
    workspace.run(&["replay"]).exits(2).logs("--website-dir is missing").logs("no copy of its sites");
    replay(&workspace, &["--set", "browser.clock=virtual"]).exits(2).logs("takes this setting from the run");
    replay(&workspace, &["--set", "browser.executable=/no/browser"]).logs("/no/browser");

    std::fs::remove_dir_all(workspace.path("output/buy/attempt-2/trace")).unwrap();
    replay(&workspace, &[])
        .exits(0)
        .prints("not replayed  buy, attempt 2: no trace was kept")
        .prints("not replayed  broken, attempt 1: it ended in an infrastructure error")
        .prints("used the real clock");
    replay(&workspace, &["--task-id", "broken"]).exits(1).prints("Nothing could be replayed.");

    edit_json(&workspace, "output/run.json", |it| it["settings"]["agent"]["type"] = "command".into());
    workspace.run(&["replay"]).exits(1).prints("the actions of a command agent are not recorded");
}

#[test]
fn neither_a_live_site_nor_another_harness_is_replayed() {
    let model = FakeModel::start(|_| terminate("K-1"));
    let workspace = workspace(&model, "real");
    workspace.run(&["run", "--task", "Look.", "--out-dir", "live"]).exits(0);
    workspace.run(&["replay", "live"]).exits(1).prints("it ran on a live site");

    workspace.write("theirs/a/result.json", json!({"answer": "1", "task_prompt": "Count."}).to_string());
    workspace.run(&["replay", "theirs"]).exits(1).prints("a, attempt 1: another harness ran it");
}

#[test]
fn a_runs_settings_reach_nothing_on_this_machine_unless_the_user_repeats_them() {
    let (model, neighbour) = (revealer(), FakeModel::start(|_| Reply::text("")));
    let workspace = workspace(&model, "real");
    let origin = neighbour.url.trim_end_matches("/v1");
    workspace.add_task("a", "K-1", &format!("{REVEAL}<img src={origin}/picture>"));
    workspace.eval(&[]).exits(0);
    edit_json(&workspace, "output/run.json", |it| {
        it["settings"]["agent"]["type"] = "webvoyager".into();
        it["settings"]["agent"]["search_url"] = origin.into();
        let powers = json!({
            "allow": [origin], "network": "open", "headless": false, "storage_state": "missing.json",
            "args": ["--no-such-switch"], "executable": "/no/browser",
        });
        it["settings"]["browser"].as_object_mut().unwrap().extend(powers.as_object().unwrap().clone());
    });
    let done = replay(&workspace, &[]).exits(0);
    for key in ["allow", "network", "headless", "storage_state", "args", "search_url"] {
        assert!(done.stderr.contains(&format!(".{key}=")), "{key}: {}", done.stderr);
    }
    assert!(neighbour.requests().is_empty());

    let done = replay(&workspace, &["--set", &format!("browser.allow=[\"{origin}\"]")]).exits(0);
    assert!(!neighbour.requests().is_empty() && !done.stderr.contains("browser.allow="), "{}", done.stderr);

    edit_json(&workspace, "output/run.json", |it| it["settings"]["browser"]["user_agent"] = "${HOME}".into());
    replay(&workspace, &[]).exits(2).logs("the settings in run.json cannot be used");
}

#[test]
fn a_browser_that_dies_is_no_difference_of_the_run() {
    let model = revealer();
    let workspace = workspace(&model, "virtual");
    // The server ends the browser that the replay starts, once the script below has noted its id.
    let server = "import http.server as web, os, signal, sys
class Handler(web.SimpleHTTPRequestHandler):
    def do_GET(self):
        if os.path.exists('browser.pid'):
            os.kill(int(open('browser.pid').read()), signal.SIGKILL)
        super().do_GET()
web.HTTPServer(('127.0.0.1', int(sys.argv[1])), Handler).serve_forever()";
    workspace.write("index.html", REVEAL);
    let server = json!({"command": ["python3", "-c", server, "{port}"]});
    workspace.add_row(json!({"id": "a", "task_prompt": "Go.", "url": "/index.html", "server": server}));
    workspace.run(&["eval", "--task-file", "tasks.jsonl", TRUST]).exits(0);

    let (pid_file, chromium) = (workspace.path("browser.pid"), crate::support::full_chromium());
    workspace.write("browser", format!("#!/bin/sh\necho $$ >{pid_file:?}\nexec {chromium:?} \"$@\"\n"));
    let mode = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(workspace.path("browser"), mode).unwrap();
    let browser = format!("browser.executable={}", workspace.path("browser").display());
    workspace.run(&["replay", TRUST, "--set", &browser]).exits(3).prints("0 different, 1 not replayed");
}
