//! What NaviDOM's own users bring and expect: its defaults, its `env.json`, its search and its report.

use super::*;
use crate::live::html;

fn env_json(model: &FakeModel) -> Value {
    let service = |name: &str| json!({"api_key": "sk-test-0123456789abcdef", "base_url": model.url, "model": name, "temperature": 0.5});
    json!({
        "vlm_primary_service": "big", "llm_primary_service": "big", "vlm_secondary_service": "eyes",
        "llm_secondary_service": "words", "debug": false, "browser": {"viewport": {"width": 900, "height": 800}},
        "max_iteration_times": 7, "big": service("large-4.10"), "eyes": service("qwen-vl"), "words": service("small"),
        "unused": service("spare"),
    })
}

#[test]
fn its_defaults_are_the_original_s() {
    let model = FakeModel::start(|request| Reply::text(&usual(request)));
    let workspace = workspace(&model);
    name_models(&workspace, &model, &["secondary_llm"]);
    workspace.add_task("t", "", PAGE);
    workspace.eval(&[]).exits(0);
    assert_eq!(workspace.result("t")["max_steps"], 10);
    assert!(model.requests().iter().all(|request| request.body["temperature"] == 0.0));
    assert!(model.requests().iter().all(|request| !request.text().contains("search")));
}

#[test]
fn env_json_names_the_agent_and_its_models_and_reports_tell_them_apart() {
    let model = FakeModel::start(|request| Reply::text(&usual(request)));
    let (workspace, mut env) = (Workspace::new(), env_json(&model));
    workspace.write("env.json", format!("{env:#}").replace("  ", "\t"));
    workspace.add_task("t", "K-1", PAGE);
    workspace.eval(&["--config", "env.json"]).exits(0);
    let result = workspace.result("t");
    assert_eq!(
        json!([result["answer"], result["max_steps"], result["viewport"]]),
        json!(["K-1", 7, env["browser"]["viewport"]])
    );
    let sent = |role| asked(&model, role).remove(0).body;
    let models = [Role::Planning, Role::Answer, Role::Observation, Role::Feedback]
        .map(|role| sent(role)["model"].take());
    assert_eq!(models, ["large-4.10", "large-4.10", "qwen-vl", "small"]);
    assert_eq!(
        [Role::Act, Role::Observation].map(|role| sent(role)["enable_thinking"].take()),
        [Value::Null, false.into()]
    );
    assert_eq!(sent(Role::Act)["temperature"], 0.5);

    let figures: Value =
        serde_json::from_str(&workspace.run(&["report", "--format", "json"]).stdout).unwrap();
    let mean = &figures["runs"][0]["levels"]["1"]["mean"];
    let large = model.requests().iter().filter(|request| request.body["model"] == "large-4.10").count();
    let a_call = mean["prompt_tokens"].as_f64().unwrap() / model.requests().len() as f64;
    assert_eq!(mean["by_size"]["large"]["prompt_tokens"], a_call * large as f64);
    assert_eq!(mean["by_size"]["small"]["prompt_tokens"], a_call * (model.requests().len() - large) as f64);
    assert_eq!(mean["turn_seconds"]["browser"], result["time"]["browser_seconds"].as_f64().unwrap() / 2.0);
    workspace.run(&["report"]).exits(0).prints("by level and size of model").prints("Time of a turn");

    env["llm_secondary_service"] = "wrods".into();
    workspace.write("env.json", env.to_string());
    workspace.eval(&["--config", "env.json"]).exits(2).logs("`llm_secondary_service` names no service");
}

#[test]
fn run_searches_from_a_blank_page_and_reports_the_filter_and_the_verdict() {
    let engine = FakeModel::start(|_| html(200, PAGE));
    let model = FakeModel::start(|request| {
        if request.body["model"] == "judge_llm" {
            return Reply::text("It shows.\nVerdict: SUCCESS");
        }
        let is_blank = request.text().contains("URL: about:blank");
        Reply::text(&match role(request) {
            Role::Planning if request.text().contains("Steps left, with this one: 8") => usual(request),
            Role::Planning => plan("none", "no", "ongoing", "Show it."),
            Role::Act if is_blank => json!({"action": "search", "query": "tea & code"}).to_string(),
            Role::Filter => keep_only(request, "Reveal"),
            _ => usual(request),
        })
    });
    let workspace = workspace(&model);
    name_models(&workspace, &model, &["judge_llm"]);
    workspace.configure(json!({"agent": {"search_url": engine.url}}));
    assert_eq!(
        workspace.run(&["run", "--task", "Find the code.", "--out-dir", "out"]).exits(0).stdout,
        "K-1\n"
    );
    assert_eq!(engine.requests()[0].path, "/v1?q=tea+%26+code");
    assert!(asked(&model, Role::Act)[0].text().contains("\"action\": \"search\""));

    let page = workspace.read("out/report.md");
    for words in ["2 elements before, 1 after", "Cluster 1 dropped, 1 element: Imprint", "Not judged yet"] {
        assert!(page.contains(words), "{words} in {page}");
    }
    let image = |caption: &str| {
        let name = page.rsplit(&format!("![{caption}](")).next().unwrap().split(')').next().unwrap();
        std::fs::read(workspace.path("out").join(name)).unwrap()
    };
    assert!(image("Before") == asked(&model, Role::Planning)[1].images()[0]);
    assert!(image("After") == asked(&model, Role::Act)[1].images()[0]);
    workspace.run(&["judge", "--output-dir", "out"]).exits(0);
    assert!(workspace.read("out/report.md").contains("Judged correct"));
}
