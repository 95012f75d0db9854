//! The end of an episode: the last screenshot, the task's check, and the result to store.

use std::time::{Duration, Instant};

use super::{Episode, ShownAs};
use crate::browser::{Acted, Observation, Screenshot};
use crate::store::{AttemptResult, RELEASE, Stats};
use crate::types::{
    CUT_OFF_RESULT, CheckResult, Ending, ErrorCause, Fault, FinishReason, TaskCheck, shortened,
};

const QUOTED_ANSWER: usize = 300;

impl Episode {
    /// Ends the attempt, however its agent ended: the driver calls this, never the agent. It gives the result to
    /// store, or the fault that leaves the attempt without one.
    pub async fn finish(&mut self, ended: Result<Ending, Fault>) -> Result<AttemptResult, Fault> {
        Ok(self.finish_with_page(ended, false).await?.0)
    }

    /// As [`Self::finish`]. It also gives the last observation if that is wanted, and the page can still be captured.
    pub async fn finish_with_page(
        &mut self,
        ended: Result<Ending, Fault>,
        wants_last_page: bool,
    ) -> Result<(AttemptResult, Option<Observation>), Fault> {
        if let Some((started, action)) = self.action_under_way.take() {
            self.trace_action(started, &action, &Acted::failed(CUT_OFF_RESULT));
        }
        if let Err(limit @ Fault::Limit { .. }) = &ended {
            tracing::info!("{}: {limit}", self.task.id);
        }
        let (ending, elapsed) = (self.journal.ending_of(ended), self.journal.elapsed());
        self.has_claimed_success = ending.as_ref().is_ok_and(|ending| ending.success && !ending.is_assumed);
        let checked = Box::pin(self.conclude(&ending, wants_last_page || self.journal.is_tracing())).await;
        // A server that has died explains whatever else went wrong, and spoils a verdict.
        if let Some(server) = self.server.as_mut().filter(|_| !matches!(ending, Err(Fault::Fatal(_)))) {
            server.check_alive().await?;
        }
        let (last_page, check) = checked?;
        Ok((self.result(ending?, elapsed, check), last_page))
    }

    /// For the driver, once the attempt is finished without being solved: the `site` error that it is, if it gave
    /// up or ran out at a wall of a live site.
    pub async fn check_for_wall(&mut self, result: &AttemptResult) -> Result<(), Fault> {
        let how = match result.finish_reason {
            reason if self.has_claimed_success || reason == Some(FinishReason::Done) => return Ok(()),
            Some(FinishReason::Terminated) | None => "claims no success".into(),
            Some(reason) => format!("reached a limit ({})", reason.as_str()),
        };
        let answer = Some(shortened(&result.answer, QUOTED_ANSWER)).filter(|answer| !answer.is_empty());
        let answer = answer.map(|answer| format!(". It answered {answer:?}")).unwrap_or_default();
        match self.wall().await {
            Ok(Some(wall)) => Err(Fault::infrastructure(
                ErrorCause::Site,
                format!("{wall} stopped the agent, which {how}{answer}"),
            )),
            // An outside agent may have closed its browser.
            Err(fault) if self.own_browser.is_none() => Err(fault),
            Ok(None) | Err(_) => Ok(()),
        }
    }

    /// Gathers the last evidence, and runs the task's check if it has one and the attempt was completed.
    async fn conclude(
        &mut self,
        ending: &Result<Ending, Fault>,
        wants_last_page: bool,
    ) -> Result<(Option<Observation>, Option<CheckResult>), Fault> {
        self.session.dismiss_prompts();
        let drove_itself = self.own_browser.is_some();
        let due = self.task.code.check.clone().zip(ending.as_ref().ok());
        let needs_page =
            due.as_ref().is_some_and(|(check, _)| drove_itself || matches!(check, TaskCheck::Page(_)));
        let has_lost_page = needs_page && !self.session.return_to_a_page().await?;
        let looks = drove_itself || (ending.is_ok() && wants_last_page);
        let last_page = if looks { self.take_last_screenshot().await } else { None };
        // We saw none of that agent's steps, so only now can we tell whether a fault spoilt them.
        if drove_itself && !matches!(ending, Err(Fault::Fatal(_))) {
            self.session.check_infrastructure().await?;
        }
        let check = match due {
            None => None,
            Some((_, ending)) if ending.reason == FinishReason::Abandoned => {
                Some(CheckResult::new(false, "The agent left it for another episode."))
            }
            Some(_) if has_lost_page => {
                Some(CheckResult::new(false, "The agent closed or left the task's page."))
            }
            Some((check, ending)) => {
                Some(self.runner.check(&mut self.session, &check, &ending.answer).await?)
            }
        };
        Ok((last_page, check))
    }

    /// Judges that go by screenshots must see what the last action did. The answer stands without it: an agent
    /// may have closed its own browser.
    pub(super) async fn take_last_screenshot(&mut self) -> Option<Observation> {
        let started = Instant::now();
        let page = self.look(Screenshot::Plain).await;
        page.inspect(|page| self.trace_observation(started, page, ShownAs::Nothing))
            .inspect_err(|fault| tracing::info!("{}: no last screenshot: {fault}", self.task.id))
            .ok()
    }

    fn result(&self, ending: Ending, elapsed: Duration, check: Option<CheckResult>) -> AttemptResult {
        let totals = self.journal.totals();
        let usage = totals.usage();
        AttemptResult {
            task_prompt: self.task.prompt.clone(),
            ground_truth: self.task.ground_truth.clone().unwrap_or_default(),
            success: ending.success,
            answer: ending.answer,
            steps: totals.steps,
            llm_turns: totals.turns,
            max_steps: self.max_steps,
            elapsed_time_seconds: elapsed.as_millis() as f64 / 1000.0,
            stats: Stats {
                total_steps: totals.turns,
                total_actions: totals.actions,
                token_usage: usage.into(),
            },
            task_id: Some(self.task.id.clone()),
            finish_reason: Some(ending.reason),
            usage: Some(usage),
            usage_by_role: totals.by_role,
            time: self.journal.time_split(),
            call_retries: totals.call_retries,
            webforge_version: Some(RELEASE.into()),
            lost_resources: self.session.lost_resources(),
            scripts_hash: self.runner.commands.as_ref().and_then(|it| it.scripts_hash(&self.task)),
            seed: Some(self.runner.seed),
            start_time: self.start_time,
            viewport: Some(self.viewport),
            pointing: totals.pointing,
            reward: check.as_ref().map(|check| check.reward),
            check,
            ..AttemptResult::default()
        }
    }
}
