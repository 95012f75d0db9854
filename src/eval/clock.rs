//! What the virtual clock cannot be used with.

use crate::config::{Clock, Config};
use crate::types::{BadInput, Task, TaskId, some_of};

pub fn check(config: &Config, tasks: &[Task]) -> Result<(), BadInput> {
    let mut bad = BadInput::default();
    if config.browser.clock == Clock::Virtual {
        let live: Vec<TaskId> =
            tasks.iter().filter(|task| task.live_url().is_some()).map(|task| task.id.clone()).collect();
        if !live.is_empty() {
            bad.push(format!(
                "browser.clock virtual does not work on live sites, whose servers keep the real time: {}. Remove the \
                 setting, or select only tasks that webforge serves",
                some_of(&live)
            ));
        }
        if config.agent.drives_own_browser() {
            bad.push(
                "browser.clock virtual does not work with agent.type command: page time moves only inside webforge's \
                 own actions, and that agent takes none. Remove the setting, or set agent.interface to mcp",
            );
        }
    }
    bad.into_result()
}
