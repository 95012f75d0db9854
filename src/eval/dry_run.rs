//! `--dry-run`: the checks that precede the first model call, and nothing after them.

use std::collections::HashSet;
use std::path::Path;

use nix::unistd::{AccessFlags, access};

use super::{EvalRequest, start};
use crate::store;
use crate::types::{BadInput, Task, counted};

/// Says what the request would run, or fails as it would. It writes nothing.
///
/// A cluster's login node may lack the browser that its other nodes have, hence `starts_browser`.
pub async fn dry_run(mut request: EvalRequest, starts_browser: bool) -> anyhow::Result<String> {
    request.problems.gather(check_writable(&request.output_dir));
    let tasks = if starts_browser {
        let (tasks, _, env) = start::check_with_browser(&mut request).await?;
        env.close().await;
        tasks
    } else {
        let tasks = start::settle(&mut request);
        start::check(&request, &tasks).await?;
        tasks
    };
    let all = tasks.len() * request.config.pipeline.repeats as usize;
    Ok(format!(
        "The checks passed{}: {} of {} would run. No model was called, so its key and address are untried.",
        if starts_browser { "" } else { ", without the browser" },
        all.saturating_sub(completed(&request, &tasks)?),
        counted(all, "attempt"),
    ))
}

fn completed(request: &EvalRequest, tasks: &[Task]) -> Result<usize, BadInput> {
    let ids: HashSet<_> = tasks.iter().map(|task| &task.id).collect();
    let mut results = store::results(&request.output_dir, tasks)?;
    results.retain(|(task, result)| {
        ids.contains(&task.id) && result.attempt.unwrap_or(1) <= request.config.pipeline.repeats
    });
    Ok(results.len())
}

/// A real run finds this out by writing.
fn check_writable(output_dir: &Path) -> Result<(), BadInput> {
    let nearest = output_dir.ancestors().find(|dir| dir.symlink_metadata().is_ok()).unwrap_or(Path::new("."));
    // Only a folder has a `.` in it.
    access(&nearest.join("."), AccessFlags::W_OK | AccessFlags::X_OK).map_err(|error| {
        BadInput::new(format!(
            "cannot write to the output folder {}: {}. Give another --output-dir.",
            output_dir.display(),
            error.desc()
        ))
    })
}
