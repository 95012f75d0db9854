//! Requests to the Hub: who is shown the token, where redirects lead, and what is retried.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, anyhow};
use bytes::Bytes;
use parking_lot::Mutex;
use reqwest::header::{ACCEPT_ENCODING, HeaderMap, RANGE};
use reqwest::{Response, StatusCode};
use url::{Origin, Url};

use super::token::{HubToken, variable};
use crate::http::{RateLimiter, backoff, client_for, in_time, retry_after, seconds};
use crate::types::BadInput;

/// The Hub's quotas last five minutes.
const LONGEST_WAIT: Duration = Duration::from_secs(15 * 60);
const MAX_REDIRECTS: usize = 10;

/// Why a request brought nothing.
#[derive(Debug, thiserror::Error)]
pub enum HubError {
    /// A retry may succeed.
    #[error("{0}")]
    Transient(String),
    #[error("the Hub's rate limit does not lift")]
    RateLimit(Option<Duration>),
    /// `code` is the Hub's name for the error, such as `RepoNotFound`.
    #[error("{words}")]
    Refused { status: StatusCode, code: String, words: String },
    #[error(transparent)]
    Permanent(#[from] anyhow::Error),
}

/// The retries that one request has used up.
#[derive(Default)]
pub struct RetryCounts {
    failed: u32,
    limited: u32,
}

pub struct HubClient {
    endpoint: Url,
    token: Option<HubToken>,
    is_token_stale: AtomicBool,
    by_origin: Mutex<HashMap<Origin, reqwest::Client>>,
    rate_limiter: RateLimiter,
}

impl HubClient {
    /// Reads the variables that the Hub's own tools do.
    pub fn from_env() -> Result<Self, BadInput> {
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        let endpoint = Url::parse(&endpoint).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let endpoint = endpoint.ok_or_else(|| {
            BadInput::new("HF_ENDPOINT is no http or https URL: write it like https://huggingface.co")
        })?;
        Ok(Self {
            endpoint,
            token: HubToken::from_env()?,
            is_token_stale: AtomicBool::new(false),
            by_origin: Mutex::default(),
            rate_limiter: RateLimiter::new(None),
        })
    }

    /// The same address of the API at our endpoint. A mirror passes on links that name the Hub itself.
    pub fn at_endpoint(&self, link: Url) -> Url {
        let Some(start) = link.path().find("/api/datasets/") else { return link };
        let mut url = self.endpoint.clone();
        url.set_path(&format!("{}{}", self.endpoint.path().trim_end_matches('/'), &link.path()[start..]));
        url.set_query(link.query());
        url
    }

