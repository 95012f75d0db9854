//! What tasks on live sites need before a run begins: dates that can be booked, sign-ins, and a browser that fits.

use std::collections::HashSet;

use super::EvalRequest;
use crate::config::StorageState;
use crate::dataset;
use crate::store;
use crate::types::{BadInput, Task, TaskId, some_of};

/// A task that the run has already keeps the prompt that it was given then.
pub fn move_booking_dates(request: &mut EvalRequest) {
    // Whoever gives `run` a prompt has just typed it.
    if request.task_file.is_some() {
        let recorded = || store::settled_tasks(&request.output_dir);
        dataset::move_booking_dates(&mut request.tasks, recorded, &request.config.browser);
        dataset::warn_of_passed_dates(&request.tasks, &request.config);
        dataset::warn_of_unread_start_times(&request.tasks, &request.config);
    }
}

pub fn check(request: &EvalRequest, tasks: &[Task]) -> Result<(), BadInput> {
    let (config, mut bad, mut seen) = (&request.config, BadInput::default(), HashSet::new());
    let sources = tasks.iter().filter_map(|task| config.storage_state_for(task));
    for source in sources.filter(|source| seen.insert(source.clone())) {
        let Some(state) = bad.gather(StorageState::read(&source)) else { continue };
        let lapsed = state.lapsed_credentials().join(", ");
        if !lapsed.is_empty() {
            tracing::warn!(
                "these cookies of the storage state have expired, so the agent may be signed out: {lapsed}"
            );
        }
    }
    if config.browser.cdp_url.is_some() {
        let served = tasks.iter().filter(|task| task.live_url().is_none()).map(|task| task.id.clone());
        let served: Vec<TaskId> = served.collect();
        if !served.is_empty() {
            bad.push(format!(
                "browser.cdp_url is for live tasks, but webforge serves the sites of {}. Remove the setting, or \
                 select only live tasks",
                some_of(&served)
            ));
        }
        if config.agent.drives_own_browser() {
            bad.push("browser.cdp_url does not work with agent.type command, which needs a browser to itself. Remove it");
        }
    }
    bad.into_result()
}
