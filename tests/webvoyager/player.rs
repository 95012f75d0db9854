//! Plays two of the bundled tasks from what an agent shows of their pages, whatever the agent's protocol.

use std::collections::HashMap;
use std::sync::Mutex;

use regex::Regex;

use super::say;
use crate::support::{FakeModel, Workspace};

#[derive(Clone, Copy)]
pub enum Move {
    Click,
    Type(&'static str),
    Select(&'static str),
}

struct Script {
    id: &'static str,
    /// Words of the task's prompt.
    cue: &'static str,
    /// Each with its element's label.
    moves: &'static [(&'static str, Move)],
    answer: &'static str,
}

const SCRIPTS: [Script; 2] = [
    Script {
        id: "7c94f0b3a6d215e8",
        cue: "Publish a notice",
        moves: &[
            ("Write a notice", Move::Click),
            ("Section", Move::Select("Events")),
            ("Title", Move::Type("Seed swap on Saturday")),
            ("Text", Move::Type("Bring your spare seeds to the shed at ten.")),
            ("Publish", Move::Click),
        ],
        answer: r"(PUB-\w{4}-\w{4})",
    },
    Script {
        id: "6f21a9c5e8b740d3",
        cue: "My kitchen",
        moves: &[
            ("Calculator", Move::Click),
            ("Coats", Move::Select("2")),
            ("Windows", Move::Type("2")),
            ("Coverage", Move::Type("11")),
            ("Height", Move::Type("2.5")),
            ("Width", Move::Type("3.6")),
            ("Length", Move::Type("4.2")),
            ("Calculate", Move::Click),
        ],
        answer: r"([\d.]+) litres",
    },
];

pub enum Next {
    Do(u32, Move),
    Scroll,
    Answer(String),
}

/// Remembers how many moves each task has had.
#[derive(Default)]
pub struct Player(Mutex<HashMap<&'static str, usize>>);

impl Player {
    /// `task` is any text that holds the task's prompt.
    pub fn next(&self, task: &str, page: &str) -> Next {
        let script = SCRIPTS.iter().find(|script| task.contains(script.cue)).expect("a task with a script");
        if let Some(banner) = find(page, "Essential only") {
            return Next::Do(banner, Move::Click);
        }
        let mut positions = self.0.lock().unwrap();
        let position = positions.entry(script.id).or_default();
        let Some(&(label, what)) = script.moves.get(*position) else {
            let answer = Regex::new(script.answer).unwrap().captures(page);
            return answer.map_or(Next::Scroll, |answer| Next::Answer(answer[1].into()));
        };
        let Some(index) = find(page, label) else { return Next::Scroll };
        *position += 1;
        Next::Do(index, what)
    }
}

/// The number of the first element with `label`, in a page's lines or in its accessibility tree.
pub fn find(page: &str, label: &str) -> Option<u32> {
    Regex::new(&format!(r"\[(\d+)\].*\b{label}\b")).unwrap().captures(page)?[1].parse().ok()
}

pub fn webvoyager_model() -> FakeModel {
    let player = Player::default();
    FakeModel::start(move |request| {
        let page = request.page();
        say(&match player.next(&request.text(), page.split_once("Observation:").unwrap().1) {
            Next::Do(index, Move::Click) => format!("Click [{index}]"),
            Next::Do(index, Move::Type(text) | Move::Select(text)) => format!("Type [{index}]; {text}"),
            Next::Scroll => "Scroll [WINDOW]; down".into(),
            Next::Answer(answer) => format!("ANSWER; {answer}"),
        })
    })
}

/// Runs the scripted tasks into the folder `output`, and checks that the judge finds both answers right.
pub fn solve(workspace: &Workspace, output: &str, flags: &[&str]) {
    let demo = concat!(env!("CARGO_MANIFEST_DIR"), "/benchmark_data/demo");
    let (tasks, sites) = (format!("{demo}/tasks.jsonl"), format!("{demo}/websites"));
    let eval = ["eval", "--task-file", &tasks, "--website-dir", &sites, "--output-dir", output];
    let ids = SCRIPTS.map(|script| ["--task-id", script.id]);
    workspace.run(&[&eval, ids.as_flattened(), flags].concat()).exits(0);
    workspace.run(&["judge", "--output-dir", output]).exits(0);
    for script in SCRIPTS {
        let result = workspace.json(&format!("{output}/{}/result.json", script.id));
        assert_eq!(result["judge_correct"], true, "{result:#}");
    }
}
