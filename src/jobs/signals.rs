//! Ctrl-C and SIGTERM, as something to wait for.

use anyhow::Context;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    Interrupt,
    Terminate,
}

impl Signal {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Interrupt => 130,
            Self::Terminate => 143,
        }
    }
}

/// Hears the first signal. Clones hear the same one.
#[derive(Clone)]
pub struct Signals(watch::Receiver<Option<Signal>>);

impl Signals {
    /// From now on the first signal no longer ends the process at once: the caller should wind up. A second
    /// signal does, and so does a wind-up that takes too long.
    pub fn listen() -> anyhow::Result<Self> {
        const GRACE: std::time::Duration = std::time::Duration::from_millis(4500);

        let mut interrupt = signal(SignalKind::interrupt()).context("cannot listen for Ctrl-C")?;
        let mut terminate = signal(SignalKind::terminate()).context("cannot listen for SIGTERM")?;
        // Once it has a handler, a file that outgrows `ulimit -f` is an error like a full disk, not our death.
        drop(signal(SignalKind::from_raw(libc::SIGXFSZ)));
        let (heard, receiver) = watch::channel(None);
        tokio::spawn(async move {
            let mut next = async || {
                tokio::select! {
                    _ = interrupt.recv() => Signal::Interrupt,
                    _ = terminate.recv() => Signal::Terminate,
                }
            };
            let first = next().await;
            heard.send_replace(Some(first));
            let _ = tokio::time::timeout(GRACE, next()).await;
            // As safe as `kill -9`: files appear whole, and the browser dies with us.
            std::process::exit(first.exit_code().into());
        });
        Ok(Self(receiver))
    }

    /// Waits for a signal, or returns the one that has come. Safe to cancel.
    pub async fn wait(&self) -> Signal {
        let heard = self.0.clone().wait_for(Option::is_some).await.ok().and_then(|signal| *signal);
        match heard {
            Some(signal) => signal,
            None => std::future::pending().await,
        }
    }
}
