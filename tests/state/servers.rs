//! A task's own server.

use std::io::Read;
use std::sync::Barrier;

use nix::sys::signal::Signal;

use super::*;
use crate::support::PATIENCE;

/// It counts saves, each of which takes a while, and otherwise serves its folder. Its page awaits none.
const SERVER: &str = r#"
import http.server, os, sys, time
saves = 0
class Handler(http.server.SimpleHTTPRequestHandler):
    def do_POST(self):
        global saves
        if self.path == "/crash":
            print("Out of memory", file=sys.stderr)
            os._exit(9)
        time.sleep(600 if self.path == "/never" else 0.5)
        saves += 1
        self.send_response(204)
        self.end_headers()
    def do_GET(self):
        if self.path not in ("/saves", "/events"):
            return super().do_GET()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(str(saves).encode())
        time.sleep(600 if self.path == "/events" else 0)
time.sleep(0.3)
print("Seed", sys.argv[2])
http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"#;
const PAGE: &str = "<script>fetch('/events'); const post = (path) => fetch(path, {method: 'POST'})</script>
    <button onclick=\"post('/save')\">Save</button><button onclick=\"post('/crash')\">Crash</button>
    <button onclick=\"post('/never')\">Stall</button><button onclick=\"navigator.sendBeacon('/save'); location = '/saves'\">Leave</button>
    <a href=tasks.jsonl>Tasks</a>";
const CHECK: &str = "import sys, urllib.request as web; saves = web.urlopen(sys.argv[1]).read(); print(int(saves)); sys.exit(saves != b'1')";
/// Settling then gives up on a save long before it arrives.
const IMPATIENT: [&str; 2] = ["--set", "browser.settle_max_ms=50"];

fn workspace(model: &FakeModel) -> Workspace {
    let workspace = Workspace::with_model(model);
    workspace.write("server.py", SERVER);
    workspace.write("index.html", PAGE);
    workspace.add_row(json!({
        "id": "a", "task_prompt": "Save once.",
        "server": {"command": ["python3", "server.py", "{port}", "{seed}"]},
        "check": {"command": ["python3", "-c", CHECK, "{url}/saves"]},
    }));
    workspace
}

fn eval(workspace: &Workspace, flags: &[&str]) -> Finished {
    workspace.run(&[&["eval", "--task-file", "tasks.jsonl", TRUST], flags].concat())
}

#[test]
fn four_attempts_at_once_each_have_a_server_and_the_check_waits_for_their_saves() {
    let all_are_open = Barrier::new(4);
    let model = FakeModel::start(move |request| {
        all_are_open.wait();
        if request.turn() == 0 { click(request, "Save") } else { terminate("") }
    });
    let workspace = workspace(&model);
    eval(&workspace, &[&["--repeats", "4", "--workers", "4"], &IMPATIENT[..]].concat()).exits(0);
    for (seed, attempt) in ["a", "a/attempt-2", "a/attempt-3", "a/attempt-4"].into_iter().enumerate() {
        assert_eq!(check_of(&workspace, attempt), (true, 1.0, "1".into()));
        let log = workspace.read(&format!("output/{attempt}/server.log"));
        assert!(log.contains(&format!("Seed {seed}\n")) && log.matches("POST /save").count() == 1, "{log}");
    }
}

#[test]
fn the_check_waits_for_a_save_whose_page_has_gone() {
    let model = clicker("Leave", 1);
    let workspace = workspace(&model);
    workspace.write("server.py", SERVER.replace("else 0.5", "else 2"));
    eval(&workspace, &[]).exits(0);
    assert!(check_of(&workspace, "a").0);
}

#[test]
fn a_page_loads_its_script_though_the_server_s_has_the_same_name() {
    let model = clicker("Add", 0);
    let workspace = Workspace::with_model(&model);
    let serve = "exec python3 -m http.server --bind 127.0.0.1 --directory public $1";
    add_task(
        &workspace,
        "a",
        json!({"server": {"command": ["sh", "app.js", "{port}"]}, "check": page("return window.loaded")}),
    );
    workspace.write("app.js", serve);
    workspace.write("public/app.js", "window.loaded = true");
    workspace.write("public/index.html", "<script src=app.js></script>");
    eval(&workspace, &[]).exits(0);
    assert!(check_of(&workspace, "a").0);
}

