//! The way to a browser that someone else started, at `browser.cdp_url`.

use std::time::Duration;

use async_tungstenite::WebSocketStream;
use async_tungstenite::tokio::TokioAdapter;
use async_tungstenite::tungstenite::Message;
use async_tungstenite::tungstenite::handshake::client::generate_key;
use async_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use futures::StreamExt;
use reqwest::header::{CONNECTION, SEC_WEBSOCKET_KEY, SEC_WEBSOCKET_VERSION, UPGRADE};
use reqwest::{Response, StatusCode, Upgraded};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use crate::http::{self, root_cause};

/// A service may start the browser only once it is asked.
const CONNECT_PATIENCE: Duration = Duration::from_secs(60);
/// Load balancers close a connection that is silent while a model thinks.
const KEEP_ALIVE: Duration = Duration::from_secs(20);
const BUFFER: usize = 256 * 1024;

type Socket = WebSocketStream<TokioAdapter<Upgraded>>;

/// Dropping it closes the connection.
pub struct RemoteLink {
    _relaying: AbortOnDropHandle<()>,
}

/// Gives a stream that reads and writes as Chromium's pipe does. No error quotes the address, which may hold a key.
pub async fn connect(address: &Url) -> Result<(RemoteLink, DuplexStream), String> {
    let connecting = async {
        let is_socket = address.scheme().starts_with("ws");
        open_socket(&if is_socket { address.clone() } else { socket_address(address).await? }).await
    };
    let socket =
        tokio::time::timeout(CONNECT_PATIENCE, connecting).await.map_err(|_| "it does not answer")??;
    let (ours, theirs) = tokio::io::duplex(BUFFER);
    Ok((RemoteLink { _relaying: AbortOnDropHandle::new(tokio::spawn(relay(socket, theirs))) }, ours))
}

async fn socket_address(address: &Url) -> Result<Url, String> {
    let mut version = address.clone();
    version.set_path(&format!("{}/json/version", address.path().trim_end_matches('/')));
    let client = http::client_for(&version).map_err(root_cause)?;
    let answer = expect(StatusCode::OK, client.get(version).send().await)?.json::<Value>().await.ok();
    let named = answer.and_then(|answer| Url::parse(answer["webSocketDebuggerUrl"].as_str()?).ok());
    let mut named = named.ok_or("it is no DevTools endpoint")?;
    // The key that opened the one opens the other.
    if named.host() == address.host() {
        named.set_query(named.clone().query().or(address.query()));
        let _ = (named.set_username(address.username()), named.set_password(address.password()));
    }
    Ok(named)
}

/// By way of our HTTP client, which knows this machine's proxies and certificates.
async fn open_socket(address: &Url) -> Result<Socket, String> {
    let url = Url::parse(&address.as_str().replacen("ws", "http", 1)).map_err(|error| error.to_string())?;
    let request = http::builder_for(&url).http1_only().build().map_err(root_cause)?.get(url);
    let request = request.header(CONNECTION, "Upgrade").header(UPGRADE, "websocket");
    let request = request.header(SEC_WEBSOCKET_VERSION, "13").header(SEC_WEBSOCKET_KEY, generate_key());
    let stream = expect(StatusCode::SWITCHING_PROTOCOLS, request.send().await)?.upgrade().await;
    // A screenshot is one message.
    let config = WebSocketConfig::default().max_frame_size(Some(256 << 20)).max_message_size(Some(256 << 20));
    let stream = TokioAdapter::new(stream.map_err(root_cause)?);
    Ok(WebSocketStream::from_raw_socket(stream, Role::Client, Some(config)).await)
}

fn expect(status: StatusCode, answer: reqwest::Result<Response>) -> Result<Response, String> {
    let answer = answer.map_err(root_cause)?;
    match answer.status() {
        given if given == status => Ok(answer),
        other => Err(format!("it answers with HTTP status {}", other.as_u16())),
    }
}

/// In the pipe, a zero byte ends each message.
async fn relay(socket: Socket, pipe: DuplexStream) {
    let ((mut to_browser, mut from_browser), (commands, mut replies)) =
        (socket.split(), tokio::io::split(pipe));
    let sending = async {
        let mut commands = BufReader::new(commands).split(0);
        loop {
            let message = match tokio::time::timeout(KEEP_ALIVE, commands.next_segment()).await {
                Ok(command) => Message::text(String::from_utf8(command.ok()??).ok()?),
                Err(_) => Message::Ping(Default::default()),
            };
            to_browser.send(message).await.ok()?;
        }
    };
    let receiving = async {
        loop {
            let message = from_browser.next().await?.ok()?;
            if message.is_text() || message.is_binary() {
                replies.write_all(&message.into_data()).await.ok()?;
                replies.write_u8(0).await.ok()?;
            }
        }
    };
    let _: Option<()> = tokio::select! { ended = sending => ended, ended = receiving => ended };
}
