//! WebForge's rows: tasks on sites that we serve.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

use super::read::BenchmarkFormat;
use super::row::{TaskRow, is_web_url};
use crate::types::{Benchmark, Task, TaskCode, plain_name};

pub const FORMAT: BenchmarkFormat =
    BenchmarkFormat { prompt_key: "task_prompt", url_key: "url", truth_keys: &["ground_truth"], read };

const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'/');

fn read(row: &mut TaskRow, code: TaskCode) -> Task {
    let id = row.id("id");
    let prompt = match code.setup {
        Some(_) => row.optional_text(FORMAT.prompt_key).unwrap_or_default(),
        None => row.text(FORMAT.prompt_key),
    };
    let url = match row.optional_text(FORMAT.url_key) {
        Some(url) => url.trim().to_owned(),
        None if code.server.is_some() => "/".into(),
        None => format!("/{}/index.html", utf8_percent_encode(id.as_str(), ESCAPED_IN_PATH)),
    };
    if (Url::parse(&url).is_ok() || url.starts_with("http") && url.contains("://")) && !is_web_url(&url) {
        row.problems
            .push(format!("`url` must be a path on the task's site, or an http or https URL, not {url:?}"));
    }
    let ground_truth = row.truth("ground_truth");
    let mut metadata = row.metadata(&["level", "domain", "domain_name", "answer_type", "is_stochastic"]);
    // The judge's rules hang on this value.
    if let Some(kind) = metadata.get_mut("answer_type")
        && kind.as_str().is_some_and(|kind| plain_name(kind) == "operationcode")
    {
        *kind = "operation_code".into();
    }
    Task { id, benchmark: Benchmark::Webforge, prompt, url, ground_truth, code, metadata, ..Task::default() }
}
