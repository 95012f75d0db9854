//! `--task-id`, `--filter` and `--limit`.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::{Map, Value};

use super::row::standard;
use crate::config::nearest;
use crate::types::{BadInput, Task};

/// The part of a task list that a command works on.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Selection {
    pub ids: Vec<String>,
    /// Keys and the values that they must have. A key that is given twice may have either value.
    pub filters: Vec<(String, String)>,
    pub limit: Option<usize>,
}

impl Selection {
    /// The selected tasks, in their own order. A selection that leaves none is an error.
    pub fn apply(&self, mut tasks: Vec<Task>) -> Result<Vec<Task>, BadInput> {
        let mut wanted: BTreeMap<&str, Vec<Value>> = BTreeMap::new();
        for (key, value) in &self.filters {
            wanted.entry(key).or_default().push(standard(value.as_str().into()));
        }
        let mut bad = BadInput { problems: self.unknown_ids(&tasks) };
        bad.problems.extend(wanted.iter().filter_map(|(key, values)| unmatched(key, values, &tasks)));
        if self.limit == Some(0) {
            bad.push("--limit 0 selects no tasks; give 1 or more");
        }
        bad.into_result()?;

        let (ids, total) = (self.ids.iter().map(String::as_str).collect::<HashSet<_>>(), tasks.len());
        tasks.retain(|task| {
            (ids.is_empty() || ids.contains(task.id.as_str()))
                && wanted.iter().all(|(key, values)| has_value(task, key, values))
        });
        tasks.truncate(self.limit.unwrap_or(usize::MAX));
        if tasks.is_empty() {
            return Err(BadInput::new(format!(
                "no tasks are selected: none of the {total} matches every --task-id and --filter at once"
            )));
        }
        Ok(tasks)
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

/// The row's own value, or one of them where it has a list.
fn has_value(task: &Task, key: &str, values: &[Value]) -> bool {
    let in_list =
        || task.metadata.get(key)?.as_array().map(|items| items.iter().any(|item| values.contains(item)));
    task.field(key).is_some_and(|text| values.contains(&standard(text.into()))) || in_list() == Some(true)
}

/// Why no task at all passes the filter on `key`, if none does.
fn unmatched(key: &str, values: &[Value], tasks: &[Task]) -> Option<String> {
    const MAX_SHOWN: usize = 12;
    if tasks.iter().any(|task| has_value(task, key, values)) {
        return None;
    }
    let present: BTreeSet<_> = tasks.iter().filter_map(|task| task.field(key)).collect();
    if present.is_empty() {
        let mut keys = BTreeSet::from(["id", "url", "task_prompt", "ground_truth"].map(String::from));
        tasks.iter().for_each(|task| collect_keys(&task.metadata, "", &mut keys));
        let near =
            nearest(key, keys.iter().map(String::as_str).filter(|known| *known != key)).unwrap_or("id");
        return Some(format!("--filter: no task has the key `{key}`; the nearest is `{near}`"));
    }
    let asked: Vec<_> = values.iter().map(Value::to_string).collect();
    let mut shown: Vec<_> = present.iter().take(MAX_SHOWN).map(|text| format!("{text:.40}")).collect();
    shown.extend((present.len() > MAX_SHOWN).then(|| "…".into()));
    Some(format!(
        "--filter selects no tasks: `{key}` is never {}; its values are {}",
        asked.join(" or "),
        shown.join(", ")
    ))
}

fn collect_keys(map: &Map<String, Value>, prefix: &str, keys: &mut BTreeSet<String>) {
    for (key, value) in map {
        match value {
            Value::Object(inner) => collect_keys(inner, &format!("{prefix}{key}."), keys),
            _ => drop(keys.insert(format!("{prefix}{key}"))),
        }
    }
}
