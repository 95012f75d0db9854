//! The record of one attempt: its trace, its counts and its clock.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::llm::{CallEvent, LlmError, Model, Reply, Request};
use crate::store::TraceWriter;
use crate::types::{Event, EventKind, Image, Message, Part, RoleUsage, Step, Tally, Usage};

/// What the attempt's owner hears as it happens.
#[derive(Debug)]
pub enum Progress<'a> {
    Billed(Usage),
    Event(&'a Event),
}

type Listener = Box<dyn Fn(Progress<'_>) + Send + Sync>;

/// Clones share one record, so that it outlives an attempt that is cut off, and roles can work side by side.
#[derive(Clone)]
pub struct Journal(Arc<Shared>);

struct Shared {
    number: u32,
    began: Instant,
    trace: TraceWriter,
    listener: Listener,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    tally: Tally,
    lost: LostTime,
}

/// Time during which some call waited out a provider's fault. Overlapping waits count once.
#[derive(Default)]
struct LostTime {
    total: Duration,
    counted_until: Option<Instant>,
    waiting_calls: u32,
}

impl LostTime {
    fn count(&mut self, since: Instant) {
        let now = Instant::now();
        self.total += now - self.counted_until.map_or(since, |until| until.max(since));
        self.counted_until = Some(now);
    }
}

/// Where one model call stands.
struct Call {
    /// When the present try, or the wait for the next, began.
    since: Instant,
    waiting_for: Option<String>,
}

impl Journal {
    /// For attempt `number` of its task, from 1.
    pub fn new(
        number: u32,
        trace: TraceWriter,
        listener: impl Fn(Progress<'_>) + Send + Sync + 'static,
    ) -> Self {
        let listener = Box::new(listener);
        Self(Arc::new(Shared { number, began: Instant::now(), trace, listener, state: Mutex::default() }))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn tally(&self) -> Tally {
        self.state().tally.clone()
    }

    pub fn elapsed(&self) -> Duration {
        self.0.began.elapsed()
    }

    /// Returns once the agent has had `limit` from now, not counting time lost to a provider's faults.
    pub async fn time_is_up(&self, limit: Duration) {
        // While a call waits, its loss is not yet counted; this is how often we look whether it still does.
        const RECHECK: Duration = Duration::from_millis(100);
        let start = Instant::now();
        loop {
            let left = {
                let lost = &self.state().lost;
                let left = limit.saturating_sub(start.elapsed().saturating_sub(lost.total));
                if lost.waiting_calls > 0 { left.max(RECHECK) } else { left }
            };
            if left.is_zero() {
                return;
            }
            tokio::time::sleep(left).await;
        }
    }

    /// Starts the next turn, and gives its number. Call it before the turn's observation.
    pub fn begin_turn(&self) -> u32 {
        let tally = &mut self.state().tally;
        tally.turns += 1;
        tally.turns
    }

    /// For an agent whose turns and actions we do not see, and which counts them itself.
    pub fn take_counts(&self, turns: u32, actions: u32) {
        let tally = &mut self.state().tally;
        (tally.turns, tally.actions) = (turns, actions);
    }

    pub fn is_tracing(&self) -> bool {
        self.0.trace.is_enabled()
    }

    pub fn image(&self, image: &Image) -> Option<String> {
        self.0.trace.image(image)
    }

    /// Records something that began at `started` and ends now.
    pub fn record(&self, started: Instant, kind: EventKind) {
        let turn = {
            let tally = &mut self.state().tally;
            tally.actions += u32::from(matches!(kind, EventKind::Action { .. }));
            tally.turns
        };
        self.record_in(turn, started, kind);
    }

    fn record_in(&self, turn: u32, started: Instant, kind: EventKind) {
        let millis = |instant: Instant| instant.saturating_duration_since(self.0.began).as_millis() as u64;
        let start_ms = millis(started);
        let event = Event { turn, start_ms, duration_ms: millis(Instant::now()) - start_ms, kind };
        (self.0.listener)(Progress::Event(&event));
        self.0.trace.event(event);
    }

    /// Records input to a model that no observation or action holds.
    pub fn said(&self, role: &str, message: &Message) {
        let mut images = Vec::new();
        let (speaker, text) = match message {
            Message::System(text) => ("system", text.clone()),
            Message::Tool { text, .. } => ("tool", text.clone()),
            Message::Assistant(_) => return,
            Message::User(parts) => {
                let mut texts = Vec::new();
                for part in parts {
                    match part {
                        Part::Text(text) => texts.push(text.as_str()),
                        Part::Image(image) => images.extend(self.image(image)),
                    }
                }
                ("user", texts.join("\n"))
            }
        };
        self.record(
            Instant::now(),
            EventKind::Message { role: role.into(), speaker: speaker.into(), text, images },
        );
    }

    /// Keeps the agent's own note on this turn.
    pub fn note(&self, observation: String, reasoning: String, action: String) {
        // With no zone, as the Python harness writes it; this is UTC.
        let timestamp = jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%S%.6f").to_string();
        let step = {
            let steps = &mut self.state().tally.steps;
            let step = Step { step: steps.len() as u32 + 1, timestamp, observation, reasoning, action };
            steps.push(step.clone());
            step
        };
        self.record(Instant::now(), EventKind::Note(step));
    }

    /// Calls the model for `role`.
    pub async fn ask(&self, role: &str, model: &Model, request: Request<'_>) -> Result<Reply, LlmError> {
        self.ask_streaming(role, model, request, &|_| {}).await
    }

    /// As [`Self::ask`], and hands `on_text` all of the reply's text so far whenever more arrives.
    pub async fn ask_streaming(
        &self,
        role: &str,
        model: &Model,
        request: Request<'_>,
        on_text: &(dyn Fn(&str) + Sync),
    ) -> Result<Reply, LlmError> {
        let turn = self.state().tally.turns;
        let call = Mutex::new(Call { since: Instant::now(), waiting_for: None });
        let call = || call.lock().unwrap_or_else(PoisonError::into_inner);
        let watch = |event: CallEvent<'_>| match event {
            CallEvent::Queued => self.begin_wait(&mut call(), "rate limit"),
            CallEvent::Failed(reason) => {
                self.state().tally.call_retries += 1;
                self.begin_wait(&mut call(), reason);
            }
            CallEvent::Sending => self.end_wait(&mut call(), turn),
            CallEvent::Text(text) => on_text(text),
            CallEvent::Billed(usage) => self.bill(role, model.name(), usage),
        };
        let result = model.complete(Request { seed_offset: self.0.number - 1, ..request }, &watch).await;
        let started = call().since;
        self.end_wait(&mut call(), turn);

        let reply = result?;
        self.update_role(role, model.name(), |used| {
            used.calls += 1;
            used.seconds += started.elapsed().as_secs_f64();
        });
        let answered = EventKind::ModelCall {
            role: role.into(),
            model: model.name().into(),
            text: reply.message.text.clone(),
            reasoning: reply.message.reasoning.clone(),
            calls: reply.message.calls.clone(),
            usage: reply.usage,
        };
        self.record_in(turn, started, answered);
        Ok(reply)
    }

    /// Counts what a model used.
    pub fn bill(&self, role: &str, model: &str, usage: Usage) {
        self.update_role(role, model, |used| used.usage += usage);
        (self.0.listener)(Progress::Billed(usage));
    }

    fn begin_wait(&self, call: &mut Call, reason: &str) {
        if call.waiting_for.is_none() {
            call.waiting_for = Some(reason.into());
            self.state().lost.waiting_calls += 1;
        }
    }

    fn end_wait(&self, call: &mut Call, turn: u32) {
        if let Some(reason) = call.waiting_for.take() {
            {
                let lost = &mut self.state().lost;
                lost.waiting_calls -= 1;
                lost.count(call.since);
            }
            self.record_in(turn, call.since, EventKind::Wait { reason });
        }
        call.since = Instant::now();
    }

    fn update_role(&self, role: &str, model: &str, update: impl FnOnce(&mut RoleUsage)) {
        let roles = &mut self.state().tally.by_role;
        let position =
            roles.iter().position(|used| used.role == role && used.model == model).unwrap_or_else(|| {
                roles.push(RoleUsage { role: role.into(), model: model.into(), ..RoleUsage::default() });
                roles.len() - 1
            });
        update(&mut roles[position]);
    }
}
