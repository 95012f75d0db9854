//! Online-Mind2Web's rows. The benchmark has no ground truths.

use super::read::BenchmarkFormat;
use super::row::TaskRow;
use crate::types::{Benchmark, Task, TaskCode};

pub const FORMAT: BenchmarkFormat =
    BenchmarkFormat { prompt_key: "confirmed_task", url_key: "website", truth_keys: &["ground_truth"], read };

fn read(row: &mut TaskRow, code: TaskCode) -> Task {
    Task {
        id: row.id("task_id"),
        benchmark: Benchmark::OnlineMind2web,
        prompt: row.text(FORMAT.prompt_key),
        url: row.live_url(FORMAT.url_key),
        ground_truth: row.truth("ground_truth"),
        code,
        metadata: row.metadata(&["level", "reference_length"]),
        ..Task::default()
    }
}
