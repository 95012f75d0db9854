//! `--dry-run`: the checks that precede the first model call, and nothing after them.

use std::path::Path;

use nix::unistd::{AccessFlags, access};

use super::{EvalRequest, Scope, start};
use crate::agent;
use crate::store;
use crate::types::{BadInput, counted};

/// Says what the request would run, or fails as it would. It writes nothing.
///
/// A cluster's login node may lack the browser that its other nodes have, hence `starts_browser`.
pub async fn dry_run(mut request: EvalRequest, starts_browser: bool) -> anyhow::Result<String> {
    request.problems.gather(check_writable(&request.output_dir));
    let Scope { tasks, attempts } = if starts_browser {
        let prepared = start::prepare(&mut request, agent::build).await?;
        prepared.driver.env.close().await;
        prepared.scope
    } else {
        let scope = start::settle(&mut request);
        start::check(&request, &scope.tasks, agent::build).await?;
        scope
    };
    let due = attempts.iter().filter(|it| {
        it.supersedes.is_some() || !store::has_result(&request.output_dir, &tasks[it.task].id, it.number)
    });
    Ok(format!(
        "The checks passed{}: {} of {} would run. No model was called, so its key and address are untried.",
        if starts_browser { "" } else { ", without the browser" },
        due.count(),
        counted(attempts.len(), "attempt"),
    ))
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
