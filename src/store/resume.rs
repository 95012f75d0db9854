//! Whether a command resumes the run in a folder, or would mix two measurements in it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use serde_json::{Map, Number, Value, json};

use super::history::History;
use super::layout::{HISTORY, RESULT, attempt_dir, is_run, task_dir};
use super::read::{entries, read_invocations, read_record};
use super::records::TIME_LIMIT;
use super::{Attempt, AttemptOutcome, AttemptResult, Invocation, Run, RunRecord, RunTask, SelectedTask};
use crate::config::{redact, redacted_json};
use crate::types::{BadInput, Task, TaskId, digest};

const MOST_NAMED: usize = 20;

/// The wordings of each built-in prompt that has had several, oldest first. A run that recorded one resumes with the
/// last: they differ by a few words on actions, or by an example date. The last is named too, so that a further change
/// to the text is refused like any other.
const PROMPT_MIGRATIONS: [&[&str]; 8] = [
    // The system prompt
    &[
        "08ddadf3acab46bb863f16595d1399e1aff3e02e29819d51757edca4c176658b",
        "bec22c434f92e6a8092804fdcfaaf8c90c3c2b40bf918ba1c9a894a876a95558",
    ],
    // The tools of `full`
    &[
        "765d9d71c095b5846ad22265a0327ccfe6d440527b2c06a68afdc9fd46d8da61",
        "fc84fb96e47fcc7258843fa0052c9d2eac7a2c710535c6797b7d7e8ea280c27e",
        "65269674694c27533c85a2bdcf97f47ce213698e4a69cca9bbdf07dbdda9f8b0",
    ],
    // The same with `extra_actions`
    &[
        "a54d8099943c98d7ec4c300810a884e0a80a66760721b054b5c6f0c9f42c6107",
        "9f2666ae8ba77084f59da5d1d5fea8247353a4923daa61e1797d3eccdc7b2e79",
    ],
    // The tools of `simple`
    &[
        "5a4950971d26de0542479da37a8881fae2144b6bf279234360f0b99aa1dbab7d",
        "70ca2afebe8bc04de6fe37fb4ae4fb4878354cc761b18b81c492fc1b4aa4e4be",
        "8d814e45dace0a4397aea59a90fe7522a488d72a850e883bdc4b026f4a9d32d1",
    ],
    // The same with `extra_actions`
    &[
        "da58bb0511270976f8f307d2beeab1b8ebb62986872695a9a9b3b351f254393b",
        "aebe4b7d21a4ebdcf9ff770b6694dd0a2ff20ecf9527caed0f5b46e57e5f184c",
    ],
    // WebVoyager's prompt
    &[
        "12da47e276c37d6163fb7ed1b4e81f2bbdc1f48f6c1374a89095bb0fad5ca28c",
        "16b303c3adaaee921543800df926e80164fb964818e0943fe75227cca25617b6",
    ],
    // NaviDOM's Act
    &[
        "5289d5899632f5094109115e74c6ea12f1b80757dbadb4a5af358190b6fa54b8",
        "d2f3214bff4d65daae25d779cfd0c821a7ca2444ee683f7ad2dadc9e06ba6424",
        "26ff93742473de28229f23fdf388b19a897959c0b04671ffc40e350585bc703f",
    ],
    // NaviDOM's Planning
    &[
        "771a014b63ed8f735a5ec489f1c33746f8861e6c222f35bc59740f2943566e1f",
        "e19adfcc971a36d3ef818eb928c8254175c927346839bba17648994ea80d48a2",
    ],
];

/// What a command would measure.
#[derive(Default)]
pub struct Measurement {
    pub record: RunRecord,
    /// The settings with every variable filled in. They are never stored.
    pub plain_settings: Value,
    /// The settings as they are by default, which stands for those that an older webforge did not have.
    pub defaults: Map<String, Value>,
    pub tasks: Vec<SelectedTask>,
    /// Whether the time limit may be higher than the run's.
    pub may_raise_time_limit: bool,
}

impl Measurement {
    /// Names all that differs from the run in `root`. Until that has a result, there is no score to protect.
    pub fn check(&self, root: &Path) -> Result<(), BadInput> {
        let differences = self.differences(root)?;
        self.check_folders(root)?;
        if has_results(root) { refuse(root, &differences) } else { Ok(()) }
    }

