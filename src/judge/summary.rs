//! A pass's score in words, with all that a reader must know before quoting it.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use comfy_table::{CellAlignment, Table, presets};

use super::pass::PassEffect;
use super::{JudgePass, PassOutcome};
use crate::scoring::{
    Accuracy, AttemptStatus, Corrections, Counts, ErrorPolicy, JudgeModel, MeanReward, NoScore, Scoring,
    misread_points,
};
use crate::store::{Attempt, AttemptOutcome, Run, TRUTHS};
use crate::types::{
    Domain, Method, MethodChoice, Status, Task, TaskId, Verdict, counted, printable, some_of,
};

/// Of the different reasons why attempts are unjudged, so many are shown.
const MOST_REASONS: usize = 5;

pub struct JudgeSummary<'a> {
    pub run: &'a Run,
    /// The run's tasks before any were selected.
    pub all_tasks: usize,
    pub pass: &'a JudgePass<'a>,
    pub outcome: &'a PassOutcome,
}

/// A row of a breakdown.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Group {
    order: String,
    name: String,
}

fn level(task: &Task) -> Option<Group> {
    let name = task.field("level")?;
    let rank = ["easy", "medium", "hard"].iter().position(|word| name.eq_ignore_ascii_case(word));
    Some(Group { order: rank.map_or_else(|| name.clone(), |rank| rank.to_string()), name })
}

fn domain(task: &Task) -> Option<Group> {
    let order = Domain::key_of(task)?;
    Some(Group { name: Domain::of(task).map_or_else(|| order.clone(), |known| known.name.into()), order })
}

/// Who gave the verdicts, as in `3 by rules, 4 by model (gpt-5)`.
fn sources(statuses: &[AttemptStatus]) -> String {
    let mut counts: BTreeMap<(Method, String), usize> = BTreeMap::new();
    for verdict in statuses.iter().filter_map(|judged| judged.verdict.as_ref()) {
        *counts.entry((verdict.method, verdict.source())).or_default() += 1;
    }
    Vec::from_iter(counts.iter().map(|((_, source), count)| format!("{count} by {source}"))).join(", ")
}

impl Display for JudgeSummary<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.score(f)?;
        if let Some(doubt) = misread_points(self.rows().map(|(_, attempt, it)| (attempt, it.status))) {
            writeln!(f, "Warning: {doubt}")?;
        }
        if let Some(reward) =
            MeanReward::of(self.rows().map(|(task, attempt, it)| (task, attempt, it.status)))
        {
            writeln!(f, "Mean reward: {:.3} ({})", reward.mean, counted(reward.attempts, "attempt"))?;
        }
        self.breakdown(f, "Level", level)?;
        self.breakdown(f, "Domain", domain)?;
        writeln!(f)?;
        self.provenance(f)?;
        self.unresolved(f)?;
        self.effect(f)
    }
}

