//! A row's own `max_steps` and `viewport`.

use super::*;

fn workspace() -> (FakeModel, Workspace) {
    let model = clicker("Add", 0);
    let workspace = Workspace::with_model(&model);
    let check = page("return {correct: true, reason: `${innerWidth}x${innerHeight}`}");
    add_task(
        &workspace,
        "own",
        json!({"max_steps": "4", "viewport": {"width": 300, "height": 200}, "check": check}),
    );
    add_task(&workspace, "plain", json!({"check": check}));
    (model, workspace)
}

fn limits(workspace: &Workspace, id: &str) -> (Value, String) {
    (workspace.result(id)["max_steps"].clone(), check_of(workspace, id).2)
}

#[test]
fn a_row_s_values_win_over_defaults_and_a_tiny_page_is_enlarged() {
    let (model, workspace) = workspace();
    workspace.eval(&[]).exits(0);
    assert_eq!(limits(&workspace, "own"), (json!(4), "300x200".into()));
    assert_eq!(limits(&workspace, "plain"), (json!(50), "1280x1100".into()));
    let request = &model.requests()[0];
    assert!(request.text().contains("at most 4 replies"));
    assert_eq!(imagesize::blob_size(&request.images()[0]).unwrap().width, 450);

    workspace.eval(&["--set", "agent.max_steps=50"]).exits(2).logs("agent.max_steps was 4 for task \"own\"");
    workspace.eval(&["--set", "browser.viewport.width=1280"]).exits(2).logs("browser.viewport was 300x200");
}

#[test]
fn the_user_s_values_win_over_a_row_s_even_where_they_equal_the_defaults() {
    let (_model, workspace) = workspace();
    workspace.configure(json!({"agent": {"max_steps": 50}}));
    workspace.eval(&["--set", "browser.viewport.width=1280"]).exits(0).logs("agent.max_steps overrides");
    assert_eq!(limits(&workspace, "own"), (json!(50), "1280x200".into()));
}

#[test]
fn a_changed_check_is_another_row() {
    let (_model, workspace) = workspace();
    workspace.eval(&["--task-id", "plain"]).exits(0);
    workspace.write("tasks.jsonl", workspace.read("tasks.jsonl").replace("correct: true", "correct: false"));
    workspace.eval(&[]).exits(2).logs("the row of task \"plain\" has changed (check.page)");
}

#[test]
fn a_broken_check_can_be_fixed_in_a_run_that_has_other_results() {
    let (_model, workspace) = workspace();
    add_task(&workspace, "broken", json!({"check": page("return misspelt")}));
    workspace.eval(&[]).exits(3);
    workspace.write("tasks.jsonl", workspace.read("tasks.jsonl").replace("misspelt", "true"));
    workspace.eval(&[]).exits(0);
    assert_eq!(reported(&workspace)["counts"]["correct"], 3);
}
