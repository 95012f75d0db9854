//! The listener on which clients are served.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::middleware::{self, Next};
use axum::response::IntoResponse;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::access::{AccessRules, TOKEN_VARIABLE};
use crate::types::BadInput;

/// In bytes. A larger one is answered with an error.
pub const LARGEST_MESSAGE: usize = 1 << 20;
/// A message that is larger still is not read to its end, which costs its sender the connection.
pub const LARGEST_READ: usize = 128 << 20;

pub fn too_large() -> String {
    format!("The message is over {} MiB, and was ignored. Send a smaller one.", LARGEST_MESSAGE >> 20)
}

pub struct HttpListener {
    listener: TcpListener,
    pub address: SocketAddr,
    rules: AccessRules,
}

impl HttpListener {
    /// With a token, every request must show it.
    pub async fn bind(address: SocketAddr, token: Option<String>) -> Result<Self, BadInput> {
        let is_local = address.ip().is_loopback();
        if !is_local && token.is_none() {
            return Err(BadInput::new(format!(
                "{} is not this machine's loopback, so anyone who reaches it could drive the browser. Set the \
                 variable {TOKEN_VARIABLE} to a token that clients must send",
                address.ip()
            )));
        }
        let failed =
            |error| BadInput::new(format!("cannot listen on {address}: {error}. Give another --port"));
        let listener = TcpListener::bind(address).await.map_err(failed)?;
        Ok(Self {
            address: listener.local_addr().map_err(failed)?,
            listener,
            rules: AccessRules { is_local, token },
        })
    }

    /// Serves until the result is dropped. Requests under way are then still answered.
    pub fn serve(self, routes: Router) -> DropGuard {
        let rules = Arc::new(self.rules);
        let routes = routes.layer(middleware::from_fn(move |request: Request, next: Next| {
            let checked = rules.check(request.headers());
            async move {
                match checked {
                    Ok(()) => next.run(request).await,
                    Err(refusal) => refusal.into_response(),
                }
            }
        }));
        let stop = CancellationToken::new();
        let listener = self.listener.tap_io(|connection| drop(connection.set_nodelay(true)));
        tokio::spawn(
            axum::serve(listener, routes)
                .with_graceful_shutdown(stop.clone().cancelled_owned())
                .into_future(),
        );
        stop.drop_guard()
    }
}
