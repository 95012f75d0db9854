//! Flags that several subcommands share.

use std::path::PathBuf;

use crate::config::{self, Config, ConfigSources};
use crate::dataset::{Selection, TaskFilter};
use crate::types::BadInput;

#[derive(clap::Args, Debug, Clone, Default)]
#[command(next_help_heading = "Settings")]
pub struct ConfigFlags {
    /// The settings file [default: ./config.yaml, if there is one]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Override a setting, as in agent.max_steps=30; repeatable
    #[arg(long = "set", value_name = "SECTION.KEY=VALUE")]
    pub overrides: Vec<String>,
}

impl ConfigFlags {
    /// `shorthands` are the overrides that a subcommand's own flags stand for.
    pub fn load(&self, shorthands: impl IntoIterator<Item = String>) -> Result<Config, BadInput> {
        let overrides = self.overrides.iter().cloned().chain(shorthands).collect();
        config::load(&ConfigSources { file: self.config.clone(), default_file: true, overrides })
    }
}

#[derive(clap::Args, Debug, Clone, Default)]
#[command(next_help_heading = "Task selection")]
pub struct SelectionFlags {
    /// Only this task; repeatable
    #[arg(long = "task-id", value_name = "ID")]
    task_ids: Vec<String>,
    /// Only rows with this value, or with !=, <, <=, > or >= in place of =, as in 'level>=2'. Repeatable: a row
    /// must pass each, but only one = of a key
    #[arg(long = "filter", value_name = "KEY=VALUE")]
    filters: Vec<TaskFilter>,
    /// Only the first N of the selected tasks
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl SelectionFlags {
    pub fn selection(&self) -> Selection {
        Selection::new(self.task_ids.clone(), self.filters.clone(), self.limit)
    }
}

pub fn key_and_value(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.trim().into(), value.trim().into()))
}
