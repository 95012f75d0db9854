//! The virtual clock stands while a site's server, which keeps the real time, answers.

use super::*;

/// `/slow/S/WORD` answers after S seconds, and `/drip` in two parts. It lets pages ask nobody else.
const SERVER: &str = r#"
import http.server, sys, time
class Handler(http.server.SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("content-security-policy", "connect-src 'self'")
        super().end_headers()
    def do_GET(self):
        kind, *rest = self.path[1:].split("/")
        if kind not in ("slow", "drip"):
            return super().do_GET()
        time.sleep(float(rest[0]) if rest else 0)
        self.send_response(200)
        self.end_headers()
        self.wfile.write((rest[1] if rest else "dr").encode())
        if kind == "drip":
            time.sleep(0.4)
            self.wfile.write(b"ip")
http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"#;

/// Runs a page whose button runs `script`, in which `note` adds a word and the time since the click.
fn play(steps: &'static [&'static str], script: &str) -> FakeModel {
    let model = follower(steps);
    let workspace = virtual_workspace(&model);
    workspace.write("server.py", SERVER);
    let page = format!(
        "<button>Go</button><p id=log></p><script>document.write(Math.random());
        const get = async (path) => (await fetch(path)).text();
        document.querySelector('button').onclick = () => {{
          const began = Date.now(), note = (word) => log.append(`${{word}}@${{Date.now() - began}} `);
          {script}
        }}</script>"
    );
    workspace.write("index.html", page);
    let server = json!({"command": ["python3", "server.py", "{port}"]});
    workspace.add_row(json!({"id": "a", "task_prompt": "Go.", "ground_truth": "done", "server": server}));
    workspace.run(&["eval", "--task-file", "tasks.jsonl", "--trust-task-code"]).exits(0);
    model
}

#[test]
fn answers_come_in_the_order_of_their_requests_and_before_any_later_timer() {
    let script = "setTimeout(note, 50, 'timer');
        get('/slow/0.8/first').then(note);
        const r = new XMLHttpRequest; r.open('GET', '/slow/0.4/second'); r.onload = () => note(r.response); r.send();
        get('/drip').then(note).then(() => get('/slow/0/next')).then(note);
        Object.assign(new Image, {src: '/slow/0.6/x', onerror: () => note('picture')});";
    let [model, again] = [(); 2].map(|()| play(&["Go"], script));
    assert_last_page_has(&model, "picture@0 first@16 second@16 drip@16 next@32 timer@50");
    let content = |model: &FakeModel| model.requests()[1].page().split_once("px below").unwrap().1.to_owned();
    assert_eq!(content(&model), content(&again));
}

#[test]
fn a_long_poll_does_not_hold_the_clock_for_ever() {
    let script = "(function poll() { get('/slow/600/never').then(poll) })(); setTimeout(note, 100, 'timer')";
    assert_last_page_has(&play(&["Go"], script), "timer@100");
}

#[test]
fn a_wait_is_patient_with_a_request_that_was_too_slow_for_its_action() {
    let model = play(&["Go", "60"], "get('/slow/14/late').then(note)");
    assert_last_page_has(&model, "late@");
}
