//! Starts candidates until enough are accepted, too many were tried, or something stops the work.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use super::candidate::{Candidate, CandidateError};
use super::folder::{CandidateOutcome, CandidateRecord};
use super::summary::TRIES_PER_TASK;
use super::{Forge, ForgeSummary, pipeline};
use crate::jobs::{Dispatcher, ProgressDisplay, Signals, Stopper};

pub async fn run(
    forge: &Arc<Forge>,
    records: Vec<CandidateRecord>,
    count: usize,
    signals: &Signals,
) -> anyhow::Result<ForgeSummary> {
    let started = Instant::now();
    let order = forge.order.key();
    let (settled, mut unfinished): (VecDeque<_>, VecDeque<_>) = records
        .into_iter()
        .filter(|record| record.order == order)
        .partition(|record| record.outcome.is_some());
    let mut tried = settled.iter().chain(&unfinished).map(|record| record.number).max().unwrap_or(0);
    let mut summary = ForgeSummary::new(count, settled.into());

    let progress = ProgressDisplay::new(count.saturating_sub(summary.accepted()));
    let mut dispatcher = Dispatcher::new(forge.config.pipeline.max_workers, signals, progress);
    loop {
        // A candidate that ended in an infrastructure error may yet be accepted, so it keeps its place.
        while dispatcher.has_room()
            && summary.accepted() + summary.errors.len() + dispatcher.running() < count
        {
            let record = match unfinished.pop_front() {
                Some(record) => record,
                None if (tried as usize) < count.saturating_mul(TRIES_PER_TASK) => {
                    tried += 1;
                    forge.folder.new_record(&order, tried)
                }
                None => break,
            };
            let (id, progress) = (record.id.clone(), Arc::clone(&dispatcher.progress));
            let on_stage = move |stage: &str| progress.note(&format!("{id}: {stage}"));
            let candidate = Candidate::new(Arc::clone(forge), record, on_stage);
            dispatcher.spawn(work_on(candidate, dispatcher.stopper.clone()));
        }
        if dispatcher.running() == 0 {
            break;
        }
        let Some((record, ended)) = dispatcher.next().await else { continue };
        let (id, progress) = (record.id.clone(), Arc::clone(&dispatcher.progress));
        match ended {
            Ok(outcome) => {
                dispatcher.count_success();
                summary.settled.push(record);
                progress.set_status(&summary.status());
                match outcome {
                    CandidateOutcome::Accepted { .. } => progress.advance(&format!("{id}: accepted")),
                    CandidateOutcome::Rejected { reason } => {
                        progress.note(&format!("{id}: rejected: {reason}"))
                    }
                }
            }
            Err(CandidateError::Infrastructure(message) | CandidateError::Rejected(message)) => {
                progress.note(&format!("{id}: postponed: {message}"));
                dispatcher.count_error(&message);
                summary.errors.push(message);
            }
            Err(CandidateError::Stop(reason)) => dispatcher.stopper.stop(reason),
        }
    }
    summary.stop_reason = dispatcher.into_stop_reason();
    let records = forge.folder.records()?.into_iter();
    summary.unfinished = records.filter(|record| record.order == order && record.outcome.is_none()).collect();
    summary.adaptations = forge.models.adaptations();
    summary.elapsed = started.elapsed();
    Ok(summary)
}

async fn work_on(
    candidate: Candidate,
    stopper: Stopper,
) -> anyhow::Result<Option<(CandidateRecord, Result<CandidateOutcome, CandidateError>)>> {
    let ended = stopper.unless_cancelled(pipeline::run(&candidate)).await;
    Ok(ended.map(|ended| (candidate.record.lock().clone(), ended)))
}
