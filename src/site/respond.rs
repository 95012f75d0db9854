//! Answers one request for a site's file.

use std::io;
use std::path::Path;

use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use futures::{StreamExt, TryStreamExt};
use tower_http::services::ServeFile;

use super::charset;
use super::folder::ResolvedFile;
use super::serve_errors::ServedRequest;

pub async fn with(
    found: io::Result<Option<ResolvedFile>>,
    request: Request,
    served: ServedRequest,
) -> Response {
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
    let response = match found {
        // Relative links in the page need the slash.
        Ok(Some(ResolvedFile::Index(_))) if !head.uri.path().ends_with('/') => {
            let folder = head.uri.path().rsplit('/').next().unwrap_or_default();
            let query = head.uri.query().map(|query| format!("?{query}")).unwrap_or_default();
            Ok(Redirect::to(&format!("./{folder}/{query}")).into_response())
        }
        Ok(Some(ResolvedFile::File(path) | ResolvedFile::Index(path))) => {
            // Its dates are in whole seconds, and a site under construction changes faster.
            head.headers.remove(header::IF_MODIFIED_SINCE);
            file(&path, Request::from_parts(head, Body::empty()), served.clone()).await
        }
        Ok(None) => Ok(not_found()),
        Err(error) => Err(error),
    };
    response.unwrap_or_else(|error| {
        served.report(&error);
        StatusCode::INTERNAL_SERVER_ERROR.into_response()
    })
}

async fn file(path: &Path, request: Request, served: ServedRequest) -> io::Result<Response> {
    let (mut head, body) = ServeFile::new(path).try_call(request).await?.into_parts();
    let media_type = head.headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    if let Some(media_type) = media_type.map(String::from)
        && charset::is_utf8_text(path, &media_type).await?
        && let Ok(labelled) = HeaderValue::try_from(format!("{media_type}; charset=utf-8"))
    {
        head.headers.insert(header::CONTENT_TYPE, labelled);
    }
    let chunks = Body::new(body).into_data_stream().map_err(io::Error::other);
    Ok(Response::from_parts(head, Body::from_stream(chunks.inspect_err(move |error| served.report(error)))))
}

/// The same page for a file that is withheld as for one that is absent.
fn not_found() -> Response {
    (StatusCode::NOT_FOUND, Html(include_str!("not_found.html"))).into_response()
}
