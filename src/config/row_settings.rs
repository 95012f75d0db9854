//! The settings that a task's row can give. A value that the user set wins over the row's, and the row's over any
//! default.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde_json::Value;

use super::values::instant;
use super::{BrowserSettings, Config};
use crate::types::{StorageSource, Task, Viewport};

/// Which of them the user set.
#[derive(Debug, Clone, Copy, Default)]
pub struct PinnedSettings {
    max_steps: bool,
    width: bool,
    height: bool,
    storage_state: bool,
    /// The run began before start times were taken from rows or told to agents.
    is_undated: bool,
}

impl PinnedSettings {
    /// Only the sign-in stays the user's to choose.
    pub(super) fn for_replay(self) -> Self {
        Self { storage_state: self.storage_state, ..Self::default() }
    }

    pub(super) fn of(given: &Value) -> Self {
        let is_set = |pointer| given.pointer(pointer).is_some_and(|value| !value.is_null());
        Self {
            max_steps: is_set("/agent/max_steps"),
            width: is_set("/browser/viewport/width"),
            height: is_set("/browser/viewport/height"),
            storage_state: is_set("/browser/storage_state"),
            is_undated: false,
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

    pub fn start_time_for(&self, task: &Task) -> Option<Timestamp> {
        self.browser.start_time.or_else(|| self.own_start_time(task))
    }

    /// The day that the task's pages begin on, if that is not left to the real clock.
    pub fn date_to_tell(&self, task: &Task) -> Option<Date> {
        self.start_time_for(task).filter(|_| !self.pinned.is_undated).map(|time| self.browser.day_of(time))
    }

    fn own_start_time(&self, task: &Task) -> Option<Timestamp> {
        let text = task.metadata.get("start_time").filter(|_| !self.pinned.is_undated)?.as_str()?;
        instant(text.trim(), &self.browser.zone())
    }

    /// The seed of a task's attempt `number`, from 1.
    pub fn seed_for(&self, number: u32) -> u64 {
        u64::from(self.pipeline.seed) + u64::from(number) - 1
    }

    /// For a run that began when rows could give no settings.
    pub fn ignore_row_settings(&mut self) {
        self.pinned =
            PinnedSettings { max_steps: true, width: true, height: true, storage_state: true, ..self.pinned };
    }

    /// For a run that began when rows could give no start time, and no agent was told the date.
    pub fn ignore_dates(&mut self) {
        self.pinned.is_undated = true;
    }

    /// The keys by which the user overrides a value that one of these rows gives.
    pub fn overridden_row_settings(&self, tasks: &[Task]) -> Vec<&'static str> {
        let steps =
            tasks.iter().any(|task| task.max_steps().is_some_and(|own| own != self.max_steps_for(task)));
        let viewport =
            tasks.iter().any(|task| task.viewport().is_some_and(|own| own != self.viewport_for(task)));
        let start_time = tasks
            .iter()
            .any(|task| self.own_start_time(task).is_some_and(|own| Some(own) != self.start_time_for(task)));
        let keys =
            [("agent.max_steps", steps), ("browser.viewport", viewport), ("browser.start_time", start_time)];
        keys.into_iter().filter_map(|(key, is_overridden)| is_overridden.then_some(key)).collect()
    }
}

impl BrowserSettings {
    /// As a page's calendar has it.
    pub fn day_of(&self, time: Timestamp) -> Date {
        self.zone().to_datetime(time).date()
    }

    /// Where the virtual clock starts by default. Pages then see the date that they would on the real clock.
    pub fn noon_today(&self) -> Timestamp {
        let now = Timestamp::now();
        self.zone().to_timestamp(self.day_of(now).at(12, 0, 0, 0)).unwrap_or(now)
    }

    fn zone(&self) -> TimeZone {
        TimeZone::get(&self.timezone).unwrap_or(TimeZone::UTC)
    }
}