    /// Refuses to run an attempt where its folder holds the user's files.
    fn check_folders(&self, root: &Path) -> Result<(), BadInput> {
        let mut dirs = self.tasks.iter().map(|row| attempt_dir(root, &row.task.id, 1));
        let in_the_way = dirs.find(|dir| dir.is_file() || entries(dir).is_ok_and(|all| !all.is_empty()));
        // Asked last: a command that begins the run meanwhile records it before it writes an attempt.
        if let Some(dir) = in_the_way.filter(|_| !is_run(root) && !has_sound_result(root)) {
            return Err(BadInput::new(format!(
                "{} holds no run, but an attempt would be stored in {}, which has other files. Give another --output-dir.",
                root.display(),
                dir.display()
            )));
        }
        Ok(())
    }

    pub(super) fn differences(&self, root: &Path) -> Result<Vec<String>, BadInput> {
        if root.exists() && !root.is_dir() {
            return Err(BadInput::new(format!("{} is a file: give --output-dir a folder", root.display())));
        }
        self.compare(root).map_err(BadInput::from_error)
    }

    fn compare(&self, root: &Path) -> anyhow::Result<Vec<String>> {
        let mut differences = self.compare_record(root)?;
        let invocations = read_invocations(root)?;
        let counted = invocations.iter().filter(|each| binds_its_rows(each));
        let rows = counted.flat_map(|invocation| &invocation.tasks);
        // A broken check gives only errors, and the run could never be finished if its row could not be fixed.
        let is_binding = |row: &&SelectedTask| row.task.code.is_empty() || has_had_result(root, &row.task.id);
        // Dates may still be moved where they passed before the task had its turn.
        let moved = self.tasks.iter().map(|row| &row.task).filter(|task| task.has_moved_dates());
        let unmoved: HashSet<_> = moved.map(|task| (&task.id, task.original_prompt())).collect();
        let rows = rows.filter(|row| !unmoved.contains(&(&row.task.id, &row.task.prompt)));
        differences.extend(changed_rows(rows.filter(is_binding), &self.tasks));
        Ok(differences)
    }

    /// This command's limit, if it is higher than the one with which the run began.
    pub(super) fn raised_time_limit(&self, stored: &RunRecord) -> Option<Option<f64>> {
        let (was, is) = (stored.time_limit()?, self.plain_settings["agent"][TIME_LIMIT].as_f64());
        is.is_none_or(|is| is > was).then_some(is)
    }

    /// The differences from `run.json` alone.
    pub(super) fn compare_record(&self, root: &Path) -> anyhow::Result<Vec<String>> {
        let Some(stored) = read_record(root)? else { return Ok(Vec::new()) };
        // Through text, as the stored one went, so that both have their numbers rounded alike.
        let ours: RunRecord = serde_json::from_str(&redacted_json(&self.record)?.to_string())?;
        let mut was = redacted_json(&with_defaults(stored.settings_in_effect(), &self.defaults))?;
        if let Some(limit) = self.raised_time_limit(&stored)
            && (self.may_raise_time_limit || stored.raised_time_limits.contains(&limit))
        {
            was["agent"][TIME_LIMIT] = self.plain_settings["agent"][TIME_LIMIT].clone();
        }
        let plain: Value = serde_json::from_str(&redacted_json(&self.plain_settings)?.to_string())?;
        let mut differences = changed_settings(&was, &ours.settings_in_effect(), &plain);
        differences.extend(changed_prompts(&stored.prompts, &ours.prompts));
        // A file that was not there when the run began is the program's output.
        let files =
            stored.agent_files.iter().filter(|(path, hash)| ours.agent_files.get(*path) != Some(hash));
        differences.extend(files.map(|(path, _)| format!("{path}, which agent.command names, has changed")));
        Ok(differences)
    }
}

pub(super) fn has_results(root: &Path) -> bool {
    root.join(HISTORY).is_dir()
        || entries(root).is_ok_and(|dirs| dirs.iter().any(|dir| task_has_results(dir)))
}

