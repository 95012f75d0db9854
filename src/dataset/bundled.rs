//! The bundled tasks, embedded in the binary, and the scripts that their sites share.

use std::path::Path;

use anyhow::Context;
use include_dir::{Dir, include_dir};

static BUNDLED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/benchmark_data/demo");

/// Defines `operationCode(prefix, state)`, of which [`operation_code`](super::operation_code()) is the twin.
pub const OPERATION_CODE_SCRIPT: &str = include_str!("../../benchmark_data/demo/shared/operation-code.js");
/// Defines `drawChart(canvas, chart)`, whose data a solution's `read_chart` step reads.
pub const CHART_SCRIPT: &str = include_str!("../../benchmark_data/demo/shared/chart.js");
/// Banners, pop-ups and `Noise.delay()`, set by the attributes of its script tag.
pub const NOISE_SCRIPT: &str = include_str!("../../benchmark_data/demo/shared/noise.js");

/// Writes `tasks.jsonl`, `websites/` and `solutions/` into a folder.
pub fn unpack_bundled(folder: &Path) -> anyhow::Result<()> {
    std::fs::create_dir_all(folder)
        .and_then(|()| BUNDLED.extract(folder))
        .with_context(|| format!("cannot write the bundled tasks to {}", folder.display()))
}
