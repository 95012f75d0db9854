//! A pass's score in words, with all that a reader must know before quoting it.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use comfy_table::{CellAlignment, Table, presets};

use super::{Counts, Examiner, Judged, Pass, Standing};
use crate::store::{Attempt, Outcome, Run, TRUTHS};
use crate::types::{Domain, Method, Status, Task, TaskId, Verdict, counted, printable, some_of};

/// Of the different reasons why attempts are unjudged, so many are shown.
const MOST_REASONS: usize = 5;

pub struct Summary<'a> {
    pub run: &'a Run,
    /// The run's tasks before any were selected.
    pub all_tasks: usize,
    pub pass: &'a Pass<'a>,
    pub judged: &'a Judged,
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

/// WebVoyager's tasks have a site instead.
fn domain(task: &Task) -> Option<Group> {
    let known = Domain::of(task).map(|domain| Group { order: domain.key.into(), name: domain.name.into() });
    known.or_else(|| {
        let name = ["domain", "domain_name", "web_name"].iter().find_map(|key| task.field(key))?;
        Some(Group { order: name.clone(), name })
    })
}

impl Display for Summary<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.score(f)?;
        self.breakdown(f, "Level", level)?;
        self.breakdown(f, "Domain", domain)?;
        writeln!(f)?;
        self.provenance(f)?;
        self.unresolved(f)
    }
}

impl Summary<'_> {
    pub fn counts(&self) -> Counts {
        self.judged.standings.iter().map(|standing| standing.status).collect()
    }

    fn rows(&self) -> impl Iterator<Item = (&Task, &Attempt, &Standing)> {
        let rows = self.run.attempts().zip(&self.judged.standings);
        rows.map(|((task, attempt), standing)| (task, attempt, standing))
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
        writeln!(f, "\n")?;
        let Counts { correct, wrong, error, unjudged, missing } = counts;
        for (status, count) in [
            (Status::Correct, correct),
            (Status::Wrong, wrong),
            (Status::Error, error),
            (Status::Unjudged, unjudged),
            (Status::Missing, missing),
        ] {
            writeln!(f, "  {:<9}{count:>5}", status.as_str())?;
        }
        let Some(accuracy) = counts.accuracy() else { return Ok(()) };
        write!(f, "\nAccuracy: {accuracy} ({correct}/{}", counts.total())?;
        match counts.unresolved() {
            0 => writeln!(f, ")"),
            unresolved => writeln!(f, ", with {unresolved} unresolved)"),
        }
    }

    fn breakdown(&self, f: &mut Formatter<'_>, title: &str, key: fn(&Task) -> Option<Group>) -> fmt::Result {
        let mut groups: BTreeMap<Option<Group>, Counts> = BTreeMap::new();
        for (task, _, standing) in self.rows() {
            groups.entry(key(task)).or_default().add(standing.status);
        }
        if groups.keys().all(Option::is_none) {
            return Ok(());
        }
        let mut table = Table::new();
        table.load_style(presets::NOTHING).set_header([title, "Solved", "Accuracy"]);
        for (group, counts) in groups {
            table.add_row([
                group.map_or("(none)".into(), |group| printable(&group.name)),
                format!("{}/{}", counts.correct, counts.total()),
                counts.accuracy().map(|accuracy| accuracy.to_string()).unwrap_or_default(),
            ]);
        }
        table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
        writeln!(f, "\n{}", table.trim_fmt())
    }

    /// Who judged, at what cost, and against what.
    fn provenance(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let verdicts = || self.judged.standings.iter().filter_map(|standing| standing.verdict.as_ref());
        let mut sources: BTreeMap<(Method, String), usize> = BTreeMap::new();
        verdicts().for_each(|verdict| *sources.entry((verdict.method, verdict.source())).or_default() += 1);
        let sources: Vec<_> =
            sources.iter().map(|((_, source), count)| format!("{count} by {source}")).collect();
        if !sources.is_empty() {
            writeln!(f, "Verdicts: {}.", sources.join(", "))?;
        }
        if verdicts().any(Verdict::is_from_python_harness) {
            writeln!(f, "The Python harness's verdicts were kept; --force judges those answers afresh.")?;
        }
        if let Some((calls @ 1.., usage)) = self.pass.examiner.map(Examiner::spending) {
            let cost =
                usage.cost.map_or("unknown (set judge_llm.price)".into(), |cost| format!("${cost:.4}"));
            let (calls, prompt, completion) =
                (counted(calls as usize, "model call"), usage.prompt_tokens, usage.completion_tokens);
            writeln!(
                f,
                "Judging took {calls}: {prompt} prompt and {completion} completion tokens, cost {cost}."
            )?;
        }
        for adaptation in self.pass.examiner.map(Examiner::adaptations).unwrap_or_default() {
            writeln!(f, "Adapted to the judge's server: {}", printable(&adaptation))?;
        }
        let corrected = self.run.corrected_truths();
        if !corrected.is_empty() {
            writeln!(
                f,
                "Ground truths given after the run: {}. Deleting {TRUTHS} takes them back.",
                some_of(&corrected)
            )?;
        }
        let forfeited = self.ids(|attempt, standing| {
            standing.status == Status::Wrong
                && matches!(attempt.outcome, Outcome::Error(_) | Outcome::ForeignError(_))
        });
        if self.pass.errors == super::Errors::Wrong {
            let errors = counted(forfeited.len(), "error");
            writeln!(f, "{errors} counted as wrong (--errors wrong), as the Python harness counts them.")?;
        }
        Ok(())
    }

    /// What is unresolved, and how to finish.
    fn unresolved(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (status, label) in [(Status::Error, "Ended in an error"), (Status::Missing, "No result yet")] {
            let mut ids = self.ids(|_, standing| standing.status == status);
            ids.dedup();
            if !ids.is_empty() {
                writeln!(f, "{label}: {}. Run `webforge eval` again to finish.", some_of(&ids))?;
            }
        }
        let mut reasons: BTreeMap<&str, Vec<TaskId>> = BTreeMap::new();
        for (task, _, standing) in self.rows().filter(|(_, _, standing)| standing.status == Status::Unjudged)
        {
            reasons.entry(&standing.reason).or_default().push(task.id.clone());
        }
        for (reason, ids) in reasons.iter_mut().take(MOST_REASONS) {
            ids.dedup();
            writeln!(f, "{}", printable(&format!("Not judged ({}): {reason}", some_of(ids))))?;
        }
        if reasons.len() > MOST_REASONS {
            writeln!(f, "There are more reasons; --save-csv gives each attempt's.")?;
        }
        if self.judged.need_model > 0 && self.pass.method == Some(Method::Rules) {
            writeln!(f, "To finish, judge again without --method rules, with judge_llm set in the config.")?;
        } else if self.judged.need_model > 0 {
            writeln!(
                f,
                "To finish, set judge_llm (model, base_url, api_key) in the config, and judge again."
            )?;
        }
        if self.judged.to_ask_again > 0 {
            let force = if self.pass.force { ", without --force," } else { "" };
            writeln!(f, "The same command again{force} asks the judge only where there is no verdict.")?;
        }
        Ok(())
    }

    fn ids(&self, matches: impl Fn(&Attempt, &Standing) -> bool) -> Vec<TaskId> {
        let rows = self.rows().filter(|(_, attempt, standing)| matches(attempt, standing));
        rows.map(|(task, ..)| task.id.clone()).collect()
    }
}
