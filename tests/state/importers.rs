//! `fetch miniwob` and `fetch webarena-infinity`, on small made-up copies. `scripts/check-benchmarks` runs the real ones.

use std::process::Command;

use super::*;
use crate::support::{Host, reply};

/// As much of MiniWoB++'s interface as the importer uses. Its time runs out at once, unless that is prevented.
const CORE: &str = "
var WOB_TASK_READY = true, WOB_DONE_GLOBAL = false, WOB_RAW_REWARD_GLOBAL = 0, WOB_REWARD_REASON = null;
Math.seedrandom = (seed) => (window.problem = seed);
var core = {
  clearTimer() {},
  getUtterance: () => ({utterance: query.textContent, fields: {secret: 'Right'}}),
  startEpisodeReal() {
    query.textContent = `Solve ${typeof problem} ${problem}.`;
    core.EP_TIMER = setTimeout(() => core.endEpisode(-1), 0);
  },
  endEpisode(reward) {
    if (core.EP_TIMER !== null) [core.EP_TIMER, WOB_DONE_GLOBAL, WOB_RAW_REWARD_GLOBAL] = [null, true, reward];
  },
};";
const PAGE: &str =
    "<script src=../core/core.js></script><div id=query></div><div id=sync-task-cover>START</div>
    <a href=#>Next page</a><button onclick='core.endEpisode(0.5)'>Near</button>
    <button onclick='core.endEpisode(-1)'>Far</button><a href=b.html>Away</a>";

