//! `forge --live`.

use serde_json::{Value, json};

use crate::live::html;
use crate::support::{FakeModel, Finished, Reply, Workspace};

const EXAMPLE: &str = "Find a vegan lasagna with over 100 reviews, and list what goes into it.";
const NEW: [&str; 3] = [
    "Which soup takes the least time to cook?",
    "Compare the calories of the two most popular breads.",
    "Name three desserts without eggs, with their ratings.",
];

fn recipes() -> FakeModel {
    FakeModel::start(|request| match request.path.as_str() {
        "/v1" => html(
            200,
            "<a href=/soups>Soups</a> <a href=/logout>Leave</a> <a href=/down>Cakes</a> <a href=/gone>Pies</a> <input placeholder=Search>",
        ),
        "/soups" => html(200, "Leek and potato"),
        "/gone" => html(404, "Out of order"),
        _ => html(503, "Out of order"),
    })
}

fn tasks(prompts: &[&str]) -> Reply {
    Reply::text(&prompts.iter().map(|prompt| format!("{}\n", json!({"task": prompt}))).collect::<String>())
}

fn expand(workspace: &Workspace, url: &str, count: &str) -> Finished {
    workspace.run(&["forge", "--live", url, "--like", "tasks.jsonl", "--count", count, "--out", "more"])
}

fn rows(workspace: &Workspace) -> Vec<Value> {
    workspace.read("more/tasks.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn new_rows_take_the_examples_format_and_repeat_nothing() {
    let web = recipes();
    let model = FakeModel::start(|request| match request.text().contains(NEW[0]) {
        false => tasks(&[&EXAMPLE.replace("vegan", "quick"), NEW[0], &NEW[0].to_uppercase()]),
        true => tasks(&NEW),
    });
    let workspace = Workspace::with_model(&model);
    workspace.add_row(json!({"web_name": "Recipes", "id": "Recipes--1000", "ques": EXAMPLE, "web": web.url}));
    expand(&workspace, &web.url, "2").exits(0).prints("3 near duplicates");
    let row = |n: usize| json!({"web_name": "Recipes", "id": format!("Recipes--{}", 1001 + n), "ques": NEW[n], "web": web.url});
    assert_eq!(rows(&workspace), [row(0), row(1)]);

    let first = &model.requests()[0];
    assert!([EXAMPLE, "Search", "Leek and potato"].iter().all(|words| first.text().contains(words)));
    assert!(!first.text().contains("Out of order") && first.images().len() == 1);
    assert!(web.requests().iter().all(|request| request.path != "/logout"));

    expand(&workspace, &web.url, "2").exits(0);
    assert_eq!(model.requests().len(), 2);
    expand(&workspace, &web.url, "9").exits(3).prints("no new task");
    assert_eq!(rows(&workspace), [row(0), row(1), row(2)]);
    workspace.run(&["eval", "--task-file", "more/tasks.jsonl", "--list"]).exits(0).prints("Recipes--1003");
}

#[test]
fn a_site_that_is_down_costs_nothing_and_other_files_are_kept() {
    let (web, model) = (recipes(), FakeModel::start(|_| tasks(&NEW)));
    let workspace = Workspace::with_model(&model);
    workspace
        .add_row(json!({"task_id": "a", "confirmed_task": EXAMPLE, "website": "https://other.example/"}));
    expand(&workspace, &format!("{}/down", web.url), "1").exits(3).prints("503");
    assert!(model.requests().is_empty());

    expand(&workspace, &web.url, "1").exits(0);
    assert_eq!([&rows(&workspace)[0]["confirmed_task"], &rows(&workspace)[0]["website"]], [NEW[0], &web.url]);
    workspace.write("more/tasks.jsonl", r#"{"id": "served", "task_prompt": "Look."}"#);
    expand(&workspace, &web.url, "1").exits(2).logs("Name another place");
}

#[test]
fn a_visitor_who_is_signed_in_follows_no_link() {
    let (web, model) = (recipes(), FakeModel::start(|_| tasks(&NEW)));
    let workspace = Workspace::with_model(&model);
    workspace.add_row(json!({"id": "a", "ques": EXAMPLE, "web": web.url}));
    workspace
        .write("state.json", r#"{"cookies": [{"name": "user", "value": "ada", "domain": "127.0.0.1"}]}"#);
    workspace.configure(json!({"browser": {"storage_state": "state.json"}}));
    expand(&workspace, &web.url, "1").exits(0);
    let [request] = &web.requests()[..] else { panic!("{:?}", web.requests()) };
    assert_eq!(request.headers["cookie"], "user=ada");
}

#[test]
fn a_file_that_another_row_would_spoil_is_left_alone() {
    let (web, model) = (recipes(), FakeModel::start(|_| tasks(&NEW)));
    let workspace = Workspace::with_model(&model);
    let row = json!({"id": "a", "task_prompt": EXAMPLE, "url": web.url});
    workspace.add_row(row.clone());
    let table = format!("id,task_prompt,url\na,Find a soup.,{}\n", web.url);
    for text in [json!([row]).to_string(), json!({"tasks": [row]}).to_string(), table] {
        workspace.write("more/tasks.jsonl", &text);
        expand(&workspace, &web.url, "3").exits(2).logs("holds other things than a live task a line");
        assert_eq!(workspace.read("more/tasks.jsonl"), text);
    }
}
