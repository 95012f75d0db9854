//! What a replay found, in words.

use std::collections::BTreeSet;
use std::fmt;

use super::difference::{Difference, Subject};
use super::start::ReplayContext;
use super::worker::{ReplayStatus, ReplayedAttempt};
use crate::config::Clock;
use crate::store::RELEASE;
use crate::types::{TaskId, counted, printable, some_of};

const REAL_CLOCK: &str = "The run used the real clock, so no screenshots were compared, and text that differs counts \
    only where the site has changed. Checks and verdicts always count.";
const OWN_SERVER: &str =
    "Of a task's own server, only a change to the scripts in its command is known as a change of the site.";
const COMMANDS_HERE: &str =
    "The tasks' commands ran in the current folder. To run them where their files are, give --task-file.";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReplayConclusion {
    /// All that could be replayed does.
    Agrees,
    Differs,
    /// Nothing differs so far, but the replay of some attempt failed.
    Incomplete,
    NothingReplayed,
}

pub struct ReplaySummary {
    attempts: Vec<ReplayedAttempt>,
    /// What a reader must know to weigh the counts.
    notes: Vec<String>,
}

impl ReplaySummary {
    pub(super) fn new(context: &ReplayContext, attempts: Vec<ReplayedAttempt>) -> Self {
        let mut summary = Self { attempts, notes: Vec::new() };
        if summary.conclusion() != ReplayConclusion::NothingReplayed {
            summary.notes = [summary.notes_on_method(context), summary.notes_on_run(context)].concat();
        }
        summary
    }

    pub fn conclusion(&self) -> ReplayConclusion {
        if self.count(ReplayStatus::Differs) > 0 {
            ReplayConclusion::Differs
        } else if self.count(ReplayStatus::Failed) > 0 {
            ReplayConclusion::Incomplete
        } else if self.count(ReplayStatus::Unreplayable) == self.attempts.len() {
            ReplayConclusion::NothingReplayed
        } else {
            ReplayConclusion::Agrees
        }
    }

    fn count(&self, status: ReplayStatus) -> usize {
        self.attempts.iter().filter(|attempt| attempt.status() == status).count()
    }

    fn tasks_with(&self, picks: impl Fn(&ReplayedAttempt) -> bool) -> Option<String> {
        let mut ids: Vec<TaskId> =
            self.attempts.iter().filter(|it| picks(it)).map(|it| it.id.clone()).collect();
        ids.dedup();
        (!ids.is_empty()).then(|| some_of(&ids))
    }

    /// What was compared, and with which programs.
    fn notes_on_method(&self, context: &ReplayContext) -> Vec<String> {
        let mut notes = Vec::new();
        let mut differences = self.attempts.iter().flat_map(|attempt| &attempt.differences);
        match &context.screenshots {
            None if context.config.browser.clock == Clock::Real => {
                notes.push(REAL_CLOCK.into());
                let has_server = |id| context.rows.get(id).is_some_and(|row| row.code.server.is_some());
                let varies = |it: &&ReplayedAttempt| it.status() == ReplayStatus::Varies;
                let is_unsure = self.attempts.iter().filter(varies).any(|it| has_server(&it.id));
                notes.extend(is_unsure.then(|| OWN_SERVER.into()));
            }
            None => notes.push("No screenshots were compared.".into()),
            Some(comparer) if differences.any(|it| it.subject == Subject::Screenshot) => {
                let look =
                    if comparer.saves() { "" } else { ", and --save-screenshots DIR keeps the replay's" };
                notes.push(format!(
                    "Screenshots also depend on the machine's fonts. --no-screenshots leaves them out{look}."
                ));
            }
            Some(_) => {}
        }
        let invocations = || context.run.invocations.iter().filter(|it| !it.produced_nothing);
        let browsers = invocations().filter_map(|it| it.chromium_version.as_deref());
        notes.extend(other_versions("Chromium", browsers, &context.env.browser_version(), "draw"));
        let releases = invocations().map(|it| it.webforge_version.as_str());
        notes.extend(other_versions("webforge", releases, RELEASE, "describe"));
        notes
    }

