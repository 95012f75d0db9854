//! A model at a provider: the tries of one call, and what all calls share.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use serde_json::Value;

use super::adapt::{self, Dialect};
use super::classify::{Cause, Class, Context, classify};
use super::endpoint::Endpoint;
use super::exchange::{Exchange, Failure, Outcome};
use super::refusal::{Refusal, tidy};
use super::wire::{self, Format, Outgoing, OutputRoom, Stop};
use super::{CallEvent, LlmError, Reply, Request, reply};
use crate::config::{ApiType, Config, History, LlmSection, LlmSettings, redact};
use crate::http::{Pacer, backoff, seconds};
use crate::types::{BadInput, Usage};

type Watch<'a> = &'a (dyn Fn(CallEvent<'_>) + Sync);

/// A model at a provider. Clones share the rate limit and what was learned of the server.
#[derive(Clone)]
pub struct Model(Arc<Shared>);

struct Shared {
    section: LlmSection,
    settings: LlmSettings,
    format: &'static dyn Format,
    endpoint: Endpoint,
    pacer: Pacer,
    time_limit: Duration,
    retries: u32,
    first_wait: Duration,
    agent_rewrites_history: bool,
    learned: Mutex<Learned>,
}

#[derive(Default)]
struct Learned {
    dialect: Dialect,
    adaptations: Vec<String>,
}

/// What follows a try that brought no reply.
enum Setback {
    /// The request has changed, so sending it again is no retry.
    Adapted,
    Retry {
        reason: String,
        hint: Option<Duration>,
        is_rate_limit: bool,
    },
    End(LlmError),
}

impl Setback {
    fn retry(reason: String) -> Self {
        Self::Retry { reason, hint: None, is_rate_limit: false }
    }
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

    /// Retries what can be cured. Dropping the future abandons the call.
    pub async fn complete(&self, request: Request<'_>, watch: Watch<'_>) -> Result<Reply, LlmError> {
        let shared = &*self.0;
        let section = shared.section.key();
        let mut room = OutputRoom::Configured;
        let mut retries = 0;
        loop {
            shared.pacer.turn(|| watch(CallEvent::Queued)).await;
            let (reason, hint, is_rate_limit) = match shared.try_once(request, &mut room, watch).await {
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
    fn learned(&self) -> MutexGuard<'_, Learned> {
        self.learned.lock().unwrap_or_else(PoisonError::into_inner)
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
    fn record(&self, learned: &mut Learned, change: &str, why: &str) {
        let entry = format!("{}: {change}", self.section.key());
        if !learned.adaptations.contains(&entry) {
            tracing::warn!("{entry} ({why})");
            learned.adaptations.push(entry);
        }
    }

    fn outgoing<'a>(&'a self, request: Request<'a>, dialect: &'a Dialect, room: OutputRoom) -> Outgoing<'a> {
        let mut outgoing = Outgoing::new(request, &self.settings, dialect, room);
        outgoing.rewrites_history |= self.agent_rewrites_history;
        outgoing
    }

    async fn try_once(
        &self,
        request: Request<'_>,
        room: &mut OutputRoom,
        watch: Watch<'_>,
    ) -> Result<Reply, Setback> {
        watch(CallEvent::Sending);
        let dialect = self.learned().dialect.clone();
        let outgoing = self.outgoing(request, &dialect, *room);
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
            on_text: &|text| watch(CallEvent::Text(&redact(text))),
        };
        let Outcome { reply, failure } = exchange.run(body.clone()).await;

        let usage = reply::priced(self.format.usage(&reply["usage"]), self.settings.price);
        let result = match failure {
            None => self.accept(reply, &request, usage),
            Some(Failure::Refused(refusal)) => Err(self.meet(&refusal, &outgoing, &body, room)),
            Some(Failure::Broken(reason)) => Err(Setback::retry(reason)),
        };
        if result.is_ok() || reply::is_counted(usage) {
            watch(CallEvent::Billed(usage));
        }
        result
    }

    /// Reads a reply that came whole, and may still be of no use.
    fn accept(&self, reply: Value, request: &Request<'_>, usage: Usage) -> Result<Reply, Setback> {
        let (mut message, stop) = self.format.read(reply, request);
        let is_empty = message.text.trim().is_empty() && message.calls.is_empty();
        let truncated = match stop {
            Stop::Overflow(words) => Err(Setback::End(LlmError::ContextOverflow(tidy(&words)))),
            Stop::Filtered(words) => Err(Setback::End(LlmError::ContentFilter(tidy(&words)))),
            Stop::Broken(words) => Err(Setback::retry(format!("the reply broke off: {}", tidy(&words)))),
            Stop::Finished if is_empty => Err(Setback::retry("the reply is empty".into())),
            Stop::Finished => Ok(false),
            Stop::MaxTokens => Ok(true),
        }?;
        if !reply::is_counted(usage) {
            self.record(
                &mut self.learned(),
                "tokens and cost are counted too low",
                "a reply came with no usage",
            );
        } else if reply::prompt_was_cut(request.messages, usage) {
            self.record(
                &mut self.learned(),
                "the server seems to drop messages that do not fit its context",
                "it counted far fewer tokens than were sent: raise its context length, which for Ollama is \
                 OLLAMA_CONTEXT_LENGTH",
            );
        }
        reply::scrub(&mut message);
        Ok(Reply { message, usage, truncated })
    }

    /// Decides what follows the refusal of `sent`, whose bytes were `body`.
    fn meet(&self, refusal: &Refusal, sent: &Outgoing<'_>, body: &[u8], room: &mut OutputRoom) -> Setback {
        let changes = |dialect: &Dialect, room| {
            self.outgoing(sent.request, dialect, room).to_bytes(self.format) != body
        };
        let mut class = classify(refusal);
        if class == Class::Overflow && *room == OutputRoom::Configured && adapt::blames_output(refusal) {
            // Otherwise a generous max_tokens would end attempts whose history fits.
            *room = OutputRoom::Remaining(adapt::room_left(refusal));
            if changes(sent.dialect, *room) {
                let change = "max_tokens gives way where the context has less room left";
                self.record(&mut self.learned(), change, &refusal.to_string());
                return Setback::Adapted;
            }
        }
        if matches!(
            class,
            Class::Rejected | Class::Transient | Class::Fatal(Cause::Images | Cause::Reasoning)
        ) {
            for adaptation in adapt::candidates(refusal, sent) {
                if adaptation == adapt::Adaptation::MaxImages(0) {
                    class = Class::Fatal(Cause::Images);
                    break;
                }
                // Judged by what this try sent, since another worker may have learned the same meanwhile.
                let mut dialect = sent.dialect.clone();
                if dialect.learn(&adaptation) && changes(&dialect, *room) {
                    let learned = &mut *self.learned();
                    if learned.dialect.learn(&adaptation) {
                        self.record(learned, &adaptation.to_string(), &refusal.to_string());
                    }
                    return Setback::Adapted;
                }
            }
        }
        self.setback(refusal, class)
    }

    /// What follows a refusal that no change to the request cures.
    fn setback(&self, refusal: &Refusal, class: Class) -> Setback {
        let (section, reason) = (self.section, refusal.to_string());
        Setback::End(match class {
            Class::Transient | Class::RateLimit => {
                let is_rate_limit = class == Class::RateLimit;
                return Setback::Retry { reason, hint: refusal.retry_after, is_rate_limit };
            }
            Class::Overflow => LlmError::ContextOverflow(reason),
            Class::Filter => LlmError::ContentFilter(reason),
            Class::Rejected => LlmError::Unavailable(format!(
                "the provider of `{}` refused the request: {reason}",
                section.key()
            )),
            Class::Fatal(cause) => {
                let address = &tidy(&self.endpoint.address());
                cause.error(refusal, &Context { section, api_type: self.settings.api_type, address })
            }
        })
    }
}
