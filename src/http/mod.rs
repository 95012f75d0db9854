//! What every HTTP client here shares: its set-up, and waiting for a server that asks for it.

mod client;
mod proxy;
mod rate_limit;

pub use client::{client_for, in_time, root_cause, with_roots};
pub use proxy::{Proxies, UpstreamConnection, UpstreamPeer, connect};
pub use rate_limit::{RateLimiter, backoff, retry_after, seconds};
