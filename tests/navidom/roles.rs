//! What each role is shown, on which model, and what comes of its reply.

use serde_json::{Value, json};

use super::*;

/// The models that were called, by role.
fn models_by_role(result: &Value) -> Value {
    let used = result["usage_by_role"].as_array().unwrap().iter();
    used.map(|used| (used["role"].as_str().unwrap(), used["model"].clone())).collect()
}

#[test]
fn each_role_has_its_model_its_inputs_and_its_count() {
    let model = FakeModel::start(|request| Reply::text(&usual(request)));
    let workspace = workspace(&model);
    name_models(&workspace, &model, &["llm", "text_llm", "secondary_llm", "secondary_text_llm"]);
    workspace.add_task("t", "secret-truth", PAGE);
    workspace.eval(&[]).exits(0);

    let result = workspace.result("t");
    assert_eq!((&result["answer"], &result["llm_turns"]), (&json!("K-1"), &json!(2)));
    let expected = json!({
        "planning": "llm", "act": "llm", "answer": "text_llm",
        "observation": "secondary_llm", "extraction": "secondary_llm",
        "filter": "secondary_text_llm", "feedback": "secondary_text_llm", "refinement": "secondary_text_llm",
    });
    assert_eq!(models_by_role(&result), expected);
    assert_eq!(result["usage"]["prompt_tokens"], 900);

    let plans = asked(&model, Role::Planning);
    assert_eq!(section(&plans[1], "Notes"), "- one to six");
    assert!(section(&plans[1], "Last step").contains("A code appeared."));
    assert!(plans[1].text().contains("with this one: 9."));
    assert!(asked(&model, Role::Observation)[0].images() == [plans[0].images(), plans[1].images()].concat());
    assert!(!asked(&model, Role::Act)[0].text().contains("Do task"));

    let trace = workspace.trace("t");
    for request in model.requests() {
        assert!(!request.text().contains("secret-truth"));
        let shown =
            trace.iter().find(|event| event["text"] == request.text()).expect("every question is traced");
        assert_eq!(shown["images"].as_array().map_or(0, Vec::len), request.images().len());
    }
    assert_eq!(model_calls(&trace).count(), model.requests().len());
}

#[test]
fn without_images_the_text_models_read_the_page_and_unset_ones_fall_back() {
    let model = FakeModel::start(|request| Reply::text(&usual(request)));
    let workspace = workspace(&model);
    name_models(&workspace, &model, &["text_llm", "secondary_llm"]);
    workspace.add_task("t", "", PAGE);
    workspace.eval(&["--set", "image.use_image=false"]).exits(0);

    assert!(model.requests().iter().all(|request| request.images().is_empty()));
    assert!(section(&asked(&model, Role::Planning)[1], "Page").contains("Code: K-1"));
    assert!(section(&asked(&model, Role::Observation)[0], "After").contains("Code: K-1"));
    let models = models_by_role(&workspace.result("t"));
    assert_eq!((&models["planning"], &models["feedback"]), (&json!("text_llm"), &json!("secondary_llm")));
}

#[test]
fn an_open_item_sends_a_finish_back_once_but_never_past_the_last_turn() {
    let model = FakeModel::start(|request| {
        Reply::text(&match role(request) {
            Role::Planning => plan("none", "no", "finished", "42"),
            Role::Feedback => "- [x] Look\n- [ ] Reveal the code".into(),
            _ => usual(request),
        })
    });
    for (max_steps, turns) in [(5, 2), (1, 1)] {
        let workspace = workspace(&model);
        workspace.add_task("t", "", PAGE);
        workspace.eval(&["--set", &format!("agent.max_steps={max_steps}")]).exits(0);
        let result = workspace.result("t");
        assert_eq!((&result["answer"], &result["llm_turns"]), (&json!("42"), &json!(turns)));
    }
    assert_eq!(asked(&model, Role::Feedback).len(), 1);
    assert!(section(&asked(&model, Role::Planning)[1], "Not finished yet").ends_with("\n- Reveal the code"));
}

#[test]
fn planning_hears_of_each_mistake_and_may_give_up() {
    let model = FakeModel::start(|request| {
        let text = request.text();
        Reply::text(&match role(request) {
            Role::Planning if text.contains("this one: 10.") => "Let me see.".into(),
            Role::Planning if text.contains("this one: 9.") => plan("none", "no", "ongoing", "Pay."),
            Role::Planning if text.contains("this one: 8.") => plan("none", "no", "ongoing", "Switch."),
            Role::Planning => plan("none", "no", "failed", "There is no till."),
            Role::Act if section(request, "Goal") == "Pay." => "I see no Pay button.".into(),
            Role::Act => format!(r#"{{"action": "switch_tab", "tab_id": 9}} {}"#, usual(request)),
            _ => usual(request),
        })
    });
    let workspace = workspace(&model);
    workspace.add_task("t", "", PAGE);
    workspace.eval(&[]).exits(0);

    let plans = asked(&model, Role::Planning);
    assert!(plans[1].text().contains("lacked the four fields"));
    assert!(section(&plans[2], "Last step").contains("I see no Pay button."));
    let failed = section(&plans[3], "Last step");
    assert!(failed.contains("Error:") && failed.contains("skipped"), "{failed}");
    let result = workspace.result("t");
    assert_eq!((&result["answer"], &result["success"]), (&json!("There is no till."), &json!(false)));
    assert_eq!(result["stats"]["total_actions"], 1);
}

#[test]
fn a_faulty_prompt_is_refused_before_any_call() {
    let model = FakeModel::start(|request| Reply::text(&usual(request)));
    let workspace = workspace(&model);
    workspace.add_task("t", "", PAGE);
    workspace.write("prompts/navidom_feedback.md", "{{ ground_truth }}");
    workspace.eval(&["--set", "agent.prompt_dir=prompts"]).exits(2).logs("navidom_feedback.md");
    assert!(model.requests().is_empty());
}
