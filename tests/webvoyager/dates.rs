//! Booking days that have passed.

use serde_json::json;

use super::{say, workspace};
use crate::live::html;
use crate::support::{FakeModel, Workspace};

const FLIGHT: &str = "Fly to Oslo on March 14, 2024, and back on January 2, 2025.";
const HEADLINE: &str = "Find the headline of March 14, 2024.";

fn invocation(workspace: &Workspace) -> std::path::PathBuf {
    let mut files =
        std::fs::read_dir(workspace.path("output/_invocations")).unwrap().map(|it| it.unwrap().path());
    files.find(|path| path.extension().is_some_and(|it| it == "json")).unwrap()
}

#[test]
fn a_booking_day_moves_on_once_and_other_days_stay() {
    let (web, model) = (FakeModel::start(|_| html(200, "Hello")), FakeModel::start(|_| say("ANSWER; None.")));
    let workspace = workspace(&model);
    for (site, prompt) in [("Google Flights", FLIGHT), ("BBC News", HEADLINE)] {
        workspace
            .add_row(json!({"web_name": site, "id": format!("{site}--0"), "ques": prompt, "web": web.url}));
    }
    workspace.eval(&[]).exits(0).logs("1 booking task");
    let prompt_of = |request: usize| {
        model.requests()[request]
            .text()
            .split("## Task\n\n")
            .nth(1)
            .unwrap()
            .lines()
            .next()
            .unwrap()
            .to_owned()
    };
    let year: i16 = prompt_of(0)["Fly to Oslo on March 14, ".len()..][..4].parse().unwrap();
    let flight = |year: i16| format!("Fly to Oslo on March 14, {year}, and back on January 2, {}.", year + 1);
    let today = jiff::tz::TimeZone::UTC.to_datetime(jiff::Timestamp::now()).date();
    assert!((jiff::civil::date(year - 1, 3, 14)..jiff::civil::date(year, 3, 14)).contains(&today));
    assert_eq!([prompt_of(0), prompt_of(1)], [flight(year), HEADLINE.into()]);

    // As if the run had begun a year earlier.
    let invocation = invocation(&workspace);
    let recorded = std::fs::read_to_string(&invocation).unwrap();
    assert!(recorded.contains(FLIGHT));
    std::fs::write(invocation, recorded.replace(&flight(year), &flight(year - 1))).unwrap();
    workspace.eval(&["--repeats", "2"]).exits(0);
    assert_eq!(prompt_of(2), flight(year - 1));
    workspace.run(&["report", "--task-file", "tasks.jsonl"]).exits(0);
}

#[test]
fn a_run_that_recorded_a_passed_day_moves_it_only_where_there_is_no_result() {
    let (web, model) = (FakeModel::start(|_| html(200, "Hello")), FakeModel::start(|_| say("ANSWER; None.")));
    let workspace = workspace(&model);
    for id in ["done", "due"] {
        workspace.add_row(json!({"web_name": "Cooking", "id": id, "ques": FLIGHT, "web": web.url}));
    }
    workspace.eval(&[]).exits(0);
    // As a release left it that moved no dates, and was interrupted.
    for path in [invocation(&workspace), workspace.path("tasks.jsonl")] {
        std::fs::write(&path, std::fs::read_to_string(&path).unwrap().replace("Cooking", "Booking")).unwrap();
    }
    // As if it had never run.
    for folder in ["output/due", "output/_history/due~1~0"] {
        std::fs::remove_dir_all(workspace.path(folder)).unwrap();
    }
    for _ in 0..2 {
        workspace.eval(&[]).exits(0);
        assert_eq!(["done", "due"].map(|id| workspace.result(id)["task_prompt"] == FLIGHT), [true, false]);
    }
}