impl JudgeSummary<'_> {
    /// Whether every attempt is resolved, and the judge gave every verdict that it was asked for.
    pub fn is_complete(&self) -> bool {
        self.counts().unresolved() == 0 && !self.judge_failed() && !self.outcome.has_rerun_gaps
    }

    fn judge_failed(&self) -> bool {
        self.outcome.gaps.iter().flatten().any(|gap| matches!(gap, NoScore::Failed(_)))
    }

    fn counts_python_verdicts(&self) -> bool {
        self.outcome
            .statuses
            .iter()
            .any(|it| it.verdict.as_ref().is_some_and(Verdict::is_from_python_harness))
    }

    fn counts(&self) -> Counts {
        self.outcome.statuses.iter().map(|judged| judged.status).collect()
    }

    fn rows(&self) -> impl Iterator<Item = (&Task, &Attempt, &AttemptStatus)> {
        let rows = self.run.attempts().zip(&self.outcome.statuses);
        rows.map(|((task, attempt), judged)| (task, attempt, judged))
    }

    /// Each task with its attempts counted.
    fn by_task(&self, statuses: &[AttemptStatus]) -> impl Iterator<Item = (&Task, Counts)> {
        let mut statuses = statuses.iter().map(|judged| judged.status);
        self.run
            .tasks
            .iter()
            .map(move |entry| (&entry.task, statuses.by_ref().take(entry.attempts.len()).collect()))
    }

    fn score(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (counts, tasks) = (self.counts(), self.run.tasks.len());
        write!(f, "{}: ", self.run.root.display())?;
        if tasks < self.all_tasks {
            write!(f, "a subset, {tasks} of the run's {} tasks", self.all_tasks)?;
        } else {
            write!(f, "{}", counted(tasks, "task"))?;
        }
        if counts.total() > tasks {
            write!(f, ", {} attempts", counts.total())?;
        }
        if matches!(self.outcome.effect, PassEffect::Trial(_)) {
            write!(f, ", in a trial of other scoring settings")?;
        }
        writeln!(f, "\n")?;
        for status in Status::ALL {
            writeln!(f, "  {:<9}{:>5}", status.as_str(), counts.of(status))?;
        }
        let by_task: Vec<Counts> = self.by_task(&self.outcome.statuses).map(|(_, counts)| counts).collect();
        let Some(accuracy) = Accuracy::of(&by_task) else { return Ok(()) };
        let (basis, unresolved) = match accuracy.fraction {
            Some((correct, total)) => (format!("{correct}/{total}"), counts.unresolved().to_string()),
            None => (format!("mean over {tasks} tasks"), counted(counts.unresolved(), "attempt")),
        };
        match counts.unresolved() {
            0 => writeln!(f, "\nAccuracy: {accuracy} ({basis})"),
            _ => writeln!(f, "\nAccuracy: {accuracy} ({basis}, with {unresolved} unresolved)"),
        }
    }

    fn breakdown(&self, f: &mut Formatter<'_>, title: &str, key: fn(&Task) -> Option<Group>) -> fmt::Result {
        let mut groups: BTreeMap<Option<Group>, Vec<Counts>> = BTreeMap::new();
        for (task, counts) in self.by_task(&self.outcome.statuses) {
            groups.entry(key(task)).or_default().push(counts);
        }
        if groups.keys().all(Option::is_none) {
            return Ok(());
        }
        let mut table = Table::new();
        table.load_style(presets::NOTHING).set_header([title, "Solved", "Accuracy"]);
        for (group, tasks) in groups {
            let Some(accuracy) = Accuracy::of(&tasks) else { continue };
            let solved = match accuracy.fraction {
                Some((correct, total)) => format!("{correct}/{total}"),
                None => format!("mean of {}", tasks.len()),
            };
            let name = group.map_or("(none)".into(), |group| printable(&group.name));
            table.add_row([name, solved, accuracy.to_string()]);
        }
        table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
        writeln!(f, "\n{}", table.trim_fmt())
    }

    /// Who judged, at what cost, and against what.
    fn provenance(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let sources = sources(&self.outcome.statuses);
        if !sources.is_empty() {
            writeln!(f, "Verdicts: {sources}.")?;
        }
        if self.counts_python_verdicts() {
            writeln!(f, "The Python harness's verdicts were kept; --force judges those answers afresh.")?;
        }
        if let Some((calls @ 1.., usage)) = self.pass.scorer.judge.map(JudgeModel::spending) {
            let calls = counted(calls as usize, "model call");
            if usage.is_counted() {
                let cost =
                    usage.cost.map_or("unknown (set judge_llm.price)".into(), |cost| format!("${cost:.4}"));
                let (prompt, completion) = (usage.prompt_tokens, usage.completion_tokens);
                writeln!(
                    f,
                    "Judging took {calls}: {prompt} prompt and {completion} completion tokens, cost {cost}."
                )?;
            } else {
                writeln!(f, "Judging took {calls}, whose tokens and cost are not known.")?;
            }
        }
        for adaptation in self.pass.scorer.judge.map(JudgeModel::adaptations).unwrap_or_default() {
            writeln!(f, "Adapted to the judge's server: {}", printable(&adaptation))?;
        }
        let scoring = Scoring { errors: self.pass.errors, ..Scoring::of(self.run) };
        let corrections = Corrections::of(self.run, &scoring);
        corrections.sentences.iter().try_for_each(|sentence| writeln!(f, "{}", printable(sentence)))?;
        if !corrections.ground_truths.is_empty() {
            writeln!(f, "Deleting {TRUTHS} takes them back.")?;
        }
        let forfeited = self.ids(|attempt, judged| {
            judged.status == Status::Wrong
                && matches!(attempt.outcome, AttemptOutcome::Error(_) | AttemptOutcome::ForeignError(_))
        });
        if self.pass.errors == ErrorPolicy::Wrong {
            let errors = counted(forfeited.len(), "error");
            writeln!(f, "{errors} counted as wrong (--errors wrong), as the Python harness counts them.")?;
        }
        Ok(())
    }

    /// What is unresolved, and how to finish.
    fn unresolved(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (status, label) in [(Status::Error, "Ended in an error"), (Status::Missing, "No result yet")] {
            let mut ids = self.ids(|_, judged| judged.status == status);
            ids.dedup();
            if !ids.is_empty() {
                let remedy = match status {
                    _ if !self.run.was_served() => "Run `webforge eval` again to finish.",
                    Status::Error => "No served episode is retried. `--errors wrong` counts them.",
                    _ => "Play them through `webforge env`, or select the other tasks.",
                };
                writeln!(f, "{label}: {}. {remedy}", some_of(&ids))?;
            }
        }
        let mut reasons: BTreeMap<String, Vec<TaskId>> = BTreeMap::new();
        for ((task, _, judged), gap) in self.rows().zip(&self.outcome.gaps) {
            let reason = match gap {
                Some(NoScore::Failed(reason)) => reason,
                _ if judged.status == Status::Unjudged => &judged.reason,
                _ => continue,
            };
            reasons.entry(reason.clone()).or_default().push(task.id.clone());
        }
        for (reason, ids) in reasons.iter_mut().take(MOST_REASONS) {
            ids.dedup();
            writeln!(f, "{}", printable(&format!("Not judged ({}): {reason}", some_of(ids))))?;
        }
        if reasons.len() > MOST_REASONS {
            writeln!(f, "There are more reasons; --save-csv gives each attempt's.")?;
        }
        let needs_model = self.outcome.statuses.iter().zip(&self.outcome.gaps).any(|(judged, gap)| {
            judged.status == Status::Unjudged && matches!(gap, Some(NoScore::NeedsModel))
        });
        if needs_model && self.pass.scorer.method == MethodChoice::Only(Method::Rules) {
            writeln!(f, "To finish, judge again without --method rules, with judge_llm set in the config.")?;
        } else if needs_model {
            writeln!(
                f,
                "To finish, set judge_llm (model, base_url, api_key) in the config, and judge again."
            )?;
        }
        if self.outcome.has_rerun_gaps {
            writeln!(f, "Some reruns are not judged. With judge_llm at work, the same command judges them.")?;
        }
        if self.judge_failed() && self.pass.scorer.force && self.counts_python_verdicts() {
            writeln!(f, "To replace the Python harness's verdicts, run the same command again.")?;
        } else if self.judge_failed() {
            let force = if self.pass.scorer.force { ", without --force," } else { "" };
            writeln!(f, "The same command again{force} asks the judge only where there is no verdict.")?;
        }
        Ok(())
    }

    /// Says so where the command changed how the run is scored, or its own verdicts are not the ones that count.
    fn effect(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let to_change = if self.run.scoring.is_some() {
            " It changes only when a judge of the whole run leaves no attempt without its verdict."
        } else {
            ""
        };
        let accuracy =
            |statuses| Accuracy::of(&Vec::from_iter(self.by_task(statuses).map(|(_, counts)| counts)));
        match &self.outcome.effect {
            PassEffect::Counts => Ok(()),
            PassEffect::Replaced(before) => {
                let Some(accuracy) = accuracy(before) else { return Ok(()) };
                let sources = sources(before);
                writeln!(f, "This is now the run's score. It was {accuracy}, with {sources}.")
            }
            PassEffect::Unfinished if !self.judge_failed() => Ok(()),
            PassEffect::Unfinished => {
                writeln!(f, "The score above is the run's, as `report` counts it.{to_change}")
            }
            PassEffect::Trial(counted) => {
                let Some(accuracy) = accuracy(counted) else { return Ok(()) };
                writeln!(
                    f,
                    "This was a trial. The run's own scoring gives {accuracy} on these tasks.{to_change}"
                )
            }
        }
    }

    fn ids(&self, matches: impl Fn(&Attempt, &AttemptStatus) -> bool) -> Vec<TaskId> {
        let rows = self.rows().filter(|(_, attempt, judged)| matches(attempt, judged));
        rows.map(|(task, ..)| task.id.clone()).collect()
    }
}
