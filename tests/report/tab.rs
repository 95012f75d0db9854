//! A tab of real Chromium, driven as a reader would drive it: by mouse and keys.
//!
//! The product's own browser never opens a file from disk, so this speaks the DevTools protocol itself.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::{Pid, geteuid};
use serde_json::{Value, json};
use tempfile::TempDir;
use url::Url;

use crate::support::PATIENCE;

const BROWSERS: [&str; 8] = [
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];
const FLAGS: [&str; 8] = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND",
];
/// Chromium reads commands from descriptor 3, and writes to 4.
const WITH_PIPES: &str = r#"exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#;
/// Shorter than [`PATIENCE`], so that a failure can still say what the page showed.
const PAGE_PATIENCE_MS: u32 = 60_000;

pub struct Tab {
    browser: Child,
    messages: Receiver<Value>,
    events: Vec<Value>,
    session: Option<Value>,
    calls: u64,
    _profile: TempDir,
}

impl Tab {
    pub fn open(page: &Path) -> Self {
        let mut tab = Self::start();
        let target = tab.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let mut attached = tab.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}));
        tab.session = Some(attached["sessionId"].take());
        for domain in ["Page", "Runtime", "Network", "Log"] {
            tab.call(&format!("{domain}.enable"), json!({}));
        }
        tab.resize(1280);
        tab.load(page);
        tab
    }

    fn start() -> Self {
        let executable = BROWSERS.iter().find_map(|name| which::which(name).ok());
        let profile = TempDir::with_prefix("webforge-test-").unwrap();
        let mut browser = Command::new("sh")
            .args(["-c", WITH_PIPES, "sh"])
            .arg(executable.expect("this test needs Chromium"))
            .args(FLAGS)
            .args(geteuid().is_root().then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .process_group(0)
            .spawn()
            .unwrap();
        let (sender, messages) = mpsc::channel();
        let lines = BufReader::new(browser.stdout.take().unwrap()).split(0).map_while(Result::ok);
        std::thread::spawn(move || {
            lines.map_while(|line| serde_json::from_slice(&line).ok()).try_for_each(|each| sender.send(each))
        });
        Self { browser, messages, events: Vec::new(), session: None, calls: 0, _profile: profile }
    }

    fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.messages.recv_timeout(PATIENCE).expect("Chromium is silent");
            if is_wanted(&message) {
                return message;
            }
            self.events.push(message);
        }
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let id = self.calls;
        let mut command = json!({"id": id, "method": method, "params": params});
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        self.browser.stdin.as_mut().unwrap().write_all(format!("{command}\0").as_bytes()).unwrap();
        let mut reply = self.receive(|message| message["id"] == id);
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    pub fn load(&mut self, page: &Path) {
        self.navigate(Url::from_file_path(page).unwrap().as_str());
    }

    /// Opens the present address afresh, as one who was sent it would.
    pub fn reopen(&mut self) {
        let address = self.eval("location.href");
        self.navigate("about:blank");
        self.navigate(address.as_str().unwrap());
    }

    /// Opens the page afresh, with these keys after `#`.
    pub fn open_at(&mut self, keys: &str) {
        let page = self.eval("location.href.split('#')[0]");
        self.navigate("about:blank");
        self.navigate(&format!("{}#{keys}", page.as_str().unwrap()));
    }

    pub fn back(&mut self) {
        self.eval("new Promise((done) => (addEventListener('hashchange', () => done()), history.back()))");
    }

    /// The script runs before those of every page that is opened from now on.
    pub fn prepare_pages(&mut self, script: &str) {
        self.call("Page.addScriptToEvaluateOnNewDocument", json!({"source": script}));
    }

    /// Clicks as [`Self::click`] does, and gives the name and the text of the file that this saves.
    pub fn download(&mut self, selector: &str, text: &str) -> (String, String) {
        let folder = TempDir::with_prefix("webforge-test-").unwrap();
        let behaviour = json!({"behavior": "allow", "downloadPath": folder.path(), "eventsEnabled": true});
        self.call("Browser.setDownloadBehavior", behaviour);
        let earlier = self.events.len();
        self.click(selector, text);
        let is_saved = |event: &Value| {
            event["method"] == "Browser.downloadProgress" && event["params"]["state"] == "completed"
        };
        if !self.events[earlier..].iter().any(is_saved) {
            self.receive(is_saved);
        }
        let file = std::fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap();
        (file.file_name().into_string().unwrap(), std::fs::read_to_string(file.path()).unwrap())
    }

    fn navigate(&mut self, url: &str) {
        self.call("Page.setLifecycleEventsEnabled", json!({"enabled": true}));
        let loader = self.call("Page.navigate", json!({"url": url}))["loaderId"].take();
        let is_loaded =
            |event: &Value| event["params"]["name"] == "load" && event["params"]["loaderId"] == loader;
        if !self.events.iter().any(is_loaded) {
            self.receive(is_loaded);
        }
    }

    pub fn resize(&mut self, width: u32) {
        let metrics = json!({"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    pub fn prefer(&mut self, scheme: &str) {
        let features = json!([{"name": "prefers-color-scheme", "value": scheme}]);
        self.call("Emulation.setEmulatedMedia", json!({"features": features}));
    }

    /// In the expression, `all(selector)` gives an array of elements.
    #[track_caller]
    pub fn eval(&mut self, expression: &str) -> Value {
        let expression = format!("(async (all) => ({expression}))((s) => [...document.querySelectorAll(s)])");
        let params = json!({"expression": expression, "awaitPromise": true, "returnByValue": true});
        let mut reply = self.call("Runtime.evaluate", params);
        assert!(reply["exceptionDetails"].is_null(), "{}", reply["exceptionDetails"]["exception"]);
        reply["result"]["value"].take()
    }

    /// Gives the expression's value once that is truthy.
    #[track_caller]
    pub fn wait_for(&mut self, expression: &str) -> Value {
        let complaint = Value::from(format!("never true: {expression}\n"));
        self.eval(&format!(
            "(async (end) => {{
                while (!({expression})) {{
                    if (Date.now() > end) throw {complaint} + document.body.innerText;
                    await new Promise(requestAnimationFrame);
                }}
                return {expression};
            }})(Date.now() + {PAGE_PATIENCE_MS})"
        ))
    }

    /// Waits until one of these elements shows the text.
    #[track_caller]
    pub fn shows(&mut self, selector: &str, text: &str) {
        self.wait_for(&format!("Boolean({})", find(selector, text)));
    }

    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let texts = self.eval(&format!("all({}).map((node) => node.textContent)", json!(selector)));
        serde_json::from_value(texts).unwrap()
    }

    /// The edge of the element that each line of its text touches.
    pub fn line_sides(&mut self, selector: &str) -> Vec<String> {
        let sides = self.eval(&format!(
            "((node, text) => {{
                text.selectNodeContents(node);
                const pieces = [...text.getClientRects()].filter((piece) => piece.width > 0);
                const isAtLeft = (piece) => piece.left < node.getBoundingClientRect().left + 1;
                const lines = [...Map.groupBy(pieces, (piece) => Math.round(piece.top)).values()];
                return lines.map((line) => (line.some(isAtLeft) ? 'left' : 'right'));
            }})(all({})[0], new Range())",
            json!(selector)
        ));
        serde_json::from_value(sides).unwrap()
    }

    /// The middle of the first of these elements that shows the text.
    #[track_caller]
    pub fn click(&mut self, selector: &str, text: &str) {
        self.shows(selector, text);
        let place = self.eval(&format!(
            "((node) => (node.scrollIntoView({{block: 'center'}}), node.getClientRects()[0].toJSON()))({})",
            find(selector, text)
        ));
        let middle =
            |start: &str, size: &str| place[start].as_f64().unwrap() + place[size].as_f64().unwrap() / 2.0;
        let (x, y) = (middle("x", "width"), middle("y", "height"));
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// A character, or a key's name. A capital is typed with Shift.
    pub fn press(&mut self, key: &str) {
        const SHIFT: u8 = 8;
        let text = if key.chars().count() == 1 { key } else { "" };
        let modifiers = if text.contains(char::is_uppercase) { SHIFT } else { 0 };
        let down = json!({"type": "keyDown", "key": key, "text": text, "modifiers": modifiers});
        self.call("Input.dispatchKeyEvent", down);
        self.call("Input.dispatchKeyEvent", json!({"type": "keyUp", "key": key}));
    }

    /// Without Shift, and so fast that nothing can load between them.
    pub fn press_at_once(&mut self, keys: &[&str]) {
        self.eval(&format!(
            "{}.forEach((key) => dispatchEvent(new KeyboardEvent('keydown', {{key}})))",
            json!(keys)
        ));
    }

    pub fn type_text(&mut self, text: &str) {
        text.chars().for_each(|key| self.press(&key.to_string()));
    }

    /// In the list with this label, the first option that starts with the text.
    #[track_caller]
    pub fn choose(&mut self, label: &str, text: &str) {
        let list = json!(format!("select[aria-label='{label}']"));
        self.wait_for(&format!("all({list}).length"));
        self.eval(&format!(
            "((list) => {{
                list.value = [...list.options].find((option) => option.text.startsWith({})).value;
                list.dispatchEvent(new Event('change'));
            }})(all({list})[0])",
            json!(text)
        ));
    }

    fn params_of(&mut self, method: &str) -> Vec<Value> {
        // Its reply comes after all events so far.
        self.eval("0");
        self.events.iter().filter(|event| event["method"] == method).map(|e| e["params"].clone()).collect()
    }

    /// Every address asked for so far.
    pub fn requests(&mut self) -> Vec<String> {
        let sent = self.params_of("Network.requestWillBeSent");
        let urls = sent.iter().map(|each| each["request"]["url"].as_str().unwrap().to_owned());
        urls.filter(|url| !url.starts_with("data:")).collect()
    }

    /// No script threw, no file was missing, nothing was blocked, and nothing came from the network.
    #[track_caller]
    pub fn assert_clean(&mut self) {
        let faults = [self.params_of("Runtime.exceptionThrown"), self.params_of("Log.entryAdded")].concat();
        let faults: Vec<_> = faults.iter().filter(|each| each["entry"]["level"] != "verbose").collect();
        assert!(faults.is_empty(), "{faults:#?}");
        let requests = self.requests();
        assert!(requests.iter().all(|url| url.starts_with("file:")), "{requests:#?}");
    }
}

fn find(selector: &str, text: &str) -> String {
    format!("all({}).find((node) => node.innerText.includes({}))", json!(selector), json!(text))
}

impl Drop for Tab {
    fn drop(&mut self) {
        let _ = killpg(Pid::from_raw(self.browser.id().cast_signed()), Signal::SIGKILL);
        let _ = self.browser.wait();
    }
}
