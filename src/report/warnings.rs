//! What a reader must know before quoting a figure.

use std::collections::HashSet;

use super::ReportOptions;
use super::figures::Comparison;
use super::published;
use super::scored::{ScoredAttempt, ScoredRun, scoring_in_use};
use crate::scoring::{Counts, ErrorPolicy, misread_points};
use crate::store::AttemptOutcome;
use crate::types::{TaskId, counted, some_of};

pub fn warnings(runs: &[ScoredRun], comparisons: &[Comparison], options: &ReportOptions) -> Vec<String> {
    let of_run = |run: &ScoredRun| {
        let own = [
            running(run),
            subset(run),
            unresolved(run),
            method_never_used(run, options),
            mixed_scoring(run),
            errors_as_wrong(run, options),
            uneven_repeats(run),
            mixed_releases(run),
            corrected_truths(run),
            misread_points(run.attempts().map(|each| (each.attempt, each.judged.status))),
            options.published.then(|| published::mismatch(run)).flatten(),
        ];
        let all = own.into_iter().flatten().chain(run.run.warnings.iter().cloned());
        all.map(|warning| format!("{}: {warning}", run.name)).collect::<Vec<_>>()
    };
    let of_pair = |pair| {
        [other_prompts(pair), other_truths(pair), other_releases(pair), other_clocks(pair)]
            .into_iter()
            .flatten()
    };
    runs.iter().flat_map(of_run).chain(comparisons.iter().flat_map(of_pair)).collect()
}

pub fn unused_seed(seed: u64) -> String {
    format!(
        "--published-seed has no effect: no agent has finished a seeded task both on seed {seed} and on another. \
         Run `webforge eval` with `--set pipeline.seed={seed} --repeats 2`."
    )
}

fn running(run: &ScoredRun) -> Option<String> {
    let command = if run.run.was_served() { "env" } else { "eval" };
    run.is_running.then(|| {
        format!("`webforge {command}` is still running in its folder, so these figures will change.")
    })
}

fn subset(run: &ScoredRun) -> Option<String> {
    (run.tasks.len() < run.all_tasks)
        .then(|| format!("this is a subset, {} of the run's {} tasks.", run.tasks.len(), run.all_tasks))
}

fn unresolved(run: &ScoredRun) -> Option<String> {
    let counts: Counts = run.attempts().map(|each| each.judged.status).collect();
    let Counts { error, unjudged, missing, .. } = counts;
    let remedy = match (error + missing, unjudged) {
        (0, 0) => return None,
        (0, _) if !run.is_running => "Run `webforge judge` on its folder to finish.",
        _ if run.run.was_served() => {
            "Play the missing tasks through `webforge env`, and run `webforge judge`. No served episode is retried, \
             so count errors with `--errors wrong`."
        }
        _ if run.is_running => "Run `webforge judge`, once `eval` has ended, on its folder to finish.",
        _ => "Run `webforge eval` again, and then `webforge judge`, on its folder to finish.",
    };
    Some(format!(
        "accuracy is a range, with {} of {} unresolved ({error} error, {unjudged} unjudged, {missing} missing). {remedy}",
        counts.unresolved(),
        counted(counts.total(), "attempt"),
    ))
}

fn method_never_used(run: &ScoredRun, options: &ReportOptions) -> Option<String> {
    let method = options.method?;
    let mut verdicts = run.attempts().flat_map(ScoredAttempt::verdicts);
    let name = method.as_str();
    (!verdicts.any(|verdict| verdict.method == method))
        .then(|| format!("no verdict by `{name}` is stored. `webforge judge --method {name}` gives them."))
}

fn mixed_scoring(run: &ScoredRun) -> Option<String> {
    let used = scoring_in_use(run.attempts());
    let force = if used.has_python_judge() && used.has_own_judge() { " --force" } else { "" };
    (!used.is_uniform()).then(|| {
        format!(
            "its attempts were scored in different ways, by {}. `webforge judge{force}` on its folder scores them alike.",
            used.in_words()
        )
    })
}

fn errors_as_wrong(run: &ScoredRun, options: &ReportOptions) -> Option<String> {
    let outcomes = run.attempts().map(|each| &each.attempt.outcome);
    let errors = outcomes
        .filter(|outcome| matches!(outcome, AttemptOutcome::Error(_) | AttemptOutcome::ForeignError(_)))
        .count();
    (options.errors == ErrorPolicy::Wrong && errors > 0)
        .then(|| format!("{} counted as wrong (--errors wrong).", counted(errors, "error")))
}

fn uneven_repeats(run: &ScoredRun) -> Option<String> {
    let (fewest, most) = (run.tasks.iter().map(|task| task.attempts.len()).min()?, run.repeats());
    (fewest < most).then(|| {
        format!(
            "tasks have from {fewest} to {most} attempts. Accuracy weighs every task alike, so where they differ it \
             comes with the number of tasks, n, and not with a count of attempts."
        )
    })
}

fn mixed_releases(run: &ScoredRun) -> Option<String> {
    let made: Vec<String> =
        run.releases().iter().map(|(release, count)| format!("{count} by {release}")).collect();
    (made.len() > 1).then(|| {
        format!(
            "several releases of webforge made the results, and may not measure alike: {}.",
            made.join(", ")
        )
    })
}

fn corrected_truths(run: &ScoredRun) -> Option<String> {
    let ids = run.run.corrected_truths();
    (!ids.is_empty()).then(|| format!("ground truths were given after the run for {}.", some_of(&ids)))
}

fn other_prompts(Comparison { first, second, other_prompt_tasks: ids, .. }: &Comparison) -> Option<String> {
    (!ids.is_empty()).then(|| {
        format!(
            "{first} and {second} have different prompts for {}, which are therefore not paired.",
            some_of(ids)
        )
    })
}

fn other_truths(comparison: &Comparison) -> Option<String> {
    let Comparison { first, second, changed_tasks, other_prompt_tasks, .. } = comparison;
    let unpaired: HashSet<&TaskId> = other_prompt_tasks.iter().collect();
    let ids: Vec<TaskId> = changed_tasks.iter().filter(|id| !unpaired.contains(id)).cloned().collect();
    (!ids.is_empty()).then(|| {
        format!(
            "{first} and {second} have different ground truths for {}, which are paired all the same.",
            some_of(&ids)
        )
    })
}

fn other_releases(Comparison { first, second, differing_releases, .. }: &Comparison) -> Option<String> {
    let [one, other] = differing_releases.as_ref()?;
    Some(format!(
        "{first} was made by webforge {one}, and {second} by {other}. That may explain a difference."
    ))
}

fn other_clocks(Comparison { first, second, differing_clocks, .. }: &Comparison) -> Option<String> {
    let [one, other] = differing_clocks.as_ref()?;
    Some(format!(
        "{first} ran on the {one} clock, and {second} on the {other} clock. Pages run on while a model thinks only on \
         the real one, which may explain a difference."
    ))
}
