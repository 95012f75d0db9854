//! Requests to the Hub: who is shown the token, where redirects lead, and what is retried.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, anyhow};
use bytes::Bytes;
use parking_lot::Mutex;
use reqwest::header::{ACCEPT_ENCODING, HeaderMap, RANGE};
use reqwest::{Response, StatusCode};
use url::{Origin, Url};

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
    token: Option<String>,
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
        let token = variable("HF_TOKEN").or_else(saved_token);
        if token.as_ref().is_some_and(|token| !token.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(BadInput::new("the Hub token holds a space or a line break: set HF_TOKEN again"));
        }
        Ok(Self { endpoint, token, by_origin: Mutex::default(), rate_limiter: RateLimiter::new(None) })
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
            let response = self.send(&url, offset).await?;
            let status = response.status();
            match header(response.headers(), "location").filter(|_| status.is_redirection()) {
                Some(location) => url = url.join(location).context("the Hub redirects to no valid URL")?,
                None if status.is_success() => return Ok(response),
                None => return Err(self.refusal(&response)),
            }
        }
        Err(anyhow!("the Hub redirects more than {MAX_REDIRECTS} times").into())
    }

    async fn send(&self, url: &Url, offset: u64) -> Result<Response, HubError> {
        // An offset counts the file's own bytes, not compressed ones.
        let mut request = self.client(url)?.get(url.clone()).header(ACCEPT_ENCODING, "identity");
        if let Some(token) = self.token.as_ref().filter(|_| url.origin() == self.endpoint.origin()) {
            request = request.bearer_auth(token);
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
            let said = self.token.as_ref().map_or(said.into(), |token| said.replace(token, "[redacted]"));
            words = format!("{words}: {said}");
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
                let advice = if self.token.is_none() { " (HF_TOKEN raises the limit)" } else { "" };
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

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// What `hf auth login` left.
fn saved_token() -> Option<String> {
    let under = |name, rest: &str| variable(name).map(|folder| PathBuf::from(folder).join(rest));
    let path = (variable("HF_TOKEN_PATH").map(PathBuf::from))
        .or_else(|| under("HF_HOME", "token"))
        .or_else(|| under("XDG_CACHE_HOME", "huggingface/token"))
        .or_else(|| under("HOME", ".cache/huggingface/token"))?;
    Some(std::fs::read_to_string(path).ok()?.trim().to_owned()).filter(|token| !token.is_empty())
}
