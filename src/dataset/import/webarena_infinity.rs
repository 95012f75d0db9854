//! WebArena-Infinity's real tasks. Each app keeps its own server and verifiers, which `webarena_infinity.py` runs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::Context;
use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::download::download;
use super::source::{FileSet, below, read_source};
use super::{ImportedSet, WEBSITE_DIR};
use crate::config::variables_for_task_code;
use crate::dataset::read::parse_tasks;
use crate::files::read_json;
use crate::types::{BadInput, Task, TaskId};

const ARCHIVE: &str = "https://github.com/web-arena-x/webarena-infinity/archive/1ca77813bf8d8e4011aa3fb1f740f70d78bd522d.tar.gz";
const PYTHON: &str = "python3";
const RUNNER: &str = "run.py";
const APPS: &str = "apps";
const SERVER: &str = "server.py";
const TASK_LIST: &str = "real-tasks.json";

#[derive(Deserialize)]
struct ListedTask {
    id: String,
    difficulty: Option<String>,
    instruction: String,
    /// Relative to the app.
    verify: String,
}

pub struct Apps {
    pub set: ImportedSet,
    tasks: Vec<(String, Vec<ListedTask>)>,
}

pub async fn download_archive() -> anyhow::Result<NamedTempFile> {
    Ok(download(&ARCHIVE.parse()?).await?.0)
}

/// With the variables that the verifiers will get.
pub async fn check_python() -> Result<(), BadInput> {
    let mut python = tokio::process::Command::new(PYTHON);
    python.args(["-c", "import requests"]).current_dir("/").env_clear().envs(variables_for_task_code());
    let status = python.stdin(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true).status();
    let (lacking, remedy) = match tokio::time::timeout(Duration::from_secs(60), status).await {
        Ok(Ok(status)) if status.success() => return Ok(()),
        Ok(Ok(_)) => {
            ("Python's `requests`, which python3 cannot import", "Run `python3 -m pip install requests`")
        }
        _ => ("Python, and no working python3 is on PATH", "Install Python 3.9 or later, and `requests`"),
    };
    Err(BadInput::new(format!("WebArena-Infinity needs {lacking}. {remedy}.")))
}

/// `source` is a checkout, or an archive of one.
pub fn import(source: &Path) -> Result<Apps, BadInput> {
    let mut files = read_source(source, &place_of)?;
    let app_of = |path: &PathBuf| Some(path.parent()?.file_name()?.to_str()?.to_owned());
    let names: Vec<_> = files.keys().filter(|path| path.ends_with(TASK_LIST)).filter_map(app_of).collect();
    if names.is_empty() {
        return Err(BadInput::new(format!(
            "{} is not WebArena-Infinity: it has no {APPS}/*/{TASK_LIST}. Name a checkout of \
             https://github.com/web-arena-x/webarena-infinity, or an archive of one.",
            source.display()
        )));
    }
    let read = |app: String| Ok((app.clone(), tasks_of(&app, &files)?));
    let tasks = names.into_iter().map(read).collect::<Result<Vec<_>, String>>();
    let tasks = tasks.map_err(|cause| BadInput::new(format!("{}: {cause}", source.display())))?;
    files.insert(RUNNER.into(), include_bytes!("webarena_infinity.py").into());
    let rows = tasks.iter().flat_map(|(app, tasks)| tasks.iter().map(|task| row(app, task))).collect();
    Ok(Apps { set: ImportedSet { rows, files }, tasks })
}

/// Only what a page needs goes where it is served. An app's folder also holds the solutions.
fn place_of(path: &Path) -> Option<PathBuf> {
    let in_apps = below(path, APPS)?;
    match in_apps.iter().nth(1)?.to_str()? {
        "index.html" | "css" | "js" => Some(Path::new(WEBSITE_DIR).join(in_apps)),
        SERVER | TASK_LIST => Some(Path::new(APPS).join(in_apps)),
        "real-tasks" if path.extension()? == "py" => Some(Path::new(APPS).join(in_apps)),
        _ => None,
    }
}

fn tasks_of(app: &str, files: &FileSet) -> Result<Vec<ListedTask>, String> {
    let folder = Path::new(APPS).join(app);
    let list = folder.join(TASK_LIST);
    let text = files.get(&list).map(|bytes| encoding_rs::UTF_8.decode(bytes).0).unwrap_or_default();
    let tasks: Vec<ListedTask> =
        serde_json::from_str(&text).map_err(|error| format!("{}: {error}", list.display()))?;
    let verifiers = tasks.iter().map(|task| folder.join(&task.verify));
    let mut needed =
        verifiers.chain([folder.join(SERVER), Path::new(WEBSITE_DIR).join(app).join("index.html")]);
    match needed.find(|path| !files.contains_key(path)) {
        Some(missing) => {
            Err(format!("the app {app} lacks {}", missing.iter().skip(2).collect::<PathBuf>().display()))
        }
        None => Ok(tasks),
    }
}

fn id_of(app: &str, task: &ListedTask) -> TaskId {
    TaskId::new(format!("{app}.{}", task.id))
}

fn verifier_of(app: &str, task: &ListedTask) -> String {
    format!("{APPS}/{app}/{}", task.verify)
}

fn row(app: &str, task: &ListedTask) -> Value {
    json!({
        "id": id_of(app, task),
        "task_prompt": task.instruction,
        "url": "/",
        "domain": app,
        "level": task.difficulty,
        "max_steps": 50,
        "server": server_of(app),
        "check": {"command": [PYTHON, RUNNER, "verify", verifier_of(app, task), "{url}"]},
    })
}

fn server_of(app: &str) -> Value {
    json!({"command": [PYTHON, RUNNER, "serve", format!("{APPS}/{app}/{SERVER}"), "{port}"]})
}

impl Apps {
    /// One task for each app. Its check runs all the app's verifiers, and leaves in `dir` which of them pass.
    pub fn surveys(&self, dir: &Path) -> Result<Vec<Task>, BadInput> {
        let survey = |(app, tasks): &(String, Vec<ListedTask>)| {
            let out = survey_file(dir, app).display().to_string();
            let words = [PYTHON, RUNNER, "survey", &out, "{url}"].map(String::from).into_iter();
            let command = Vec::from_iter(words.chain(tasks.iter().map(|task| verifier_of(app, task))));
            let row = json!({"id": app, "task_prompt": app, "server": server_of(app), "check": {"command": command}});
            format!("{row}\n")
        };
        let (tasks, bad) = parse_tasks(&self.tasks.iter().map(survey).collect::<String>(), "the apps");
        bad.into_result().map(|()| tasks)
    }

    /// The tasks whose verifiers passed in the surveys.
    pub fn passed(&self, dir: &Path) -> anyhow::Result<Vec<TaskId>> {
        let mut ids = Vec::new();
        for (app, tasks) in &self.tasks {
            let passed: HashSet<String> =
                read_json(&survey_file(dir, app))?.context("a survey left no result")?;
            ids.extend(
                tasks
                    .iter()
                    .filter(|task| passed.contains(&verifier_of(app, task)))
                    .map(|task| id_of(app, task)),
            );
        }
        Ok(ids)
    }
}

fn survey_file(dir: &Path, app: &str) -> PathBuf {
    dir.join(format!("{app}.json"))
}
