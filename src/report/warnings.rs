//! What a reader must know before quoting a figure.

use super::Options;
use super::figures::Comparison;
use super::published;
use super::scored::ScoredRun;
use crate::judge::{Counts, Errors};
use crate::store::Outcome;
use crate::types::{counted, some_of};

pub fn warnings(runs: &[ScoredRun], comparisons: &[Comparison], options: &Options) -> Vec<String> {
    let of_run = |run: &ScoredRun| {
        let own = [
            subset(run),
            unresolved(run),
            method_never_used(run, options),
            errors_as_wrong(run, options),
            uneven_repeats(run),
            corrected_truths(run),
            options.published.then(|| published::mismatch(run)).flatten(),
        ];
        let all = own.into_iter().flatten().chain(run.run.warnings.iter().cloned());
        all.map(|warning| format!("{}: {warning}", run.name)).collect::<Vec<_>>()
    };
    runs.iter().flat_map(of_run).chain(comparisons.iter().filter_map(changed_tasks)).collect()
}

fn subset(run: &ScoredRun) -> Option<String> {
    (run.tasks.len() < run.all_tasks)
        .then(|| format!("this is a subset, {} of the run's {} tasks.", run.tasks.len(), run.all_tasks))
}

fn unresolved(run: &ScoredRun) -> Option<String> {
    let counts: Counts = run.attempts().map(|each| each.standing.status).collect();
    let Counts { error, unjudged, missing, .. } = counts;
    let remedy = match (error + missing, unjudged) {
        (0, 0) => return None,
        (0, _) => "`webforge judge`",
        _ => "`webforge eval` again, and then `webforge judge`,",
    };
    Some(format!(
        "accuracy is a range, with {} of {} unresolved ({error} error, {unjudged} unjudged, {missing} missing). \
         Run {remedy} on its folder to finish.",
        counts.unresolved(),
        counted(counts.total(), "attempt"),
    ))
}

fn method_never_used(run: &ScoredRun, options: &Options) -> Option<String> {
    let method = options.scoring.method?;
    let mut verdicts = run.attempts().flat_map(|each| each.attempt.verdicts(each.task));
    let name = method.as_str();
    (!verdicts.any(|verdict| verdict.method == method))
        .then(|| format!("no verdict by `{name}` is stored. `webforge judge --method {name}` gives them."))
}

fn errors_as_wrong(run: &ScoredRun, options: &Options) -> Option<String> {
    let outcomes = run.attempts().map(|each| &each.attempt.outcome);
    let errors =
        outcomes.filter(|outcome| matches!(outcome, Outcome::Error(_) | Outcome::ForeignError(_))).count();
    (options.scoring.errors == Errors::Wrong && errors > 0)
        .then(|| format!("{} counted as wrong (--errors wrong).", counted(errors, "error")))
}

fn uneven_repeats(run: &ScoredRun) -> Option<String> {
    let (fewest, most) = (run.tasks.iter().map(|task| task.attempts.len()).min()?, run.repeats());
    (fewest < most).then(|| {
        format!(
            "tasks have from {fewest} to {most} attempts. Accuracy weighs every attempt alike, and pass@1 \
             every task."
        )
    })
}

fn corrected_truths(run: &ScoredRun) -> Option<String> {
    let ids = run.run.corrected_truths();
    (!ids.is_empty()).then(|| format!("ground truths were given after the run for {}.", some_of(&ids)))
}

fn changed_tasks(comparison: &Comparison) -> Option<String> {
    let Comparison { first, second, changed_tasks, .. } = comparison;
    (!changed_tasks.is_empty()).then(|| {
        format!(
            "{first} and {second} have different prompts or ground truths for {}. Tasks are paired by id all \
             the same.",
            some_of(changed_tasks)
        )
    })
}
