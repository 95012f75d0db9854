//! A small sound task, in which a test plants one defect.

use serde_json::{Value, json};

use crate::support::{Finished, Workspace};

/// What the page computes once the box is ticked.
pub const CODE: &str = "GIFT-8638-4319";
pub const SHOW_CODE: &str = "<script>document.write(`GIFT-${4319 * 2}-${4319}`)</script>";

const PAGE: &str = "<label><input type=checkbox id=wrap>Wrap it</label>
<button onclick=\"out.textContent = `Code: GIFT-${4319 * (1 + wrap.checked)}-4319`\">Order</button><p id=out></p>\n";

pub struct Planted {
    pub row: Value,
    pub page: String,
    pub steps: Value,
    files: Vec<(&'static str, String)>,
}

impl Planted {
    pub fn sound() -> Self {
        Self {
            row: json!({"task_prompt": "Order it wrapped.", "ground_truth": CODE, "answer_type": "operation_code"}),
            page: PAGE.into(),
            steps: json!([
                {"do": "click", "label": "Wrap it", "decisive": true},
                {"do": "click", "label": "Order"},
                {"do": "read", "pattern": r"Code: (?<answer>\S+)"},
            ]),
            files: Vec::new(),
        }
    }

    /// With no solution, and so no replays to wait for.
    pub fn unsolved() -> Self {
        Self::sound().steps(Value::Null)
    }

    pub fn key(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.row[key] = value.into();
        self
    }

    /// Adds to the start page.
    pub fn markup(mut self, markup: &str) -> Self {
        self.page += markup;
        self
    }

    pub fn page(self, page: &str) -> Self {
        Self { page: page.into(), ..self }
    }

    pub fn steps(self, steps: Value) -> Self {
        Self { steps, ..self }
    }

    /// Replaces a step, counted from 1.
    pub fn step(mut self, number: usize, step: Value) -> Self {
        self.steps[number - 1] = step;
        self
    }

    /// Adds steps, so that the first has this number.
    pub fn insert(mut self, number: usize, steps: Value) -> Self {
        let all = self.steps.as_array_mut().unwrap();
        all.splice(number - 1..number - 1, steps.as_array().unwrap().clone());
        self
    }

    /// Replaces a passage, wherever in the site it stands.
    #[track_caller]
    pub fn edit(mut self, old: &str, new: &str) -> Self {
        let texts = self.files.iter_mut().map(|(_, text)| text);
        let text = texts.chain([&mut self.page]).find(|text| text.contains(old)).unwrap();
        *text = text.replace(old, new);
        self
    }

    pub fn file(mut self, name: &'static str, text: impl Into<String>) -> Self {
        self.files.push((name, text.into()));
        self
    }

    pub fn add_to(self, workspace: &Workspace, id: &str) {
        let Self { row, page, steps, files } = self.key("id", id);
        workspace.add_row(row);
        workspace.add_page(id, "index.html", &page);
        for (name, text) in files {
            workspace.write(&format!("websites/{id}/{name}"), text);
        }
        if !steps.is_null() {
            workspace.add_solution(id, steps);
        }
    }
}

pub fn validate(workspace: &Workspace, extra: &[&str]) -> Finished {
    workspace.run(&[&["validate", "--task-file", "tasks.jsonl", "--website-dir", "websites"], extra].concat())
}

/// Validates the tasks in one run. Each has its standing, and the starts of all its findings but the note that it
/// has no solution.
#[track_caller]
pub fn expect(exit: i32, cases: Vec<(Planted, &str, &[&str])>) {
    expect_with(&[], exit, cases);
}

#[track_caller]
pub fn expect_with(flags: &[&str], exit: i32, cases: Vec<(Planted, &str, &[&str])>) {
    let workspace = Workspace::new();
    let mut expected = Vec::new();
    for (number, (planted, soundness, findings)) in cases.into_iter().enumerate() {
        planted.add_to(&workspace, &format!("case{number}"));
        expected.push((soundness, findings));
    }
    let flags = [&["--format", "json", "--workers", "4"], flags].concat();
    let report: Value = validate(&workspace, &flags).exits(exit).stdout.parse().unwrap();
    let tasks = report["tasks"].as_array().unwrap();
    assert_eq!(tasks.len(), expected.len());

    let line = |finding: &Value| {
        ["severity", "place", "message"].map(|key| finding[key].as_str().unwrap()).join(": ")
    };
    let misses = tasks.iter().zip(expected).filter_map(|(task, (soundness, starts))| {
        let mut found: Vec<_> = task["findings"].as_array().unwrap().iter().map(line).collect();
        found.retain(|line| !line.starts_with("note: solution: there is none"));
        let is_as_expected = task["standing"] == soundness
            && found.len() == starts.len()
            && found.iter().zip(starts).all(|(line, start)| line.starts_with(start));
        (!is_as_expected).then(|| {
            format!("expected {soundness} with {starts:#?}\nfound {} with {found:#?}", task["standing"])
        })
    });
    let misses: Vec<_> = misses.collect();
    assert!(misses.is_empty(), "{}", misses.join("\n\n"));
}
