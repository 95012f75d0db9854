//! An ordinary agent's attempt at a candidate, of which it is told only the prompt.

use std::sync::Arc;

use futures::FutureExt;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::Forge;
use super::candidate::{Candidate, CandidateError};
use super::inspect::CandidateSite;
use super::roles::ForgeRole;
use crate::config::redact_unmistakable;
use crate::env::{EpisodeOptions, Journal, JournalEntry, retry_after_crash};
use crate::scoring::status_by_rules;
use crate::types::{EventKind, Fault, FinishReason, Status, shortened};

/// In characters.
const LONGEST_ENTRY: usize = 500;
const LONGEST_PAGE: usize = 4000;

/// A finished attempt, as it is kept.
#[derive(Serialize, Deserialize)]
pub struct PlayerAttempt {
    pub model: String,
    pub steps: u32,
    pub answer: String,
    pub finish_reason: Option<FinishReason>,
    /// By the task's check or the rules. `None` where only a judge could tell.
    pub is_correct: Option<bool>,
    /// Its actions and notes, in order.
    pub log: Vec<String>,
    pub last_page: String,
}

/// What is heard of an attempt while it runs.
#[derive(Default)]
struct Heard {
    log: Vec<String>,
    last_page: String,
    /// Why no further call may be made.
    stop: Option<CandidateError>,
}

/// A fault of the provider or the browser is an error, and so never a failed attempt.
pub async fn attempt(work: &CandidateSite<'_>) -> Result<PlayerAttempt, CandidateError> {
    let Forge { player, models, config, .. } = &*work.candidate.forge;
    let (env, task) = (work.serve().await?, work.task());
    let heard = Arc::new(Mutex::new(Heard::default()));
    let play = || async {
        heard.lock().log.clear();
        let journal = journal(work.candidate, &heard);
        let options = EpisodeOptions { journal, clock: config.browser.clock, ..EpisodeOptions::default() };
        let mut episode = env.reset(&task, options).await?;
        let ended = player.play(&mut episode).await;
        episode.finish(ended).boxed().await
    };
    let result = retry_after_crash(|_| play().boxed()).await;
    let Heard { log, last_page, stop } = std::mem::take(&mut *heard.lock());
    let result = stop.map_or_else(|| Ok(result?), Err)?;
    let is_correct = match status_by_rules(&task, &result) {
        Status::Correct => Some(true),
        Status::Unjudged => None,
        _ => Some(false),
    };
    Ok(PlayerAttempt {
        model: models.of(ForgeRole::Player).name().into(),
        steps: result.llm_turns,
        answer: redact_unmistakable(&result.answer).to_string(),
        finish_reason: result.finish_reason,
        is_correct,
        log,
        last_page: redact_unmistakable(&last_page).to_string(),
    })
}

/// It bills the candidate, and keeps to the budget.
fn journal(candidate: &Candidate, heard: &Arc<Mutex<Heard>>) -> Journal {
    let shared = || (candidate.clone(), Arc::clone(heard));
    let (candidate, heard) = shared();
    let listener = move |entry: JournalEntry<'_>| match entry {
        JournalEntry::Billed(usage) => {
            if let Err(error) = candidate.bill(ForgeRole::Player, usage) {
                heard.lock().stop = Some(error.into());
            }
        }
        JournalEntry::Event(event) => heard.lock().take_in(&event.kind),
        JournalEntry::Named { .. } => {}
    };
    let (candidate, heard) = shared();
    let may_call = move || {
        let stop = &mut heard.lock().stop;
        *stop = stop.take().or_else(|| candidate.check_budget().err());
        if stop.is_some() { Err(Fault::fatal("the player may make no further call")) } else { Ok(()) }
    };
    Journal::supervised(listener, may_call)
}

impl Heard {
    fn take_in(&mut self, event: &EventKind) {
        let entry = match event {
            EventKind::Observation { text, .. } => return self.last_page = shortened(text, LONGEST_PAGE),
            EventKind::Note(note) => format!("It notes: {} {}", note.observation, note.reasoning),
            EventKind::Action { action, element, result, .. } => {
                format!("{action} {} -> {result}", element.as_deref().unwrap_or_default())
            }
            _ => return,
        };
        // It is stored, so a key that the server echoed must go.
        self.log.push(shortened(&redact_unmistakable(&entry), LONGEST_ENTRY));
    }
}
