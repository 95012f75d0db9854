//! What the results in a folder show of how they were made, held against what this command would measure.
//!
//! `run.json` has what holds for all tasks. Sites, scripts and solutions are recorded with each result instead, so that
//! one which has given no result yet can still be repaired. Other harnesses record nothing but their results.

use std::collections::{BTreeSet, HashMap};

use super::EvalRequest;
use super::sites::SiteVersions;
use crate::agent::Agent;
use crate::config::Config;
use crate::env::TaskCommands;
use crate::store::{self, AttemptResult};
use crate::types::{BadInput, Task, TaskId};

/// Refuses the request if its results would not be one measurement with those that are stored.
pub fn check(
    request: &EvalRequest,
    agent: &dyn Agent,
    sites: &SiteVersions,
    commands: Option<&TaskCommands>,
) -> Result<(), BadInput> {
    let rows: HashMap<&TaskId, &Task> = request.tasks.iter().map(|task| (&task.id, task)).collect();
    let mut differences = BTreeSet::new();
    for (task, result) in store::results(&request.output_dir, &request.tasks)? {
        let id = task.id.as_str();
        differences.extend(result.site.as_ref().and_then(|version| sites.difference(&task, version)));
        if result
            .solution_hash
            .as_ref()
            .zip(agent.solution_hash(&task.id))
            .is_some_and(|(was, is)| *was != is)
        {
            differences.insert(format!("the solution of task {id:?} has changed"));
        }
        let scripts = commands.and_then(|commands| commands.scripts_hash(&task));
        if result.scripts_hash.as_ref().zip(scripts).is_some_and(|(was, is)| *was != is) {
            differences.insert(format!("a script of the server or check of task {id:?} has changed"));
        }
        if result.is_imported() {
            differences.extend(imported_differences(request, &result, rows.get(&task.id).copied()));
        } else {
            differences.extend(row_setting_difference(&request.config, &task, &result));
        }
    }
    store::refuse(&request.output_dir, &Vec::from_iter(differences))
}

/// Setting a key to its default changes nothing in `run.json`, and yet overrides the rows.
fn row_setting_difference(config: &Config, task: &Task, result: &AttemptResult) -> Option<String> {
    let (id, steps) = (task.id.as_str(), config.max_steps_for(task));
    if task.max_steps().is_some() && result.max_steps != steps {
        return Some(format!("agent.max_steps was {} for task {id:?}, and is now {steps}", result.max_steps));
    }
    let (was, is) = (task.viewport().and(result.viewport)?, config.viewport_for(task));
    (was != is).then(|| {
        format!(
            "browser.viewport was {}x{} for task {id:?}, and is now {}x{}",
            was.width, was.height, is.width, is.height
        )
    })
}

fn imported_differences(request: &EvalRequest, result: &AttemptResult, row: Option<&Task>) -> Vec<String> {
    let mut differences = Vec::new();
    let given = &result.task_prompt;
    let limit = row.map_or(request.config.agent.max_steps, |row| request.config.max_steps_for(row));
    if let Some(row) = row
        && !given.is_empty()
        && !given.split_whitespace().eq(row.prompt.split_whitespace())
    {
        differences.push(format!("another harness ran task {:?} with another prompt", row.id.as_str()));
    }
    if result.max_steps > 0 && result.max_steps != limit {
        differences.push(format!(
            "agent.max_steps was {} for another harness, and is now {limit}",
            result.max_steps
        ));
    }
    differences
}
