//! WebVoyager's rows, with those that it took from GAIA.

use super::read::BenchmarkFormat;
use super::row::TaskRow;
use crate::types::{Benchmark, Task, TaskCode};

pub const FORMAT: BenchmarkFormat = BenchmarkFormat {
    prompt_key: "ques",
    url_key: "web",
    truth_keys: &["ground_truth", "Final answer"],
    read,
};

fn read(row: &mut TaskRow, code: TaskCode) -> Task {
    Task {
        id: row.id("id"),
        benchmark: Benchmark::Webvoyager,
        prompt: row.text(FORMAT.prompt_key),
        url: row.live_url(FORMAT.url_key),
        ground_truth: row.truth("Final answer").or_else(|| row.truth("ground_truth")),
        code,
        metadata: row.metadata(&["web_name", "level"]),
        ..Task::default()
    }
}
