//! A model at a provider: the retries of one call, and what all calls share.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;

use super::adapt::{Adaptation, ServerDialect};
use super::api_error::tidy;
use super::classify::ReplyClass;
use super::endpoint::Endpoint;
use super::exchange::{ExchangeError, ExchangeResult, HttpExchange};
use super::json::text;
use super::output_limit::OutputLimit;
use super::recovery::RetryDecision;
use super::truncation::PromptCounts;
use super::wire::{self, OutgoingRequest, RequestKind, WireFormat};
use super::{CallEvent, LlmError, Reply, Request, reply};
use crate::config::{ApiType, Config, HistoryMode, LlmSection, LlmSettings};
use crate::http::{RateLimiter, backoff, seconds};
use crate::types::{BadInput, Usage};

type Watch<'a> = &'a (dyn Fn(CallEvent<'_>) + Sync);

/// A model at a provider. Clones share the rate limit and what was learned of the server.
#[derive(Clone)]
pub struct Model(Arc<ModelState>);

pub(super) struct ModelState {
    pub section: LlmSection,
    pub settings: LlmSettings,
    pub format: &'static dyn WireFormat,
    pub endpoint: Endpoint,
    rate_limiter: RateLimiter,
    time_limit: Duration,
    retries: u32,
    first_wait: Duration,
    agent_rewrites_history: bool,
    learned: Mutex<ServerProfile>,
}

#[derive(Default)]
pub(super) struct ServerProfile {
    pub dialect: ServerDialect,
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

/// What one call keeps across its retries.
pub(super) struct CallState {
    pub output_limit: OutputLimit,
    pub history: CallHistory,
    pub is_measured: bool,
}

impl Model {
    /// Makes no call.
    pub fn new(config: &Config, section: LlmSection) -> Result<Self, BadInput> {
        let settings = config.llm(section)?.clone();
        let section = config.llm_in_use(section);
        let shared = ModelState {
            section,
            format: wire::format(settings.api_type),
            endpoint: Endpoint::new(&settings, section)?,
            rate_limiter: RateLimiter::new(settings.requests_per_minute),
            time_limit: seconds(config.agent.llm_timeout_seconds),
            retries: config.agent.llm_retry_count,
            first_wait: seconds(config.agent.llm_retry_wait_seconds),
            agent_rewrites_history: config.agent.history == HistoryMode::Compact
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

    /// Retries what can be fixed. Dropping the future abandons the call.
    pub(super) async fn complete(&self, request: Request<'_>, watch: Watch<'_>) -> Result<Reply, LlmError> {
        let shared = &*self.0;
        let section = shared.section.key();
        let mut call = CallState {
            output_limit: OutputLimit::Configured,
            history: request.history.cloned().unwrap_or_default(),
            is_measured: request.history.is_some(),
        };
        let mut retries = 0;
        loop {
            shared.rate_limiter.turn(|| watch(CallEvent::Queued)).await;
            let (reason, hint, is_rate_limit) = match shared.try_once(request, &mut call, watch).await {
                Ok(reply) => return Ok(reply),
                Err(RetryDecision::End(error)) => return Err(error),
                Err(RetryDecision::Adapted) => continue,
                Err(RetryDecision::Retry { reason, hint, is_rate_limit }) => (reason, hint, is_rate_limit),
            };
            watch(CallEvent::Failed(&reason));
            let wait = backoff(shared.first_wait, retries, hint);
            if is_rate_limit {
                shared.rate_limiter.pause(wait);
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

impl ModelState {
    pub fn learned(&self) -> MutexGuard<'_, ServerProfile> {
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
    pub fn record(&self, learned: &mut ServerProfile, change: &str, why: &str) {
        let entry = format!("{}: {change}", self.section.key());
        if !learned.adaptations.contains(&entry) {
            tracing::warn!("{entry} ({why})");
            learned.adaptations.push(entry);
        }
    }

    pub fn outgoing<'a>(
        &'a self,
        request: Request<'a>,
        dialect: &'a ServerDialect,
        output_limit: OutputLimit,
    ) -> OutgoingRequest<'a> {
        let mut outgoing = OutgoingRequest::new(request, &self.settings, dialect, output_limit);
        outgoing.rewrites_history |= self.agent_rewrites_history;
        outgoing
    }

    async fn try_once(
        &self,
        request: Request<'_>,
        call: &mut CallState,
        watch: Watch<'_>,
    ) -> Result<Reply, RetryDecision> {
        watch(CallEvent::Sending);
        let mut dialect = self.learned().dialect.clone();
        if let Some(most) = call.history.state().max_images {
            dialect.learn(&Adaptation::MaxImages(most));
        }
        let outgoing = self.outgoing(request, &dialect, call.output_limit);
        let body = Bytes::from(outgoing.to_bytes(self.format));
        tracing::debug!(
            section = self.section.key(),
            bytes = body.len(),
            stream = outgoing.stream,
            "sending"
        );
        let exchange = HttpExchange {
            endpoint: &self.endpoint,
            format: self.format,
            headers: self.format.headers(&outgoing),
            time_limit: self.time_limit,
            on_text: &|text| watch(CallEvent::Text(text)),
        };
        let ExchangeResult { reply, failure } = exchange.run(body).await;

        let mut usage = reply::priced(self.format.usage(&reply["usage"]), self.settings.price);
        let (name, is_whole) = (tidy(text(&reply["model"])), failure.is_none());
        let is_counted = usage.total_tokens() > 0;
        usage.uncounted_replies = u32::from(!is_counted);
        let result = match failure {
            None => self.accept(reply, &outgoing, usage, call),
            Some(ExchangeError::Refused(api_error)) => self.meet(&api_error, &outgoing, call),
            Some(ExchangeError::Transport(reason)) => Err(RetryDecision::retry(reason)),
        };
        if (is_whole && result.is_ok()) || is_counted || usage.cost.is_some() {
            watch(CallEvent::Billed(usage));
        }
        let is_models_own = |reply: &Reply| {
            // A reply in the middle of a conversation that does nothing may be a gateway's, under its own name.
            let may_be_text = !request.has_tools() || !outgoing.is_conversation();
            !reply.message.calls.is_empty() || (may_be_text && !reply.message.text.trim().is_empty())
        };
        if !name.is_empty() && result.as_ref().is_ok_and(is_models_own) {
            watch(CallEvent::Named(&name));
        }
        result
    }

    /// Reads a reply that came whole, and may still be of no use.
    fn accept(
        &self,
        reply: Value,
        sent: &OutgoingRequest<'_>,
        usage: Usage,
        call: &CallState,
    ) -> Result<Reply, RetryDecision> {
        let counter = format!("{} {:?}", reply["provider"], sent.dialect.stale_thinking);
        let (mut message, finish) = self.format.read(reply, &sent.request);
        let is_empty = message.text.trim().is_empty() && message.calls.is_empty();
        let said = format!("the reply ended with {}", finish.words);
        match finish.meaning {
            Some(ReplyClass::Finished) if is_empty => {
                if !call.is_measured || finish.words.is_empty() || !reply::is_silent_model(&message, usage) {
                    return Err(RetryDecision::retry("the reply is empty".into()));
                }
            }
            Some(ReplyClass::Finished | ReplyClass::OutOfTokens) => {}
            Some(ReplyClass::MalformedCall) if call.is_measured => {
                (message.calls, message.wire) = Default::default()
            }
            Some(meaning) => return Err(self.decision(meaning, said, None, sent)),
            // Only whole calls show that the model was done.
            None if reply::has_whole_calls(&message) => {}
            None => return Err(RetryDecision::retry(said)),
        }
        // The count of a call that the server threw out is no measure for the next, and an error would forgive it.
        let has_malformed_call = finish.is(ReplyClass::MalformedCall);
        if !has_malformed_call && call.history.state().counts.shows_a_loss(sent, usage, counter) {
            return Err(RetryDecision::End(LlmError::Unavailable(format!(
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
        let (truncated, had_messages_adapted) = (finish.is(ReplyClass::OutOfTokens), sent.adapts_messages());
        Ok(Reply { message, usage, truncated, has_malformed_call, had_messages_adapted })
    }
}
