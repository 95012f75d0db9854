//! Acts a solution out, step by step.

use std::collections::BTreeSet;

use serde_json::json;

use super::locate::{ElementQuery, LabelMatch};
use super::visit::{OracleTurns, StepError};
use crate::dataset::{
    ElementLocator, Solution, SolutionAction, SolutionPattern, SolutionStep, SolutionValues,
};
use crate::env::{Episode, Observation, Screenshot};
use crate::types::{Action, CheckResult, Fault, FinishReason};

/// The waits, in seconds, before each look for something that a slow page may yet show.
const PATIENCE: [Option<f64>; 3] = [None, Some(1.0), Some(2.0)];

/// What came of a replay. Steps are numbered from 1, as in the file.
pub struct Replay {
    pub answer: Result<String, ReplayError>,
    /// The actions that steps asked for, each with its step: not scrolls, waits for a slow page or dismissals.
    pub actions: Vec<(usize, Action)>,
    /// One for each turn, with the last step that had acted before it, or 0.
    pub observations: Vec<(usize, Observation)>,
    /// All that was read and computed.
    pub values: SolutionValues,
    /// The task's `done` ended it, so its answer is empty.
    pub is_done: bool,
    /// What the task's check made of it, once whoever finishes the episode has filled that in.
    pub check: Option<CheckResult>,
}

impl Replay {
    /// Each URL once, in the order of first visits.
    pub fn pages(&self) -> Vec<&str> {
        let mut seen = BTreeSet::new();
        self.observations.iter().map(|(_, page)| page.url.as_str()).filter(|url| seen.insert(*url)).collect()
    }
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum ReplayError {
    #[error("the solution fails at step {number} ({deed}): {reason}")]
    Step { number: usize, deed: String, reason: String },
    #[error("the solution's answer cannot be worked out: {0}")]
    Answer(String),
    #[error("the solution has used all its {max_steps} turns at step {number}")]
    OutOfSteps { number: usize, max_steps: u32 },
}

/// Follows the solution from the start page, skipping step number `left_out`.
pub async fn replay(
    episode: &mut Episode,
    solution: &Solution,
    left_out: Option<usize>,
    screenshot: Screenshot,
) -> Result<Replay, Fault> {
    let max_steps = episode.max_steps();
    let out_of_steps = |fault, number| match fault {
        Fault::Limit { reason: FinishReason::MaxSteps, .. } => {
            Ok(ReplayError::OutOfSteps { number, max_steps })
        }
        other => Err(other),
    };
    let mut player = Player {
        visit: OracleTurns::new(episode, &solution.dismiss, screenshot),
        values: SolutionValues::new(),
        message: String::new(),
    };
    let mut actions = Vec::new();
    let (mut failure, mut is_done) = (None, false);
    for (number, step) in (1..).zip(&solution.steps).filter(|(number, _)| Some(*number) != left_out) {
        let deed = step.action.wording(&player.values);
        player.visit.purpose = format!("Step {number}: {}", step.why.as_ref().unwrap_or(&deed));
        match player.follow(step).await {
            Ok(None) => {}
            Ok(Some(action)) => {
                actions.push((number, action));
                player.visit.last_step = number;
            }
            Err(StepError::Fault(Fault::Limit { reason: FinishReason::Done, .. })) => is_done = true,
            Err(StepError::Fault(fault)) => failure = Some(out_of_steps(fault, number)?),
            Err(StepError::Failed(reason)) => {
                failure = Some(ReplayError::Step { number, deed, reason });
            }
        }
        if failure.is_some() || is_done {
            break;
        }
    }
    let answer = match failure {
        Some(failure) => Err(failure),
        None if is_done => Ok(String::new()),
        // Answering takes a turn, as it does for a model.
        None => match player.visit.page().await {
            Ok(_) => match &solution.answer {
                Some(answer) => answer.render(&player.values).map_err(ReplayError::Answer),
                None => Ok(String::new()),
            },
            Err(StepError::Fault(fault)) => Err(out_of_steps(fault, solution.steps.len())?),
            Err(StepError::Failed(reason)) => Err(ReplayError::Answer(reason)),
        },
    };
    Ok(Replay {
        answer,
        actions,
        observations: player.visit.observations,
        values: player.values,
        is_done,
        check: None,
    })
}

struct Player<'a> {
    visit: OracleTurns<'a>,
    values: SolutionValues,
    /// What the browser said of the last step's action. It alone has the text of an alert or a toast.
    message: String,
}

