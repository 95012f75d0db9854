//! The record of one attempt: its trace, its counts and its clock.

mod as_sent;

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::call_delay::CallDelay;
use super::time_split::Spans;
use crate::browser::PageClock;
use crate::jobs::OutputTail;
use crate::llm::{CallEvent, CallHistory, Meter, Model, Reply, Request};
use crate::store::{ModelExchange, TraceWriter};
use crate::types::{
    AGENT_ROLE, AssistantMessage, AttemptTotals, Ending, ErrorCause, Event, EventKind, Fault, FinishReason,
    Image, Message, Part, PendingTime, PointTally, RoleUsage, Step, Stopwatch, TimeSplit, Usage,
};

/// What the attempt's owner hears as it happens.
#[derive(Debug)]
pub enum JournalEntry<'a> {
    Billed(Usage),
    /// A reply from the model of this section of the config gave the model's name.
    Named {
        section: &'static str,
        name: &'a str,
    },
    Event(&'a Event),
}

/// Stands as the model of an outside client.
const CLIENT_MODEL: &str = "client";

type Listener = Box<dyn Fn(JournalEntry<'_>) + Send + Sync>;
type CallGate = Box<dyn Fn() -> Result<(), Fault> + Send + Sync>;

/// Clones share one record, so that it outlives an attempt that is cut off, and roles can work side by side.
#[derive(Clone)]
pub struct Journal(Arc<Shared>);

struct Shared {
    number: u32,
    began: Instant,
    trace: TraceWriter,
    listener: Listener,
    call_gate: OnceLock<CallGate>,
    stopwatch: Stopwatch,
    /// The one that events belong to. An agent that counts its own turns has only the first.
    turn: AtomicU32,
    totals: Mutex<AttemptTotals>,
    spans: Mutex<Spans>,
    /// By role.
    call_histories: Mutex<HashMap<String, CallHistory>>,
    server_log: OnceLock<OutputTail>,
    page_clock: OnceLock<PageClock>,
}

impl Journal {
    /// For attempt `number` of its task, from 1.
    pub(super) fn new(
        number: u32,
        trace: TraceWriter,
        listener: impl Fn(JournalEntry<'_>) + Send + Sync + 'static,
    ) -> Self {
        let listener = Box::new(listener);
        let (began, (stopwatch, turn, totals, spans, call_histories, server_log, page_clock)) =
            (Instant::now(), Default::default());
        Self(Arc::new(Shared {
            number,
            began,
            trace,
            listener,
            call_gate: OnceLock::new(),
            stopwatch,
            turn,
            totals,
            spans,
            call_histories,
            server_log,
            page_clock,
        }))
    }

    /// For an episode that is in no run, and whose trace only a judge reads.
    pub fn outside_a_run(trace: TraceWriter) -> Self {
        Self::new(1, trace, |_| {})
    }

    /// For an episode that is stored nowhere.
    pub(super) fn untraced() -> Self {
        Self::outside_a_run(TraceWriter::disabled())
    }

    /// As [`Self::untraced`], for an owner who pays for the calls: none is made unless `may_call` allows it.
    pub fn supervised(
        listener: impl Fn(JournalEntry<'_>) + Send + Sync + 'static,
        may_call: impl Fn() -> Result<(), Fault> + Send + Sync + 'static,
    ) -> Self {
        let journal = Self::new(1, TraceWriter::disabled(), listener);
        journal.0.call_gate.get_or_init(|| Box::new(may_call));
        journal
    }

    pub(super) fn totals(&self) -> AttemptTotals {
        self.0.totals.lock().clone()
    }

    pub(super) fn time_split(&self) -> Option<TimeSplit> {
        self.0.spans.lock().split()
    }

    pub(super) fn trace(&self) -> &TraceWriter {
        &self.0.trace
    }

    /// Where the task's own server prints. It is kept here, since a server that fails to start leaves no episode.
    pub(super) fn start_server_log(&self) -> OutputTail {
        self.0.server_log.get_or_init(OutputTail::default).clone()
    }

    pub(super) fn server_log(&self) -> Option<String> {
        self.0.server_log.get().map(OutputTail::text)
    }

    /// From now on, that clock stands while a model call is put off.
    pub(super) fn spare_pages(&self, clock: PageClock) {
        let _ = self.0.page_clock.set(clock);
    }

    pub(super) fn elapsed(&self) -> Duration {
        self.0.began.elapsed()
    }

    /// Among the attempts at its task, from 1.
    pub fn attempt_number(&self) -> u32 {
        self.0.number
    }

    pub fn stopwatch(&self) -> &Stopwatch {
        &self.0.stopwatch
    }

    pub(super) fn turns(&self) -> u32 {
        self.0.turn.load(Ordering::Relaxed)
    }

    pub(super) fn count_turn(&self) {
        self.0.totals.lock().turns = self.0.turn.fetch_add(1, Ordering::Relaxed) + 1;
    }

    /// For an agent whose turns and actions we do not see, and which counts them itself.
    pub fn take_counts(&self, turns: u32, actions: u32) {
        let totals = &mut *self.0.totals.lock();
        (totals.turns, totals.actions) = (turns, actions);
    }

    pub(super) fn count_point(&self, point: PointTally) {
        self.0.totals.lock().pointing.get_or_insert_default().add(point, false);
    }

    /// A limit ends the attempt with a result. But the model's context or filter is the agent's doing only once
    /// the model has written something: until then all that was sent is the task, the start page and our prompt.
    pub(super) fn ending_of(&self, ended: Result<Ending, Fault>) -> Result<Ending, Fault> {
        let Err(Fault::Limit { reason, message }) = ended else { return ended };
        let wrote = |role: &RoleUsage| role.calls > 0 || role.usage.completion_tokens > 0;
        let has_written = self.0.totals.lock().by_role.iter().any(wrote);
        let remedy = match reason {
            FinishReason::ContextOverflow if !has_written => {
                "Raise the server's context length, or use another model"
            }
            FinishReason::ContentFilter if !has_written => "Check the provider's filter settings",
            _ => return Ok(Ending::cut_short(reason)),
        };
        let message = format!("before the agent could act, {message}. {remedy}.");
        Err(Fault::infrastructure(ErrorCause::Provider, message))
    }

    pub fn is_tracing(&self) -> bool {
        self.0.trace.is_enabled()
    }

    /// Stores it with the trace, if there is one, and gives the name by which an event may refer to it.
    pub fn image(&self, image: &Image) -> Option<String> {
        self.0.trace.image(image)
    }

    /// Records something that began at `started` and ends now.
    pub fn record(&self, started: Instant, kind: EventKind) {
        self.0.totals.lock().actions += u32::from(matches!(kind, EventKind::Action { .. }));
        self.record_in(self.turns(), started, kind);
    }

    fn record_in(&self, turn: u32, started: Instant, kind: EventKind) {
        let millis = |instant: Instant| instant.saturating_duration_since(self.0.began).as_millis() as u64;
        let start_ms = millis(started);
        let event = Event { turn, start_ms, duration_ms: millis(Instant::now()) - start_ms, kind };
        self.0.spans.lock().add(&event);
        (self.0.listener)(JournalEntry::Event(&event));
        self.0.trace.event(event);
    }

    /// Records input to a model that no observation or action holds.
    pub fn said(&self, role: &str, message: &Message) {
        let mut images = Vec::new();
        let (speaker, text) = match message {
            Message::System(text) => ("system", text.clone()),
            Message::Tool(result) => {
                images.extend(result.image.as_ref().and_then(|image| self.image(image)));
                ("tool", result.text.clone())
            }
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
        let step = {
            let steps = &mut self.0.totals.lock().steps;
            let step = Step { observation, reasoning, action, ..step_now(steps.len() as u32 + 1) };
            steps.push(step.clone());
            step
        };
        self.record(Instant::now(), EventKind::Note(step));
    }

    /// Keeps the start of what the model said in this turn, for an agent that takes no notes. The trace has it whole.
    pub fn note_reply(&self, reply: &AssistantMessage) {
        const KEPT_CHARACTERS: usize = 500;
        let content: String = reply.text.trim().chars().take(KEPT_CHARACTERS).collect();
        if !content.is_empty() {
            let tool_calls = Some(reply.calls.iter().map(|call| call.name.clone()).collect());
            let totals = &mut *self.0.totals.lock();
            let reasoning = content.clone();
            totals.steps.push(Step {
                reasoning,
                content: Some(content),
                tool_calls,
                ..step_now(totals.turns)
            });
        }
    }

    /// Calls the model for `role`.
    pub async fn ask(&self, role: &str, model: &Model, request: Request<'_>) -> Result<Reply, Fault> {
        self.ask_streaming(role, model, request, &|_| {}).await
    }

    /// As [`Self::ask`], and hands `on_text` all of the reply's text so far whenever more arrives.
    pub async fn ask_streaming(
        &self,
        role: &str,
        model: &Model,
        request: Request<'_>,
        on_text: &(dyn Fn(&str) + Sync),
    ) -> Result<Reply, Fault> {
        self.0.call_gate.get().map_or(Ok(()), |may_call| may_call())?;
        let wait = Mutex::new(Wait::new(self.stopwatch()));
        let delay = Mutex::new(CallDelay::new(self.0.page_clock.get().cloned().unwrap_or_default()));
        let call = Call { journal: self, turn: self.turns(), role, model, on_text, wait, delay };
        let history = self.0.call_histories.lock().entry(role.into()).or_default().clone();
        let request = Request { seed_offset: self.0.number - 1, history: Some(&history), ..request };
        let result = model.ask(request, &call).await;
        let started = call.wait.lock().since;
        if result.is_ok() {
            call.wait.lock().pending.charge();
        }
        call.end_wait();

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
        self.record_in(call.turn, started, answered);
        if let Some(exchange) = self.exchange(call.turn, (role, model.name()), request, &reply.message) {
            self.0.trace.exchange(ModelExchange { inexact: as_sent::doubt(&reply), ..exchange });
        }
        Ok(reply)
    }

    /// Records the reply of an outside client, whose model we do not call. `request` is all that it has been sent.
    pub fn record_client_reply(&self, started: Instant, request: Request<'_>, reply: &AssistantMessage) {
        let answered = EventKind::ModelCall {
            role: AGENT_ROLE.into(),
            model: CLIENT_MODEL.into(),
            text: reply.text.clone(),
            reasoning: reply.reasoning.clone(),
            calls: reply.calls.clone(),
            usage: Usage::default(),
        };
        self.record(started, answered);
        if let Some(exchange) = self.exchange(self.turns(), (AGENT_ROLE, CLIENT_MODEL), request, reply) {
            self.0.trace.exchange(exchange);
        }
    }

    /// A copy of the call for the trace's writer, which finds what is new in it. `None` if nothing is traced.
    fn exchange(
        &self,
        turn: u32,
        (role, model): (&str, &str),
        request: Request<'_>,
        reply: &AssistantMessage,
    ) -> Option<ModelExchange> {
        self.is_tracing().then(|| ModelExchange {
            turn,
            role: role.into(),
            model: model.into(),
            tools: as_sent::tools(request).into(),
            messages: as_sent::messages(request, &self.0.trace),
            reply: as_sent::reply(reply).into(),
            inexact: None,
        })
    }

    /// Counts what a model used.
    pub fn bill(&self, role: &str, model: &str, usage: Usage) {
        self.update_role(role, model, |used| used.usage += usage);
        (self.0.listener)(JournalEntry::Billed(usage));
    }

    fn update_role(&self, role: &str, model: &str, update: impl FnOnce(&mut RoleUsage)) {
        let roles = &mut self.0.totals.lock().by_role;
        let position =
            roles.iter().position(|used| used.role == role && used.model == model).unwrap_or_else(|| {
                roles.push(RoleUsage { role: role.into(), model: model.into(), ..RoleUsage::default() });
                roles.len() - 1
            });
        update(&mut roles[position]);
    }
}

/// One model call of an agent, with its retries.
struct Call<'a> {
    journal: &'a Journal,
    turn: u32,
    role: &'a str,
    model: &'a Model,
    on_text: &'a (dyn Fn(&str) + Sync),
    wait: Mutex<Wait>,
    delay: Mutex<CallDelay>,
}

/// The present try of a call, or the time before the next.
struct Wait {
    since: Instant,
    /// Set once the time is known to be lost.
    reason: Option<String>,
    /// A slow model and a silent provider look alike until the try ends.
    pending: PendingTime,
}

impl Wait {
    fn new(stopwatch: &Stopwatch) -> Self {
        Self { since: Instant::now(), reason: None, pending: stopwatch.pause() }
    }
}

impl Call<'_> {
    fn wait_for(&self, reason: &str) {
        self.delay.lock().put_off();
        self.wait.lock().reason.get_or_insert_with(|| reason.into());
    }

    fn end_wait(&self) {
        let ended = std::mem::replace(&mut *self.wait.lock(), Wait::new(self.journal.stopwatch()));
        if let Some(reason) = ended.reason {
            self.journal.record_in(self.turn, ended.since, EventKind::Wait { reason });
        }
    }
}

impl Meter for Call<'_> {
    fn bill(&self, usage: Usage) -> anyhow::Result<()> {
        self.journal.bill(self.role, self.model.name(), usage);
        Ok(())
    }

    fn watch(&self, event: CallEvent<'_>) {
        match event {
            CallEvent::Queued => self.wait_for("rate limit"),
            CallEvent::Failed(reason) => {
                self.journal.0.totals.lock().call_retries += 1;
                self.wait_for(reason);
            }
            CallEvent::Sending => {
                self.delay.lock().send();
                self.end_wait();
            }
            CallEvent::Text(text) => (self.on_text)(text),
            CallEvent::Named(name) => {
                (self.journal.0.listener)(JournalEntry::Named { section: self.model.section().key(), name })
            }
            CallEvent::Billed(_) => {}
        }
    }
}

fn step_now(step: u32) -> Step {
    // With no zone, as the Python harness writes it; this is UTC.
    let timestamp = jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%S%.6f").to_string();
    Step { step, timestamp, ..Step::default() }
}
