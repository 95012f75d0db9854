//! Owns the state of a run: which attempts are due, and which of them another command has.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use tokio::task::block_in_place;

use super::EvalSummary;
use super::scope::{Scope, ScopedAttempt};
use super::start::EvalContext;
use super::state::AttemptState;
use super::streaks::Streaks;
use super::tally::Tally;
use super::worker::Worker;
use crate::env::AttemptRecorder;
use crate::jobs::{Dispatcher, ProgressDisplay, Signals, StopReason, spent};
use crate::types::{ErrorCause, RerunReason, Task, counted};

/// An attempt that this command answers for.
struct Slot {
    task: Task,
    number: u32,
    supersedes: Option<(u8, RerunReason)>,
    state: AttemptState,
}

struct Schedule {
    context: Arc<EvalContext>,
    slots: Vec<Slot>,
    due: VecDeque<usize>,
    /// Running in another command. They are waited for, since that one may die.
    elsewhere: Vec<usize>,
    /// A job gives its slot's index, and how the attempt ended.
    dispatcher: Dispatcher<(usize, AttemptState)>,
    streaks: Streaks,
    tally: Tally,
    completed: usize,
    errors: usize,
}

pub async fn run(context: EvalContext, signals: &Signals) -> EvalSummary {
    let (began, context) = (Instant::now(), Arc::new(context));
    let mut schedule = block_in_place(|| Schedule::new(Arc::clone(&context), signals));
    let stopper = schedule.dispatcher.stopper.clone();
    loop {
        if let Err(error) = block_in_place(|| schedule.start_due()) {
            stopper.stop(StopReason::Fatal(error));
        }
        let dispatcher = &mut schedule.dispatcher;
        if dispatcher.running() == 0 && (dispatcher.is_stopped() || schedule.elsewhere.is_empty()) {
            break;
        }
        match dispatcher.next().await {
            Some((index, state)) => schedule.settle(index, state),
            None => {
                schedule.due.extend(schedule.elsewhere.drain(..));
                schedule.show_status();
            }
        }
    }
    let closing = tokio::task::spawn_blocking({
        let context = Arc::clone(&context);
        move || context.spending.close()
    });
    context.driver.env.close().await;
    if let Err(error) = closing.await.unwrap_or_else(|panic| Err(panic.into())) {
        stopper.stop(StopReason::Fatal(error));
    }
    block_in_place(|| schedule.into_summary(began))
}

impl Schedule {
    fn new(context: Arc<EvalContext>, signals: &Signals) -> Self {
        let pipeline = &context.driver.config.pipeline;
        let (Scope { tasks, attempts }, mut tally) = (&context.scope, Tally::default());
        let slot = |&ScopedAttempt { task, number, supersedes }| {
            let task = tasks[task].clone();
            let state = match supersedes {
                Some(_) => AttemptState::Open,
                None => AttemptState::of(&task, &context.output.outcome(&task.id, number)),
            };
            tally.count(&state);
            Slot { task, number, supersedes, state }
        };
        let slots: Vec<Slot> = attempts.iter().map(slot).collect();
        let mut due: Vec<usize> =
            (0..slots.len()).filter(|&index| !slots[index].state.is_completed()).collect();
        // Those that failed come last, or a few that always do would stop the run before the rest had started.
        due.sort_by_key(|&index| slots[index].state.failures());
        let progress = if context.listener.is_some() {
            ProgressDisplay::hidden()
        } else {
            ProgressDisplay::new(due.len())
        };
        if !due.is_empty() {
            progress.note(&announcement(due.len(), slots.len(), pipeline.max_workers));
        }
        Self {
            dispatcher: Dispatcher::new(pipeline.max_workers, signals, progress),
            streaks: Streaks::new(slots.iter().map(|slot| &slot.state)),
            tally,
            context,
            slots,
            due: due.into(),
            elsewhere: Vec::new(),
            completed: 0,
            errors: 0,
        }
    }

    fn start_due(&mut self) -> anyhow::Result<()> {
        while self.dispatcher.has_room()
            && let Some(index) = self.due.pop_front()
        {
            self.start(index)?;
        }
        Ok(())
    }

