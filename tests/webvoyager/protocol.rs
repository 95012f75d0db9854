//! The seven actions, the history and text-only mode.

use serde_json::{Value, json};

use super::player::{find, solve, webvoyager_model};
use super::{say, workspace};
use crate::support::{FakeModel, Reply, Request};

const SHOP: &str = "<form onsubmit='out.textContent = `Sent <${q.value}>`; return false'>
    <label>Query <input id=q value=old></label></form><p id=out></p>
    <label>Size <select><option>Small<option>Large</select></label>
    <div style='height: 100px; overflow: auto' onscroll='out.textContent = `Panel moved`'>
    <button>Inner</button><p style='height: 900px'></p></div>
    <p style='position: fixed; top: 0; right: 0' id=at></p><p style='height: 3000px'></p>
    <script>onscroll = () => at.textContent = `At ${scrollY}.`</script>";

fn actions(trace: &[Value]) -> Vec<&Value> {
    trace.iter().filter(|event| event["type"] == "action").map(|event| &event["action"]).collect()
}

#[test]
fn each_action_does_what_the_protocol_says() {
    let model = FakeModel::start(|request| match request.turn() {
        0 => say(&format!("Type [{}]; [red hat]", request.index("Query"))),
        1 => say(&format!("Click [{}]", request.index("Size"))),
        2 => say(&format!("Type [{}]; Large", request.index("Size"))),
        3 => say(&format!("Scroll [{}]; down", request.index("Inner"))),
        4 => say("Scroll [WINDOW]; down"),
        5 => say("Scroll WINDOW; up"),
        6 => say("Wait"),
        7 => say("Type [999]; lost"),
        8 => Reply::text("<think>Action: Wait</think>I am not sure."),
        _ => say("ANSWER; [1] red hat\n[2] Large"),
    });
    let workspace = workspace(&model);
    workspace.add_task("t", "secret-truth", SHOP);
    workspace.eval(&[]).exits(0);

    let requests = model.requests();
    let expected = [
        "Sent <red hat>",
        "Large",
        "value=\"Large\"",
        "Panel moved",
        "At 512.",
        "At 0.",
        "Observation:",
        "Error:",
        "no action that could be read",
    ];
    for (request, text) in requests[1..].iter().zip(expected) {
        assert!(request.page().contains(text), "{text:?} is not in:\n{}", request.page());
    }
    let trace = workspace.trace("t");
    let actions = actions(&trace);
    assert_eq!(actions.iter().filter(|action| action["keys"] == "Enter").count(), 1);
    assert_eq!(actions.iter().filter(|action| action["seconds"] == 5.0).count(), 1);
    let result = workspace.result("t");
    assert_eq!((&result["answer"], &result["llm_turns"]), (&json!("[1] red hat\n[2] Large"), &json!(10)));
    assert_eq!(result["steps"][0]["reasoning"], "This comes next.");
    assert!(requests.iter().all(|request| request.tool_names().is_empty()));
    assert!(!requests[9].text().contains("secret-truth"));
}

#[test]
fn google_opens_the_configured_address_and_going_back_leaves_a_new_tab() {
    let site = FakeModel::start(|request| {
        let body = match request.path.as_str() {
            "/v1/search" => "<h1>Search engine</h1>",
            "/v1/help" => "<h1>Help pages</h1>",
            _ => "<h1>Front page</h1><a href=help target=_blank>Assistance</a>",
        };
        Reply::raw(200, "text/html", body)
    });
    let model = FakeModel::start(|request| match request.turn() {
        0 => say("Google"),
        2 => say(&format!("Click [{}]", request.index("Assistance"))),
        1 | 3 => say("GoBack"),
        _ => say("ANSWER; done"),
    });
    let workspace = workspace(&model);
    workspace.configure(json!({"agent": {"search_url": format!("{}/search", site.url)}}));
    workspace.add_row(
        json!({"id": "t", "web_name": "Site", "ques": "Look around.", "web": format!("{}/", site.url)}),
    );
    workspace.run(&["eval", "--task-file", "tasks.jsonl"]).exits(0);

    let headings = ["Front page", "Search engine", "Front page", "Help pages", "Front page"];
    assert_eq!(model.requests().len(), headings.len());
    for (request, heading) in model.requests().iter().zip(headings) {
        assert!(request.page().contains(heading), "{heading:?} is not in:\n{}", request.page());
    }
}

/// The requests and the trace of an attempt that clicks through numbered screens until its turns run out.
fn walk(settings: Value) -> (Vec<Request>, Vec<Value>) {
    let model = FakeModel::start(|request| {
        say(&format!(
            "Click [{}]",
            find(request.page().split_once("Observation:").unwrap().1, "Next").unwrap()
        ))
    });
    let workspace = workspace(&model);
    workspace.configure(settings);
    let body = "<button onclick='out.textContent = `Screen ${++n}.`'>Next</button><p id=out>Screen 0.</p>";
    workspace.add_task("t", "", &format!("{body}<script>let n = 0</script>"));
    workspace.eval(&[]).exits(0);
    assert_eq!(workspace.result("t")["finish_reason"], "max_steps");
    (model.requests(), workspace.trace("t"))
}

fn screens(request: &Request) -> Vec<usize> {
    (0..=request.turn()).filter(|screen| request.text().contains(&format!("Screen {screen}."))).collect()
}

#[test]
fn the_published_settings_are_the_defaults() {
    let (requests, trace) = walk(json!({"agent": {"save_accessibility_tree": true}}));
    let last = requests.last().unwrap();
    assert_eq!((requests.len(), screens(last), last.images().len()), (15, vec![12, 13, 14], 3));
    assert_eq!((last.body["temperature"].as_f64(), last.body["seed"].as_i64()), (Some(1.0), Some(42)));
    let size = imagesize::blob_size(&last.images()[0]).unwrap();
    assert_eq!((size.width, size.height), (1024, 768));
    assert_eq!(last.text().matches("Thought: This comes next.").count(), 14);

    let trees: Vec<_> = trace.iter().filter(|event| event["stream"] == "accessibility_tree").collect();
    assert_eq!(trees.len(), 15);
    assert!(trees[14]["text"].as_str().unwrap().contains("Screen 14."));
}

#[test]
fn text_only_mode_shows_the_last_trees_and_still_stores_screenshots() {
    let settings =
        json!({"image": {"use_image": false, "max_images_per_turn": 2}, "agent": {"max_steps": 4}});
    let (requests, trace) = walk(settings);
    assert_eq!(screens(&requests[3]), [2, 3]);
    assert!(requests.iter().all(|request| request.images().is_empty() && request.find("Next").is_none()));
    let seen = trace.iter().rfind(|event| event["type"] == "observation" && event["final"] != true).unwrap();
    assert!(seen["screenshot"].is_string());
    assert!(seen["page_text"].as_str().unwrap().contains("]<"), "the episode's own text is beside the tree");
    assert!(requests[3].page().ends_with(seen["text"].as_str().unwrap()));
}

#[test]
fn text_only_mode_solves_bundled_tasks() {
    let model = webvoyager_model();
    solve(&workspace(&model), "output", &["--set", "image.use_image=false"]);
}
