//! The order in which the roles work, and what they hand on from one cycle to the next.

use tokio::sync::mpsc;

use super::act::{self, ActOutcome};
use super::notes::Notes;
use super::plan::{Plan, PlanFindings, PlanStatus};
use super::replies;
use super::roles::{Answer, Feedback, LastAct, Observe, Planning, RoleCaller};
use crate::env::{Episode, Observation, Screenshot, with_content};
use crate::types::{Ending, Fault};

/// How the last cycle ended.
#[derive(Default)]
enum Last {
    #[default]
    Nothing,
    Acted {
        goal: String,
        done: ActOutcome,
        before: Box<Observation>,
    },
    /// With Feedback's open items.
    SentBack(Vec<String>),
    Unreadable,
}

pub struct CycleState<'a> {
    team: RoleCaller<'a>,
    extra_actions: bool,
    notes: Notes,
    last: Last,
    was_sent_back: bool,
}

impl<'a> CycleState<'a> {
    pub fn new(team: RoleCaller<'a>, extra_actions: bool) -> Self {
        Self { team, extra_actions, notes: Notes::default(), last: Last::Nothing, was_sent_back: false }
    }

    /// One turn. `steps_left` includes it.
    pub async fn cycle(&mut self, episode: &mut Episode, steps_left: u32) -> Result<Option<Ending>, Fault> {
        let page =
            episode.observe(if self.team.can_see(1) { Screenshot::Plain } else { Screenshot::None }).await?;
        let last_act = self.observe_last_act(&page).await?;
        let question = Planning {
            notes: self.notes.lines(),
            last_act: last_act.as_ref(),
            open_items: if let Last::SentBack(items) = &self.last { items } else { &[] },
            unreadable: matches!(self.last, Last::Unreadable),
            steps_left,
            can_search: episode.search_engine().is_some(),
            page: &in_words(&page, page.screenshot.is_some()),
        };

        let (announce, mut announced) = mpsc::channel(1);
        let early_notes = async {
            let Some(findings) = announced.recv().await else { return Ok(None) };
            let notes = self.notes.updated(&self.team, &findings, &page).await?;
            Ok(Some((findings, notes)))
        };
        let ((plan, done), early_notes) =
            tokio::try_join!(self.plan_and_act(episode, &question, &page, announce), early_notes)?;
        let Some(plan) = plan else {
            self.last = Last::Unreadable;
            return Ok(None);
        };
        self.notes = match early_notes {
            Some((findings, notes)) if findings == plan.findings => notes,
            // The stream was cut off, and the call's next try said something else.
            _ => self.notes.updated(&self.team, &plan.findings, &page).await?,
        };

        match plan.status {
            PlanStatus::Ongoing => {
                self.last = Last::Acted { goal: plan.goal, done, before: Box::new(page) };
                Ok(None)
            }
            PlanStatus::Finished => self.finish(&plan.goal, &page, steps_left).await,
            PlanStatus::Failed => Ok(Some(Ending::answered(plan.goal, false))),
        }
    }

    async fn observe_last_act(&self, after: &Observation) -> Result<Option<LastAct>, Fault> {
        let Last::Acted { goal, done, before } = &self.last else { return Ok(None) };
        let mut observation = String::new();
        if done.tried {
            let pair =
                before.screenshot.clone().zip(after.screenshot.clone()).filter(|_| self.team.can_see(2));
            let images = pair.map_or_else(Vec::new, |pair| <[_; 2]>::from(pair).to_vec());
            let (before, after) =
                (&in_words(before, !images.is_empty()), &in_words(after, !images.is_empty()));
            let question = Observe { goal, results: &done.results, before, after };
            observation = self.team.ask(&question, &images).await?.text;
        }
        Ok(Some(LastAct { goal: goal.clone(), results: done.results.clone(), observation }))
    }

    /// Announces the plan's findings as soon as they are whole. The first to be announced are the ones heard.
    async fn plan_and_act(
        &self,
        episode: &mut Episode,
        question: &Planning<'_>,
        page: &Observation,
        announce: mpsc::Sender<PlanFindings>,
    ) -> Result<(Option<Plan>, ActOutcome), Fault> {
        let on_text = |so_far: &str| {
            if let Some((slot, findings)) =
                announce.try_reserve().ok().and_then(|slot| Some((slot, PlanFindings::early(so_far)?)))
            {
                slot.send(findings);
            }
        };
        let reply = self.team.ask_streaming(question, page.screenshot.as_slice(), &on_text).await?;
        let Some(plan) = Plan::read(&reply.text).filter(|_| !reply.truncated) else {
            return Ok((None, ActOutcome::default()));
        };
        let _ = announce.try_send(plan.findings.clone());

        let observed = question.last_act.map(|last| last.observation.clone()).unwrap_or_default();
        let thought = [&plan.findings.progress[..], std::slice::from_ref(&plan.goal)].concat().join("\n");
        episode.journal().note(observed, thought, plan.goal.clone());
        let done = match plan.status {
            PlanStatus::Ongoing => {
                act::pursue(&self.team, episode, &plan.goal, page, self.extra_actions).await?
            }
            PlanStatus::Finished | PlanStatus::Failed => ActOutcome::default(),
        };
        Ok((Some(plan), done))
    }

    async fn finish(
        &mut self,
        conclusion: &str,
        page: &Observation,
        steps_left: u32,
    ) -> Result<Option<Ending>, Fault> {
        let notes = self.notes.lines();
        // To send back the last turn would be to throw its answer away.
        if !self.was_sent_back && steps_left > 1 {
            let checklist = self.team.ask(&Feedback { notes, conclusion }, &[]).await?;
            let open_items = replies::open_items(&checklist.text);
            if !open_items.is_empty() {
                (self.last, self.was_sent_back) = (Last::SentBack(open_items), true);
                return Ok(None);
            }
        }
        let reply = self.team.ask(&Answer { notes, conclusion, page: &page.text }, &[]).await?;
        let answer = Some(reply.text.as_str()).filter(|answer| !answer.is_empty() && !reply.truncated);
        Ok(Some(Ending::answered(answer.unwrap_or(conclusion), true)))
    }
}

/// A role that sees the page in a screenshot is told only where it is.
fn in_words(page: &Observation, has_screenshot: bool) -> String {
    if has_screenshot { with_content(page, "") } else { page.text.clone() }
}
