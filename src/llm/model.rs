//! A model at a provider: the tries of one call, and what all calls share.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;

use super::adapt::{Adaptation, Dialect};
use super::classify::Meaning;
use super::dropping::PromptCounts;
use super::endpoint::Endpoint;
use super::exchange::{Exchange, Failure, Outcome};
use super::json::text;
use super::recovery::Setback;
use super::refusal::tidy;
use super::room::OutputRoom;
use super::wire::{self, Format, Outgoing, RequestKind};
use super::{CallEvent, LlmError, Reply, Request, reply};
use crate::config::{ApiType, Config, History, LlmSection, LlmSettings};
use crate::http::{Pacer, backoff, seconds};
use crate::types::{BadInput, Usage};

type Watch<'a> = &'a (dyn Fn(CallEvent<'_>) + Sync);

/// A model at a provider. Clones share the rate limit and what was learned of the server.
#[derive(Clone)]
pub struct Model(Arc<Shared>);

pub(super) struct Shared {
    pub section: LlmSection,
    pub settings: LlmSettings,
    pub format: &'static dyn Format,
    pub endpoint: Endpoint,
    pacer: Pacer,
    time_limit: Duration,
    retries: u32,
    first_wait: Duration,
    agent_rewrites_history: bool,
    learned: Mutex<Learned>,
}

#[derive(Default)]
pub(super) struct Learned {
    pub dialect: Dialect,
    pub answered: HashSet<RequestKind>,
    adaptations: Vec<String>,
}

/// What the calls of one conversation, in one attempt, have shown. Clones share it.
#[derive(Debug, Clone, Default)]
pub struct CallHistory(Arc<Mutex<HistoryState>>);

#[derive(Debug, Default)]
pub(super) struct HistoryState {
    pub max_images: Option<usize>,
    counts: PromptCounts,
}

impl CallHistory {
    pub(super) fn state(&self) -> MutexGuard<'_, HistoryState> {
        self.0.lock()
    }
}

/// What the tries of one call share.
pub(super) struct Call {
    pub room: OutputRoom,
    pub history: CallHistory,
    pub is_measured: bool,
}

impl Model {
    /// Makes no call.
    pub fn new(config: &Config, section: LlmSection) -> Result<Self, BadInput> {
        let settings = config.llm(section)?.clone();
        let section = config.llm_in_use(section);
        let shared = Shared {
            section,
            format: wire::format(settings.api_type),
            endpoint: Endpoint::new(&settings, section)?,
            pacer: Pacer::new(settings.requests_per_minute),
            time_limit: seconds(config.agent.llm_timeout_seconds),
            retries: config.agent.llm_retry_count,
            first_wait: seconds(config.agent.llm_retry_wait_seconds),
            agent_rewrites_history: config.agent.history == History::Compact
                || config.image.max_images_per_turn.is_some(),
            learned: Mutex::default(),
            settings,
        };
        shared.check_settings()?;
        Ok(Self(Arc::new(shared)))
    }

    pub fn name(&self) -> &str {
        &self.0.settings.model
    }

    /// The section of the config that it comes from.
    pub fn section(&self) -> LlmSection {
        self.0.section
    }

    /// Retries what can be cured. Dropping the future abandons the call.
    pub async fn complete(&self, request: Request<'_>, watch: Watch<'_>) -> Result<Reply, LlmError> {
        let shared = &*self.0;
        let section = shared.section.key();
        let mut call = Call {
            room: OutputRoom::Configured,
            history: request.history.cloned().unwrap_or_default(),
            is_measured: request.history.is_some(),
        };
        let mut retries = 0;
        loop {
            shared.pacer.turn(|| watch(CallEvent::Queued)).await;
            let (reason, hint, is_rate_limit) = match shared.try_once(request, &mut call, watch).await {
                Ok(reply) => return Ok(reply),
                Err(Setback::End(error)) => return Err(error),
                Err(Setback::Adapted) => continue,
                Err(Setback::Retry { reason, hint, is_rate_limit }) => (reason, hint, is_rate_limit),
            };
            watch(CallEvent::Failed(&reason));
            let wait = backoff(shared.first_wait, retries, hint);
            if is_rate_limit {
                shared.pacer.pause(wait);
            }
            if retries == shared.retries {
                return Err(LlmError::Unavailable(format!(
                    "the provider of `{section}` gave no reply, and agent.llm_retry_count ({retries}) is used up: {reason}"
                )));
            }
            retries += 1;
            tracing::warn!("{section}: {reason}; retry {retries} of {} in {wait:.1?}", shared.retries);
            tokio::time::sleep(wait).await;
        }
    }

    /// Each way in which requests were changed, for the server or by it, in words.
    pub fn adaptations(&self) -> Vec<String> {
        self.0.learned().adaptations.clone()
    }
}

impl Shared {
    pub fn learned(&self) -> MutexGuard<'_, Learned> {
        self.learned.lock()
    }

    /// Looks for settings that this API would pass over in silence.
    fn check_settings(&self) -> Result<(), BadInput> {
        let (section, settings) = (self.section.key(), &self.settings);
        let is_chat = matches!(settings.api_type, ApiType::Openai | ApiType::Azure);
        if is_chat && self.endpoint.url.host_str() == Some("api.anthropic.com") {
            if settings.reasoning_effort.is_some() {
                return Err(BadInput::new(format!(
                    "Anthropic's chat completions ignore {section}.reasoning_effort: set `api_type: anthropic`"
                )));
            }
            tracing::warn!(
                "{section}: Anthropic's chat completions cache nothing: `api_type: anthropic` costs far less"
            );
        }
        if !is_chat && settings.seed.is_some() {
            self.record(&mut self.learned(), "seed is not sent", "this API has none");
        }
        Ok(())
    }

    /// Warns once, and keeps the change for the run's record, since a warning scrolls away.
    pub fn record(&self, learned: &mut Learned, change: &str, why: &str) {
        let entry = format!("{}: {change}", self.section.key());
        if !learned.adaptations.contains(&entry) {
            tracing::warn!("{entry} ({why})");
            learned.adaptations.push(entry);
        }
    }

    pub fn outgoing<'a>(
        &'a self,
        request: Request<'a>,
        dialect: &'a Dialect,
        room: OutputRoom,
    ) -> Outgoing<'a> {
        let mut outgoing = Outgoing::new(request, &self.settings, dialect, room);
        outgoing.rewrites_history |= self.agent_rewrites_history;
        outgoing
    }

    async fn try_once(
        &self,
        request: Request<'_>,
        call: &mut Call,
        watch: Watch<'_>,
    ) -> Result<Reply, Setback> {
        watch(CallEvent::Sending);
        let mut dialect = self.learned().dialect.clone();
        if let Some(most) = call.history.state().max_images {
            dialect.learn(&Adaptation::MaxImages(most));
        }
        let outgoing = self.outgoing(request, &dialect, call.room);
        let body = Bytes::from(outgoing.to_bytes(self.format));
        tracing::debug!(
            section = self.section.key(),
            bytes = body.len(),
            stream = outgoing.stream,
            "sending"
        );
        let exchange = Exchange {
            endpoint: &self.endpoint,
            format: self.format,
            header: self.format.header(&outgoing),
            time_limit: self.time_limit,
            on_text: &|text| watch(CallEvent::Text(text)),
        };
        let Outcome { reply, failure } = exchange.run(body).await;

        let mut usage = reply::priced(self.format.usage(&reply["usage"]), self.settings.price);
        let (name, is_whole) = (tidy(text(&reply["model"])), failure.is_none());
        let is_counted = usage.total_tokens() > 0;
        usage.uncounted_replies = u32::from(!is_counted);
        let result = match failure {
            None => self.accept(reply, &outgoing, usage, call),
            Some(Failure::Refused(refusal)) => self.meet(&refusal, &outgoing, call),
            Some(Failure::Broken(reason)) => Err(Setback::retry(reason)),
        };
        if (is_whole && result.is_ok()) || is_counted || usage.cost.is_some() {
            watch(CallEvent::Billed(usage));
        }
        let is_models_own = |reply: &Reply| {
            // A reply in the middle of a conversation that does nothing may be a gateway's, under its own name.
            let may_be_text = request.tools.is_empty() || !outgoing.is_conversation();
            !reply.message.calls.is_empty() || (may_be_text && !reply.message.text.trim().is_empty())
        };
        if !name.is_empty() && result.as_ref().is_ok_and(is_models_own) {
            watch(CallEvent::Named(&name));
        }
        result
    }

    /// Reads a reply that came whole, and may still be of no use.
    fn accept(&self, reply: Value, sent: &Outgoing<'_>, usage: Usage, call: &Call) -> Result<Reply, Setback> {
        let counter = format!("{} {:?}", reply["provider"], sent.dialect.stale_thinking);
        let (mut message, finish) = self.format.read(reply, &sent.request);
        let is_empty = message.text.trim().is_empty() && message.calls.is_empty();
        let said = format!("the reply ended with {}", finish.words);
        match finish.meaning {
            Some(Meaning::Finished) if is_empty => {
                if !call.is_measured || finish.words.is_empty() || !reply::is_silent_model(&message, usage) {
                    return Err(Setback::retry("the reply is empty".into()));
                }
            }
            Some(Meaning::Finished | Meaning::OutOfTokens) => {}
            Some(Meaning::MalformedCall) if call.is_measured => {
                (message.calls, message.wire) = Default::default()
            }
            Some(meaning) => return Err(self.setback(meaning, said, None, sent)),
            // Only whole calls show that the model was done.
            None if reply::has_whole_calls(&message) => {}
            None => return Err(Setback::retry(said)),
        }
        // The count of a call that the server threw out is no measure for the next, and an error would forgive it.
        let has_malformed_call = finish.is(Meaning::MalformedCall);
        if !has_malformed_call && call.history.state().counts.shows_a_loss(sent, usage, counter) {
            return Err(Setback::End(LlmError::Unavailable(format!(
                "the server of `{}` drops messages that do not fit its context: it counted only {} tokens of a \
                 longer prompt. Raise its context length, which for Ollama is OLLAMA_CONTEXT_LENGTH.",
                self.section.key(),
                usage.prompt_tokens
            ))));
        }
        let learned = &mut *self.learned();
        learned.answered.insert(sent.kind());
        if !usage.is_counted() {
            self.record(learned, "tokens and cost are not known", "a reply came with no usage");
        }
        Ok(Reply { message, usage, truncated: finish.is(Meaning::OutOfTokens), has_malformed_call })
    }
}