/// Whether the attempt's own folder holds a result now.
pub fn has_result(root: &Path, id: &TaskId, number: u32) -> bool {
    Attempt::of(root, id, number).result().is_some()
}

fn has_had_result(root: &Path, id: &TaskId) -> bool {
    task_has_results(&task_dir(root, id)) || History::of(root, id, 1).has_begun()
}

fn task_has_results(task_dir: &Path) -> bool {
    let holds_result = |dir: &Path| dir.join(RESULT).exists();
    holds_result(task_dir)
        || entries(task_dir).is_ok_and(|repeats| repeats.iter().any(|dir| holds_result(dir)))
}

fn has_sound_result(root: &Path) -> bool {
    let is_attempt = |dir| {
        matches!(Attempt::read(dir, 1).outcome, AttemptOutcome::Result(_) | AttemptOutcome::ForeignError(_))
    };
    entries(root).is_ok_and(|dirs| dirs.into_iter().any(is_attempt))
}

/// The recorded settings of a run that release 0.1.0 began, and that has results to stay true to.
pub fn settings_of_first_release(root: &Path) -> Option<Value> {
    let record = read_record(root).ok()?.filter(|record| record.webforge_version.is_none())?;
    has_results(root).then(|| record.settings.into())
}

/// Whether the run has results from when no agent was told the date.
pub fn is_undated(root: &Path) -> bool {
    read_record(root).ok().flatten().is_some_and(|record| !record.tells_date) && has_results(root)
}

/// The rows whose prompts are settled, as they were last recorded: those whose dates were moved, and those with a
/// result. A folder that cannot be read has none.
pub fn settled_tasks(root: &Path) -> HashMap<TaskId, Task> {
    let invocations = read_invocations(root).unwrap_or_default();
    let rows = invocations.into_iter().filter(binds_its_rows).flat_map(|invocation| invocation.tasks);
    let mut tasks: HashMap<_, _> = rows.map(|row| (row.task.id.clone(), row.task)).collect();
    tasks.retain(|id, task| task.has_moved_dates() || has_had_result(root, id));
    tasks
}

fn binds_its_rows(invocation: &Invocation) -> bool {
    !(invocation.produced_nothing && invocation.has_ended)
}

/// Every result of the tasks that are not excluded, whichever harness made it. `selection` finds those that
/// nothing there lists. It fails if the result of a selected task cannot be read.
pub fn results(root: &Path, selection: &[Task]) -> Result<Vec<(Task, Box<AttemptResult>)>, BadInput> {
    if !root.is_dir() {
        return Ok(Vec::new());
    }
    let read = Run::read(root).and_then(|mut run| run.add_unlisted_folders().map(|()| run));
    let mut run = read.map_err(BadInput::from_error)?;
    run.take_out_excluded()?;
    let mut tasks = run.tasks;
    let listed: HashSet<TaskId> = tasks.iter().map(|entry| entry.task.id.clone()).collect();
    let unlisted = selection.iter().filter(|task| !listed.contains(&task.id));
    tasks.extend(unlisted.map(|task| RunTask::read(root, task.clone(), 1)));
    refuse_unreadable(&tasks, selection)?;
    let results_of = |RunTask { task, attempts, uncounted }| {
        attempts.into_iter().chain(uncounted).filter_map(move |attempt| match attempt.outcome {
            AttemptOutcome::Result(result) => Some((task.clone(), result)),
            _ => None,
        })
    };
    Ok(tasks.into_iter().flat_map(results_of).collect())
}

fn refuse_unreadable(tasks: &[RunTask], selection: &[Task]) -> Result<(), BadInput> {
    let selected: HashSet<&TaskId> = selection.iter().map(|task| &task.id).collect();
    let due = tasks.iter().filter(|entry| selected.contains(&entry.task.id));
    let problems = due.filter_map(|entry| match &entry.latest(entry.attempts.first()?).outcome {
        AttemptOutcome::Unreadable(cause) => {
            Some(format!("{cause}. Fix that, or delete the file to run the attempt again."))
        }
        _ => None,
    });
    BadInput { problems: problems.take(MOST_NAMED).collect() }.into_result()
}

