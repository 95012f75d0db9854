//! Which attempts a run consists of, from what its commands selected.

use std::collections::HashMap;
use std::path::Path;

use super::history::History;
use super::layout::{attempt_number, task_dir};
use super::ledger::{invocation_files, read_invocation};
use super::read::entries;
use super::{Attempt, AttemptOutcome, Invocation};
use crate::files::write_json;
use crate::types::{Task, TaskId};

/// Each task with its number of attempts. The tasks are taken out of `invocations`, which come oldest first.
///
/// A command that produced nothing, as with a refused key, adds only the attempts that are there all the same.
pub(super) fn union(root: &Path, invocations: &mut [Invocation]) -> Vec<(Task, u32)> {
    let (mut selected, mut places) = (Vec::<(Task, u32)>::new(), HashMap::<TaskId, usize>::new());
    let (idle, productive): (Vec<_>, Vec<_>) = invocations.iter_mut().partition(|each| each.produced_nothing);
    let mut latest_idle = Vec::new();
    // A pilot's tasks would otherwise come first, out of the task file's order.
    let widest =
        productive.iter().max_by_key(|each| each.tasks.len()).into_iter().flat_map(|each| &each.tasks);
    let order: HashMap<TaskId, usize> = widest.map(|row| row.task.id.clone()).zip(0..).collect();
    for invocation in productive.into_iter().chain(idle) {
        latest_idle.clear();
        for task in std::mem::take(&mut invocation.tasks).into_iter().map(|row| row.task) {
            let begun = if invocation.is_open_ended { attempts_begun(root, &task.id) } else { 0 };
            let asked = invocation.repeats.max(begun).max(1);
            let place = places.get(&task.id).copied();
            let known = place.map_or(0, |place| selected[place].1);
            let is_there = |&number: &u32| {
                !matches!(Attempt::of(root, &task.id, number).outcome, AttemptOutcome::Missing)
            };
            let repeats =
                if invocation.produced_nothing { (known + 1..=asked).rfind(is_there) } else { Some(asked) };
            match (repeats, place) {
                (None, _) => latest_idle.push((task, asked)),
                (Some(repeats), Some(place)) => selected[place] = (task, known.max(repeats)),
                (Some(repeats), None) => {
                    places.insert(task.id.clone(), selected.len());
                    selected.push((task, repeats));
                }
            }
        }
    }
    if order.len() == selected.len() {
        selected.sort_by_key(|(task, _)| order.get(&task.id).copied());
    }
    // A run that has only just begun is not empty, but all missing.
    if selected.is_empty() { latest_idle } else { selected }
}

/// The highest number among a task's attempts that have left anything, in their folders or in the history.
pub(super) fn attempts_begun(root: &Path, id: &TaskId) -> u32 {
    /// A folder with a higher number is the user's own, and would have a reader list as many attempts.
    const MOST_ATTEMPTS: u32 = 10_000_000;
    let files = entries(&task_dir(root, id)).unwrap_or_default();
    let numbers =
        files.iter().map(|path| attempt_number(path).filter(|it| *it <= MOST_ATTEMPTS).unwrap_or(1));
    let mut begun = numbers.max().unwrap_or(0);
    while History::of(root, id, begun + 1).has_begun() {
        begun += 1;
    }
    begun
}

/// Takes out of each ended command that produced nothing the rows that add nothing to the [`union`]: those that a
/// productive command has, or a later one, with as many repeats. A task list may take many megabytes.
pub(super) fn drop_repeated_rows(root: &Path) -> anyhow::Result<()> {
    let mut invocations = Vec::new();
    for path in invocation_files(root)? {
        invocations.extend(read_invocation(&path)?.map(|invocation| (path, invocation)));
    }
    invocations.sort_by_key(|(_, each)| (each.produced_nothing, std::cmp::Reverse(each.started)));
    let mut repeats = HashMap::<(TaskId, String), u32>::new();
    for (path, mut invocation) in invocations {
        let (before, is_idle) = (invocation.tasks.len(), invocation.produced_nothing && invocation.has_ended);
        invocation.tasks.retain(|row| {
            let most = repeats.entry((row.task.id.clone(), row.row_hash.clone())).or_default();
            let adds = invocation.repeats > *most;
            *most = invocation.repeats.max(*most);
            adds || !is_idle
        });
        if invocation.tasks.len() < before {
            write_json(&path, &invocation)?;
        }
    }
    Ok(())
}
