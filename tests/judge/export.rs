use super::*;

fn export(workspace: &Workspace, out: &str) -> Finished {
    workspace.run(&["report", "output", "--export", "online-mind2web", "--out", out])
}

#[test]
fn an_export_is_what_online_mind2web_s_scripts_read() {
    let workspace = traced_run(&FakeModel::start(|_| verdict(true)), 11);
    invoke(&workspace, "second", 1, &[task("never-ran", Value::Null, "")]);
    let note =
        json!({"type": "note", "turn": 2, "start_ms": 2, "duration_ms": 0, "reasoning": "On to page 2."});
    let trace = "output/a/trace/trace.jsonl";
    workspace.write(trace, format!("{}{note}\n", workspace.read(trace)));
    export(&workspace, "out").exits(3).logs("never-ran");

    let result = workspace.json("out/a/result.json");
    assert_eq!((&result["task"], &result["final_result_response"]), (&json!("Do task <a>."), &json!(ANSWER)));
    assert_eq!(["action_history", "thoughts"].map(|key| result[key].as_array().unwrap().len()), [11, 11]);
    assert!(result["action_history"][1].as_str().unwrap().contains("[2]<a>Page 2"));
    assert_eq!(result["thoughts"][1], "On to page 2.");
    for n in 0..11 {
        let image = std::fs::read(workspace.path(&format!("out/a/trajectory/{n}_screenshot.png"))).unwrap();
        assert_eq!(image, screenshot(n + 1));
    }
    assert!(!workspace.exists("out/never-ran"));
}

#[test]
fn an_export_replaces_only_an_earlier_one() {
    let workspace = traced_run(&FakeModel::start(|_| verdict(true)), 1);
    export(&workspace, "out").exits(0);
    workspace.write("out/a/trajectory/7_screenshot.png", "of a longer attempt");
    let own = ["out/a/trajectory/1.png", "out/a/trajectory/0001.txt", "out/a/trajectory/2024.png"];
    own.iter().for_each(|name| workspace.write(name, "the user's"));
    export(&workspace, "out").exits(0);
    assert!(
        !workspace.exists("out/a/trajectory/7_screenshot.png") && own.iter().all(|it| workspace.exists(it))
    );

    workspace.write("theirs/a/result.json", "{}");
    export(&workspace, "theirs").exits(2).logs("no part of this export");
    export(&workspace, "./output").exits(2).logs("the run itself");
    assert_eq!(workspace.read("theirs/a/result.json"), "{}");
}

#[test]
fn an_exported_folder_is_named_by_its_id_where_that_is_safe() {
    let workspace = Workspace::new();
    let messages = json!([{"role": "assistant", "content": "Action: ANSWER; 42"}]).to_string();
    for id in ["Google Map--3", "Twin", "twin", "..", "NUL"] {
        workspace.write(&format!("output/task{id}/interact_messages.json"), &messages);
    }
    export(&workspace, "out").exits(0);
    let folders = std::fs::read_dir(workspace.path("out")).unwrap();
    let names = folders.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let (hashed, mut plain): (Vec<_>, Vec<_>) = names.partition(|name| name.contains('~'));
    plain.sort();
    assert_eq!((hashed.len(), plain), (3, vec!["Google Map--3".to_owned(), "twin".to_owned()]));
}

#[test]
fn an_export_that_drops_every_attempt_is_incomplete_too() {
    let workspace = Workspace::new();
    python_result(&workspace, "a", "Task ended unexpectedly due to an error", json!({}));
    export(&workspace, "out").exits(3).prints("Exported 0 attempts").logs("will not count them: a");
}

#[test]
fn the_second_form_has_an_entry_for_each_step_and_ends_with_the_answer() {
    let workspace = traced_run(&FakeModel::start(|_| verdict(true)), 2);
    let said = |turn: u32, role: &str, text: &str| {
        json!({"type": "model_call", "turn": turn, "start_ms": turn, "duration_ms": 0, "role": role, "model": "m",
            "text": text, "reasoning": "", "calls": [], "usage": {}})
    };
    let failed = json!({"type": "action", "turn": 2, "start_ms": 2, "duration_ms": 0, "ok": false, "result": "",
        "action": {"action": "go_to_url", "url": "http://a.test/?a|b"}});
    let more =
        [said(1, "agent", "On we go."), said(2, "agent", ""), said(2, "extraction", "A summary."), failed];
    let trace = "output/a/trace/trace.jsonl";
    workspace.write(trace, workspace.read(trace) + &more.map(|event| format!("{event}\n")).concat());
    export(&workspace, "out").exits(0);
    assert_eq!(workspace.json("out/a/result.json")["thoughts"], json!(["On we go.", "", ""]));

    for _ in 0..2 {
        workspace.run(&["report", "--export", "online-mind2web-v2", "--out", "out"]).exits(0);
    }
    let step = |step: usize, action: &str, status: Option<&str>, url: Option<&str>, thought: Option<&str>| {
        json!({"step": step, "screenshot": format!("000{step}.png"), "url": url, "action": action,
            "action_status": status, "thought": thought})
    };
    let steps = [
        step(
            0,
            "CLICK page -> click_element on [1]<a>Page 1 | SUCCESS",
            Some("SUCCESS"),
            None,
            Some("On we go."),
        ),
        step(1, "CLICK page -> click_element on [2]<a>Page 2 | SUCCESS", Some("SUCCESS"), None, None),
        step(
            2,
            r#"page -> NAVIGATE -> go_to_url url="http://a.test/?a/b" | FAILED"#,
            Some("FAILED"),
            Some("http://a.test/?a|b"),
            None,
        ),
        step(3, &format!("TASK_COMPLETE -> ANSWER: {ANSWER}"), None, None, None),
    ];
    let expected = json!({"schema_version": "online-mind2web-v2", "task": "Do task <a>.", "task_id": "a",
        "agent_final_answer": ANSWER, "reference_length": null, "action_history": steps});
    assert_eq!(workspace.json("out/a/result.json"), expected);
    let image =
        |step: usize| std::fs::read(workspace.path(&format!("out/a/trajectory/000{step}.png"))).unwrap();
    assert_eq!([0, 1, 2, 3].map(image), [1, 2, 2, 2].map(screenshot));
    assert_eq!(std::fs::read_dir(workspace.path("out/a/trajectory")).unwrap().count(), 4);
}