impl Player<'_> {
    /// Does one step, and gives the action that it came to, if any.
    async fn follow(&mut self, step: &SolutionStep) -> Result<Option<Action>, StepError> {
        loop {
            let Some(action) = self.work_out(step).await? else { return Ok(None) };
            match self.visit.act(&action, step.action.wording(&self.values)).await {
                // A pop-up can come between the look and the click.
                Err(StepError::Failed(_)) if self.visit.dismisses_something().await? => {}
                acted => {
                    self.message = acted?;
                    return Ok(Some(action));
                }
            }
        }
    }

    /// The action that a step asks for. A step that only reads or computes is done here.
    async fn work_out(&mut self, step: &SolutionStep) -> Result<Option<Action>, StepError> {
        Ok(match &step.action {
            SolutionAction::Click(target) => self.locate(step, target).await?.map(Action::click),
            SolutionAction::Type { target, text } => {
                let text = text.render(&self.values)?;
                self.locate(step, target).await?.map(|index| Action::InputText { index, text })
            }
            SolutionAction::Select { target, option } => {
                let text = option.render(&self.values)?;
                self.locate(step, target).await?.map(|index| Action::SelectDropdownOption { index, text })
            }
            SolutionAction::Press { keys } => Some(Action::SendKeys { keys: keys.clone() }),
            SolutionAction::Back => Some(Action::GoBack),
            SolutionAction::Wait { seconds } => Some(Action::Wait { seconds: *seconds }),
            SolutionAction::Read(pattern) => {
                let read = self.read(pattern).await?;
                self.values.extend(read);
                None
            }
            SolutionAction::ReadAll { name, pattern } => {
                let rows = self.read_all(pattern).await?;
                self.set(name, json!(rows))
            }
            SolutionAction::Compute { name, value } => self.set(name, value.evaluate(&self.values)?),
            SolutionAction::Look { name, value, .. } => self.set(name, value.clone()),
        })
    }

    fn set(&mut self, name: &str, value: serde_json::Value) -> Option<Action> {
        self.values.insert(name.into(), value);
        None
    }

    async fn wait(&mut self, seconds: Option<f64>) -> Result<(), StepError> {
        let Some(seconds) = seconds else { return Ok(()) };
        self.visit.act(&Action::Wait { seconds }, "wait for the page".into()).await.map(drop)
    }

    /// The element's index; `None` only for an optional step.
    async fn locate(
        &mut self,
        step: &SolutionStep,
        target: &ElementLocator,
    ) -> Result<Option<u32>, StepError> {
        let wanted = ElementQuery::new(&step.action, target, &self.values)?;
        if step.optional {
            let page = self.visit.page().await?;
            return Ok(wanted.find(&page.content, &page.elements, LabelMatch::Whole)?);
        }
        let mut labels = BTreeSet::new();
        for pause in PATIENCE {
            self.wait(pause).await?;
            // A whole label anywhere on the page outranks a part of one that happens to be in view.
            let mut saw_part = false;
            let whole = self.visit.search(|page| {
                labels.extend(page.elements.iter().map(|element| element.label.clone()));
                saw_part |= wanted.find(&page.content, &page.elements, LabelMatch::Part) != Ok(None);
                wanted.find(&page.content, &page.elements, LabelMatch::Whole)
            });
            let mut found = whole.await?;
            if found.is_none() && saw_part {
                found = self
                    .visit
                    .search(|page| wanted.find(&page.content, &page.elements, LabelMatch::Part))
                    .await?;
            }
            if found.is_some() {
                return Ok(found);
            }
        }
        Err(wanted.absence(labels.iter().map(String::as_str)).into())
    }

    async fn read(&mut self, pattern: &SolutionPattern) -> Result<SolutionValues, StepError> {
        for pause in PATIENCE {
            self.wait(pause).await?;
            let first = |text: &str| Ok(pattern.matches(text, &self.values)?.into_iter().next());
            let on_page = self.visit.search(|page| first(&page.content)).await?;
            if let Some((_, read)) = on_page.or(first(&self.message)?) {
                return Ok(read);
            }
        }
        Err(self.no_match().await)
    }

    async fn read_all(&mut self, pattern: &SolutionPattern) -> Result<Vec<SolutionValues>, StepError> {
        for pause in PATIENCE {
            self.wait(pause).await?;
            let mut rows = Vec::new();
            let gather = |page: &Observation| {
                append_unseen(&mut rows, pattern.matches(&page.content, &self.values)?);
                Ok(None::<()>)
            };
            self.visit.sweep(gather).await?;
            if !rows.is_empty() {
                return Ok(rows.into_iter().map(|(_, read)| read).collect());
            }
        }
        Err(self.no_match().await)
    }

    async fn no_match(&mut self) -> StepError {
        match self.visit.page().await {
            Ok(page) => format!("nothing on the page \"{}\" matches the pattern", page.title).into(),
            Err(error) => error,
        }
    }
}

/// Joins the matches of two views that overlap. Rows that are merely alike are all kept.
fn append_unseen<T: PartialEq>(rows: &mut Vec<T>, view: Vec<T>) {
    let overlap = (1..=view.len()).rev().find(|&length| rows.ends_with(&view[..length])).unwrap_or(0);
    rows.extend(view.into_iter().skip(overlap));
}

#[cfg(test)]
mod tests {
    use super::append_unseen;

    #[test]
    fn overlapping_views_count_each_row_once() {
        let mut rows = Vec::new();
        for view in ["abac", "acda", "", "ef", "ef"] {
            append_unseen(&mut rows, view.chars().collect());
        }
        assert_eq!(String::from_iter(rows), "abacdaef");
    }
}
