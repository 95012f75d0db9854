//! Candidates that go all the way.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use super::smith::{self, CHOSEN_SEAT, Stage, stage};
use super::{FORGE, forge, rejections};
use crate::support::{FakeModel, Reply, Request, Running, Workspace, terminate};

const RIGGED: &str = "Reserve whichever place upstairs is free, then tell me its reference.";
const FAIR: &str = "Book a Balcony seat. Answer with the ticket code.";

fn count(model: &FakeModel, wanted: Stage) -> usize {
    smith::requests_of(model, wanted).len()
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
            Stage::Play => terminate("I cannot."),
            Stage::Dispute => smith::verdict("hard"),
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

    // Thirteen replies were paid for, each of 120 tokens at 0.002.
    forge(&workspace, &[])
        .exits(0)
        .prints("1 of 2 candidates")
        .prints("1,560 tokens, cost 0.0260, rejections included");
    let calls = [Stage::Sketch, Stage::Plan, Stage::Build, Stage::Repair, Stage::Review]
        .map(|one| count(&model, one));
    assert_eq!(calls, [2, 2, 2, 3 + 2, 1], "only the call that hung is made again");
    let requests = model.requests();
    assert_eq!([&requests[0].body["temperature"], &requests[1].body["temperature"]], [2.0, 1.0]);
    let reviews = smith::requests_of(&model, Stage::Review);
    let review = reviews[0].text();
    assert!(review.contains(FAIR) && review.contains("- code = \"TIX-"), "{review}");
    assert!(!review.contains("localStorage"), "{review}");
    assert_eq!(
        review.matches("### ").count(),
        3,
        "the form once, filled in, the code and the terms: {review}"
    );
    assert_eq!(reviews[0].images().len(), 3);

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
fn the_builder_hears_of_the_reviewers_objections_and_may_reword_and_rerate() {
    let rerate = |ratings: &str| ("rerate_task", json!({ "ratings": ratings }));
    let model = FakeModel::start(move |request| match stage(request) {
        Stage::Sketch | Stage::Plan => smith::plan(&smith::blueprint("Book a seat.")),
        Stage::Build => Reply::calls(
            &[
                vec![smith::try_solution()],
                smith::pages("<a href=about.html>About</a>", CHOSEN_SEAT),
                vec![smith::write("about.html", "<title>About</title>Lorem ipsum")],
                vec![rerate("risk_factor=3"), rerate("risk"), smith::finish()],
            ]
            .concat(),
        ),
        Stage::Repair => Reply::calls(&[
            ("reword_task", json!({"task": FAIR})),
            rerate("risk_factor=2"),
            smith::write("about.html", "<title>About</title>Since 1911."),
            smith::finish(),
        ]),
        Stage::Review if request.text().contains("Since 1911.") => smith::opinion(true),
        Stage::Review => {
            let opinion = json!({
                "prompt_matches": false, "answer_follows": true, "reason": "No seat is named.",
                "page_faults": ["about.html is filler."], "wrong_ratings": ["Booking is a risk."],
            });
            Reply::text(&opinion.to_string())
        }
        Stage::Play => terminate(""),
        Stage::Dispute => smith::verdict("hard"),
    });
    let workspace = Workspace::with_model(&model);
    forge(&workspace, &[]).exits(0);
    let row = workspace.json("fresh/tasks.jsonl");
    assert_eq!((&row["task_prompt"], &row["dimensions"]["risk_factor"]), (&json!(FAIR), &json!(2)));

    let [repair] = smith::requests_of(&model, Stage::Repair).try_into().unwrap();
    for objection in ["No seat is named.", "about.html is filler.", "Booking is a risk."] {
        assert!(repair.page().contains(objection), "{}", repair.page());
    }
    let results = repair.results();
    assert!(
        results[4].contains("level 2, not 1") && results[5].contains("write the ratings as"),
        "{results:#?}"
    );
    let [first, second] = smith::requests_of(&model, Stage::Review).try_into().unwrap();
    let off_path = first.page().split_once("### Off the path").unwrap().1.to_owned();
    assert!(off_path.contains("Lorem ipsum") && first.images().len() == 3, "{off_path}");
    assert!(second.text().contains("`risk_factor` is rated 2"));
    assert_eq!(count(&model, Stage::Play), 1, "only a task that passed its review is played");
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
        Stage::Play => terminate("A bluish green"),
        Stage::Dispute => smith::verdict("same_answer"),
    });
    let workspace = Workspace::with_model(&model);
    forge(&workspace, &["--set", "image.max_images_per_turn=1"]).exits(0).prints("accepted, unproven");
    assert_eq!(workspace.json("fresh/tasks.jsonl")["proven"], false);
    assert_eq!(workspace.json("fresh/tasks.jsonl")["blind_play"]["outcome"], "solved");
    forge(&Workspace::with_model(&model), &["--set", "image.use_image=false"])
        .exits(1)
        .logs("only a picture");
}