    /// The Hub's URL with these steps added, each of them escaped.
    pub fn url<'a>(&self, steps: impl IntoIterator<Item = &'a str>) -> Url {
        let mut url = self.endpoint.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(steps);
        }
        url
    }

    /// One request, which asks for the bytes from `offset` on.
    pub async fn get(&self, url: &Url, offset: u64) -> Result<Response, HubError> {
        self.rate_limiter.turn(|| {}).await;
        let mut url = url.clone();
        for _ in 0..MAX_REDIRECTS {
            let response = self.send_past_stale_token(&url, offset).await?;
            let status = response.status();
            match header(response.headers(), "location").filter(|_| status.is_redirection()) {
                Some(location) => url = url.join(location).context("the Hub redirects to no valid URL")?,
                None if status.is_success() => return Ok(response),
                None => return Err(self.refusal(&response)),
            }
        }
        Err(anyhow!("the Hub redirects more than {MAX_REDIRECTS} times").into())
    }

    fn usable_token(&self) -> Option<&HubToken> {
        self.token.as_ref().filter(|_| !self.is_token_stale.load(Ordering::Relaxed))
    }

    /// The Hub refuses a token that has expired even where it needs none.
    async fn send_past_stale_token(&self, url: &Url, offset: u64) -> Result<Response, HubError> {
        let is_denial = |response: &Response| matches!(response.status().as_u16(), 401 | 403);
        let token = self.usable_token().filter(|_| url.origin() == self.endpoint.origin());
        let response = self.send(url, offset, token).await?;
        let Some(token) = token.filter(|_| is_denial(&response)) else { return Ok(response) };
        let without = self.send(url, offset, None).await?;
        if is_denial(&without) {
            return Ok(response);
        }
        // An outage or a rate limit says nothing about the token.
        let is_served = without.status().as_u16() < 400;
        if is_served && !self.is_token_stale.swap(true, Ordering::Relaxed) {
            tracing::warn!(
                "the Hub refuses the token in {}, so fetch does without it. Replace or remove it",
                token.source
            );
        }
        Ok(without)
    }

    async fn send(&self, url: &Url, offset: u64, token: Option<&HubToken>) -> Result<Response, HubError> {
        // An offset counts the file's own bytes, not compressed ones.
        let mut request = self.client(url)?.get(url.clone()).header(ACCEPT_ENCODING, "identity");
        if let Some(token) = token {
            request = request.bearer_auth(&token.secret);
        }
        if offset > 0 {
            request = request.header(RANGE, format!("bytes={offset}-"));
        }
        let host = url.origin().ascii_serialization();
        in_time(request.send())
            .await
            .map_err(|cause| HubError::Transient(format!("cannot reach {host}: {cause}")))
    }

    fn client(&self, url: &Url) -> anyhow::Result<reqwest::Client> {
        let mut clients = self.by_origin.lock();
        if let Some(client) = clients.get(&url.origin()) {
            return Ok(client.clone());
        }
        let client = client_for(url).context("cannot set up an HTTP client")?;
        clients.insert(url.origin(), client.clone());
        Ok(client)
    }

    fn refusal(&self, response: &Response) -> HubError {
        let (status, headers) = (response.status(), response.headers());
        let mut words = format!("HTTP {status}");
        if let Some(said) = header(headers, "x-error-message") {
            let said =
                self.token.as_ref().map_or(said.into(), |token| said.replace(&token.secret, "[redacted]"));
            words = format!("{words}: {said}");
        }
        if let Some(token) = self.token.as_ref().filter(|_| status == StatusCode::UNAUTHORIZED) {
            words = format!("{words}; the token in {} may have expired", token.source);
        }
        match status.as_u16() {
            429 => HubError::RateLimit(quota_reset(headers).or_else(|| retry_after(headers))),
            408 | 500.. => HubError::Transient(words),
            _ => HubError::Refused {
                status,
                code: header(headers, "x-error-code").unwrap_or("").into(),
                words,
            },
        }
    }

    /// Waits until the next retry, or gives the fault back if there is to be none.
    pub async fn wait_to_retry(&self, fault: HubError, retries: &mut RetryCounts) -> Result<(), HubError> {
        match fault {
            HubError::Transient(cause) if retries.failed < 5 => {
                let wait = backoff(seconds(0.5), retries.failed, None);
                retries.failed += 1;
                tracing::warn!("{cause}; trying again in {wait:.1?}");
                tokio::time::sleep(wait).await;
            }
            HubError::RateLimit(hint)
                if retries.limited < 12 && hint.is_none_or(|hint| hint <= LONGEST_WAIT) =>
            {
                let wait = backoff(seconds(5.0), retries.limited, hint);
                retries.limited += 1;
                let advice = if self.usable_token().is_none() { " (HF_TOKEN raises the limit)" } else { "" };
                if self.rate_limiter.pause(wait) {
                    tracing::warn!("the Hub's rate limit is reached: waiting {wait:.0?}{advice}");
                }
            }
            fault => return Err(fault),
        }
        Ok(())
    }
}

/// The next piece of a body.
pub async fn chunk(response: &mut Response) -> Result<Option<Bytes>, HubError> {
    in_time(response.chunk())
        .await
        .map_err(|cause| HubError::Transient(format!("a download broke off: {cause}")))
}

pub fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// From `RateLimit: "resolvers";r=0;t=55`.
fn quota_reset(headers: &HeaderMap) -> Option<Duration> {
    let fields = header(headers, "ratelimit")?.split([';', ',']);
    fields.filter_map(|field| field.trim().strip_prefix("t=")?.parse().ok().map(seconds)).max()
}
