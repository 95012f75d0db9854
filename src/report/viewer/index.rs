//! All that the page knows before an attempt is opened. `assets/data.d.ts` has the same types.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use super::charts::{Chart, accuracy_charts, cost_charts};
use super::page::start_of;
use crate::judge::Counts;
use crate::report::figures::{Comparison, Figures, RunFigures};
use crate::report::keys::{self, Label};
use crate::report::scored::{ScoredAttempt, ScoredRun};
use crate::report::tables::{Cell, Table, tables};
use crate::report::units::Unit;
use crate::types::{Status, Task, TaskId, counted};

/// These bound the page's size. An attempt's story has the whole text.
const PROMPT_BYTES: usize = 1200;
const ANSWER_BYTES: usize = 300;
/// In characters.
const TABLE_WIDTH: usize = 210;

#[derive(Serialize)]
pub struct Index<'a> {
    warnings: &'a [String],
    runs: Vec<Headline<'a>>,
    comparisons: &'a [Comparison],
    accuracy_charts: Vec<Chart>,
    cost_charts: Vec<Chart>,
    tables: Vec<ShownTable>,
    /// In order.
    levels: BTreeSet<Label>,
    domains: Vec<String>,
    tasks: Vec<TaskEntry<'a>>,
}

#[derive(Serialize)]
struct Headline<'a> {
    name: &'a str,
    about: String,
    counts: Counts,
    /// The figure, its count and its interval.
    accuracy: Vec<String>,
    facts: Vec<(&'static str, String)>,
}

#[derive(Serialize)]
struct ShownTable {
    title: String,
    notes: Vec<String>,
    grids: Vec<Grid>,
}

#[derive(Serialize)]
struct Grid {
    stubs: Vec<String>,
    /// Each with its columns' titles, and whether they hold words.
    groups: Vec<(String, Vec<(String, bool)>)>,
    /// Each with its labels, and the parts of its cells.
    rows: Vec<(Vec<String>, Vec<Vec<String>>)>,
}

#[derive(Serialize)]
struct TaskEntry<'a> {
    id: &'a TaskId,
    prompt: &'a str,
    level: Option<String>,
    domain: Option<String>,
    attempts: Vec<AttemptEntry<'a>>,
}

#[derive(Serialize)]
struct AttemptEntry<'a> {
    run: usize,
    number: u32,
    status: Status,
    ending: String,
    answer: Option<&'a str>,
    turns: Option<u32>,
    seconds: Option<f64>,
    tokens: Option<u64>,
    file: &'a str,
}

impl<'a> Index<'a> {
    /// `files` are the URLs of the attempts' stories, run by run.
    pub fn new(runs: &'a [ScoredRun], figures: &'a Figures, files: &'a [String]) -> Self {
        let attempts =
            runs.iter().enumerate().flat_map(|(run, scored)| scored.attempts().map(move |each| (run, each)));
        let (mut tasks, mut places) = (Vec::new(), HashMap::new());
        let mut domains: BTreeSet<(Label, String)> = BTreeSet::new();
        for ((run, scored), file) in attempts.zip(files) {
            let place = *places.entry(&scored.task.id).or_insert_with(|| {
                tasks.push(TaskEntry::new(scored.task));
                domains.extend(keys::domain(scored.task).map(Label::Value).zip(domain_name(scored.task)));
                tasks.len() - 1
            });
            tasks[place].attempts.push(AttemptEntry::new(run, scored, file));
        }
        Self {
            warnings: &figures.warnings,
            runs: figures.runs.iter().map(Headline::new).collect(),
            comparisons: &figures.comparisons,
            accuracy_charts: accuracy_charts(&figures.runs),
            cost_charts: cost_charts(&figures.runs),
            tables: tables(figures).into_iter().map(ShownTable::new).collect(),
            levels: tasks.iter().filter_map(|task| task.level.clone()).map(Label::Value).collect(),
            domains: domains.into_iter().map(|(_, name)| name).collect(),
            tasks,
        }
    }
}

fn domain_name(task: &Task) -> Option<String> {
    keys::domain_and_name(task).map(|(_, name)| name).or_else(|| keys::domain(task))
}

impl<'a> Headline<'a> {
    fn new(run: &'a RunFigures) -> Self {
        let mean = run.mean();
        let facts = [
            ("turns", Unit::Mean, mean.turns),
            ("a task", Unit::Seconds, mean.seconds),
            ("a solved task", Unit::Money, run.spending.cost_per_solved),
        ];
        let agent = run.agent.as_ref().map(|agent| format!("{agent} agent"));
        let repeats = (run.repeats.attempts > 1).then(|| counted(run.repeats.attempts, "repeat"));
        let about = agent.into_iter().chain([counted(run.tasks, "task")]).chain(repeats);
        Self {
            name: &run.name,
            about: Vec::from_iter(about).join(" · "),
            counts: run.counts,
            accuracy: Cell::accuracy(run.accuracy()).parts(),
            facts: facts.iter().filter_map(|&(what, unit, value)| Some((what, unit.show(value?)))).collect(),
        }
    }
}

impl ShownTable {
    fn new(table: Table) -> Self {
        Self {
            grids: table.split(TABLE_WIDTH).iter().map(Grid::new).collect(),
            title: table.title,
            notes: table.notes,
        }
    }
}

impl Grid {
    fn new(table: &Table) -> Self {
        let mut are_text = (0..).map(|column| table.is_text(column));
        let groups = table.groups().map(|group| {
            let titles = group.iter().map(|column| column.title.clone());
            (group[0].group.clone(), titles.zip(&mut are_text).collect())
        });
        let rows =
            table.rows.iter().map(|row| (row.labels.clone(), row.cells.iter().map(Cell::parts).collect()));
        Self { stubs: table.stubs.clone(), groups: groups.collect(), rows: rows.collect() }
    }
}

impl<'a> TaskEntry<'a> {
    fn new(task: &'a Task) -> Self {
        Self {
            id: &task.id,
            prompt: start_of(&task.prompt, PROMPT_BYTES),
            level: keys::level(task),
            domain: domain_name(task),
            attempts: Vec::new(),
        }
    }
}

impl<'a> AttemptEntry<'a> {
    fn new(run: usize, scored: &ScoredAttempt<'a>, file: &'a str) -> Self {
        let result = scored.result();
        Self {
            run,
            number: scored.attempt.number,
            status: scored.standing.status,
            ending: scored.ending(),
            answer: result.map(|result| start_of(&result.answer, ANSWER_BYTES)),
            turns: result.map(|result| result.llm_turns),
            seconds: scored.seconds(),
            tokens: result.and_then(|result| Some(result.usage?.total_tokens())),
            file,
        }
    }
}
