//! Plays a recording in a new episode, and notes each difference on the way.

use std::time::Duration;

use tokio::task::block_in_place;

use super::difference::{Difference, Moment, Subject};
use super::ports::PortMap;
use super::recording::{RecordedPage, Recording, StepKind};
use super::start::ReplayContext;
use super::{screenshots, text};
use crate::env::{Episode, EpisodeOptions, Observation, with_content};
use crate::store::{Attempt, AttemptResult};
use crate::types::{Action, CheckResult, Ending, Fault, FinishReason, Task, shortened};

/// A run may claim any pause.
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
const LONGEST_ACTION: usize = 120;

#[derive(Clone, Copy, PartialEq)]
pub enum PlaybackMode {
    /// Every step, with no pause.
    Plain,
    /// With the pauses that the run made between its steps.
    WithPauses,
    /// As if the time limit had come before the action that it cut off.
    WithoutCutOffAction,
}

/// A completed attempt of the run, and the row to replay it by.
#[derive(Clone, Copy)]
pub struct Original<'a> {
    pub context: &'a ReplayContext,
    pub row: &'a Task,
    pub attempt: &'a Attempt,
    pub result: &'a AttemptResult,
    pub recording: &'a Recording,
}

pub struct PlayedBack {
    pub differences: Vec<Difference>,
    /// The run's result, with the replay's ending and check. Or the fault that ended the replay.
    pub result: Result<AttemptResult, Fault>,
}

impl Original<'_> {
    pub async fn play(self, mode: PlaybackMode) -> PlayedBack {
        let mut playback = match self.reset().await {
            Ok(episode) => Playback::new(self, episode),
            Err(fault) => return PlayedBack { differences: Vec::new(), result: Err(fault) },
        };
        let result = playback.play(mode).await;
        PlayedBack { differences: playback.differences, result }
    }

    async fn reset(self) -> Result<Episode, Fault> {
        let Self { context, attempt, result, recording, .. } = self;
        // What the result records outranks the row, over which a setting may have won in the run.
        let mut task = self.row.clone();
        task.metadata.insert("viewport".into(), serde_json::json!(result.viewport));
        if result.start_time.is_some() {
            task.metadata.remove("start_time");
        }
        let options = EpisodeOptions {
            max_steps: result.max_steps,
            seed: result.seed.unwrap_or_else(|| context.config.seed_for(attempt.number)),
            clock: context.config.browser.clock,
            start_time: result.start_time,
            server_port: recording.port,
            ..EpisodeOptions::default()
        };
        context.sites.serve(&context.env, &task, recording.port).await?.reset(&task, options).await
    }
}

struct Playback<'a> {
    original: Original<'a>,
    episode: Episode,
    ports: PortMap,
    moment: Moment,
    differences: Vec<Difference>,
}

impl<'a> Playback<'a> {
    fn new(original: Original<'a>, episode: Episode) -> Self {
        let ports = PortMap::new(original.recording.port, episode.start_url().port());
        Self { original, episode, ports, moment: Moment::Start, differences: Vec::new() }
    }

    async fn play(&mut self, mode: PlaybackMode) -> Result<AttemptResult, Fault> {
        let Original { result, recording, .. } = self.original;
        let ending = self.take_steps(mode).await?;
        let has_same_ending = Some(ending.reason) == result.finish_reason;
        let (replayed, last_page) = self.episode.finish_with_page(Ok(ending), true).await?;
        self.moment = Moment::End;
        if let Some((recorded, page)) = recording.last_page.as_ref().zip(last_page)
            && has_same_ending
            && !recording.was_cut_off()
        {
            self.compare_page("the last observation", recorded, &page)?;
        }
        self.compare_check(replayed.check.as_ref());
        self.compare_prompt(&replayed.task_prompt);
        let AttemptResult { answer, finish_reason, check, reward, .. } = replayed;
        Ok(AttemptResult { answer, finish_reason, check, reward, ..result.clone() })
    }

    /// Goes on past a difference, so that the check can say whether it matters.
    async fn take_steps(&mut self, mode: PlaybackMode) -> Result<Ending, Fault> {
        let Original { result, recording, .. } = self.original;
        let reason = result.finish_reason.unwrap_or(FinishReason::Terminated);
        let recorded_ending = Ending { reason, ..Ending::answered(&result.answer, result.success) };
        for (taken, step) in (1..).zip(&recording.steps) {
            let is_new_turn = std::mem::replace(&mut self.moment, Moment::Turn(step.turn)) != self.moment;
            if is_new_turn && self.episode.begin_turn().is_err() {
                let what = format!("the trace goes on past the limit of {} steps", result.max_steps);
                self.note(Subject::Record, what, Vec::new());
                return Ok(Ending::cut_short(FinishReason::MaxSteps));
            }
            if mode == PlaybackMode::WithoutCutOffAction && matches!(step.kind, StepKind::CutOff(_)) {
                break;
            }
            if mode == PlaybackMode::WithPauses {
                tokio::time::sleep(step.pause.min(LONGEST_PAUSE)).await;
            }
            if self.take_step(&step.kind).await? {
                // A time-out may come between the last action and the question whether it ended the task.
                if taken == recording.steps.len()
                    && matches!(reason, FinishReason::Done | FinishReason::Timeout)
                {
                    return Ok(recorded_ending);
                }
                self.note(
                    Subject::Page,
                    "the task's `done` ends the attempt, and did not in the run",
                    Vec::new(),
                );
                return Ok(Ending::cut_short(FinishReason::Done));
            }
        }
        if reason == FinishReason::Done {
            self.note(
                Subject::Page,
                "the task's `done` ended the attempt in the run, and does not now",
                Vec::new(),
            );
        }
        Ok(recorded_ending)
    }

