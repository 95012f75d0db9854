//! A run in the form that Online-Mind2Web's own scripts read: `<id>/result.json` and `<id>/trajectory/`.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::{Value, json};

use super::layout::RESULT;
use super::read::entries;
use super::{
    Attempt, AttemptResult, Run, action_history, check_replaceable, folder_name, write_with_seal_beside,
};
use crate::files::read_json;
use crate::types::{BadInput, Event, Task, TaskId, some_of};

const TRAJECTORY: &str = "trajectory";
/// Marks a folder as one that a later export may replace.
const EXPORTED_BY: &str = "webforge";

/// Writes every finished attempt to `out`, gives their number, and warns of what the scripts will lack.
///
/// `out` must be new, empty, or an earlier export of these attempts: the scripts score every folder in it.
pub fn export_online_mind2web(run: &Run, out: &Path) -> anyhow::Result<usize> {
    let (mut finished, mut unfinished) = (Vec::new(), Vec::new());
    let names = names(run);
    for (task, attempt) in run.attempts() {
        // Repeats lie side by side, as the scripts look only one folder deep.
        let repeat = if attempt.number == 1 { String::new() } else { format!("~attempt-{}", attempt.number) };
        let dir = out.join(format!("{}{repeat}", names[&task.id]));
        match attempt.result() {
            Some(result) => finished.push((dir, task, attempt, result)),
            None => unfinished.push(task.id.clone()),
        }
    }
    check_target(&run.root, out, &finished.iter().map(|(dir, ..)| dir).collect())?;
    let mut unseen = Vec::new();
    for (dir, task, attempt, result) in &finished {
        let events = attempt.trace()?;
        write_with_seal_beside(
            &dir.join(RESULT),
            &format!("{:#}\n", summary(task, attempt, result, &events)),
        )?;
        if write_trajectory(&dir.join(TRAJECTORY), attempt, &events)? == 0 {
            unseen.push(task.id.clone());
        }
    }
    if !unfinished.is_empty() {
        tracing::warn!(
            "left out for want of a result, so the benchmark's scripts will not count them: {}",
            some_of(&unfinished)
        );
    }
    if !unseen.is_empty() {
        tracing::warn!("exported with no screenshots (agent.save_trace keeps them): {}", some_of(&unseen));
    }
    Ok(finished.len())
}

/// The scripts take a folder's name for the task's id, so capitals and inner spaces stay wherever that is safe.
fn names(run: &Run) -> HashMap<&TaskId, String> {
    let folded = |id: &TaskId| id.as_str().to_ascii_lowercase().replace(' ', "_");
    let ids = || run.tasks.iter().map(|entry| &entry.task.id);
    let mut sharers: HashMap<String, usize> = HashMap::new();
    ids().for_each(|id| *sharers.entry(folded(id)).or_default() += 1);
    let name = |id: &TaskId| {
        let folded = folded(id);
        let is_safe = folder_name(&TaskId::new(&folded)) == folded && !id.as_str().ends_with(' ');
        if is_safe && sharers[&folded] == 1 { id.to_string() } else { folder_name(id) }
    };
    ids().map(|id| (id, name(id))).collect()
}

fn check_target(root: &Path, out: &Path, due: &HashSet<&PathBuf>) -> Result<(), BadInput> {
    let refuse = |cause: String| BadInput::new(format!("--out: {cause}. Name a new or empty folder."));
    if out.canonicalize().is_ok_and(|out| root.canonicalize().is_ok_and(|root| root == out)) {
        return Err(refuse(format!("{} is the run itself", out.display())));
    }
    let is_replaceable = |dir: &PathBuf| {
        let earlier = read_json::<Value>(&dir.join(RESULT)).ok().flatten();
        due.contains(dir) && earlier.is_some_and(|earlier| earlier["exported_by"] == EXPORTED_BY)
    };
    let present = entries(out).map_err(|error| refuse(format!("{error:#}")))?;
    match present.iter().find(|path| path.is_dir() && !is_replaceable(path)) {
        Some(other) => Err(refuse(format!("{} is no part of this export", other.display()))),
        None => due.iter().try_for_each(|dir| check_replaceable(&dir.join(RESULT), |_| true)),
    }
}

fn summary(task: &Task, attempt: &Attempt, result: &AttemptResult, events: &[Event]) -> Value {
    // The scripts pair the two lists by position.
    let (actions, thoughts): (Vec<_>, Vec<_>) = action_history(attempt, events).into_iter().unzip();
    json!({
        "task_id": task.id,
        "task": result.prompt(task),
        "action_history": actions,
        "thoughts": thoughts,
        "final_result_response": result.answer,
        "exported_by": EXPORTED_BY,
    })
}

/// Gives the number of screenshots. The scripts sort them by the first number in their names.
fn write_trajectory(dir: &Path, attempt: &Attempt, events: &[Event]) -> anyhow::Result<usize> {
    let cannot_write = || format!("cannot write {}", dir.display());
    for path in entries(dir)?.iter().filter(|path| is_screenshot(path)) {
        fs::remove_file(path).with_context(cannot_write)?;
    }
    fs::create_dir_all(dir).with_context(cannot_write)?;
    let names: Vec<&str> = events.iter().filter_map(Event::screenshot).collect();
    for (number, name) in names.iter().enumerate() {
        let image = attempt.image(name)?;
        let file = format!("{number}_screenshot.{}", if image.is_png() { "png" } else { "jpg" });
        fs::write(dir.join(file), image.bytes()).with_context(cannot_write)?;
    }
    Ok(names.len())
}

/// Whether an earlier export gave it its name.
fn is_screenshot(path: &Path) -> bool {
    let stem = path.file_stem().and_then(|stem| stem.to_str()?.strip_suffix("_screenshot"));
    stem.is_some_and(|number| number.parse::<usize>().is_ok())
}
