//! The list of tasks that `serve` shows on the bare host. During `eval` there is none for an agent to find.

use axum::body::Bytes;
use axum::http::header;
use axum::response::{Html, IntoResponse, Response};
use minijinja::Environment;
use minijinja::value::Serde;
use serde_json::{Value, json};
use url::Url;

use crate::types::{Domain, Task};

pub struct FrontPage {
    html: Bytes,
    json: Bytes,
}

impl FrontPage {
    pub fn new<'a>(tasks: impl Iterator<Item = (&'a Task, Url)>) -> anyhow::Result<Self> {
        let entries: Vec<_> = tasks.map(|(task, url)| entry(task, &url)).collect();
        let json = serde_json::to_vec_pretty(&entries)?;
        // The name's ending turns escaping on.
        let html = Environment::new().render_named_str(
            "front_page.html",
            include_str!("front_page.html"),
            Serde(json!({"tasks": entries})),
        )?;
        Ok(Self { html: html.into(), json: json.into() })
    }

    pub fn at(&self, url_path: &str) -> Option<Response> {
        match url_path {
            "/" | "/index.html" => Some(Html(self.html.clone()).into_response()),
            "/tasks.json" => {
                Some(([(header::CONTENT_TYPE, "application/json")], self.json.clone()).into_response())
            }
            _ => None,
        }
    }
}

/// Only these keys, since any other of the row might give the answer away.
fn entry(task: &Task, start_url: &Url) -> Value {
    let domain = task.field("domain_name").or_else(|| Some(Domain::of(task)?.name.into()));
    json!({
        "id": task.id,
        "task_prompt": task.prompt,
        "url": start_url.as_str(),
        "domain": domain.or_else(|| task.field("domain")).or_else(|| task.field("web_name")),
        "level": task.metadata.get("level"),
    })
}
