//! `webforge fetch`, against a fake Hub.

mod faults;
mod hub;

use std::process::Command;

use serde_json::json;

use crate::support::{Finished, Running, Workspace};
use hub::{COMMIT, FakeHub, Files, OTHER_COMMIT, REPO, header};

const TOKEN: &str = "hf_AbCdEfGh0123456789";
const PHOTO: &str = "websites/a/img/photo.jpg";

fn row(id: &str, level: u32) -> String {
    format!("{}\n", json!({"id": id, "task_prompt": "Look.", "ground_truth": "x", "level": level}))
}

/// Three tasks. The id of one starts with that of another, and one has characters that a URL must escape.
fn data_set() -> Files {
    let mut random = fastrand::Rng::with_seed(1);
    let photo = std::iter::repeat_with(|| random.u8(..)).take(100_000).collect();
    let mut files = Files::from([
        ("README.md".into(), "# Data".into()),
        ("tasks.jsonl".into(), [row("a", 1), row("ab", 2), row("c #?é", 2)].concat().into()),
        (PHOTO.into(), photo),
        ("websites/a/empty.css".into(), Vec::new()),
        ("websites/a/100% sure.html".into(), "sure".into()),
    ]);
    for id in ["a", "ab", "c #?é"] {
        files.insert(format!("websites/{id}/index.html"), format!("<h1>{id}</h1>").into());
        files.insert(format!("websites/{id}/shared.js"), "// the same in every site".into());
        files.insert(format!("solutions/{id}.json"), json!({ "for": id }).to_string().into());
    }
    files
}

/// Whatever this machine has set, the command knows only the fake Hub.
fn aim(mut command: Command, workspace: &Workspace, hub: &FakeHub) -> Command {
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("HF_")) {
        command.env_remove(name);
    }
    command.env("HF_ENDPOINT", hub.url()).env("HF_HOME", workspace.path("hf-home"));
    // Python would read the token's older name, and send even loopback through a proxy.
    command.env_remove("HUGGING_FACE_HUB_TOKEN").env("no_proxy", "*");
    command
}

fn command(workspace: &Workspace, hub: &FakeHub, args: &[&str]) -> Command {
    aim(workspace.command(&[&["fetch"], args].concat()), workspace, hub)
}

fn fetch(workspace: &Workspace, hub: &FakeHub, args: &[&str]) -> Finished {
    Running::start(command(workspace, hub, args)).finish()
}

fn files_in(workspace: &Workspace, folder: &str) -> Files {
    let root = workspace.path(folder);
    let entries = walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap);
    let read = |entry: walkdir::DirEntry| {
        (
            entry.path().strip_prefix(&root).unwrap().display().to_string(),
            std::fs::read(entry.path()).unwrap(),
        )
    };
    entries.filter(|entry| entry.file_type().is_file()).map(read).collect()
}

/// The folder holds the task file, the record, the files whose paths `wanted` picks, and nothing else.
#[track_caller]
fn assert_holds(workspace: &Workspace, mut files: Files, wanted: impl Fn(&str) -> bool) {
    files.retain(|path, _| path == "tasks.jsonl" || (path.contains('/') && wanted(path)));
    let mut found = files_in(workspace, "benchmark_data");
    assert!(found.remove("fetch.json").is_some());
    assert_eq!(found.keys().collect::<Vec<_>>(), files.keys().collect::<Vec<_>>());
    assert!(found == files, "a file has other bytes");
}

#[test]
fn everything_is_fetched_over_several_pages_and_only_once() {
    let (workspace, hub) = (Workspace::new(), FakeHub::start(&data_set()));
    fetch(&workspace, &hub, &[]).exits(0).logs("12/12 files").prints(
        "webforge eval --task-file benchmark_data/tasks.jsonl --website-dir benchmark_data/websites\n",
    );
    assert_holds(&workspace, data_set(), |_| true);
    assert_eq!(std::fs::read_dir(workspace.root()).unwrap().count(), 1);
    assert!(hub.asked("cursor=") > 0);
    assert_eq!(hub.asked("shared.js"), 2, "one request and its redirect");
    assert_eq!(hub.asked("/main"), 1, "every later request names the commit");
    let record = json!({"format_version": 1, "repo": REPO, "revision": COMMIT});
    assert_eq!(workspace.json("benchmark_data/fetch.json"), record);

    let downloads = hub.asked("/resolve/");
    workspace.write("benchmark_data/websites/a/index.html", "<h1>b</h1>");
    let edited_rows =
        workspace.read("benchmark_data/tasks.jsonl") + "\n{\"id\": \"own\", \"task_prompt\": \"Go.\"}\n";
    std::fs::create_dir(workspace.path("benchmark_data/websites/own")).unwrap();
    workspace.write("benchmark_data/tasks.jsonl", &edited_rows);
    fetch(&workspace, &hub, &[]).exits(0).logs("a/index.html differs").logs("tasks.jsonl differs");
    assert_eq!(workspace.read("benchmark_data/websites/a/index.html"), "<h1>b</h1>");
    assert_eq!(workspace.read("benchmark_data/tasks.jsonl"), edited_rows);

    for edited in ["websites/a/index.html", "tasks.jsonl"] {
        std::fs::remove_file(workspace.path(&format!("benchmark_data/{edited}"))).unwrap();
    }
    fetch(&workspace, &hub, &[]).exits(0).prints("1 of them new");
    assert_holds(&workspace, data_set(), |_| true);
    assert_eq!((hub.asked("/resolve/"), hub.asked("/main")), (downloads + 2, 1));
}

