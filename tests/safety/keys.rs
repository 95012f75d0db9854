//! Keys and passwords reach those who need them, and no file, log, prompt or other program.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::{CODE, command_project, eval_with, files_with, project};
use crate::support::{FakeModel, Finished, Reply, Workspace, act, terminate};

const KEY: &str = "Zq81xKfe02LmPw77madeUp";

#[track_caller]
fn assert_hidden(workspace: &Workspace, finished: &Finished, secret: &str) {
    assert_eq!(files_with(workspace, "output", secret), [""; 0]);
    assert!(!finished.stdout.contains(secret) && !finished.stderr.contains(secret), "{finished:?}");
}

#[test]
fn a_command_is_recorded_as_written_and_only_its_key_may_change() {
    let script = r#"echo "$@" >&2; echo "$@" > "$WEBFORGE_ARTIFACT_DIR/log"; echo "$2" | cut -c1-4"#;
    let workspace = command_project(script, &["--api-key", "${PASSED}", "--model=${MODEL}"]);
    workspace.configure(json!({"agent": {"max_steps": "${STEPS}"}}));
    workspace.add_task("b", CODE, "Hello");
    let eval = |flags: &[&str], [key, model, steps]: [&str; 3]| {
        eval_with(&workspace, flags, &[("PASSED", key), ("MODEL", model), ("STEPS", steps)])
    };
    assert_hidden(&workspace, &eval(&["--limit", "1", "-vvv"], [KEY, "small", "7"]).exits(0), KEY);
    assert_eq!(workspace.result("a")["answer"], KEY[..4]);
    assert_eq!(workspace.read("output/a/artifacts/log"), "--api-key [redacted] --model=small\n");
    let recorded = &workspace.json("output/run.json")["settings"]["agent"];
    assert_eq!(json!([recorded["command"][3], recorded["max_steps"]]), json!(["${PASSED}", "${STEPS}"]));

    eval(&[], [KEY, "large", "7"]).exits(2).logs("agent.command was");
    eval(&[], [KEY, "small", "8"]).exits(2).logs("agent.max_steps was 7, and is now 8");
    eval(&[], ["another-key", "small", "7"]).exits(0).prints("Finished 2 of 2");
}

#[test]
fn a_key_in_extra_body_reaches_the_provider_alone_and_reports_still_name_the_model() {
    let (workspace, model) = project();
    let sources = json!([{"authentication": {"key": "literal-0123456789-abc"}, "index": "${UNMARKED}"}]);
    workspace.configure(json!({"llm": {"model": "${MODEL}", "extra_body": {"data_sources": sources}}}));
    let finished = eval_with(&workspace, &[], &[("UNMARKED", KEY), ("MODEL", "heron")]).exits(0);
    for secret in [KEY, "literal-0123456789-abc"] {
        assert!(model.requests()[0].body.to_string().contains(secret));
        assert_hidden(&workspace, &finished, secret);
    }
    workspace.run(&["report"]).exits(0).prints("heron");
}

#[test]
fn a_key_that_the_first_release_recorded_is_taken_out_by_a_resume() {
    let workspace = command_project("echo done", &["--token", "${AGENT_TOKEN}"]);
    eval_with(&workspace, &[], &[("AGENT_TOKEN", KEY)]).exits(0);
    let mut record = workspace.json("output/run.json");
    record["settings"]["agent"]["command"][3] = KEY.into();
    record["settings"]["browser"].as_object_mut().unwrap().remove("allow");
    record["webforge_version"].take();
    workspace.write("output/run.json", record.to_string());

    let allow = ["--set", "browser.allow=[localhost:1]"];
    let resumed = eval_with(&workspace, &allow, &[("AGENT_TOKEN", "a-rotated-key")]).exits(0);
    assert_hidden(&workspace, &resumed, KEY);
}

