//! What every HTTP client here shares: its set-up, and waiting for a server that asks for it.

mod client;
mod proxy;
mod rate_limit;

pub use client::{builder_for, client_for, in_time, is_loopback, root_cause, with_roots};
pub use proxy::{AsyncStream, Proxies, UpstreamConnection, UpstreamPeer, connect};
pub use rate_limit::{RateLimiter, backoff, retry_after, seconds};
