//! Replays one attempt, and decides which of its differences count.

use std::fmt;
use std::sync::Arc;

use tokio::task::block_in_place;

use super::audit::{self, JudgedByModel, VerdictAudit};
use super::difference::{Difference, Moment, Subject};
use super::playback::{Original, PlaybackMode, PlayedBack};
use super::recording::Recording;
use super::start::ReplayContext;
use crate::config::Clock;
use crate::env::retry_after_crash;
use crate::store::{Attempt, AttemptOutcome, AttemptResult};
use crate::types::{ErrorCause, Fault, Task, TaskId};

/// Why an attempt was not replayed to its end.
pub enum Obstacle {
    /// It lies in the attempt, and would stand on any machine.
    Unreplayable(String),
    /// It lies in this replay, and says nothing of the run.
    Failed(String),
    /// As `Failed`, but by the browser's fault, which the next attempts may meet too.
    Crashed(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReplayStatus {
    Identical,
    /// Only in text that the real clock may account for.
    Varies,
    Differs,
    Unreplayable,
    Failed,
}

#[derive(Default)]
pub struct ReplayedAttempt {
    pub id: TaskId,
    /// The task's id and the attempt's number.
    pub name: String,
    /// In the order in which they arose.
    pub differences: Vec<Difference>,
    pub obstacle: Option<Obstacle>,
    /// Its site's files, its scripts or its row's code are not those of the run.
    pub has_changed_site: bool,
    /// The rule of the real clock: what pages say counts only where the site has changed.
    pub may_vary: bool,
    pub judged_by_model: Option<JudgedByModel>,
}

impl ReplayedAttempt {
    pub fn status(&self) -> ReplayStatus {
        match &self.obstacle {
            _ if self.differences.iter().any(|it| !(self.may_vary && it.is_of_a_page())) => {
                ReplayStatus::Differs
            }
            Some(Obstacle::Unreplayable(_)) => ReplayStatus::Unreplayable,
            Some(Obstacle::Failed(_) | Obstacle::Crashed(_)) => ReplayStatus::Failed,
            None if self.differences.is_empty() => ReplayStatus::Identical,
            None => ReplayStatus::Varies,
        }
    }
}

impl ReplayStatus {
    pub fn label(self) -> &'static str {
        match self {
            Self::Identical => "identical",
            Self::Varies => "varies",
            Self::Differs => "differs",
            Self::Unreplayable | Self::Failed => "not replayed",
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Unreplayable(reason) | Self::Failed(reason) | Self::Crashed(reason)) = self;
        f.write_str(reason)
    }
}

pub struct ReplayWorker {
    context: Arc<ReplayContext>,
    /// The task's place in the run, and the attempt's in the task.
    place: (usize, usize),
}

impl ReplayWorker {
    /// One for each attempt of the run.
    pub fn all(context: &Arc<ReplayContext>) -> impl Iterator<Item = Self> {
        let tasks = context.run.tasks.iter().enumerate();
        let places = tasks.flat_map(|(task, entry)| (0..entry.attempts.len()).map(move |it| (task, it)));
        places.map(|place| Self { context: Arc::clone(context), place })
    }

    pub fn never_began(&self) -> ReplayedAttempt {
        ReplayedAttempt {
            obstacle: Some(Obstacle::Failed("the replay stopped first".into())),
            ..self.blank()
        }
    }

    /// An error must stop the command.
    pub async fn run(&self) -> anyhow::Result<ReplayedAttempt> {
        let ((task, attempt), context) = (self.recorded(), &*self.context);
        let unreplayable =
            |reason| ReplayedAttempt { obstacle: Some(Obstacle::Unreplayable(reason)), ..self.blank() };
        let (result, row) = match self.result_and_row() {
            Ok(found) => found,
            Err(reason) => return Ok(unreplayable(reason)),
        };
        let events = block_in_place(|| attempt.trace()).map_err(|error| format!("{error:#}"));
        let recording = match &events {
            _ if context.config.agent.drives_own_browser() => {
                Err("the actions of a command agent are not recorded".into())
            }
            _ if task.live_url().or(row.live_url()).is_some() => Err("it ran on a live site".into()),
            Ok(events) => Recording::of(events),
            Err(cause) => Err(cause.clone()),
        };
        let (mut replayed, new_result) = match recording {
            Ok(recording) => {
                let original = Original { context, row, attempt, result, recording: &recording };
                let (mut replayed, new_result) = self.replay(original).await?;
                replayed.differences.extend(audit::contradictions(result, &events.unwrap_or_default()));
                (replayed, new_result)
            }
            Err(reason) => (unreplayable(reason), None),
        };
        // The rules need no browser, so leaving a trace out hides no verdict from them.
        let new_result = new_result.as_ref().unwrap_or(result);
        let audit = VerdictAudit { run: &context.run, task, row, attempt, result, replayed: new_result };
        let (difference, judged_by_model) = audit.run();
        replayed.differences.extend(difference);
        Ok(ReplayedAttempt { judged_by_model, ..replayed })
    }

