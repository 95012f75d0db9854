//! A task of a run, with all results of its attempts.

use std::path::Path;

use super::attempt::{Attempt, AttemptOutcome, Author};
use super::history::History;
use crate::types::Task;

#[derive(Debug)]
pub struct RunTask {
    pub task: Task,
    /// One for each repeat that was asked for, whether or not it ran. Never empty. Of an attempt that was rerun,
    /// this is the result that counts.
    pub attempts: Vec<Attempt>,
    /// The other results of such attempts, oldest first. They are in no figure but the best of all.
    pub uncounted: Vec<Attempt>,
}

impl RunTask {
    pub(super) fn read(root: &Path, task: Task, repeats: u32) -> Self {
        let (mut attempts, mut uncounted) = (Vec::new(), Vec::new());
        for number in 1..=repeats {
            let mut all = History::of(root, &task.id, number).read();
            let counted = all.iter().rposition(|each| each.rerun.is_some_and(|rerun| rerun.reason.counts()));
            attempts.push(all.remove(counted.unwrap_or(0)));
            uncounted.extend(all);
        }
        Self { task, attempts, uncounted }
    }

    /// A task of which another harness made one attempt.
    pub(super) fn foreign(task: Task, dir: &Path, author: Author, outcome: AttemptOutcome) -> Self {
        Self { task, attempts: vec![Attempt::new(dir.into(), 1, author, outcome)], uncounted: Vec::new() }
    }

    /// Counted or not.
    pub fn results(&self) -> impl Iterator<Item = &Attempt> {
        self.attempts.iter().chain(&self.uncounted)
    }

    /// The reruns that came after this result, and do not count.
    pub fn reruns_after<'a>(&'a self, counted: &'a Attempt) -> impl Iterator<Item = &'a Attempt> {
        self.uncounted.iter().filter(|it| it.is_rerun_after(counted))
    }

    /// What the folder of this attempt holds now.
    pub fn latest<'a>(&'a self, counted: &'a Attempt) -> &'a Attempt {
        self.reruns_after(counted).last().unwrap_or(counted)
    }
}