/// An error that names the differences, if there are any.
pub fn refuse(root: &Path, differences: &[String]) -> Result<(), BadInput> {
    if differences.is_empty() {
        return Ok(());
    }
    let (named, more) = differences.split_at(differences.len().min(MOST_NAMED));
    let more = if more.is_empty() { String::new() } else { format!("\n  and {} more", more.len()) };
    Err(BadInput::new(format!(
        "{} holds a run that this command would not resume but mix with another:\n  {}{more}\n\
         Give another --output-dir, or change that back.",
        root.display(),
        named.join("\n  ")
    )))
}

fn with_defaults(mut stored: Value, defaults: &Map<String, Value>) -> Value {
    // A model's section may be absent for a reason. This one only because a release did not record it.
    stored["pipeline"] = stored.get("pipeline").cloned().unwrap_or(json!({}));
    for (section, defaults) in defaults {
        let Some(Value::Object(values)) = stored.get_mut(section) else { continue };
        for (key, default) in defaults.as_object().into_iter().flatten() {
            values.entry(key).or_insert_with(|| default.clone());
        }
    }
    stored
}

/// A value that was recorded in `plain` is no change, though a variable now stands for it.
fn changed_settings(stored: &Value, ours: &Value, plain: &Value) -> Vec<String> {
    let show = |value: &Value| if value.is_null() { "unset".into() } else { value.to_string() };
    let in_plain: HashSet<String> = changes("", stored, plain).into_iter().map(|(key, ..)| key).collect();
    let changes = changes("", stored, ours).into_iter().filter(|(key, ..)| in_plain.contains(key));
    changes.map(|(key, was, is)| format!("{key} was {}, and is now {}", show(&was), show(&is))).collect()
}

fn changed_prompts(stored: &BTreeMap<String, String>, ours: &BTreeMap<String, String>) -> Vec<String> {
    let names: BTreeSet<_> = stored.keys().chain(ours.keys()).collect();
    let changed = names.into_iter().filter(|name| match (stored.get(*name), ours.get(*name)) {
        (Some(was), Some(is)) => {
            let leads_here = |hashes: &&[&str]| hashes.contains(&was.as_str()) && hashes.ends_with(&[is]);
            was != is && !PROMPT_MIGRATIONS.iter().any(leads_here)
        }
        _ => true,
    });
    changed.map(|name| format!("the prompt `{name}` has changed")).collect()
}

/// Of a task's `stored` rows, the last counts.
fn changed_rows<'a>(stored: impl Iterator<Item = &'a SelectedTask>, ours: &[SelectedTask]) -> Vec<String> {
    let stored: HashMap<_, _> = stored.map(|row| (&row.task.id, row)).collect();
    let pairs = ours.iter().filter_map(|row| Some((*stored.get(&row.task.id)?, row)));
    let changed =
        pairs.filter(|(was, is)| was.row_hash != is.row_hash && !is_same(&row(&was.task), &row(&is.task)));
    let describe = |(was, is): (&SelectedTask, &SelectedTask)| {
        let changes = changes("", &row(&was.task), &row(&is.task));
        let keys: Vec<_> = changes.iter().map(|(key, ..)| key.trim_start_matches("metadata.")).collect();
        format!("the row of task {:?} has changed ({})", is.task.id.as_str(), keys.join(", "))
    };
    changed.map(describe).collect()
}

/// Release 0.1.0 stored a number inside an object as a float, where now its digits are kept as text.
fn is_same(was: &Value, is: &Value) -> bool {
    match (was, is) {
        (Value::Number(was), Value::String(is)) => is.parse().is_ok_and(|is: Number| is == *was),
        (Value::Array(was), Value::Array(is)) => {
            was.len() == is.len() && was.iter().zip(is).all(|(was, is)| is_same(was, is))
        }
        (Value::Object(was), Value::Object(is)) => {
            // A table cannot tell a null from a key that is absent.
            let mut keys = was.keys().chain(is.keys());
            keys.all(|key| is_same(was.get(key).unwrap_or_default(), is.get(key).unwrap_or_default()))
        }
        _ => was == is,
    }
}

