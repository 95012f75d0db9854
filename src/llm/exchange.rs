//! One HTTP exchange: a request out, and a reply read whole or as a stream.

use std::time::Duration;

use bytes::Bytes;
use reqwest::header::HeaderValue;
use serde_json::Value;
use tokio::time::{Instant, timeout, timeout_at};

use super::api_error::{ApiError, tidy};
use super::endpoint::Endpoint;
use super::json;
use super::sse::SseParser;
use super::wire::{StreamAssembler, StreamProgress, WireFormat};
use crate::http::root_cause;

/// A stream spends some 300 bytes on a token, so this is several times the longest real reply.
const LONGEST_REPLY: usize = 256 << 20;
const LONGEST_ERROR: usize = 1 << 20;

#[derive(Debug)]
pub enum ExchangeError {
    Refused(Box<ApiError>),
    /// No whole reply came. The words hold no secret.
    Transport(String),
}

impl From<ApiError> for ExchangeError {
    fn from(api_error: ApiError) -> Self {
        Self::Refused(Box::new(api_error))
    }
}

pub struct ExchangeResult {
    /// As much as came, for a request that failed may have been paid for too.
    pub reply: Value,
    pub failure: Option<ExchangeError>,
}

pub struct HttpExchange<'a> {
    pub endpoint: &'a Endpoint,
    pub format: &'static dyn WireFormat,
    pub headers: Vec<(&'static str, &'static str)>,
    /// For all of the try, since a server can keep a connection alive without ever answering.
    pub time_limit: Duration,
    pub on_text: &'a (dyn Fn(&str) + Sync),
}

impl HttpExchange<'_> {
    pub async fn run(&self, body: Bytes) -> ExchangeResult {
        let deadline = Instant::now() + self.time_limit;
        let mut reader = BodyReader::new(self.format);
        let interrupted = timeout_at(deadline, self.receive(body, &mut reader)).await.unwrap_or_else(|_| {
            let limit = self.time_limit.as_secs_f64();
            Err(ExchangeError::Transport(format!("timed out after {limit} s (agent.llm_timeout_seconds)")))
        });
        reader.finish(interrupted.err())
    }

    async fn receive(&self, body: Bytes, reader: &mut BodyReader) -> Result<(), ExchangeError> {
        let Endpoint { client, url, headers } = self.endpoint;
        let mut headers = headers.clone();
        for &(name, value) in &self.headers {
            headers.append(name, HeaderValue::from_static(value));
        }
        let sent = client.post(url.clone()).headers(headers).body(body).send().await;
        let mut response = sent.map_err(|error| self.transport_error(error))?;
        if !response.status().is_success() {
            let mut body = Vec::new();
            while body.len() < LONGEST_ERROR
                && let Ok(Some(chunk)) = response.chunk().await
            {
                body.extend_from_slice(&chunk);
            }
            return Err(ApiError::from_response(response.status().as_u16(), response.headers(), &body).into());
        }
        while let Some(chunk) = response.chunk().await.map_err(|error| self.transport_error(error))? {
            let known = reader.text().len();
            reader.feed(&chunk)?;
            if reader.text().len() > known {
                (self.on_text)(reader.text());
            }
            if reader.has_ended() {
                // Only a connection that was read to its end is used again.
                let drain = async move { while let Ok(Some(_)) = response.chunk().await {} };
                tokio::spawn(timeout(Duration::from_secs(1), drain));
                break;
            }
        }
        Ok(())
    }

    fn transport_error(&self, error: reqwest::Error) -> ExchangeError {
        let what = if error.is_connect() { "cannot connect to" } else { "lost the connection to" };
        let cause = root_cause(error);
        ExchangeError::Transport(tidy(&format!("{what} {}: {cause}", self.endpoint.address())))
    }
}

/// Reads the body of a 200. Its first bytes say whether it is a stream: servers ignore what was asked for.
pub struct BodyReader {
    /// All of a body that is no stream, and a stream's bytes until its first event.
    whole: Vec<u8>,
    is_json: Option<bool>,
    size: usize,
    parser: SseParser,
    assembler: Box<dyn StreamAssembler>,
    is_stream: bool,
    done: bool,
}

impl BodyReader {
    pub fn new(format: &dyn WireFormat) -> Self {
        Self {
            whole: Vec::new(),
            is_json: None,
            size: 0,
            parser: SseParser::default(),
            assembler: format.assembler(),
            is_stream: false,
            done: false,
        }
    }

    pub fn text(&self) -> &str {
        self.assembler.text()
    }

    fn has_ended(&self) -> bool {
        self.done || self.assembler.progress() == StreamProgress::Ended
    }

    pub fn feed(&mut self, chunk: &[u8]) -> Result<(), ExchangeError> {
        self.size += chunk.len();
        if self.size > LONGEST_REPLY {
            return Err(ExchangeError::Transport(format!(
                "the reply is longer than {} MiB",
                LONGEST_REPLY >> 20
            )));
        }
        if !self.is_stream {
            self.whole.extend_from_slice(chunk);
        }
        self.is_json = self.is_json.or(chunk.trim_ascii_start().first().map(|byte| b"{[".contains(byte)));
        if self.is_json == Some(true) {
            return Ok(());
        }
        self.parser.feed(chunk).iter().try_for_each(|data| self.take(data))
    }

    fn take(&mut self, data: &[u8]) -> Result<(), ExchangeError> {
        self.is_stream = true;
        if self.has_ended() || data == b"[DONE]" {
            self.done = true;
            return Ok(());
        }
        // To skip an event would be to lose a piece of the reply unnoticed.
        let event = json::parse(data).ok_or_else(|| unreadable("an event of the stream", data))?;
        let api_error = ApiError::inside(&event);
        self.assembler.take(event);
        api_error.map_or(Ok(()), |api_error| Err(api_error.into()))
    }

    pub fn finish(mut self, mut failure: Option<ExchangeError>) -> ExchangeResult {
        if let Some(data) = self.parser.finish().filter(|_| failure.is_none()) {
            failure = self.take(&data).err();
        }
        if !self.is_stream {
            let reply = json::parse(&self.whole);
            let failure = failure.or_else(|| match &reply {
                Some(reply) => ApiError::inside(reply).map(ExchangeError::from),
                None => Some(unreadable("the reply", &self.whole)),
            });
            return ExchangeResult { reply: reply.unwrap_or_default(), failure };
        }
        let failure = match (failure, self.assembler.progress()) {
            (None, StreamProgress::Partial) if !self.done => {
                Some(ExchangeError::Transport("the stream was cut short".into()))
            }
            // Only the usage was lost, and a retry would cost as much again.
            (Some(ExchangeError::Transport(_)), StreamProgress::Whole | StreamProgress::Ended) => None,
            (failure, _) => failure,
        };
        ExchangeResult { reply: self.assembler.finish(), failure }
    }
}

fn unreadable(what: &str, bytes: &[u8]) -> ExchangeError {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_ERROR)]);
    let start = tidy(&start);
    ExchangeError::Transport(match start.as_str() {
        "" => format!("{what} is empty"),
        _ => format!("{what} is cut short or is no JSON: {}", &start[..start.floor_char_boundary(200)]),
    })
}
