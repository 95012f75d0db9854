//! Answers one request for a site's file.

use std::path::Path;

use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use futures::StreamExt;
use tower::ServiceExt;
use tower_http::services::ServeFile;

use super::charset;
use super::folder::Found;

pub async fn with(found: Option<Found>, request: Request) -> Response {
    let (mut head, body) = request.into_parts();
    // An answer that comes before an upload has been read resets the connection.
    let mut upload = body.into_data_stream();
    while let Some(Ok(_)) = upload.next().await {}
    match head.method {
        Method::GET | Method::HEAD => {}
        // A static site has nothing to receive a form, and its author meant the visitor to land on the page.
        Method::POST => head.method = Method::GET,
        _ => return (StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "GET, HEAD, POST")]).into_response(),
    }
    match found {
        // Relative links in the page need the slash.
        Some(Found::Index(_)) if !head.uri.path().ends_with('/') => {
            let folder = head.uri.path().rsplit('/').next().unwrap_or_default();
            let query = head.uri.query().map(|query| format!("?{query}")).unwrap_or_default();
            Redirect::to(&format!("./{folder}/{query}")).into_response()
        }
        Some(Found::File(path) | Found::Index(path)) => {
            // Its dates are in whole seconds, and a site under construction changes faster.
            head.headers.remove(header::IF_MODIFIED_SINCE);
            file(&path, Request::from_parts(head, Body::empty())).await
        }
        None => not_found(),
    }
}

async fn file(path: &Path, request: Request) -> Response {
    let Ok(response) = ServeFile::new(path).oneshot(request).await;
    let mut response = response.map(Body::new);
    if response.status() == StatusCode::NOT_FOUND {
        return not_found();
    }
    let media_type = response.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    if let Some(media_type) = media_type.map(String::from)
        && charset::is_utf8_text(path, &media_type).await
        && let Ok(labelled) = HeaderValue::try_from(format!("{media_type}; charset=utf-8"))
    {
        response.headers_mut().insert(header::CONTENT_TYPE, labelled);
    }
    response
}

/// The same page for a file that is withheld as for one that is absent.
fn not_found() -> Response {
    (StatusCode::NOT_FOUND, Html(include_str!("not_found.html"))).into_response()
}
