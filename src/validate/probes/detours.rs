//! Finds the steps that a visitor could do without, so that padding earns no difficulty.

use super::baseline::Baseline;
use super::choices::Choice;
use super::constraints::Constraint;
use super::control::Control;
use super::shown::missing_word;
use crate::agent::Replay;
use crate::types::{Action, plain_name};
use crate::validate::trial::Trial;

/// From one step, before it is taken to be needed.
const MOST_TRIES: usize = 3;

/// The solution's path without its detours.
#[derive(Default)]
pub struct ShortPath {
    pub left_out: Vec<usize>,
    /// `None` where nothing is left out.
    pub replay: Option<Replay>,
}

/// Cuts out the longest stretch that it can from each step in turn. A replay confirms each cut.
pub async fn shorten(
    baseline: &Baseline<'_>,
    choices: &[Choice],
    constraints: &[Constraint],
) -> anyhow::Result<ShortPath> {
    let acting = baseline.first_actions().filter(|(_, action)| !matches!(action, Action::Wait { .. }));
    let steps: Vec<_> = acting.map(|(step, _)| step).collect();
    let is_work = |step: usize| constraints.iter().any(|it| it.step == step);
    let mut path = ShortPath::default();
    for (position, &first) in steps.iter().enumerate() {
        if path.left_out.contains(&first) {
            continue;
        }
        let is_bare =
            |last: usize| (first..=last).all(|step| !is_work(step) && !baseline.needs_page_at(step));
        let stretches = (position..steps.len()).rev().map(|end| (steps[end], steps.get(end + 1).copied()));
        let cuts = stretches.filter(|&(last, next)| {
            is_bare(last)
                && may_rejoin(baseline, first, last, next)
                && !informs(baseline, choices, first, last)
        });
        for (last, _) in cuts.take(MOST_TRIES).collect::<Vec<_>>() {
            // Values that are only computed, or read from the prompt, need no page.
            let on_pages =
                (first..=last).filter(|step| baseline.needed.iter().all(|(number, _)| number != step));
            let left_out: Vec<_> = path.left_out.iter().copied().chain(on_pages).collect();
            let mut trial = Trial::without(left_out.clone());
            trial.plan.reads_whole_pages = true;
            if let Some(varied) = baseline.vary(&trial).await?.filter(|varied| baseline.is_unmoved(varied)) {
                path = ShortPath { left_out, replay: Some(varied) };
                break;
            }
        }
    }
    Ok(path)
}

/// Whether the solution could go on after `last` from where it was before `first`. It spares hopeless replays.
fn may_rejoin(baseline: &Baseline<'_>, first: usize, last: usize, next: Option<usize>) -> bool {
    let replay = &baseline.replay;
    let Some((before, after)) = replay.page_before(first).zip(replay.page_after(last)) else { return false };
    if before.url == after.url {
        let undoes_itself = before.content == after.content;
        return first == last || undoes_itself || (first..last).any(|step| baseline.navigates(step));
    }
    let reads_there = (last + 1..next.unwrap_or(baseline.solution.steps.len() + 1))
        .any(|step| baseline.needs_page_at(step));
    let left = replay.actions.iter().map(|(step, _)| *step).rfind(|step| *step < first).unwrap_or(0);
    let is_offered = |control: Control<'_>| {
        plain_name(&baseline.text(|step| step == left)).contains(&plain_name(&control.0.label))
    };
    !reads_there
        && next.is_none_or(|next| baseline.target(next).is_some_and(|(wanted, _)| is_offered(wanted)))
}

/// Whether the stretch shows a value that the solution later enters, and that the prompt does not give.
fn informs(baseline: &Baseline<'_>, choices: &[Choice], first: usize, last: usize) -> bool {
    let seen = baseline.text(|step| (first..last).contains(&step));
    choices.iter().filter(|choice| choice.step > last && baseline.step(choice.step).action.is_literal()).any(
        |choice| {
            missing_word(&choice.value, &baseline.replay.prompt).is_some()
                && missing_word(&choice.value, &seen).is_none()
        },
    )
}
