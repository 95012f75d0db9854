//! The settings that a task's row can give. A value that the user set wins over the row's, and the row's over any
//! default.

use serde_json::Value;

use super::Config;
use crate::types::{StorageSource, Task, Viewport};

/// Which of them the user set.
#[derive(Debug, Clone, Copy, Default)]
pub struct PinnedSettings {
    max_steps: bool,
    width: bool,
    height: bool,
    storage_state: bool,
}

impl PinnedSettings {
    pub(super) fn of(given: &Value) -> Self {
        let is_set = |pointer| given.pointer(pointer).is_some_and(|value| !value.is_null());
        Self {
            max_steps: is_set("/agent/max_steps"),
            width: is_set("/browser/viewport/width"),
            height: is_set("/browser/viewport/height"),
            storage_state: is_set("/browser/storage_state"),
        }
    }
}

impl Config {
    pub fn max_steps_for(&self, task: &Task) -> u32 {
        task.max_steps().filter(|_| !self.pinned.max_steps).unwrap_or(self.agent.max_steps)
    }

    pub fn viewport_for(&self, task: &Task) -> Viewport {
        let ours = self.browser.viewport;
        let rows = task.viewport().unwrap_or(ours);
        Viewport {
            width: if self.pinned.width { ours.width } else { rows.width },
            height: if self.pinned.height { ours.height } else { rows.height },
        }
    }

    pub fn storage_state_for(&self, task: &Task) -> Option<StorageSource> {
        let rows = task.storage_state.clone().filter(|_| !self.pinned.storage_state);
        rows.or_else(|| self.browser.storage_state.clone().map(StorageSource::File))
    }

    /// The seed of a task's attempt `number`, from 1.
    pub fn seed_for(&self, number: u32) -> u64 {
        u64::from(self.pipeline.seed) + u64::from(number) - 1
    }

    /// For a run that began when rows could give no settings.
    pub fn ignore_row_settings(&mut self) {
        self.pinned = PinnedSettings { max_steps: true, width: true, height: true, storage_state: true };
    }

    /// The keys by which the user overrides a value that one of these rows gives.
    pub fn overridden_row_settings(&self, tasks: &[Task]) -> Vec<&'static str> {
        let steps =
            tasks.iter().any(|task| task.max_steps().is_some_and(|own| own != self.max_steps_for(task)));
        let viewport =
            tasks.iter().any(|task| task.viewport().is_some_and(|own| own != self.viewport_for(task)));
        steps.then_some("agent.max_steps").into_iter().chain(viewport.then_some("browser.viewport")).collect()
    }
}