#[test]
fn a_selection_fetches_its_own_sites_alone() {
    let (workspace, hub) = (Workspace::new(), FakeHub::start(&data_set()));
    fetch(&workspace, &hub, &["--task-id", "nope"]).exits(2).logs("nope");
    fetch(&workspace, &hub, &["--task-id", "a"]).exits(0).prints("websites --task-id a\n");
    assert_holds(&workspace, data_set(), |path| path.contains("/a/") || path.ends_with("/a.json"));
    assert_eq!(hub.asked("websites/ab") + hub.asked("websites?"), 0);

    fetch(&workspace, &hub, &["--filter", "level=2", "--filter", "level>1", "--limit", "1"])
        .exits(0)
        .prints("--filter 'level=2' --filter 'level>1' --limit 1");
    assert_holds(&workspace, data_set(), |path| path.contains("/a"));
}

#[test]
fn many_sites_are_listed_together() {
    let ids: Vec<_> = (0..40).map(|number| format!("t{number:02}")).collect();
    let mut files: Files =
        ids.iter().map(|id| (format!("websites/{id}/index.html"), id.clone().into())).collect();
    files.insert("tasks.jsonl".into(), ids.iter().map(|id| row(id, 1)).collect::<String>().into());
    let (workspace, hub) = (Workspace::new(), FakeHub::start(&files));
    fetch(&workspace, &hub, &["--limit", "35"]).exits(0);
    assert_holds(&workspace, files, |path| path < "websites/t35");
    assert_eq!(hub.asked(&format!("tree/{COMMIT}/websites/")), 0);
}

#[test]
fn the_token_goes_to_the_hub_and_nowhere_else() {
    for is_saved in [false, true] {
        let (workspace, hub) = (Workspace::new(), FakeHub::start(&data_set()));
        let mut command = command(&workspace, &hub, &[]);
        command.env("RUST_LOG", "trace").env("HF_ENDPOINT", hub.url() + "/");
        if is_saved {
            workspace.write("hf-home/token", format!("{TOKEN}\n"));
        } else {
            command.env("HF_TOKEN", TOKEN);
        }
        let finished = Running::start(command).finish().exits(0);
        let bearer = format!("Bearer {TOKEN}");
        assert!(hub.requests().iter().all(|request| header(request, "authorization") == Some(&bearer)));
        let elsewhere = hub.cdn_requests();
        assert_eq!(elsewhere.len(), 2);
        assert!(elsewhere.iter().all(|request| header(request, "authorization").is_none()));
        assert!(!(finished.stdout + &finished.stderr).contains(TOKEN));
    }
}

#[test]
fn a_folder_holds_one_revision_and_keeps_the_users_own_tasks() {
    let (workspace, hub) = (Workspace::new(), FakeHub::start(&data_set()));
    fetch(&workspace, &hub, &["--revision", "refs/pr/1", "--out", "my data"])
        .exits(0)
        .prints("--task-file 'my data/tasks.jsonl'");
    fetch(&workspace, &hub, &["--out", "my data"]).exits(0).prints(OTHER_COMMIT);
    fetch(&workspace, &hub, &["--revision", "main", "--out", "my data"]).exits(2).logs("another --out");
    assert_eq!(workspace.json("my data/fetch.json")["revision"], OTHER_COMMIT);

    workspace.write("own/tasks.jsonl", "mine");
    fetch(&workspace, &hub, &["--out", "own"]).exits(2).logs("is not the Hub's file");
    assert_eq!(files_in(&workspace, "own"), Files::from([("tasks.jsonl".into(), "mine".into())]));
}

/// Shows that the fake Hub is faithful.
#[test]
#[ignore = "needs huggingface_hub, which scripts/test-sdks installs"]
fn the_official_client_downloads_from_the_fake_hub() {
    let (workspace, hub) = (Workspace::new(), FakeHub::start(&data_set()));
    let script = format!(
        "import huggingface_hub as hub
listed = hub.list_repo_files('{REPO}', repo_type='dataset')
assert len(listed) == {}, listed
hub.snapshot_download('{REPO}', repo_type='dataset', local_dir='official')",
        data_set().len()
    );
    let mut python = aim(Command::new("python3"), &workspace, &hub);
    python.args(["-c", &script]).current_dir(workspace.root()).env("HF_HUB_DISABLE_TELEMETRY", "1");
    Running::start(python).finish().exits(0);
    let mut found = files_in(&workspace, "official");
    found.retain(|path, _| !path.starts_with(".cache/"));
    assert!(found == data_set(), "{:?}", found.keys());
    assert!(hub.asked("cursor=") > 0 && !hub.cdn_requests().is_empty());
}