    /// Gives whether the task's `done` then says that it is over.
    async fn take_step(&mut self, step: &StepKind) -> Result<bool, Fault> {
        match step {
            StepKind::Observe(recorded) => self.observe(recorded).await?,
            StepKind::Act { action, result } => {
                let acted = self.episode.perform(&self.ports.for_replay(action)).await?;
                let named = shortened(&serde_json::json!(action).to_string(), LONGEST_ACTION);
                self.compare_text(&format!("the result of {named}"), result, &acted.message);
                return self.episode.is_done().await;
            }
            // The whole of it would give the page time that it never had.
            StepKind::CutOff(Action::Wait { .. }) => {}
            StepKind::CutOff(action) => drop(self.episode.perform(&self.ports.for_replay(action)).await?),
            StepKind::Extract { question } => {
                let page = self.episode.markdown().await?;
                let is_quoted = question.contains(&page);
                if let Some(lines) =
                    text::missing_from(question, &self.ports.as_recorded(&page)).filter(|_| !is_quoted)
                {
                    self.note(Subject::Page, "the page that extract_content reads differs", lines);
                }
            }
        }
        Ok(false)
    }

    /// The screenshot is taken even where none is compared: taking one can change a page's layout.
    async fn observe(&mut self, recorded: &RecordedPage) -> Result<(), Fault> {
        let kind = screenshots::kind_in_trace(&self.original.context.config, &self.episode);
        let page = self.episode.observe(kind).await?;
        if let Some(tree) = &recorded.tree {
            let replayed = with_content(&page, &self.episode.accessibility_tree().await?);
            if !self.compare_text("the accessibility tree", tree, &replayed) {
                return Ok(());
            }
        }
        self.compare_page("the observation", recorded, &page)
    }

    fn compare_page(&mut self, name: &str, recorded: &RecordedPage, page: &Observation) -> Result<(), Fault> {
        let Original { context, row, attempt, .. } = self.original;
        if self.compare_text(name, &recorded.text, &page.text)
            && !self.ports.shows_other_port(&page.content)
            && let (Some(comparer), Some(file), Some(image)) =
                (&context.screenshots, &recorded.screenshot, &page.screenshot)
        {
            let found = block_in_place(|| comparer.compare((&row.id, attempt), self.moment, file, image))?;
            self.differences.extend(found);
        }
        Ok(())
    }

    fn compare_prompt(&mut self, replayed: &str) {
        let Original { row, result, .. } = self.original;
        let (subject, what) = match row.code.setup {
            Some(_) => (Subject::Page, "the prompt from `setup` differs"),
            None => (Subject::Record, "the prompt differs from the row's"),
        };
        if let Some(lines) = self.diff(&result.task_prompt, replayed) {
            self.differences.insert(0, Difference::new(Moment::Start, subject, what, lines));
        }
    }

    fn compare_check(&mut self, replayed: Option<&CheckResult>) {
        let recorded = self.original.result.check.as_ref();
        let score = |check: Option<&CheckResult>| check.map(|check| (check.correct, check.reward));
        if score(recorded) != score(replayed) {
            let lines = text::diff(&describe(recorded), &describe(replayed)).unwrap_or_default();
            self.note(Subject::Check, "the check's result differs", lines);
        } else if let Some((recorded, replayed)) = recorded.zip(replayed) {
            self.compare_text("the check's reason", &recorded.reason, &replayed.reason);
        }
    }

    /// Gives whether they agree.
    fn compare_text(&mut self, name: &str, recorded: &str, replayed: &str) -> bool {
        let Some(lines) = self.diff(recorded, replayed) else { return true };
        self.note(Subject::Page, format!("{name} differs"), lines);
        false
    }

    fn diff(&self, recorded: &str, replayed: &str) -> Option<Vec<String>> {
        (recorded != replayed).then(|| text::diff(recorded, &self.ports.as_recorded(replayed)))?
    }

    fn note(&mut self, subject: Subject, what: impl Into<String>, details: Vec<String>) {
        self.differences.push(Difference::new(self.moment, subject, what, details));
    }
}

fn describe(check: Option<&CheckResult>) -> String {
    let Some(CheckResult { correct, reward, reason }) = check else { return "no check".into() };
    format!("{}, reward {reward}: {reason}", if *correct { "correct" } else { "wrong" })
}
