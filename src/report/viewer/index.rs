//! All that the page knows before an attempt is opened. `assets/data.d.ts` has the same types.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use super::ViewerEdition;
use super::charts::{Chart, accuracy_charts, cost_charts};
use super::marks::{MarkedRun, result_id};
use super::page::start_of;
use crate::report::figures::{Comparison, Figures, KnownUsage, RunFigures};
use crate::report::keys::{self, Label};
use crate::report::scored::{ScoredAttempt, ScoredRun, ScoredTask, release_names};
use crate::report::tables::{Cell, Table, tables};
use crate::report::units::Unit;
use crate::scoring::{Counts, Failure, mean_over_tasks};
use crate::types::{Domain, Status, Task, TaskId, counted};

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
    #[serde(flatten)]
    marked: MarkedRun,
    about: String,
    running: bool,
    corrections: &'a [String],
    counts: Counts,
    /// Each status's part of the whole, weighed as accuracy is.
    shares: BTreeMap<Status, f64>,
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

/// Runs that give one id different prompts have an entry each.
#[derive(Serialize)]
struct TaskEntry<'a> {
    id: &'a TaskId,
    /// No two are equal.
    descriptions: Vec<Description<'a>>,
    attempts: Vec<AttemptEntry<'a>>,
}

/// A task as one attempt had it. Runs may rate it differently, and its `setup` may word it anew each time.
#[derive(Serialize, PartialEq)]
struct Description<'a> {
    prompt: &'a str,
    level: Option<String>,
    domain: Option<String>,
}

#[derive(Serialize)]
struct AttemptEntry<'a> {
    run: usize,
    /// Its place among the task's.
    description: usize,
    /// `None` without a result.
    result_id: Option<String>,
    number: u32,
    rerun: u8,
    counted: bool,
    status: Status,
    ending: String,
    failure: Option<Failure>,
    corrections: Vec<&'static str>,
    answer: Option<&'a str>,
    turns: Option<u32>,
    seconds: Option<f64>,
    tokens: Option<u64>,
    file: &'a str,
}

impl<'a> Index<'a> {
    /// `files` are the URLs of the attempts' stories, run by run.
    pub fn new(
        runs: &'a [ScoredRun],
        figures: &'a Figures,
        files: &'a [String],
        edition: ViewerEdition,
    ) -> Self {
        let all = runs
            .iter()
            .enumerate()
            .flat_map(|(run, scored)| scored.tasks.iter().map(move |each| (run, each)));
        let (mut tasks, mut files) = (Vec::new(), files.iter());
        let mut places: HashMap<&TaskId, Vec<(&str, usize)>> = HashMap::new();
        let mut levels = BTreeSet::new();
        let mut domains: BTreeSet<(Label, String)> = BTreeSet::new();
        for (run, scored) in all {
            let (namesakes, prompt) = (places.entry(&scored.task.id).or_default(), scored.prompt());
            let same = namesakes.iter().find(|(other, _)| !Task::prompts_differ(prompt, other));
            let place = same.map(|&(_, place)| place).unwrap_or_else(|| {
                namesakes.push((prompt, tasks.len()));
                tasks.push(TaskEntry { id: &scored.task.id, descriptions: Vec::new(), attempts: Vec::new() });
                tasks.len() - 1
            });
            levels.extend(keys::level(scored.task).map(Label::Value));
            domains.extend(Domain::key_of(scored.task).map(Label::Value).zip(domain_name(scored.task)));
            let task = &mut tasks[place];
            for (attempt, file) in scored.results().zip(&mut files) {
                let description = task.place_of(Description::new(scored, attempt));
                task.attempts.push(AttemptEntry::new(run, description, scored, attempt, file));
            }
        }
        let headline = |(run, scored)| Headline::new(run, scored, edition);
        Self {
            warnings: &figures.warnings,
            runs: figures.runs.iter().zip(runs).map(headline).collect(),
            comparisons: &figures.comparisons,
            accuracy_charts: accuracy_charts(&figures.runs),
            cost_charts: cost_charts(&figures.runs),
            tables: tables(figures).into_iter().map(ShownTable::new).collect(),
            levels,
            domains: domains.into_iter().map(|(_, name)| name).collect(),
            tasks,
        }
    }
}

fn domain_name(task: &Task) -> Option<String> {
    keys::domain_and_name(task).map(|(_, name)| name).or_else(|| Domain::key_of(task))
}

impl<'a> Headline<'a> {
    fn new(run: &'a RunFigures, scored: &ScoredRun, edition: ViewerEdition) -> Self {
        let mean = run.mean();
        let facts = [
            ("mean reward", Unit::Reward, run.reward().map(|reward| reward.mean)),
            ("turns", Unit::Mean, mean.turns),
            ("a task", Unit::Seconds, mean.seconds),
            ("a solved task", Unit::Money, run.spending.cost_per_solved),
        ];
        let agent = run.agent.as_ref().map(|agent| format!("{agent} agent"));
        let attempts = (run.repeats.attempts > 1).then(|| counted(run.counts.total(), "attempt"));
        let releases = release_names(&run.releases).map(|names| format!("webforge {names}"));
        let about = agent.into_iter().chain([counted(run.tasks, "task")]).chain(attempts).chain(releases);
        let share = |status: Status| {
            let tasks = scored.tasks.iter().map(ScoredTask::counts);
            (status, mean_over_tasks(tasks.map(|task| (task.of(status), task.total()))))
        };
        Self {
            name: &run.name,
            marked: MarkedRun::new(scored.run, edition),
            about: Vec::from_iter(about).join(" · "),
            running: run.running,
            corrections: &run.corrections.sentences,
            counts: run.counts,
            shares: Status::ALL.map(share).into(),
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
    fn place_of(&mut self, description: Description<'a>) -> usize {
        self.descriptions.iter().position(|known| *known == description).unwrap_or_else(|| {
            self.descriptions.push(description);
            self.descriptions.len() - 1
        })
    }
}

impl<'a> Description<'a> {
    fn new(scored: &ScoredTask<'a>, attempt: &ScoredAttempt<'a>) -> Self {
        let task = scored.task;
        let is_reworded = attempt.prompt() != task.prompt;
        Self {
            prompt: start_of(if is_reworded { attempt.prompt() } else { scored.prompt() }, PROMPT_BYTES),
            level: keys::level(task),
            domain: domain_name(task),
        }
    }
}

impl<'a> AttemptEntry<'a> {
    fn new(
        run: usize,
        description: usize,
        of_task: &ScoredTask,
        scored: &ScoredAttempt<'a>,
        file: &'a str,
    ) -> Self {
        let (ScoredAttempt { task, attempt, .. }, result) = (scored, scored.result());
        let mut uncounted = of_task.uncounted.iter().map(|each| each.attempt);
        let was_rerun = uncounted.clone().any(|other| other.number == attempt.number);
        let corrections = [attempt.label(task).map(|_| "labelled"), was_rerun.then_some("rerun")];
        Self {
            run,
            description,
            result_id: result.map(result_id),
            number: attempt.number,
            rerun: attempt.rerun_number(),
            counted: !uncounted.any(|other| std::ptr::eq(other, *attempt)),
            failure: scored.failure,
            corrections: corrections.into_iter().flatten().collect(),
            status: scored.judged.status,
            ending: scored.ending(),
            answer: result.map(|result| start_of(&result.answer, ANSWER_BYTES)),
            turns: result.map(|result| result.llm_turns),
            seconds: scored.seconds(),
            tokens: result.and_then(|result| KnownUsage::of_result(result).without_zeros().total_tokens()),
            file,
        }
    }
}
