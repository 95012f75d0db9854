//! Candidates that go all the way.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use super::smith::{self, CHOSEN_SEAT, Stage, stage};
use super::{FORGE, forge, rejections};
use crate::support::{FakeModel, Reply, Request, Running, Workspace};

const RIGGED: &str = "Reserve whichever place upstairs is free, then tell me its reference.";
const FAIR: &str = "Book a Balcony seat. Answer with the ticket code.";

fn count(model: &FakeModel, wanted: Stage) -> usize {
    model.requests().iter().filter(|request| stage(request) == wanted).count()
}

#[test]
fn a_rejection_a_repair_and_an_interruption_end_in_a_task_that_eval_runs() {
    let (plans, has_hung) = (AtomicUsize::new(0), AtomicBool::new(false));
    let model = FakeModel::start(move |request| {
        let is_rigged = request.text().contains(RIGGED);
        match stage(request) {
            Stage::Sketch => Reply::text("Tickets, perhaps."),
            Stage::Plan => smith::plan(&smith::blueprint([RIGGED, FAIR][plans.fetch_add(1, SeqCst)])),
            // This site gives the right code whatever is chosen, and its builder never repairs it.
            Stage::Build if is_rigged => smith::build("", "{seat: 'Balcony'}"),
            Stage::Repair if is_rigged => Reply::calls(&[smith::finish()]),
            Stage::Build => smith::build("<a href=terms.html>Terms</a>", CHOSEN_SEAT),
            Stage::Repair if !has_hung.swap(true, SeqCst) => Reply::hang(),
            Stage::Repair => {
                Reply::calls(&[smith::write("terms.html", "<title>Terms</title>None."), smith::finish()])
            }
            Stage::Review => smith::opinion(true),
        }
    });
    let workspace = Workspace::with_model(&model);
    workspace.configure(json!({"llm": {"price": {"input": 10, "output": 50}}}));

    let first = Running::start(workspace.command(&FORGE));
    let is_told_of_link =
        |request: &Request| stage(request) == Stage::Repair && request.page().contains("terms.html");
    model.wait_until(|seen| seen.iter().any(is_told_of_link));
    forge(&workspace, &[]).exits(2).logs("another forge is at work");
    first.signal(Signal::SIGINT);
    first.finish().exits(130).prints("unfinished");
    assert!(!workspace.exists("fresh/tasks.jsonl"));

    // Eleven replies were paid for, each of 120 tokens at 0.002.
    forge(&workspace, &[])
        .exits(0)
        .prints("1 of 2 candidates")
        .prints("1,320 tokens, cost 0.0220, rejections included");
    let calls = [Stage::Sketch, Stage::Plan, Stage::Build, Stage::Repair, Stage::Review]
        .map(|one| count(&model, one));
    assert_eq!(calls, [2, 2, 2, 3 + 2, 1], "only the call that hung is made again");
    let requests = model.requests();
    assert_eq!([&requests[0].body["temperature"], &requests[1].body["temperature"]], [2.0, 1.0]);
    let review = requests.last().unwrap().text();
    assert!(review.contains(FAIR) && review.contains("- code = \"TIX-"), "{review}");
    assert!(!review.contains("localStorage"), "{review}");
    assert_eq!(review.matches("### ").count(), 2, "the form once, filled in, and the code: {review}");
    assert_eq!(requests.last().unwrap().images().len(), 2);

    let [reason] = rejections(&workspace).try_into().unwrap();
    assert!(reason.contains("after 3 repairs") && reason.contains("step 1"), "{reason}");
    let row: Value = workspace.json("fresh/tasks.jsonl");
    assert_eq!((&row["task_prompt"], &row["level"], &row["proven"]), (&json!(FAIR), &json!(1), &json!(true)));
    assert!(workspace.exists(&format!("fresh/blueprints/{}.json", row["id"].as_str().unwrap())));

    let data_set = ["--task-file", "fresh/tasks.jsonl", "--website-dir", "fresh/websites"];
    workspace.run(&[&["eval", "--agent", "oracle"], &data_set[..]].concat()).exits(0);
    workspace.run(&["judge"]).exits(0).prints("100.0%");
    let id = row["id"].as_str().unwrap();
    assert!(json!(workspace.trace(id)).to_string().contains("dismiss with"));
    for label in workspace.json(&format!("fresh/solutions/{id}.json"))["dismiss"].as_array().unwrap() {
        assert!(!review.contains(label.as_str().unwrap()), "{review}");
    }
    forge(&workspace, &[]).exits(0);
    assert_eq!(model.requests().len(), requests.len());
}