#[test]
fn a_save_that_is_never_answered_is_the_site_s_error() {
    let model = clicker("Stall", 1);
    let workspace = workspace(&model);
    // The check's own limit also binds the server's start, so that is given one that it cannot miss.
    eval(&workspace, &[&["--set", "pipeline.task_code_timeout_seconds=15"], &IMPATIENT[..]].concat())
        .exits(3);
    assert_error(&workspace, "a", "site", "/never in 15 s");
}

#[test]
fn a_server_that_dies_or_never_answers_is_a_site_error_with_its_last_words() {
    let model = clicker("Crash", 1);
    let workspace = workspace(&model);
    let server = |script| json!({"server": {"command": ["sh", "-c", script]}, "check": page("return true")});
    add_task(&workspace, "ends", server("echo 'No module named flask' >&2; exit 1"));
    eval(&workspace, &[]).exits(3);
    assert_error(&workspace, "a", "site", "the task's server");
    assert!(workspace.read("output/a/server.log").contains("Out of memory"));
    assert_error(&workspace, "ends", "site", "exit status: 1. It last printed: No module named flask");

    add_task(&workspace, "deaf", server("sleep 600"));
    eval(&workspace, &["--task-id", "ends"]).exits(3);
    assert!(workspace.exists("output/ends/earlier/1/server.log"));
    eval(&workspace, &["--task-id", "deaf", "--set", "pipeline.task_code_timeout_seconds=0.2"]).exits(3);
    assert_error(&workspace, "deaf", "site", "did not answer in 0.2 s");
}

#[test]
fn the_agent_stays_on_the_server_s_pages() {
    let other = crate::support::Host::start(|_, _| crate::support::reply(200, "x: y", "Other"));
    let addresses =
        [other.url(), "/server.py".into(), "/config.yaml".into(), "/notes.txt".into(), "/output/".into()];
    let model = FakeModel::start(move |request| {
        assert!(
            request.results().iter().all(|result| result.starts_with("Error")),
            "{:?}",
            request.results()
        );
        match addresses.get(request.turn()) {
            Some(url) => act(json!({"action": "go_to_url", "url": url})),
            None if request.turn() == addresses.len() => click(request, "Tasks"),
            None => terminate(""),
        }
    });
    let workspace = workspace(&model);
    workspace.write("notes.txt", "Press Save.");
    eval(&workspace, &[]).exits(0);
    assert_eq!((model.requests().len(), other.seen().len()), (7, 0));
}

/// The server's child holds a pipe open, whose end shows that all of its processes are gone.
#[test]
fn a_server_dies_with_its_attempt_and_after_a_kill() {
    for is_killed in [false, true] {
        let model =
            FakeModel::start(
                |request| if request.text().contains("<b>") { Reply::hang() } else { terminate("") },
            );
        let workspace = Workspace::with_model(&model);
        let script = "(trap '' TERM; sleep 600 > alive) & exec python3 -m http.server --bind 127.0.0.1 $0";
        let id = if is_killed { "b" } else { "a" };
        add_task(&workspace, id, json!({"server": {"command": ["sh", "-c", script, "{port}"]}}));
        add_task(&workspace, if is_killed { "a" } else { "b" }, json!({}));
        let pipe = workspace.path("alive");
        nix::unistd::mkfifo(&pipe, nix::sys::stat::Mode::S_IRWXU).unwrap();
        let (tell, hear) = std::sync::mpsc::channel();
        std::thread::spawn(move || {
            tell.send(std::fs::File::open(pipe).unwrap().read_to_end(&mut Vec::new()))
        });
        let running = Running::start(workspace.eval_command(&[TRUST]));
        model.wait_until(|requests| requests.iter().any(|request| request.text().contains("<b>")));
        if is_killed {
            running.signal(Signal::SIGKILL);
        }
        hear.recv_timeout(PATIENCE).unwrap().unwrap();
    }
}
