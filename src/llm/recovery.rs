//! What follows a request that brought no reply: a changed request, a retry, or the end of the call.

use std::time::Duration;

use super::adapt::{self, Adaptation, ServerDialect};
use super::api_error::{ApiError, tidy};
use super::classify::{ReplyClass, classify, tokens_left};
use super::fatal::{FatalCause, ProviderContext};
use super::model::{CallState, ModelState};
use super::output_limit::OutputLimit;
use super::wire::OutgoingRequest;
use super::{LlmError, Reply};
use crate::config::ApiType;

/// With less room than this, it would be the account's tier that cuts replies short.
const LEAST_UNDER_ALLOWANCE: u64 = 4096;

pub enum RetryDecision {
    /// The request has changed, so sending it again is no retry.
    Adapted,
    Retry {
        reason: String,
        hint: Option<Duration>,
        is_rate_limit: bool,
    },
    End(LlmError),
}

impl RetryDecision {
    pub fn retry(reason: String) -> Self {
        Self::Retry { reason, hint: None, is_rate_limit: false }
    }
}

impl ModelState {
    /// Decides what follows the refusal of `sent`. A call that only the server found malformed is a reply.
    pub(super) fn meet(
        &self,
        api_error: &ApiError,
        sent: &OutgoingRequest<'_>,
        call: &mut CallState,
    ) -> Result<Reply, RetryDecision> {
        let (meaning, said) = (classify(api_error), api_error.to_string());
        let cure = match meaning {
            ReplyClass::MalformedCall if call.is_measured => return Ok(Reply::malformed_call()),
            ReplyClass::NoRoom | ReplyClass::NoRoomUnlessUnset | ReplyClass::OverAllowance => {
                self.ask_for_less(meaning, api_error, sent, call)
            }
            ReplyClass::TooLarge => self.send_fewer_images(api_error, sent, call),
            ReplyClass::TooManyImages => match adapt::image_cap(api_error, sent) {
                Some(0) => Some(self.need(FatalCause::Vision, &said, sent)),
                cap => self.adapt(cap.map(Adaptation::MaxImages), api_error, sent, call),
            },
            ReplyClass::Rejected
            | ReplyClass::Transient
            | ReplyClass::Needs(FatalCause::Vision | FatalCause::Reasoning) => {
                self.adapt(adapt::candidates(api_error, sent), api_error, sent, call)
            }
            _ => None,
        };
        Err(cure.unwrap_or_else(|| self.decision(meaning, said, api_error.retry_after, sent)))
    }

    /// What follows where no change to the request is a cure.
    pub(super) fn decision(
        &self,
        meaning: ReplyClass,
        said: String,
        hint: Option<Duration>,
        sent: &OutgoingRequest<'_>,
    ) -> RetryDecision {
        RetryDecision::End(match meaning {
            ReplyClass::Transient | ReplyClass::RateLimit | ReplyClass::MalformedCall => {
                return RetryDecision::Retry {
                    reason: said,
                    hint,
                    is_rate_limit: meaning == ReplyClass::RateLimit,
                };
            }
            ReplyClass::Needs(need) => return self.need(need, &said, sent),
            ReplyClass::PromptTooLong | ReplyClass::NoRoom | ReplyClass::NoRoomUnlessUnset => {
                LlmError::ContextOverflow(said)
            }
            ReplyClass::Filtered => LlmError::ContentFilter(said),
            _ => LlmError::Unavailable(format!(
                "the provider of `{}` refused the request: {said}",
                self.section.key()
            )),
        })
    }

    /// A provider that has answered other requests of this kind is set up rightly, and refuses only this one.
    fn need(&self, need: FatalCause, said: &str, sent: &OutgoingRequest<'_>) -> RetryDecision {
        let address = &tidy(&self.endpoint.address());
        let message = need.explain(
            said,
            &ProviderContext { section: self.section, api_type: self.settings.api_type, address },
        );
        let is_general = need.is_the_accounts() || !self.learned().answered.contains(&sent.kind());
        RetryDecision::End(if is_general { LlmError::Fatal(message) } else { LlmError::Unavailable(message) })
    }

    fn ask_for_less(
        &self,
        meaning: ReplyClass,
        api_error: &ApiError,
        sent: &OutgoingRequest<'_>,
        call: &mut CallState,
    ) -> Option<RetryDecision> {
        let stated = tokens_left(api_error, sent.max_tokens);
        let may_be_unset = sent.max_tokens.is_some() && self.settings.api_type != ApiType::Anthropic;
        let (output_limit, change) = match meaning {
            ReplyClass::OverAllowance => (
                call.output_limit.less(
                    sent.max_tokens,
                    Some(stated.filter(|&output_limit| output_limit >= LEAST_UNDER_ALLOWANCE)?),
                )?,
                "max_tokens gives way where a minute's allowance of tokens is less",
            ),
            _ => (
                match meaning {
                    ReplyClass::NoRoomUnlessUnset if may_be_unset => OutputLimit::Unset,
                    _ => call.output_limit.less(sent.max_tokens, stated)?,
                },
                "max_tokens gives way where the context has less room left",
            ),
        };
        call.output_limit = output_limit;
        if !self.changes(sent, sent.dialect, call) {
            return Some(RetryDecision::End(LlmError::Unavailable(format!(
                "the prompt may fit beside less output, but {0}.extra_body fixes the limit: set {0}.max_tokens \
                 instead. The provider said: {api_error}",
                self.section.key()
            ))));
        }
        self.record(&mut self.learned(), change, &api_error.to_string());
        Some(RetryDecision::Adapted)
    }

    /// The size is that of one attempt's pages, and says nothing of another's.
    fn send_fewer_images(
        &self,
        api_error: &ApiError,
        sent: &OutgoingRequest<'_>,
        call: &CallState,
    ) -> Option<RetryDecision> {
        let fewer = Some(sent.images_sent() * 3 / 4).filter(|&fewer| fewer > 0)?;
        call.history.state().max_images = Some(fewer);
        let change = "an attempt whose request is too large leaves its oldest images out";
        self.record(&mut self.learned(), change, &api_error.to_string());
        Some(RetryDecision::Adapted)
    }

    /// Learns the first of the adaptations that makes a difference, for all later calls.
    fn adapt(
        &self,
        adaptations: impl IntoIterator<Item = Adaptation>,
        api_error: &ApiError,
        sent: &OutgoingRequest<'_>,
        call: &CallState,
    ) -> Option<RetryDecision> {
        // Judged by what was sent, since another worker may have learned the same meanwhile.
        let adaptation = adaptations.into_iter().find(|adaptation| {
            let mut dialect = sent.dialect.clone();
            dialect.learn(adaptation) && self.changes(sent, &dialect, call)
        })?;
        let learned = &mut *self.learned();
        if learned.dialect.learn(&adaptation) {
            self.record(learned, &adaptation.to_string(), &api_error.to_string());
        }
        Some(RetryDecision::Adapted)
    }

    fn changes(&self, sent: &OutgoingRequest<'_>, dialect: &ServerDialect, call: &CallState) -> bool {
        self.outgoing(sent.request, dialect, call.output_limit).to_bytes(self.format)
            != sent.to_bytes(self.format)
    }
}
