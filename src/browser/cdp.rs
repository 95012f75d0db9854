//! The DevTools connection: chromiumoxide's typed commands over Chromium's pipe, or a stream that works like it.
//!
//! A pipe opens no port to other users of the machine, and Chromium exits when it closes, however this program
//! ends. Events stay raw JSON until someone wants them, so that those of a newer Chromium are never dropped.
//! They are handled in the reading task itself: when a reply arrives, every earlier event has had its effect.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use chromiumoxide::Command;
use parking_lot::{Mutex, MutexGuard};
use regex::{Captures, Regex};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, oneshot};

use super::clock::timeout;
use super::error::{SessionError, SessionResult};
use crate::types::pattern;

/// A page that takes longer than this over one call hangs.
const CALL_DEADLINE: Duration = Duration::from_secs(30);
const READ_BUFFER: usize = 256 * 1024;

/// A way to send commands to the browser itself, or to one of its tabs.
#[derive(Clone)]
pub struct Cdp {
    link: Arc<Link>,
    session: Option<Arc<str>>,
}

struct Link {
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    calls: Mutex<Calls>,
}

#[derive(Default)]
struct Calls {
    last_id: u64,
    waiting: HashMap<u64, Waiter>,
    is_closed: bool,
}

struct Waiter {
    session: Option<Arc<str>>,
    reply: oneshot::Sender<SessionResult<Box<RawValue>>>,
}

pub struct CdpEvent<'a> {
    pub method: &'a str,
    pub session: Option<&'a str>,
    params: &'a RawValue,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outgoing<'a, C> {
    id: u64,
    method: &'a str,
    params: &'a C,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<&'a str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming<'a> {
    id: Option<u64>,
    method: Option<&'a str>,
    session_id: Option<&'a str>,
    #[serde(borrow, alias = "params")]
    result: Option<&'a RawValue>,
    error: Option<ProtocolError>,
}

#[derive(Deserialize)]
struct ProtocolError {
    message: String,
}

impl CdpEvent<'_> {
    pub fn parse<T: DeserializeOwned>(&self) -> Option<T> {
        parse(self.params.get())
            .inspect_err(|error| tracing::debug!("unreadable {}: {error}", self.method))
            .ok()
    }
}

/// Pages can put half an emoji into a title or a dialog, which Rust's strings cannot hold.
pub fn parse<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&without_lone_surrogates(json)))
}

fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    static ESCAPES: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)"));
    ESCAPES
        .replace_all(json, |found: &Captures<'_>| found.get(1).map_or(&found[0], |_| "\u{fffd}").to_owned())
}

fn crashed() -> SessionError {
    SessionError::Infrastructure("Chromium crashed or was killed".into())
}

