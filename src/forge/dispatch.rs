//! Starts candidates until enough are accepted, too many were tried, or something halts the work.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use tokio::task::JoinSet;

use super::candidate::{Candidate, Setback};
use super::folder::{Outcome, Record};
use super::summary::TRIES_PER_TASK;
use super::{Forge, Summary, pipeline};
use crate::runner::{Breaker, Halt, ProgressDisplay, Signals};

pub async fn run(
    forge: &Arc<Forge>,
    records: Vec<Record>,
    count: usize,
    signals: &Signals,
) -> anyhow::Result<Summary> {
    let started = Instant::now();
    let order = forge.order.key();
    let (settled, mut unfinished): (VecDeque<_>, VecDeque<_>) = records
        .into_iter()
        .filter(|record| record.order == order)
        .partition(|record| record.outcome.is_some());
    let mut tried = settled.iter().chain(&unfinished).map(|record| record.number).max().unwrap_or(0);
    let mut summary = Summary::new(count, settled.into());

    let progress = Arc::new(ProgressDisplay::new(count.saturating_sub(summary.accepted())));
    let mut workers = JoinSet::new();
    let mut breaker = Breaker::default();
    loop {
        // A candidate that broke may yet be accepted, so it keeps its place.
        while summary.halt.is_none()
            && workers.len() < forge.config.pipeline.max_workers
            && summary.accepted() + summary.broken.len() + workers.len() < count
        {
            let record = match unfinished.pop_front() {
                Some(record) => record,
                None if (tried as usize) < count.saturating_mul(TRIES_PER_TASK) => {
                    tried += 1;
                    forge.folder.new_record(&order, tried)
                }
                None => break,
            };
            workers.spawn(work_on(Arc::clone(forge), record, Arc::clone(&progress)));
        }
        let (record, ended) = tokio::select! {
            joined = workers.join_next() => match joined {
                Some(joined) => joined?,
                None => break,
            },
            signal = signals.wait() => {
                summary.halt = Some(Halt::Signal(signal));
                break;
            }
        };
        let id = record.id.clone();
        match ended {
            Ok(outcome) => {
                breaker.succeeded();
                summary.settled.push(record);
                progress.set_status(&summary.status());
                match outcome {
                    Outcome::Accepted { .. } => progress.advance(&format!("{id}: accepted")),
                    Outcome::Rejected { reason } => progress.note(&format!("{id}: rejected: {reason}")),
                }
            }
            Err(Setback::Broken(message) | Setback::Rejected(message)) => {
                progress.note(&format!("{id}: put off: {message}"));
                if breaker.failed() {
                    summary.halt.get_or_insert(Halt::Errors(message.clone()));
                }
                summary.broken.push(message);
            }
            Err(Setback::Budget(limit)) => drop(summary.halt.get_or_insert(Halt::Budget(limit))),
            Err(Setback::Fault(fault)) => {
                summary.halt = Some(Halt::Fault(fault));
                break;
            }
        }
    }
    workers.shutdown().await;
    let records = forge.folder.records()?.into_iter();
    summary.unfinished = records.filter(|record| record.order == order && record.outcome.is_none()).collect();
    summary.adaptations = forge.model.adaptations();
    summary.elapsed = started.elapsed();
    Ok(summary)
}

async fn work_on(
    forge: Arc<Forge>,
    record: Record,
    progress: Arc<ProgressDisplay>,
) -> (Record, Result<Outcome, Setback>) {
    let id = record.id.clone();
    let candidate = Candidate::new(forge, record, move |stage| progress.note(&format!("{id}: {stage}")));
    let ended = pipeline::run(&candidate).await;
    let record = candidate.record().clone();
    (record, ended)
}