#[test]
fn a_command_gets_no_other_models_variable_and_cannot_log_a_secret() {
    let workspace =
        command_project(r#"echo "log $DB_PASSWORD" >&2; echo "${JUDGES:-none} $SHARED $DB_PASSWORD""#, &[]);
    workspace.configure(json!({
        "llm": {"model": "${SHARED}"},
        "judge_llm": {"model": "${SHARED}", "api_key": "${JUDGES}"},
    }));
    let variables = [("JUDGES", "the-judges-key"), ("SHARED", "heron"), ("DB_PASSWORD", KEY)];
    assert_hidden(&workspace, &eval_with(&workspace, &[], &variables).exits(0), KEY);
    assert_eq!(workspace.result("a")["answer"], "none heron [redacted]");
}

#[test]
fn chromium_inherits_no_key() {
    let (workspace, _model) = project();
    let names =
        ["chromium-headless-shell", "chrome-headless-shell", "chromium", "chromium-browser", "google-chrome"];
    let browser = names.iter().find_map(|name| which::which(name).ok()).unwrap();
    let seen = workspace.path("environment");
    workspace.write(
        "browser.sh",
        format!("#!/bin/sh\nenv > '{}'\nexec '{}' \"$@\"", seen.display(), browser.display()),
    );
    std::fs::set_permissions(workspace.path("browser.sh"), PermissionsExt::from_mode(0o755)).unwrap();
    eval_with(&workspace, &["--set", "browser.executable=./browser.sh"], &[("ANYTHING", KEY)]).exits(0);
    assert!(workspace.read("environment").contains("PATH=") && !workspace.read("environment").contains(KEY));
}

#[test]
fn a_key_on_a_page_stays_out_of_the_prompt() {
    let model = FakeModel::start(|_| terminate(CODE));
    let workspace = Workspace::with_model(&model);
    workspace.add_task("a", CODE, &format!("Debug: {KEY}."));
    assert_hidden(&workspace, &eval_with(&workspace, &[], &[("SOME_API_KEY", KEY)]).exits(0), KEY);
    assert!(model.requests()[0].page().contains("Debug: [redacted]."));
}

#[test]
fn masking_changes_neither_what_the_agent_reads_and_types_nor_its_answer() {
    // A word that only the page has, and a key that the task itself holds.
    for (secret, truth) in [("changeme", "changeme too"), ("changeme", "unrelated"), (KEY, KEY)] {
        let model = FakeModel::start(|request| {
            let shown = |label| Some(request.page().split_once(label)?.1.lines().next()?.to_owned());
            match shown("Echo: ") {
                Some(echo) => terminate(&echo),
                None => act(json!({"action": "input_text", "index": 1, "text": shown("Type: ").unwrap()})),
            }
        });
        let workspace = Workspace::with_model(&model);
        workspace.configure(json!({"llm": {"api_key": secret}}));
        let page =
            format!("<p>Type: {secret}</p><input oninput=\"out.textContent = 'Echo: ' + value\"><p id=out>");
        workspace.add_task("a", truth, &page);
        workspace.eval(&[]).exits(0);
        let result = workspace.result("a");
        assert_eq!([&result["answer"], &result["ground_truth"]], [secret, truth]);
    }
}

#[test]
fn a_secret_that_is_one_of_our_own_words_breaks_no_stored_file() {
    let (workspace, _model) = project();
    let words =
        [("A_KEY", "webforge"), ("B_KEY", "terminated"), ("C_KEY", "observation"), ("D_KEY", "domain_1")];
    eval_with(&workspace, &[], &words).exits(0);
    workspace.run(&["judge", "--filter", "domain=domain_1"]).exits(0).prints("100.0%");
    assert!(workspace.trace("a").iter().any(|event| event["type"] == "observation"));
}

#[test]
fn a_short_or_unmarked_key_is_masked_in_a_commands_logs() {
    let script = r#"printf "\351 $DB_PASSWORD $2" | tee "$WEBFORGE_ARTIFACT_DIR/log" >&2; echo done"#;
    let workspace = command_project(script, &["-k", "${UNMARKED}"]);
    let finished = eval_with(&workspace, &[], &[("DB_PASSWORD", "hunter-two"), ("UNMARKED", KEY)]).exits(0);
    assert_hidden(&workspace, &finished, "hunter-two");
    assert_hidden(&workspace, &finished, KEY);
    assert_eq!(
        std::fs::read(workspace.path("output/a/artifacts/log")).unwrap(),
        b"\xe9 [redacted] [redacted]"
    );
}

#[test]
fn a_log_of_any_size_is_masked_and_a_binary_file_is_kept_whole() {
    // The first key lies across the 64 MiB mark.
    let script = r#"cd "$WEBFORGE_ARTIFACT_DIR"; yes | head -c 67108860 > log; echo "$2 $2" >> log
        printf "$2\\0" > binary; echo done"#;
    let workspace = command_project(script, &["--api-key", KEY]);
    workspace.eval(&[]).exits(0);
    assert_eq!(&workspace.read("output/a/artifacts/log")[67108858..], "y\n[redacted] [redacted]\n");
    assert_eq!(workspace.read("output/a/artifacts/binary"), format!("{KEY}\0"));
}

#[test]
fn a_mistyped_start_url_is_not_quoted_with_its_password() {
    const URL: &str = "http://alice:hunter2@127.0.0.1:99999/";
    let (workspace, _model) = project();
    workspace.add_row(json!({"id": "b", "task_prompt": "Look.", "url": URL}));
    for finished in [workspace.eval(&[]), workspace.run(&["run", "--task", "Look.", "--start-url", URL])] {
        assert!(!finished.exits(2).stderr.contains("hunter2"));
    }
}

#[test]
fn the_password_of_a_start_url_goes_to_the_site_alone_and_may_be_replaced() {
    let site =
        FakeModel::start(|request| match request.headers.get("authorization").map(|it| it.as_bytes()) {
            // `alice:p@ss` and `alice:new`.
            Some(b"Basic YWxpY2U6cEBzcw==" | b"Basic YWxpY2U6bmV3") if request.path.ends_with("code") => {
                Reply::raw(200, "text/plain", CODE)
            }
            Some(b"Basic YWxpY2U6cEBzcw==" | b"Basic YWxpY2U6bmV3") => {
                let script =
                    "fetch('code').then((it) => it.text()).then((code) => document.body.append(code))";
                Reply::raw(200, "text/html", format!("<body><script>{script}</script>"))
            }
            _ => Reply::raw(401, "text/html", "Who are you?").header("www-authenticate", "Basic realm=shop"),
        });
    let model = FakeModel::start(|request| terminate(request.page().lines().last().unwrap()));
    let workspace = Workspace::with_model(&model);
    let eval = |password: &str, repeats: &str| {
        let url = site.url.replace("//", &format!("//alice:{password}@"));
        workspace.write("tasks.jsonl", json!({"id": "a", "task_prompt": "Read.", "url": url}).to_string());
        workspace.eval(&["--repeats", repeats, "-vv"])
    };
    assert_hidden(&workspace, &eval("p%40ss", "1").exits(0), "p%40ss");
    eval("new", "2").exits(0);
    eval("wrong", "3").exits(3).logs("HTTP status 401");
    let answers = ["a", "a/attempt-2"].map(|dir| workspace.result(dir)["answer"].take());
    assert_eq!(answers, [CODE, CODE]);
    assert!(model.requests().iter().all(|request| !request.text().contains("alice")));
}

#[test]
fn forge_passes_over_the_config_and_files_with_a_secret() {
    let model = FakeModel::start(|_| Reply::error(401, "invalid_api_key", "Revoked."));
    let workspace = Workspace::with_model(&model);
    workspace.configure(json!({"judge_llm": {"model": "judge", "api_key": KEY}}));
    workspace.write("products.csv", "Heron lamp,sk-heron-lamp-brushed-steel-42");
    workspace.write("notes.txt", format!("remember {KEY}"));
    workspace.write("old/settings.yaml", "DB_PASSWORD=hunter-two");
    let forge = ["forge", "--domain", "domain_1", "--level", "1", "--data", ".", "--out", ".fresh"];
    workspace.run(&forge).exits(1).logs("notes.txt is skipped");
    let prompt = model.requests()[0].text();
    assert!(prompt.contains("Heron lamp"));
    assert!(
        ["config.yaml", "notes.txt", "settings.yaml"].iter().all(|name| !prompt.contains(name)),
        "{prompt}"
    );
}

#[test]
fn a_misspelt_setting_stops_eval_before_any_call() {
    let (workspace, model) = project();
    workspace.eval(&["--set", "image.use_images=false"]).exits(2).logs("`image.use_image`");
    assert!(model.requests().is_empty() && !workspace.exists("output"));
}