#[test]
fn the_builder_hears_of_an_easy_path_and_of_the_reviewers_objection() {
    let model = FakeModel::start(|request| match (stage(request), request.turn()) {
        (Stage::Sketch, _) => Reply::text("Tickets."),
        (Stage::Plan, _) => {
            let mut blueprint = smith::blueprint("Book a seat.");
            blueprint["dimensions"]["page_interaction"] = json!(2);
            smith::plan(&blueprint)
        }
        (Stage::Build, 0) => Reply::calls(
            &[smith::pages("<button>Agree</button>", CHOSEN_SEAT), vec![smith::try_solution()]].concat(),
        ),
        (Stage::Build, _) => {
            assert!(request.results()[2].contains("at least 3 actions, but the solution has 2"));
            let (name, arguments) = smith::try_solution();
            let longer =
                arguments["solution"].as_str().unwrap().replace("[{", r#"[{"do":"click","label":"Agree"},{"#);
            Reply::calls(&[(name, json!({"solution": longer})), smith::finish()])
        }
        (Stage::Repair, _) => {
            assert!(request.page().contains("No seat is named."));
            Reply::calls(&[("reword_task", json!({"task": FAIR})), smith::finish()])
        }
        (Stage::Review, _) => smith::opinion(request.text().contains(FAIR)),
    });
    let workspace = Workspace::with_model(&model);
    forge(&workspace, &[]).exits(0);
    assert_eq!(workspace.json("fresh/tasks.jsonl")["task_prompt"], FAIR);
    assert_eq!(count(&model, Stage::Review), 2);
}

#[test]
fn a_stated_value_needs_a_reviewer_who_sees_its_picture() {
    let model = FakeModel::start(|request| match stage(request) {
        Stage::Sketch | Stage::Plan => {
            let mut blueprint = smith::blueprint("What colour is the flag?");
            blueprint["dimensions"]["visual_complexity"] = json!(2);
            blueprint["answer_type"] = json!("direct_answer");
            blueprint["target"] = json!({"value": "teal"});
            smith::plan(&blueprint)
        }
        Stage::Build => {
            let look = json!({"do": "look", "name": "colour", "value": "teal", "picture": "the flag"});
            let steps = json!([{"do": "click", "label": "Flag"}, look]);
            let solution = json!({"version": 1, "steps": steps, "answer": "{{ colour }}"}).to_string();
            Reply::calls(&[
                smith::write("index.html", "<title>Home</title><a href=done.html>Flag</a>"),
                smith::write("done.html", "<title>Flag</title>Ours: <svg><circle r=99 fill=#088 /></svg>"),
                ("try_solution", json!({ "solution": solution })),
                smith::finish(),
            ])
        }
        Stage::Repair => Reply::error(401, "invalid_api_key", &request.page()),
        Stage::Review => {
            let last_part = request.messages()[0]["content"].as_array().unwrap().last().unwrap();
            assert!(request.images().len() == 1 && last_part["type"] == "image_url");
            smith::opinion(true)
        }
    });
    let workspace = Workspace::with_model(&model);
    forge(&workspace, &["--set", "image.max_images_per_turn=1"]).exits(0).prints("accepted, unproven");
    assert_eq!(workspace.json("fresh/tasks.jsonl")["proven"], false);
    forge(&Workspace::with_model(&model), &["--set", "image.use_image=false"])
        .exits(1)
        .logs("only a picture");
}