impl Cdp {
    pub fn connect(
        commands: impl AsyncWrite + Send + Unpin + 'static,
        replies: impl AsyncRead + Send + Unpin + 'static,
        on_event: impl Fn(&Cdp, &CdpEvent<'_>) + Send + Sync + 'static,
    ) -> Self {
        let (outgoing, queue) = mpsc::unbounded_channel();
        let cdp = Self { link: Arc::new(Link { outgoing, calls: Mutex::default() }), session: None };
        tokio::spawn(write_all(queue, commands));
        tokio::spawn(cdp.clone().read_all(replies, on_event));
        cdp
    }

    pub fn for_session(&self, session: &str) -> Self {
        Self { link: Arc::clone(&self.link), session: Some(session.into()) }
    }

    pub fn session(&self) -> Option<&str> {
        self.session.as_deref()
    }

    pub fn is_closed(&self) -> bool {
        self.calls().is_closed
    }

    /// Sends a command whose reply is of no interest.
    pub fn post(&self, command: impl Command) {
        self.send(&command, None);
    }

    /// The command leaves now, not when the future is polled, so that calls can overlap and keep their order.
    pub fn call<C: Command>(&self, command: C) -> impl Future<Output = SessionResult<C::Response>> + use<C> {
        self.call_within(CALL_DEADLINE, command)
    }

    pub fn call_within<C: Command>(
        &self,
        limit: Duration,
        command: C,
    ) -> impl Future<Output = SessionResult<C::Response>> + use<C> {
        let (reply, replied) = oneshot::channel();
        self.send(&command, Some(reply));
        let method = command.identifier();
        let who = if self.session.is_some() { "the page" } else { "Chromium" };
        async move {
            let Some(reply) = timeout(limit, replied).await else {
                let seconds = limit.as_secs();
                return Err(SessionError::Infrastructure(format!(
                    "{who} hangs: no answer to {method} in {seconds} s"
                )));
            };
            let result = reply.map_err(|_| crashed())??;
            parse(result.get()).map_err(|error| {
                SessionError::Infrastructure(format!("unreadable answer to {method}: {error}"))
            })
        }
    }

    /// Ends the calls that a tab will never answer.
    pub fn fail_calls(&self, failure: &SessionError) {
        for (_, waiter) in self.calls().waiting.extract_if(|_, waiter| waiter.session == self.session) {
            let _ = waiter.reply.send(Err(failure.clone()));
        }
    }

    fn calls(&self) -> MutexGuard<'_, Calls> {
        self.link.calls.lock()
    }

    fn send(&self, params: &impl Command, reply: Option<oneshot::Sender<SessionResult<Box<RawValue>>>>) {
        let mut calls = self.calls();
        if calls.is_closed {
            return;
        }
        calls.last_id += 1;
        let (id, method) = (calls.last_id, params.identifier());
        let outgoing = Outgoing { id, method: &method, params, session_id: self.session() };
        let Ok(mut message) = serde_json::to_vec(&outgoing) else { return };
        tracing::trace!("sent {id} {method}");
        message.push(0);
        calls.waiting.extend(reply.map(|reply| (id, Waiter { session: self.session.clone(), reply })));
        let _ = self.link.outgoing.send(message);
    }

    async fn read_all(self, replies: impl AsyncRead + Unpin, on_event: impl Fn(&Cdp, &CdpEvent<'_>)) {
        let mut replies = BufReader::with_capacity(READ_BUFFER, replies);
        let mut message = Vec::new();
        while replies.read_until(0, &mut message).await.is_ok() && message.pop() == Some(0) {
            match serde_json::from_str(&String::from_utf8_lossy(&message)) {
                Ok(Incoming { method: Some(method), session_id: session, result: Some(params), .. }) => {
                    tracing::trace!("event {method}");
                    on_event(&self, &CdpEvent { method, session, params });
                }
                Ok(reply) => self.deliver(reply),
                Err(error) => tracing::debug!("unreadable message from Chromium: {error}"),
            }
            message.clear();
        }
        let mut calls = self.calls();
        calls.is_closed = true;
        calls.waiting.clear();
    }

    fn deliver(&self, Incoming { id, result, error, .. }: Incoming<'_>) {
        let Some(id) = id else { return };
        let error = error.map(|error| error.message).unwrap_or_default();
        tracing::trace!("reply {id} {error}");
        if let Some(waiter) = self.calls().waiting.remove(&id) {
            let _ = waiter
                .reply
                .send(result.map(ToOwned::to_owned).ok_or_else(|| SessionError::of_protocol(error)));
        }
    }
}

async fn write_all(mut queue: mpsc::UnboundedReceiver<Vec<u8>>, mut commands: impl AsyncWrite + Unpin) {
    let mut batch = Vec::new();
    while queue.recv_many(&mut batch, usize::MAX).await > 0
        && commands.write_all(&batch.concat()).await.is_ok()
    {
        batch.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let json = r#""\ud83c \ud83d\ude42 \\ud83c \udc00""#;
        assert_eq!(parse::<String>(json).unwrap(), "\u{fffd} 🙂 \\ud83c \u{fffd}");
    }
}
