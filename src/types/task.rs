use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;

use super::{Dimension, MASK, TaskCode, Viewport, plain_name};

/// A task's id as its file spells it. It may hold anything, so it is never used as a path or host name.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TaskId(String);

impl TaskId {
    pub fn new(id: impl Into<String>) -> Self {
        Self(id.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Whose task format a row is in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Benchmark {
    #[default]
    Webforge,
    Webvoyager,
    OnlineMind2web,
}

/// Where a saved sign-in is.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum StorageSource {
    File(PathBuf),
    Inline(Value),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub id: TaskId,
    #[serde(default)]
    pub benchmark: Benchmark,
    pub prompt: String,
    /// A path on the task's served site, or the absolute URL of a live one.
    pub url: String,
    /// A string, a number or an object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ground_truth: Option<Value>,
    /// The truth is only one of the answers that could be right, so no rule may reject another.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truth_is_example: bool,
    #[serde(default, skip_serializing_if = "TaskCode::is_empty")]
    pub code: TaskCode,
    /// The row's own. It is a secret, and so is never stored.
    #[serde(skip)]
    pub storage_state: Option<StorageSource>,
    /// Every other key of the row, known or not.
    #[serde(default)]
    pub metadata: Map<String, Value>,
}

impl Task {
    /// The key of the metadata that holds the prompt as the task file has it, where its dates were moved.
    pub const ORIGINAL_PROMPT: &str = "original_prompt";

    pub fn has_moved_dates(&self) -> bool {
        self.original_prompt() != self.prompt
    }

    pub fn original_prompt(&self) -> &str {
        self.metadata.get(Self::ORIGINAL_PROMPT).and_then(Value::as_str).unwrap_or(&self.prompt)
    }

    /// The start page of a task that runs on a site which we do not serve, or begins on an empty page.
    pub fn live_url(&self) -> Option<Url> {
        Url::parse(&self.url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https") || url.as_str() == "about:blank")
    }

    /// Whether its site is a folder of files, which we serve.
    pub fn has_static_site(&self) -> bool {
        self.live_url().is_none() && self.code.server.is_none()
    }

    /// The row's own step limit.
    pub fn max_steps(&self) -> Option<u32> {
        u32::deserialize(self.metadata.get("max_steps")?).ok().filter(|steps| *steps > 0)
    }

    /// The row's own viewport.
    pub fn viewport(&self) -> Option<Viewport> {
        let viewport =
            Viewport::deserialize(self.metadata.get("viewport").filter(|it| it.is_object())?).ok()?;
        let is_drawable = |side| (1..=Viewport::LONGEST_SIDE).contains(&side);
        (is_drawable(viewport.width) && is_drawable(viewport.height)).then_some(viewport)
    }

    /// Any key of the row as text, so that `2` and `"2"` are alike. `a.b` reaches into a nested object.
    /// A key that the row lacks may be another spelling of one that it has, or name a dimension.
    pub fn field(&self, key: &str) -> Option<String> {
        let value = self.metadata.get(key).or_else(|| {
            let (outer, inner) = key.split_once('.')?;
            inner.split('.').try_fold(self.metadata.get(outer)?, |value, step| value.get(step))
        });
        let plain = plain_name(key);
        let alike =
            || self.metadata.iter().find(|(name, _)| plain_name(name) == plain).map(|(_, value)| value);
        match (value, plain.as_str()) {
            (Some(value), _) => as_field(value),
            (None, "id" | "taskid") => Some(self.id.to_string()),
            (None, "taskprompt" | "ques" | "confirmedtask") => Some(self.prompt.clone()),
            (None, "url" | "web" | "website") => Some(self.url.clone()),
            (None, "groundtruth" | "finalanswer") => self.truth_text(),
            (None, _) => {
                alike().and_then(as_field).or_else(|| Some(Dimension::named(key)?.of(self)?.to_string()))
            }
        }
    }

    pub fn truth_text(&self) -> Option<String> {
        self.ground_truth.as_ref().map(as_text)
    }

    pub fn is_operation_code(&self) -> bool {
        self.field("answer_type").is_some_and(|kind| kind == "operation_code")
    }

    /// Whether the site may give another right answer each time. Tables and locales spell yes in too many ways to
    /// list, so any value but a plain no counts.
    pub fn is_stochastic(&self) -> bool {
        const NO: [&str; 9] = ["", "false", "f", "no", "n", "0", "off", "none", "null"];
        self.field("is_stochastic").is_some_and(|value| !NO.contains(&plain_name(&value).as_str()))
    }

    /// Spacing is no difference, and neither is a masked secret or a prompt that was not recorded.
    pub fn prompts_differ(one: &str, other: &str) -> bool {
        let (one, other) = (Vec::from_iter(one.split_whitespace()), Vec::from_iter(other.split_whitespace()));
        let differ =
            |(one, other): (&&str, &&str)| one != other && !one.contains(MASK) && !other.contains(MASK);
        !one.is_empty()
            && !other.is_empty()
            && (one.len() != other.len() || one.iter().zip(&other).any(differ))
    }
}

fn as_field(value: &Value) -> Option<String> {
    (!value.is_null()).then(|| as_text(value))
}

/// A string without its quotes, and anything else as JSON.
pub fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// The host and any port, without the `www.` that a site may or may not have.
pub fn site_host(url: &Url) -> String {
    without_login(url).authority().trim_start_matches("www.").into()
}

pub fn without_login(url: &Url) -> Url {
    let mut url = url.clone();
    // These fail only for an address that can have neither.
    let _ = (url.set_username(""), url.set_password(None));
    url
}
