//! MCP over HTTP: telling clients apart, and answering what is no message.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::http::header::{ACCEPT, COOKIE, SET_COOKIE};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, any};
use futures::StreamExt;
use rmcp::model::{ClientJsonRpcMessage, ErrorCode};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;
use serde_json::{Value, json};
use uuid::Uuid;

use super::{LARGEST_MESSAGE, LARGEST_READ, McpServer, too_large};

const SESSION_HEADER: &str = "mcp-session-id";
const COOKIE_PREFIX: &str = "webforge_client=";
const BODY_DEADLINE: Duration = Duration::from_secs(60);

impl McpServer {
    pub fn route(self) -> MethodRouter {
        // Replies are plain JSON, since clients cap the size of an event below that of some screenshots. `access`
        // checks the host, for every route alike.
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .disable_allowed_hosts();
        let episodes = Arc::clone(&self.episodes);
        let sessions = Arc::new(NeverSessionManager::default());
        let service = StreamableHttpService::new(move || Ok(self.clone()), sessions, config);
        any(move |request: Request| async move {
            let (mut head, body) = request.into_parts();
            let name = client_name(&head.headers);
            if head.method == Method::DELETE {
                name.into_iter().for_each(|name| episodes.leave(name));
                return StatusCode::OK.into_response();
            }
            let is_named = name.is_some();
            let body = if head.method == Method::POST { read_message(body).await } else { Ok(Vec::new()) };
            let body = match body {
                Ok(body) => Body::from(body),
                Err(refusal) => return refusal.into_response(),
            };
            // We send no events, so a client need not offer to take them.
            head.headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
            let mut response = service.handle(Request::from_parts(head, body)).await.map(Body::new);
            if !is_named {
                offer_name(response.headers_mut());
            }
            response
        })
    }
}

/// The protocol has had no sessions since 2026-07-28, so a name is offered as a cookie too.
fn offer_name(headers: &mut HeaderMap) {
    let name = Uuid::new_v4().simple().to_string();
    headers
        .extend(HeaderValue::try_from(format!("{COOKIE_PREFIX}{name}")).map(|cookie| (SET_COOKIE, cookie)));
    headers.extend(
        HeaderValue::try_from(name).map(|name| (axum::http::HeaderName::from_static(SESSION_HEADER), name)),
    );
}

pub(super) fn client_name(headers: &HeaderMap) -> Option<&str> {
    let text = |name: &str| headers.get(name)?.to_str().ok();
    let cookie = || text(COOKIE.as_str())?.split(';').find_map(|it| it.trim().strip_prefix(COOKIE_PREFIX));
    text(SESSION_HEADER).or_else(cookie)
}

/// A JSON-RPC error, for a body that never reaches the protocol.
struct BadMessage {
    status: StatusCode,
    code: ErrorCode,
    message: String,
    id: Value,
}

impl IntoResponse for BadMessage {
    fn into_response(self) -> Response {
        let error = json!({"code": self.code, "message": self.message});
        (self.status, axum::Json(json!({"jsonrpc": "2.0", "id": self.id, "error": error}))).into_response()
    }
}

async fn read_message(body: Body) -> Result<Vec<u8>, BadMessage> {
    let bad = |status, code, message: String| BadMessage { status, code, message, id: Value::Null };
    let (mut chunks, mut bytes, mut length) = (body.into_data_stream(), Vec::new(), 0);
    // One that is too large is read on, since a client that is still sending would never see our answer.
    let reading = async {
        while let Some(Ok(chunk)) = chunks.next().await.filter(|_| length <= LARGEST_READ) {
            length += chunk.len();
            bytes.extend(chunk.iter().take(if length <= LARGEST_MESSAGE { chunk.len() } else { 0 }));
        }
    };
    let _ = tokio::time::timeout(BODY_DEADLINE, reading).await;
    if length > LARGEST_MESSAGE {
        return Err(bad(StatusCode::PAYLOAD_TOO_LARGE, ErrorCode::INVALID_REQUEST, too_large()));
    }
    let json: Value = serde_json::from_slice(&bytes).map_err(|error| {
        bad(StatusCode::BAD_REQUEST, ErrorCode::PARSE_ERROR, format!("The message is not JSON: {error}"))
    })?;
    match ClientJsonRpcMessage::deserialize(&json) {
        Ok(_) => Ok(bytes),
        // With status 200, by which OpenEnv's validator knows an MCP endpoint.
        Err(_) => Err(BadMessage {
            id: json["id"].clone(),
            ..bad(
                StatusCode::OK,
                ErrorCode::INVALID_REQUEST,
                "The message is no JSON-RPC request of MCP.".into(),
            )
        }),
    }
}
