//! A replay that reaches the truth, against which the probes hold theirs.

use std::collections::BTreeSet;

use serde_json::Value;

use super::control::Control;
use crate::agent::Replay;
use crate::dataset::{Solution, SolutionAction, SolutionStep, ValueSource};
use crate::env::{Clock, Observation};
use crate::types::Action;
use crate::validate::code::Code;
use crate::validate::outcome::miss;
use crate::validate::proof::first_shown;
use crate::validate::site::ServedSite;
use crate::validate::trial::Trial;

pub struct Baseline<'a> {
    pub site: ServedSite<'a>,
    pub solution: &'a Solution,
    pub codes: &'a [Code],
    pub replay: Replay,
    pub clock: Clock,
    pub needed: BTreeSet<ValueSource>,
}

impl<'a> Baseline<'a> {
    pub fn new(
        site: &ServedSite<'a>,
        solution: &'a Solution,
        codes: &'a [Code],
        (replay, clock): (Replay, Clock),
    ) -> Self {
        Self { site: site.clone(), solution, codes, replay, clock, needed: solution.needed_values() }
    }

    pub fn step(&self, number: usize) -> &'a SolutionStep {
        &self.solution.steps[number - 1]
    }

    /// Each step that acted, with its first action.
    pub fn first_actions(&self) -> impl Iterator<Item = (usize, &Action)> {
        self.replay.actions.chunk_by(|one, next| one.0 == next.0).map(|same| (same[0].0, &same[0].1))
    }

    /// The steps that could have acted and did not, as a click that is repeated 0 times.
    pub fn idle_steps(&self) -> BTreeSet<usize> {
        let has_acted = |number| self.first_actions().any(|(step, _)| step == number);
        let steps = 1..=self.solution.steps.len();
        steps.filter(|&number| self.step(number).action.acts() && !has_acted(number)).collect()
    }

    /// The element that a step first acted on, with the view that held it.
    pub fn target(&self, number: usize) -> Option<(Control<'_>, &Observation)> {
        let (_, action) = self.first_actions().find(|(step, _)| *step == number)?;
        let page = self.replay.page_before(number)?;
        Some((Control::at(page, action.index()?)?, page))
    }

    /// The target of each step after this one that has one.
    pub fn targets_after(&self, number: usize) -> impl Iterator<Item = (usize, Control<'_>, &Observation)> {
        let later = number + 1..=self.solution.steps.len();
        later.filter_map(|step| self.target(step).map(|(control, page)| (step, control, page)))
    }

    /// `None` if the page crashed or hung, as a page may that is used in a way that nobody foresaw.
    pub async fn vary(&self, trial: &Trial) -> anyhow::Result<Option<Replay>> {
        Ok(trial.play(&self.site, self.solution, self.clock).await?.ok().map(|(replay, _)| replay))
    }

    pub fn reaches_truth(&self, varied: &Replay) -> bool {
        let task = self.site.task;
        // An answer that the solution states is the same whatever is done.
        let is_answered = !self.solution.states_answer()
            && varied.check.as_ref().map_or_else(|| miss(task, varied).is_none(), |check| check.correct);
        is_answered || (task.is_operation_code() && first_shown(varied, self.codes).is_some())
    }

    /// Whether the truth survives because the site took no notice. A solution that asks for three quotes to find the
    /// lowest survives a change to either of the others, but it reads another quote.
    pub fn is_unmoved(&self, varied: &Replay) -> bool {
        let reads_the_same =
            |source| reading(varied, source).is_none_or(|it| Some(it) == reading(&self.replay, source));
        let has_other_answer = varied.answer.as_ref().ok() != self.replay.answer.as_ref().ok();
        self.reaches_truth(varied) && (has_other_answer || self.needed.iter().all(reads_the_same))
    }

    /// Whether a step reads something off a page that the solution needs.
    pub fn needs_page_at(&self, number: usize) -> bool {
        let is_read = !matches!(
            self.step(number).action,
            SolutionAction::Compute { .. } | SolutionAction::ReadPrompt(_)
        );
        is_read && self.needed.iter().any(|(step, _)| *step == number)
    }

    /// All that was to be seen after the steps that `includes` picks, where 0 is the start.
    pub fn text(&self, includes: impl Fn(usize) -> bool) -> String {
        let views = self
            .replay
            .observations
            .iter()
            .flat_map(|(step, page)| [(*step, &*page.title), (*step, &*page.content)]);
        let texts = self.replay.texts().chain(views);
        texts.filter(|(step, _)| includes(*step)).map(|(_, text)| format!("{text}\n")).collect()
    }

    /// Whether a step's action led to another address.
    pub fn navigates(&self, number: usize) -> bool {
        let (before, after) = (self.replay.page_before(number), self.replay.page_after(number));
        before.zip(after).is_some_and(|(before, after)| before.url != after.url)
    }
}

fn reading<'a>(replay: &'a Replay, (step, name): &ValueSource) -> Option<&'a Value> {
    replay.readings.iter().find(|(number, _)| number == step)?.1.get(name)
}
