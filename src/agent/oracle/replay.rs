//! Acts a solution out, step by step.

use std::collections::BTreeSet;

use serde_json::json;

use super::locate::{ElementQuery, LabelMatch};
use super::record::{Replay, ReplayError, ReplayPlan, Substitute};
use super::visit::{OracleTurns, StepError};
use crate::dataset::{
    ElementLocator, Solution, SolutionAction, SolutionPattern, SolutionStep, SolutionValues,
};
use crate::env::{Episode, Observation, PageChart};
use crate::types::{Action, Fault, FinishReason, plain_name};

/// The waits, in seconds, before each look for something that a slow page may yet show.
const PATIENCE: [Option<f64>; 3] = [None, Some(1.0), Some(2.0)];

/// Follows the solution from the page that the episode is on.
pub async fn replay(episode: &mut Episode, solution: &Solution, plan: &ReplayPlan) -> Result<Replay, Fault> {
    let max_steps = episode.max_steps();
    let out_of_steps = |fault, number| match fault {
        Fault::Limit { reason: FinishReason::MaxSteps, .. } => {
            Ok(ReplayError::OutOfSteps { number, max_steps })
        }
        other => Err(other),
    };
    let mut player = Player {
        prompt: episode.prompt(),
        visit: OracleTurns::new(episode, &solution.dismiss, plan),
        values: plan.known.clone(),
        actions: Vec::new(),
        readings: Vec::new(),
        charts: Vec::new(),
        under_way: None,
        messages: Vec::new(),
    };
    let (mut failure, mut is_done) = (None, false);
    for (number, step) in (1..).zip(&solution.steps).filter(|(number, _)| !plan.left_out.contains(number)) {
        let deed = step.action.wording(&player.values);
        player.visit.purpose = format!("Step {number}: {}", step.why.as_ref().unwrap_or(&deed));
        let substitute = plan.instead.as_ref().filter(|(at, _)| *at == number).map(|(_, it)| it);
        match player.follow(number, step, substitute).await {
            Ok(()) => {}
            Err(StepError::Fault(Fault::Limit { reason: FinishReason::Done, .. })) => {
                player.actions.extend(player.under_way.take().map(|action| (number, action)));
                is_done = true;
            }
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
        prompt: player.prompt,
        answer,
        actions: player.actions,
        readings: player.readings,
        charts: player.charts,
        messages: player.messages,
        whole_pages: player.visit.whole_pages,
        observations: player.visit.observations,
        is_done,
        check: None,
    })
}

struct Player<'a> {
    visit: OracleTurns<'a>,
    prompt: String,
    values: SolutionValues,
    actions: Vec<(usize, Action)>,
    readings: Vec<(usize, SolutionValues)>,
    charts: Vec<(usize, PageChart)>,
    /// The step's own action, until it has worked. It may end the task.
    under_way: Option<Action>,
    messages: Vec<(usize, String)>,
}

impl Player<'_> {
    /// Does one step, and records what it came to. The step limit bounds its repetitions.
    async fn follow(
        &mut self,
        number: usize,
        step: &SolutionStep,
        substitute: Option<&Substitute>,
    ) -> Result<(), StepError> {
        for _ in 0..step.action.repetitions(&self.values)? {
            let Some(action) = self.follow_once(number, step, substitute).await? else { break };
            self.actions.push((number, action));
            self.visit.last_step = number;
        }
        let set = step.action.sets().into_iter();
        let read = set.filter_map(|name| Some((name.clone(), self.values.get(&name)?.clone())));
        self.readings.push((number, read.collect()));
        Ok(())
    }

    async fn follow_once(
        &mut self,
        number: usize,
        step: &SolutionStep,
        substitute: Option<&Substitute>,
    ) -> Result<Option<Action>, StepError> {
        loop {
            let action = match (self.work_out(number, step).await?, substitute) {
                (_, Some(Substitute::Values(values))) => {
                    self.values.extend(values.clone());
                    return Ok(None);
                }
                (None, _) => return Ok(None),
                (Some(_), Some(Substitute::Action(other))) => other.clone(),
                (Some(action), None) => action,
            };
            self.under_way = Some(action.clone());
            match self.visit.act(&action, step.action.wording(&self.values)).await {
                // A pop-up can come between the look and the click.
                Err(StepError::Failed(_)) if self.visit.dismisses_something().await? => {}
                acted => {
                    self.messages.push((number, acted?));
                    return Ok(self.under_way.take());
                }
            }
        }
    }

    /// The action that a step asks for. A step that only reads or computes is done here.
    async fn work_out(&mut self, number: usize, step: &SolutionStep) -> Result<Option<Action>, StepError> {
        Ok(match &step.action {
            SolutionAction::Click { target, .. } => self.locate(step, target).await?.map(Action::click),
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
            SolutionAction::ReadPrompt(pattern) => {
                let first = pattern.matches(&self.prompt, &self.values)?.into_iter().next();
                let absent = || format!("nothing in the prompt matches the pattern: {}", self.prompt);
                self.values.extend(first.ok_or_else(absent)?.1);
                None
            }
            SolutionAction::ReadChart { name, title } => {
                let chart = self.find_chart(&title.render(&self.values)?).await?;
                let rows = json!(chart.rows);
                self.charts.push((number, chart));
                self.set(name, rows)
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
            let message = self.messages.last().map_or("", |(_, message)| message);
            if let Some((_, read)) = on_page.or(first(message)?) {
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

    /// Brings the chart into view, as an agent would have to.
    async fn find_chart(&mut self, title: &str) -> Result<PageChart, StepError> {
        let mut titles = Vec::new();
        for pause in PATIENCE {
            self.wait(pause).await?;
            let charts = self.visit.charts().await?;
            titles = charts.iter().map(|chart| format!("\"{}\"", chart.title)).collect();
            let is_wanted = |chart: &PageChart| plain_name(&chart.title) == plain_name(title);
            if let Some(chart) = charts.into_iter().find(is_wanted) {
                self.visit.show(chart.top, chart.height).await?;
                return Ok(chart);
            }
        }
        let others =
            if titles.is_empty() { "none that drawChart has drawn".into() } else { titles.join(", ") };
        Err(format!("no chart has that title. The page shows {others}").into())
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
