//! `--task-id`, `--filter`, `--sample` and `--limit`.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::num::NonZeroUsize;

use super::filter::{FilterOperator, TaskFilter};
use super::sample::sample;
use crate::config::nearest;
use crate::types::{BadInput, Task};

/// The part of a task list that a command works on.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Selection {
    pub ids: Vec<String>,
    /// Keys and the values that they must have. A key that is given twice may have either value.
    pub filters: Vec<(String, String)>,
    /// The filters with another operator than `=`, each of which a task must pass.
    pub comparisons: Vec<TaskFilter>,
    pub sample: Option<NonZeroUsize>,
    pub limit: Option<usize>,
}

impl Selection {
    pub fn new(ids: Vec<String>, filters: Vec<TaskFilter>, limit: Option<usize>) -> Self {
        let (equal, comparisons): (Vec<_>, _) =
            filters.into_iter().partition(|filter| filter.operator == FilterOperator::Equal);
        let filters = equal.into_iter().map(|filter| (filter.key, filter.value)).collect();
        Self { ids, filters, comparisons, sample: None, limit }
    }

    /// The flags that select the same again, each as its name and its value.
    pub fn flags(&self) -> impl Iterator<Item = (&'static str, String)> {
        let ids = self.ids.iter().map(|id| ("task-id", id.clone()));
        let filters = self.equalities().chain(self.comparisons.iter().cloned());
        ids.chain(filters.map(|filter| ("filter", filter.to_string())))
            .chain(self.sample.map(|count| ("sample", count.to_string())))
            .chain(self.limit.map(|limit| ("limit", limit.to_string())))
    }

    /// The selected tasks, in their own order. A selection that leaves none is an error.
    pub fn apply(&self, tasks: Vec<Task>) -> Result<Vec<Task>, BadInput> {
        let mut by_key: BTreeMap<String, Vec<TaskFilter>> = BTreeMap::new();
        self.equalities().for_each(|filter| by_key.entry(filter.key.clone()).or_default().push(filter));
        let tests = (by_key.iter().map(|(key, filters)| test_any(key, filters, &tasks)))
            .chain(self.comparisons.iter().map(|filter| filter.test(&tasks)));
        let mut bad = BadInput { problems: self.unknown_ids(&tasks) };
        let passes: Vec<Vec<bool>> =
            tests.filter_map(|tested| bad.gather(tested.map_err(BadInput::new))).collect();
        if self.limit == Some(0) {
            bad.push("--limit 0 selects no tasks; give 1 or more");
        }
        bad.into_result()?;

        let (ids, total) = (self.ids.iter().map(String::as_str).collect::<HashSet<_>>(), tasks.len());
        let selected = tasks.into_iter().enumerate().filter(|(place, task)| {
            (ids.is_empty() || ids.contains(task.id.as_str())) && passes.iter().all(|passed| passed[*place])
        });
        let selected = selected.map(|(_, task)| task).take(self.limit.unwrap_or(usize::MAX)).collect();
        let selected = sample(selected, self.sample.map_or(usize::MAX, NonZeroUsize::get));
        if selected.is_empty() {
            return Err(BadInput::new(format!(
                "no tasks are selected: none of the {total} matches every --task-id and --filter at once"
            )));
        }
        Ok(selected)
    }

    fn equalities(&self) -> impl Iterator<Item = TaskFilter> {
        let operator = FilterOperator::Equal;
        self.filters.iter().cloned().map(move |(key, value)| TaskFilter { key, operator, value })
    }

    fn unknown_ids(&self, tasks: &[Task]) -> Vec<String> {
        // Each suggestion compares against every id.
        const MAX_SUGGESTIONS: usize = 10;
        let all = || tasks.iter().map(|task| task.id.as_str());
        let known: HashSet<_> = all().collect();
        let unknown = self.ids.iter().filter(|id| !known.contains(id.as_str()));
        let describe = |(count, id): (usize, &String)| {
            let near = (count < MAX_SUGGESTIONS).then(|| nearest(id, all())).flatten();
            let hint = near.map(|near| format!("; the nearest is {near:?}")).unwrap_or_default();
            format!("unknown --task-id {id:?}: no task has this id{hint}")
        };
        unknown.enumerate().map(describe).collect()
    }
}

/// Whether each task passes any of the filters on `key`, or why none does.
fn test_any(key: &str, filters: &[TaskFilter], tasks: &[Task]) -> Result<Vec<bool>, String> {
    const MAX_SHOWN: usize = 12;
    let passes = filters.iter().map(|filter| filter.test(tasks)).collect::<Result<Vec<_>, _>>()?;
    let passed: Vec<bool> = (0..tasks.len()).map(|place| passes.iter().any(|passed| passed[place])).collect();
    if passed.contains(&true) {
        return Ok(passed);
    }
    let present: BTreeSet<_> = tasks.iter().filter_map(|task| task.field(key)).collect();
    let asked: Vec<_> = filters.iter().map(|filter| format!("{:?}", filter.value)).collect();
    let mut shown: Vec<_> = present.iter().take(MAX_SHOWN).map(|text| format!("{text:.40}")).collect();
    shown.extend((present.len() > MAX_SHOWN).then(|| "…".into()));
    Err(format!(
        "--filter selects no tasks: `{key}` is never {}; its values are {}",
        asked.join(" or "),
        shown.join(", ")
    ))
}