/// Each key below `path` whose value differs, with both values.
fn changes(path: &str, was: &Value, is: &Value) -> Vec<(String, Value, Value)> {
    let (Value::Object(old), Value::Object(new)) = (was, is) else {
        return Vec::from_iter((was != is).then(|| (path.into(), was.clone(), is.clone())));
    };
    let keys: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    let inner = |key: &String| if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
    keys.into_iter().flat_map(|key| changes(&inner(key), &was[key], &is[key])).collect()
}

/// Stored hashes are of this form. The order of a row's keys is not part of it, and `2` is `"2"`. Nor is a
/// password, which may be replaced during a run.
fn row(task: &Task) -> Value {
    let mut row = json!({
        "task_prompt": task.prompt, "url": redact(&task.url), "ground_truth": task.ground_truth.as_ref().map(plain_truth),
        "metadata": task.metadata,
    });
    if let (Some(keys), Value::Object(code)) = (row.as_object_mut(), json!(task.code)) {
        keys.extend(code);
    }
    row.sort_all_objects();
    row
}

/// One form for a truth that a file may hold with or without quotes.
pub(super) fn plain_truth(truth: &Value) -> Value {
    match truth {
        Value::Number(_) | Value::Bool(_) => truth.to_string().into(),
        _ => truth.clone(),
    }
}

impl SelectedTask {
    pub fn new(task: Task) -> Self {
        Self { row_hash: digest(row(&task).to_string()), task }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn object(value: Value) -> Map<String, Value> {
        serde_json::from_value(value).unwrap()
    }

    #[test]
    fn a_setting_that_an_older_version_lacked_counts_as_its_default() {
        let defaults = object(json!({"agent": {"max_steps": 50, "new": false}, "pipeline": {"seed": 0}}));
        let changed = |new: bool| {
            let ours = json!({"agent": {"max_steps": 9, "new": new}, "pipeline": {"seed": 0}});
            changed_settings(&with_defaults(json!({"agent": {"max_steps": 9}}), &defaults), &ours, &ours)
        };
        assert_eq!(changed(false), [""; 0]);
        assert_eq!(changed(true), ["agent.new was false, and is now true"]);
    }

    /// Otherwise no stored run could be resumed.
    #[test]
    fn the_hash_of_a_row_never_changes() {
        let task = json!({
            "id": "buy", "prompt": "Buy it, and give the order code.", "url": "/shop/index.html",
            "ground_truth": "ORD-4711", "metadata": {"answer_type": "operation_code", "domain": "domain_1", "level": 1},
        });
        let hash = SelectedTask::new(serde_json::from_value(task).unwrap()).row_hash;
        assert_eq!(hash, "38ccd872e6a45db7f0d4a7e276a2f694dad352c5c59f60bf87ab4b1b84190dd7");
    }

    #[test]
    fn digits_that_the_first_release_rounded_are_no_change_to_a_row() {
        let row = |truth: Value| {
            let task = json!({"id": "a", "prompt": "p", "url": "/", "ground_truth": {"sums": [truth]}});
            SelectedTask::new(serde_json::from_value(task).unwrap())
        };
        let is_changed = |was, is| !changed_rows([row(was)].iter(), &[row(is)]).is_empty();
        assert!(!is_changed(json!(19.9), json!("19.90")));
        assert!(!is_changed(json!(1e20), json!("100000000000000000001")));
        assert!(is_changed(json!(19.9), json!("19.80")));
        assert!(is_changed(json!("100000000000000000002"), json!("100000000000000000001")));
    }

    #[test]
    fn the_order_of_keys_is_no_change_to_a_row() {
        let row = |metadata: Value| {
            let task = json!({"id": "a", "prompt": "p", "url": "/", "metadata": metadata});
            SelectedTask::new(serde_json::from_value(task).unwrap())
        };
        let stored = [row(json!({"level": 1, "domain": "x"}))];
        assert_eq!(changed_rows(stored.iter(), &[row(json!({"domain": "x", "level": 1}))]), [""; 0]);
        assert_eq!(
            changed_rows(stored.iter(), &[row(json!({"domain": "x", "level": 2}))]),
            [r#"the row of task "a" has changed (level)"#]
        );
    }
}
