//! Trajectories in Harbor's Agent Trajectory Interchange Format: `<id>/trajectory.json` and `<id>/images/`.

mod steps;

use std::collections::HashSet;
use std::path::Path;

use serde_json::{Value, json};

use super::image_folder::ImageFolder;
use super::{JudgedAttempt, attempt_folder, check_is_folder, declaration, names, refuse, without_nulls};
use crate::store::read::entries;
use crate::store::sealed::has_seal_beside;
use crate::store::{Run, check_replaceable, write_with_seal_beside};
use crate::types::{AGENT_ROLE, BadInput, Usage, some_of};

const SCHEMA_VERSION: &str = "ATIF-v1.8";
const FILE: &str = "trajectory.json";

/// Writes a trajectory for each of these attempts of `run`.
pub fn export_atif(run: &Run, attempts: &[JudgedAttempt<'_>], out: &Path) -> anyhow::Result<()> {
    let names = names(run);
    let folders = Vec::from_iter(attempts.iter().map(|each| attempt_folder(&names, each.task, each.attempt)));
    check_target(run, &folders, out)?;

    let mut untraced = Vec::new();
    for (judged, folder) in attempts.iter().zip(&folders) {
        let (dir, events) = (out.join(folder), judged.attempt.trace()?);
        untraced.extend(events.is_empty().then(|| judged.task.id.clone()));
        let mut images = ImageFolder::inside(&dir);
        let steps = steps::of(judged, &events, &mut images)?;
        let trajectory = json!({
            "schema_version": SCHEMA_VERSION,
            "session_id": format!("{}/{folder}", judged.run_name),
            "agent": agent(run, judged)?,
            "final_metrics": final_metrics(judged, steps.len()),
            "extra": outcome(judged),
            "steps": steps,
        });
        write_with_seal_beside(&dir.join(FILE), &format!("{trajectory:#}\n"))?;
        images.remove_unused()?;
    }
    if !untraced.is_empty() {
        tracing::warn!("with no trace, these have only the agent's notes and answer: {}", some_of(&untraced));
    }
    Ok(())
}

fn check_target(run: &Run, folders: &[String], out: &Path) -> Result<(), BadInput> {
    check_is_folder(out, [run.root.as_path()])?;
    let due: HashSet<_> = folders.iter().map(|folder| out.join(folder)).collect();
    // One that an earlier export left would pass for a part of this one.
    let present = entries(out).map_err(|error| refuse(format!("{error:#}")))?;
    match present.iter().find(|dir| !due.contains(*dir) && has_seal_beside(&dir.join(FILE))) {
        Some(other) => Err(refuse(format!("{} is no part of this export", other.display()))),
        None => due.iter().try_for_each(|dir| check_replaceable(&dir.join(FILE), |_| false)),
    }
}

fn agent(run: &Run, judged: &JudgedAttempt<'_>) -> anyhow::Result<Value> {
    let release = judged.attempt.release();
    // The run's settings say nothing of an attempt that another harness left in its folder.
    let record = run.record.as_ref().filter(|_| release.is_some());
    let roles = &judged.result.usage_by_role;
    let model = roles.iter().find(|used| used.role == AGENT_ROLE).or(roles.first()).map(|used| &used.model);
    let exchanges = judged.attempt.exchanges()?;
    let tools = exchanges.iter().map(|exchange| &exchange.tools).find(|tools| !tools.is_empty());
    Ok(without_nulls(json!({
        "name": if release.is_some() { "webforge" } else { "unknown" },
        "version": release.unwrap_or("unknown"),
        "model_name": model,
        "tool_definitions": tools.map(|tools| Vec::from_iter(tools.iter().map(declaration))),
        "extra": {"type": record.and_then(|record| record.setting("agent", "type"))},
    })))
}

fn final_metrics(judged: &JudgedAttempt<'_>, steps: usize) -> Value {
    let mut totals = json!({"total_steps": steps});
    if let Some(Value::Object(used)) = judged.result.usage.and_then(metrics) {
        used.into_iter().for_each(|(key, value)| totals[format!("total_{key}")] = value);
    }
    totals
}

/// `None` unless every reply was counted, since a part would pass for the whole.
fn metrics(usage: Usage) -> Option<Value> {
    usage.is_counted().then(|| {
        without_nulls(json!({
            "prompt_tokens": usage.prompt_tokens,
            "completion_tokens": usage.completion_tokens,
            "cached_tokens": usage.cached_tokens,
            "cost_usd": usage.cost,
        }))
    })
}

/// Trajectories get shared, so it has neither the ground truth nor the judge's reason, which often quotes that.
fn outcome(judged: &JudgedAttempt<'_>) -> Value {
    let JudgedAttempt { task, attempt, result, .. } = judged;
    json!({
        "task_id": task.id,
        "attempt": attempt.number,
        "seed": result.seed,
        "answer": result.answer,
        "finish_reason": result.finish_reason,
        "elapsed_time_seconds": result.elapsed_time_seconds,
        "verdict": judged.status,
        "reward": judged.reward(),
        "judge": judged.verdict.map(|verdict| json!({"method": verdict.method, "model": verdict.model})),
    })
}