    fn notes_on_run(&self, context: &ReplayContext) -> Vec<String> {
        let changed = self.tasks_with(|it| it.has_changed_site);
        let judged = self.attempts.iter().filter(|it| it.judged_by_model.is_some()).count();
        let against_rules =
            self.tasks_with(|it| it.judged_by_model.as_ref().is_some_and(|it| it.is_against_rules));
        let excluded = context.run.excluded.len();
        let uncounted: usize = context.run.tasks.iter().map(|entry| entry.uncounted.len()).sum();
        let is_all_well = self.conclusion() == ReplayConclusion::Agrees;
        let notes = [
            (context.commands.is_some() && !context.has_task_file && !is_all_well)
                .then(|| COMMANDS_HERE.into()),
            changed.map(|ids| format!("The site or the task's code has changed since the run, for {ids}.")),
            (judged > 0).then(|| {
                format!(
                    "A judge model gave the verdict on {}, which cannot be redone.",
                    counted(judged, "attempt")
                )
            }),
            against_rules.map(|ids| format!("The rules contradict that judge on {ids}.")),
            (excluded > 0).then(|| format!("Left out: {}.", counted(excluded, "excluded task"))),
            (uncounted > 0)
                .then(|| format!("Left out: {} of reruns.", counted(uncounted, "uncounted result"))),
        ];
        notes.into_iter().flatten().collect()
    }

    fn counts(&self) -> String {
        let [identical, varying, different, unreplayable, failed] = [
            ReplayStatus::Identical,
            ReplayStatus::Varies,
            ReplayStatus::Differs,
            ReplayStatus::Unreplayable,
            ReplayStatus::Failed,
        ]
        .map(|status| self.count(status));
        let varying = if varying == 0 { String::new() } else { format!(", {varying} with text that varies") };
        format!(
            "{}: {identical} identical{varying}, {different} different, {} not replayed.",
            counted(self.attempts.len(), "attempt"),
            unreplayable + failed
        )
    }
}

fn other_versions<'a>(
    program: &str,
    recorded: impl Iterator<Item = &'a str>,
    ours: &str,
    verb: &str,
) -> Option<String> {
    let others = Vec::from_iter(BTreeSet::from_iter(recorded.filter(|version| *version != ours))).join(", ");
    (!others.is_empty()).then(|| {
        format!("The run's {program} was {others}. This one is {ours}, and may {verb} pages otherwise.")
    })
}

/// The first difference of a page, and all others: later pages mostly follow from the first.
fn describe(attempt: &ReplayedAttempt) -> Vec<String> {
    let status = attempt.status();
    let heading = format!("{:<14}{}", status.label(), attempt.name);
    match (status, &attempt.obstacle) {
        (ReplayStatus::Identical, _) => return Vec::new(),
        (ReplayStatus::Unreplayable | ReplayStatus::Failed, Some(obstacle)) => {
            return vec![format!("{heading}: {obstacle}")];
        }
        _ => {}
    }
    let (of_pages, others): (Vec<_>, Vec<_>) = attempt.differences.iter().partition(|it| it.is_of_a_page());
    let mut lines = vec![heading];
    lines.extend(of_pages.first().into_iter().flat_map(|first| describe_difference(first)));
    if of_pages.len() > 1 {
        lines.push(format!("  and {}", counted(of_pages.len() - 1, "later difference")));
    }
    lines.extend(others.iter().flat_map(|other| describe_difference(other)));
    match &attempt.obstacle {
        Some(obstacle) => lines.push(format!("  not replayed to its end: {obstacle}")),
        None if others.is_empty() => lines.push("  no check's result or verdict changes".into()),
        None => {}
    }
    lines
}

fn describe_difference(Difference { moment, what, details, .. }: &Difference) -> Vec<String> {
    std::iter::once(format!("  {moment}: {what}"))
        .chain(details.iter().map(|line| format!("    {line}")))
        .collect()
}

impl fmt::Display for ReplaySummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::from_iter(self.attempts.iter().flat_map(describe));
        lines.extend((!lines.is_empty()).then(String::new));
        lines.extend(self.notes.iter().cloned());
        if self.conclusion() == ReplayConclusion::NothingReplayed {
            lines.push("Nothing could be replayed.".into());
        }
        lines.push(self.counts());
        // Line by line, so that no page or id can start a line of its own.
        f.write_str(&Vec::from_iter(lines.iter().map(|line| printable(line))).join("\n"))
    }
}
