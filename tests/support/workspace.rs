//! A scratch folder in which the binary runs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::FakeModel;

/// How long a test waits for an event before it fails rather than hangs.
pub const PATIENCE: Duration = Duration::from_secs(240);

const EVAL: [&str; 5] = ["eval", "--task-file", "tasks.jsonl", "--website-dir", "websites"];

pub struct Workspace {
    dir: TempDir,
}

impl Workspace {
    pub fn new() -> Self {
        Self { dir: TempDir::with_prefix("webforge-test-").unwrap() }
    }

    /// With a config for the `simple` agent on `model`, which retries without waiting.
    pub fn with_model(model: &FakeModel) -> Self {
        let workspace = Self::new();
        let agent = json!({"type": "simple", "llm_retry_count": 3, "llm_retry_wait_seconds": 0.01});
        workspace.configure(json!({"llm": model.section(), "agent": agent}));
        workspace
    }

    pub fn root(&self) -> &Path {
        self.dir.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn exists(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    /// Copies a folder of the project, such as a fixture, to `name`.
    pub fn copy_in(&self, project_dir: &str, name: &str) {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(project_dir);
        for entry in walkdir::WalkDir::new(&source).into_iter().map(Result::unwrap) {
            if entry.file_type().is_file() {
                let inner = entry.path().strip_prefix(&source).unwrap();
                self.write(&format!("{name}/{}", inner.display()), fs::read(entry.path()).unwrap());
            }
        }
    }

    /// Merges `{section: {key: value}}` into `config.yaml`.
    pub fn configure(&self, sections: Value) {
        let mut config = if self.exists("config.yaml") { self.json("config.yaml") } else { json!({}) };
        for (section, values) in sections.as_object().unwrap() {
            for (key, value) in values.as_object().unwrap() {
                config[section][key] = value.clone();
            }
        }
        self.write("config.yaml", config.to_string());
    }

    /// Appends a row to `tasks.jsonl`.
    pub fn add_row(&self, row: Value) {
        let rows = if self.exists("tasks.jsonl") { self.read("tasks.jsonl") } else { String::new() };
        self.write("tasks.jsonl", format!("{rows}{row}\n"));
    }

    /// Adds a task whose prompt is `Do task <id>.` and whose start page has this body.
    pub fn add_task(&self, id: &str, truth: &str, body: &str) {
        self.add_row(json!({
            "id": id, "task_prompt": format!("Do task <{id}>."), "ground_truth": truth,
            "answer_type": "direct_answer", "level": 1, "domain": "domain_1",
        }));
        self.add_page(id, "index.html", body);
    }

    pub fn add_page(&self, id: &str, name: &str, body: &str) {
        let page =
            format!("<!doctype html><html lang=en><meta charset=utf-8><title>Test</title><body>{body}");
        self.write(&format!("websites/{id}/{name}"), page);
    }

    /// Adds a solution whose answer is the value that its steps call `answer`.
    pub fn add_solution(&self, id: &str, steps: Value) {
        let solution = json!({"version": 1, "steps": steps, "answer": "{{ answer }}"});
        self.write(&format!("solutions/{id}.json"), solution.to_string());
    }

    pub fn result(&self, id: &str) -> Value {
        self.json(&format!("output/{id}/result.json"))
    }

    pub fn trace(&self, id: &str) -> Vec<Value> {
        let lines = self.read(&format!("output/{id}/trace/trace.jsonl"));
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_webforge"));
        command.args(args).current_dir(self.root()).env_remove("RUST_LOG");
        command
    }

    /// File modes bind root only once it has given up these capabilities.
    pub fn command_bound_by_modes(&self, args: &[&str]) -> Command {
        if !nix::unistd::geteuid().is_root() {
            return self.command(args);
        }
        let mut command = Command::new("setpriv");
        command.args(["--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"]);
        command.arg(env!("CARGO_BIN_EXE_webforge")).args(args).current_dir(self.root());
        command
    }

    pub fn eval_command(&self, extra: &[&str]) -> Command {
        self.command(&[&EVAL, extra].concat())
    }

    pub fn run(&self, args: &[&str]) -> Finished {
        Running::start(self.command(args)).finish()
    }

    /// Runs `eval` on `tasks.jsonl` and `websites`.
    pub fn eval(&self, extra: &[&str]) -> Finished {
        Running::start(self.eval_command(extra)).finish()
    }
}

/// A process that is killed if its test fails first.
pub struct Running(Option<Child>);

impl Running {
    pub fn start(mut command: Command) -> Self {
        Self(Some(
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap(),
        ))
    }

    pub fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    pub fn pid(&self) -> Pid {
        Pid::from_raw(self.0.as_ref().unwrap().id() as i32)
    }

    pub fn signal(&self, signal: Signal) {
        kill(self.pid(), signal).unwrap();
    }

    pub fn finish(mut self) -> Finished {
        let pid = self.pid();
        let child = self.0.take().unwrap();
        let (done, ended) = mpsc::channel();
        std::thread::spawn(move || done.send(child.wait_with_output().unwrap()));
        let Ok(output) = ended.recv_timeout(PATIENCE) else {
            let _ = kill(pid, Signal::SIGKILL);
            panic!("webforge did not end: {:?}", ended.recv_timeout(Duration::from_secs(5)));
        };
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Finished { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(mut child) = self.0.take() {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

#[derive(Debug)]
pub struct Finished {
    /// `None` if a signal killed it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n--- stdout\n{}\n--- stderr\n{}", self.stdout, self.stderr);
        self
    }

    /// Standard output holds `text`.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "{text:?} is not in standard output:\n{}", self.stdout);
        self
    }

    /// Standard error holds `text`.
    #[track_caller]
    pub fn logs(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "{text:?} is not in standard error:\n{}", self.stderr);
        self
    }
}

/// As opposed to the headless shell, which webforge prefers.
pub fn full_chromium() -> PathBuf {
    let found =
        ["chromium", "chromium-browser", "google-chrome"].iter().find_map(|name| which::which(name).ok());
    found.unwrap_or_else(|| "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome".into())
}