    fn start(&mut self, index: usize) -> anyhow::Result<()> {
        let (Slot { task, number, supersedes, state }, progress) =
            (&self.slots[index], &self.dispatcher.progress);
        let Some(mut claim) = self.context.output.claim(&task.id, *number)? else {
            progress.note_once("Another webforge is running some of these attempts; they are left to it.");
            self.elsewhere.push(index);
            return Ok(());
        };
        if let Some((result, reason)) = *supersedes {
            claim.ask_for_rerun(result, reason);
        }
        let found = AttemptState::of(task, &claim.found);
        if found.is_completed() || found.failures() > state.failures() {
            progress.advance(&format!("{}: {found}, in another command", self.name(index)));
            self.tally.count(&found);
            self.slots[index].state = found;
        } else if let Some(limit) = self.context.spending.limit_reached()? {
            self.dispatcher.stopper.stop(StopReason::Budget(limit));
        } else {
            let output = Arc::clone(&self.context.output);
            let worker = Worker {
                context: Arc::clone(&self.context),
                task: task.clone(),
                recorder: AttemptRecorder::new(output, claim, task.id.clone(), *number, found.failures()),
                stopper: self.dispatcher.stopper.clone(),
            };
            self.dispatcher.spawn(async move { Ok(worker.run().await?.map(|state| (index, state))) });
        }
        Ok(())
    }

    fn settle(&mut self, index: usize, state: AttemptState) {
        let name = self.name(index);
        if let AttemptState::Failed { message, .. } = &state {
            self.errors += 1;
            tracing::warn!("{name}: {message}");
        } else {
            self.completed += 1;
            self.tally.count(&state);
        }
        // Also after the last attempt, since the score is then in doubt.
        if let Some(doubt) = self.streaks.pointed(&state) {
            self.dispatcher.stopper.stop(StopReason::Coordinates(doubt));
        }
        if !self.due.is_empty() {
            self.watch_for_streaks(index, &state);
        }
        self.show_status();
        self.dispatcher.progress.advance(&format!("{name}: {state}"));
        self.slots[index].state = state;
    }

    fn watch_for_streaks(&mut self, index: usize, state: &AttemptState) {
        let site = |&index: &usize| self.context.driver.sites.name(&self.slots[index].task);
        let streak = match state {
            AttemptState::Failed { cause: ErrorCause::Site, message, .. } => {
                let is_general = self.streaks.site_failed(site(&index), self.due.iter().filter_map(site));
                is_general.then(|| StopReason::Errors(message.clone()))
            }
            AttemptState::Failed { message, .. } => return self.dispatcher.count_error(message),
            AttemptState::Completed { .. } | AttemptState::Open => {
                self.dispatcher.count_success();
                self.streaks.completed(state).map(StopReason::Idle)
            }
        };
        streak.into_iter().for_each(|reason| self.dispatcher.stopper.stop(reason));
    }

    fn name(&self, index: usize) -> String {
        match &self.slots[index] {
            Slot { task, number: 1, .. } => task.id.to_string(),
            Slot { task, number, .. } => format!("{} (attempt {number})", task.id),
        }
    }

    fn show_status(&self) {
        let (Self { completed, errors, .. }, spent) = (self, spent(self.context.spending.usage()));
        let accuracy = self.tally.accuracy().map(|accuracy| accuracy + ", ").unwrap_or_default();
        self.dispatcher
            .progress
            .set_status(&format!("{completed} finished, {errors} failed, {accuracy}{spent}"));
    }

    fn into_summary(mut self, began: Instant) -> EvalSummary {
        let stop_reason = self.dispatcher.into_stop_reason();
        if stop_reason.as_ref().is_some_and(|reason| !reason.is_urgent()) {
            // Other commands may have run the attempts that this one never reached.
            for slot in
                self.slots.iter_mut().filter(|slot| !slot.state.is_completed() && slot.supersedes.is_none())
            {
                slot.state =
                    AttemptState::of(&slot.task, &self.context.output.outcome(&slot.task.id, slot.number));
            }
        }
        EvalSummary {
            states: self.slots.into_iter().map(|slot| slot.state).collect(),
            ran: self.completed + self.errors,
            usage: self.context.spending.usage(),
            adaptations: self.context.spending.adaptations(),
            refused_origins: self.context.driver.env.refused_origins(),
            elapsed: began.elapsed(),
            projection: None,
            stop_reason,
        }
    }
}

fn announcement(due: usize, all: usize, workers: usize) -> String {
    let running = format!("Running {}, {} at a time", counted(due, "attempt"), workers.min(due));
    if due == all { running } else { format!("{running}; {} of {all} attempts are done already", all - due) }
}