    fn recorded(&self) -> (&Task, &Attempt) {
        let entry = &self.context.run.tasks[self.place.0];
        (&entry.task, &entry.attempts[self.place.1])
    }

    fn blank(&self) -> ReplayedAttempt {
        let (task, attempt) = self.recorded();
        let name = format!("{}, attempt {}", task.id, attempt.number);
        ReplayedAttempt { id: task.id.clone(), name, ..ReplayedAttempt::default() }
    }

    /// The error says why there is nothing to replay.
    fn result_and_row(&self) -> Result<(&AttemptResult, &Task), String> {
        let (task, attempt) = self.recorded();
        match &attempt.outcome {
            AttemptOutcome::Result(_) if attempt.release().is_none() => Err("another harness ran it".into()),
            AttemptOutcome::Result(_) if self.context.run.record.is_none() => {
                Err("the folder has no run.json".into())
            }
            AttemptOutcome::Result(result) => {
                Ok((result, self.context.rows.get(&task.id).ok_or("the task file has no row for it")?))
            }
            AttemptOutcome::Error(error) => {
                Err(format!("it ended in an infrastructure error ({})", error.cause.as_str()))
            }
            AttemptOutcome::ForeignError(_) => Err("it ended in an infrastructure error".into()),
            AttemptOutcome::Damaged(cause) | AttemptOutcome::Unreadable(cause) => Err(cause.clone()),
            AttemptOutcome::Lost => Err("its result was deleted".into()),
            AttemptOutcome::Missing => Err("it has no result".into()),
        }
    }

    /// Also gives the replay's result, if it came to one.
    async fn replay(
        &self,
        original: Original<'_>,
    ) -> anyhow::Result<(ReplayedAttempt, Option<AttemptResult>)> {
        let has_changed_site = self.has_changed_site(original);
        let may_vary = self.context.config.browser.clock == Clock::Real && !has_changed_site;
        let was_cut_off = original.recording.was_cut_off();
        let mut played = play_past_a_crash(original, PlaybackMode::Plain).await;
        if has_other_check(&played) && was_cut_off {
            played = play_past_a_crash(original, PlaybackMode::WithoutCutOffAction).await;
        } else if has_other_check(&played) && may_vary {
            // The page may have needed the time that the model took, as for a button that comes late.
            played = play_past_a_crash(original, PlaybackMode::WithPauses).await;
        }
        let is_in_doubt = was_cut_off && has_other_check(&played);
        let PlayedBack { mut differences, result } = played;
        let (result, obstacle) = match result {
            Ok(_) if is_in_doubt && !has_changed_site => {
                differences.retain(|difference| difference.subject != Subject::Check);
                let reason =
                    "its check differs, but the time limit cut off an action, which may have been half done";
                (None, Some(Obstacle::Unreplayable(reason.into())))
            }
            Ok(result) => (Some(result), None),
            Err(Fault::Fatal(error)) => return Err(error),
            Err(Fault::Infrastructure { cause: ErrorCause::Site | ErrorCause::Check, message })
                if has_changed_site =>
            {
                let what = "the attempt now ends in an error";
                differences.push(Difference::new(Moment::End, Subject::Check, what, vec![message]));
                (None, None)
            }
            Err(Fault::Infrastructure { cause: ErrorCause::Browser, message }) => {
                (None, Some(Obstacle::Crashed(format!("the replay's browser failed: {message}"))))
            }
            Err(fault) => (None, Some(Obstacle::Failed(format!("the replay failed: {fault}")))),
        };
        Ok((ReplayedAttempt { differences, obstacle, has_changed_site, may_vary, ..self.blank() }, result))
    }

    fn has_changed_site(&self, Original { context, row, result, .. }: Original<'_>) -> bool {
        let (task, _) = self.recorded();
        let scripts = || block_in_place(|| context.commands.as_ref()?.scripts_hash(row));
        (&task.url, &task.code) != (&row.url, &row.code)
            || result.site.as_ref().is_some_and(|was| context.sites.has_changed(row, was))
            || result.scripts_hash.as_ref().is_some_and(|was| scripts().is_some_and(|is| is != *was))
    }
}

/// What a browser showed before it crashed is no evidence, so those differences are dropped.
async fn play_past_a_crash(original: Original<'_>, mode: PlaybackMode) -> PlayedBack {
    let once = move |_| async move {
        match Box::pin(original.play(mode)).await {
            PlayedBack {
                result: Err(crash @ Fault::Infrastructure { cause: ErrorCause::Browser, .. }),
                ..
            } => Err(crash),
            played => Ok(played),
        }
    };
    retry_after_crash(once)
        .await
        .unwrap_or_else(|crash| PlayedBack { differences: Vec::new(), result: Err(crash) })
}

fn has_other_check(played: &PlayedBack) -> bool {
    played.differences.iter().any(|difference| difference.subject == Subject::Check)
}