fn pack(workspace: &Workspace, module: &str, archive: &str, folder: &str) {
    let mut python = Command::new("python3");
    assert!(
        python
            .args(["-m", module, "-c", archive, folder])
            .current_dir(workspace.root())
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn miniwob_becomes_rows_that_follow_its_protocol() {
    let model = FakeModel::start(|request| {
        let page = request.page();
        assert!(
            !page.contains("Solve") && !page.contains("START") && !request.text().contains("secret"),
            "{page}"
        );
        let label = ["Near", "Far", "Away"]
            .into_iter()
            .find(|it| page.contains(&format!("/{}.html", it.to_lowercase())));
        click(request, if request.turn() == 0 { "Next page" } else { label.unwrap() })
    });
    let workspace = Workspace::with_model(&model);
    workspace.write("miniwob/html/core/core.js", CORE);
    for name in ["near", "far", "away", "simon-says"] {
        workspace.write(&format!("miniwob/html/miniwob/{name}.html"), PAGE);
    }
    pack(&workspace, "zipfile", "miniwob.whl", "miniwob");
    for source in ["miniwob.whl", "miniwob/html"] {
        workspace.run(&["fetch", "miniwob", "--from", source, "--out", "."]).exits(0).prints("3 tasks");
    }
    workspace.eval(&["--repeats", "2", "--workers", "2"]).exits(0).prints("6 done");

    assert_eq!(check_of(&workspace, "near"), (true, 1.0, "The page's raw reward is 0.5.".into()));
    assert_eq!(check_of(&workspace, "far"), (false, 0.0, "The page's raw reward is -1.".into()));
    assert!(check_of(&workspace, "away").2.contains("left"));
    // NumPy's draws for the task seeds 28 and 14, which BrowserGym gives its first task.
    let prompts = ["away", "away/attempt-2"].map(|attempt| workspace.result(attempt)["task_prompt"].clone());
    assert_eq!(prompts, ["Solve number 42241.", "Solve number 117355."]);
    assert_eq!(workspace.result("near")["viewport"], json!({"width": 332, "height": 214}));
}

#[test]
fn a_wrong_source_is_refused_and_no_file_is_replaced() {
    let workspace = Workspace::new();
    let fetch =
        |benchmark, source| workspace.run(&["fetch", benchmark, "--from", source, "--out", "out"]).exits(2);
    workspace.write("page.html", "<html>Sign in");
    workspace.write("cut.whl", "PK\u{3}\u{4}");
    workspace.write("empty/README.md", "");
    fetch("miniwob", "page.html").logs("no folder, zip file");
    fetch("miniwob", "cut.whl").logs("cannot read cut.whl");
    fetch("miniwob", "absent").logs("cannot read absent");
    fetch("miniwob", "empty").logs("is not MiniWoB++");
    assert!(!workspace.exists("out"));

    workspace.write("html/core/core.js", CORE);
    workspace.write("html/miniwob/a.html", PAGE);
    pack(&workspace, "tarfile", "whole.tar", "html");
    let whole = std::fs::read(workspace.path("whole.tar")).unwrap();
    let end = whole.iter().rposition(|&byte| byte != 0).unwrap().next_multiple_of(512);
    workspace.write("cut.tar", &whole[..end]);
    fetch("miniwob", "cut.tar").logs("cut short");
    workspace.write("out/tasks.jsonl", "mine");
    fetch("miniwob", "html").logs("out/tasks.jsonl is not the file");
    assert!(workspace.read("out/tasks.jsonl") == "mine" && !workspace.exists("out/websites"));
}

#[test]
fn a_downloaded_wheel_must_have_its_hash() {
    let index = Host::start(|request, _| match request {
        _ if request.contains("/simple/miniwob/") => reply(302, "location: /moved/miniwob/", ""),
        _ if request.contains("/moved/miniwob/ ") => {
            reply(200, "x: y", r#"<a href="../miniwob-1.1.0-py3-none-any.whl#sha256=0">"#)
        }
        _ => reply(200, "x: y", "PK"),
    });
    let workspace = Workspace::new();
    let mut fetch = workspace.command(&["fetch", "miniwob"]);
    fetch.env("PIP_INDEX_URL", format!("{}/simple/", index.url()));
    Running::start(fetch).finish().exits(1).logs("wrong hash");
    assert!(index.seen()[2].starts_with("GET /moved/miniwob-1.1.0-py3-none-any.whl "), "{:?}", index.seen());
}

const APP_SERVER: &str = r#"
import http.server
state = None
class AppHandler(http.server.SimpleHTTPRequestHandler):
    def do_PUT(self):
        global state
        state = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(204)
        self.end_headers()
    def do_GET(self):
        if self.path != "/api/state":
            return super().do_GET()
        self.send_response(200 if state else 404)
        self.end_headers()
        self.wfile.write(state or b"")
if __name__ == "__main__":
    raise SystemExit("This would listen on every interface.")
"#;
const APP_SCRIPT: &str = "const save = (theme) => fetch('/api/state', {method: 'PUT', body: JSON.stringify({theme})});
    save('Light');
    const paths = ['api/state', 'real-tasks/dark.py', 'real-tasks.json', 'sanity_check.py', 'js/', '../apps/mail/server.py'];
    Promise.all(paths.map(async (path) => (await fetch(path)).status)).then((all) => document.body.append(all));";
/// The little of `requests` that verifiers use, so that the test needs no package.
const REQUESTS: &str = "
import json, types, urllib.request
def get(url, timeout=None):
    body = urllib.request.urlopen(url).read()
    return types.SimpleNamespace(status_code=200, json=lambda: json.loads(body))
";

fn add_checkout(workspace: &Workspace) {
    let write = |name: &str, text: &str| workspace.write(&format!("repo-main/apps/mail/{name}"), text);
    let tests = [("dark", "theme == 'Dark'"), ("light", "theme == 'Light'"), ("broken", "theme.missing")];
    for (id, test) in tests {
        let state = "theme = requests.get(f'{url}/api/state').json()['theme']";
        let verifier =
            format!("import requests\ndef verify(url):\n    {state}\n    return {test}, f'It is {{theme}}.'");
        write(&format!("real-tasks/{id}.py"), &verifier);
    }
    let listed = |(id, _)| json!({"id": id, "difficulty": "easy", "instruction": id, "verify": format!("real-tasks/{id}.py")});
    write("real-tasks.json", &json!(tests.map(listed)).to_string());
    write("server.py", APP_SERVER);
    write("sanity_check.py", "# The solutions");
    write("js/app.js", APP_SCRIPT);
    write("index.html", "<button onclick=\"save('Dark')\">Dark</button><script src=js/app.js></script>");
    workspace.write("repo-main/apps/user-manuals/mail.md", "No app.");
}

fn with_requests(workspace: &Workspace, source: &str, arguments: &[&str]) -> Finished {
    workspace.write("packages/requests.py", source);
    let mut command = workspace.command(arguments);
    command.env("PYTHONPATH", workspace.path("packages"));
    Running::start(command).finish()
}

#[test]
fn webarena_infinity_runs_on_its_own_server_and_verifiers_without_its_free_points() {
    let model = clicker("Dark", 1);
    let workspace = Workspace::with_model(&model);
    add_checkout(&workspace);
    pack(&workspace, "tarfile", "repo.tar.gz", "repo-main");
    let run = |arguments: &[&str]| with_requests(&workspace, REQUESTS, arguments);
    let fetched = run(&["fetch", "webarena-infinity", "--from", "repo.tar.gz", "--out", "set"]).exits(0);
    fetched.prints("nothing is done:\n  mail.light\n").prints("2 tasks").prints(TRUST);
    run(&["fetch", "webarena-infinity", "--from", "repo-main", "--keep-free-points"])
        .exits(0)
        .prints("3 tasks");

    run(&["eval", "--task-file", "set/tasks.jsonl", "--filter", "domain=mail", TRUST]).exits(3);
    assert_eq!(check_of(&workspace, "mail.dark"), (true, 1.0, "It is Dark.".into()));
    assert_error(&workspace, "mail.broken", "check", "AttributeError");
    assert!(model.requests()[0].page().contains("404,404,404,404,404,404"), "{}", model.requests()[0].page());
}

#[test]
fn a_missing_python_or_requests_is_named_before_anything_is_written() {
    let workspace = Workspace::new();
    add_checkout(&workspace);
    let fetch = ["fetch", "webarena-infinity", "--from", "repo-main"];
    with_requests(&workspace, "raise ImportError", &fetch).exits(2).logs("pip install requests");
    let mut without_python = workspace.command(&fetch);
    without_python.env("PATH", workspace.path("packages"));
    Running::start(without_python).finish().exits(2).logs("no working python3");

    std::fs::remove_file(workspace.path("repo-main/apps/mail/real-tasks/dark.py")).unwrap();
    with_requests(&workspace, REQUESTS, &fetch).exits(2).logs("the app mail lacks real-tasks/dark.py");
    assert!(!workspace.exists("benchmark_data"));
}
