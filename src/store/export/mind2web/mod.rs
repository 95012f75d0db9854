//! A run in the forms that Online-Mind2Web's own scripts read: `<id>/result.json` and `<id>/trajectory/`.

mod first_form;
mod second_form;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Context;
use regex::Regex;
use serde_json::Value;

use super::{attempt_folder, check_is_folder, file_name, names, refuse};
use crate::files::read_json;
use crate::store::layout::RESULT;
use crate::store::read::entries;
use crate::store::sealed::has_seal_beside;
use crate::store::{Attempt, Run, check_replaceable, write_with_seal_beside};
use crate::types::{BadInput, pattern, some_of};

const TRAJECTORY: &str = "trajectory";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ExportForm {
    /// Lists of actions and thoughts
    OnlineMind2web,
    /// One entry a step, as the leaderboard takes it
    OnlineMind2webV2,
}

/// One attempt in either form.
struct Exported {
    result: Value,
    /// Each file of the trajectory, with the image of the trace that it is.
    screenshots: Vec<(String, String)>,
}

/// Writes every finished attempt to `out`, gives their number, and warns of what the scripts will lack.
///
/// `out` must be new, empty, or an earlier export of these attempts: the scripts score every folder in it.
pub fn export_online_mind2web(run: &Run, form: ExportForm, out: &Path) -> anyhow::Result<usize> {
    let (mut finished, mut unfinished) = (Vec::new(), Vec::new());
    let names = names(run);
    for (task, attempt) in run.attempts() {
        let dir = out.join(attempt_folder(&names, task, attempt));
        match attempt.result() {
            Some(result) => finished.push((dir, task, attempt, result)),
            None => unfinished.push(task.id.clone()),
        }
    }
    check_target(&run.root, out, &finished.iter().map(|(dir, ..)| dir).collect())?;
    let (mut unseen, mut written) = (Vec::new(), 0);
    for (dir, task, attempt, result) in &finished {
        let export = match form {
            ExportForm::OnlineMind2web => first_form::of,
            ExportForm::OnlineMind2webV2 => second_form::of,
        };
        let exported = export(task, attempt, result, &attempt.trace()?);
        if exported.screenshots.is_empty() {
            unseen.push(task.id.clone());
            // Each of its steps must name one.
            if form == ExportForm::OnlineMind2webV2 {
                continue;
            }
        }
        write_with_seal_beside(&dir.join(RESULT), &format!("{:#}\n", exported.result))?;
        write_trajectory(&dir.join(TRAJECTORY), attempt, &exported.screenshots)?;
        written += 1;
    }
    if !unfinished.is_empty() {
        tracing::warn!(
            "left out for want of a result, so the benchmark's scripts will not count them: {}",
            some_of(&unfinished)
        );
    }
    if !unseen.is_empty() {
        let fate = if written < finished.len() { "left out" } else { "exported" };
        tracing::warn!("{fate} with no screenshots (agent.save_trace keeps them): {}", some_of(&unseen));
    }
    Ok(written)
}

fn check_target(root: &Path, out: &Path, due: &HashSet<&PathBuf>) -> Result<(), BadInput> {
    check_is_folder(out, [root])?;
    let is_replaceable = |dir: &PathBuf| {
        let earlier = read_json::<Value>(&dir.join(RESULT)).ok().flatten();
        let is_marked = earlier.is_some_and(|earlier| earlier["exported_by"] == first_form::EXPORTED_BY);
        due.contains(dir) && (is_marked || has_seal_beside(&dir.join(RESULT)))
    };
    let present = entries(out).map_err(|error| refuse(format!("{error:#}")))?;
    match present.iter().find(|path| path.is_dir() && !is_replaceable(path)) {
        Some(other) => Err(refuse(format!("{} is no part of this export", other.display()))),
        None => due.iter().try_for_each(|dir| check_replaceable(&dir.join(RESULT), |_| true)),
    }
}

fn write_trajectory(dir: &Path, attempt: &Attempt, screenshots: &[(String, String)]) -> anyhow::Result<()> {
    let cannot_write = || format!("cannot write {}", dir.display());
    for path in entries(dir)?.iter().filter(|path| is_screenshot(path)) {
        fs::remove_file(path).with_context(cannot_write)?;
    }
    fs::create_dir_all(dir).with_context(cannot_write)?;
    for (file, image) in screenshots {
        fs::write(dir.join(file), attempt.image(image)?.bytes()).with_context(cannot_write)?;
    }
    Ok(())
}

/// Whether an earlier export, in either form, gave it its name.
fn is_screenshot(path: &Path) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(0\d{3}|\d+_screenshot)\.(jpg|png)$"));
    path.file_name().is_some_and(|name| NAME.is_match(&name.to_string_lossy()))
}
