//! Flags that several subcommands share.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use url::Url;

use crate::config::{self, Config, ConfigSources};
use crate::dataset::{Selection, TaskFilter};
use crate::types::BadInput;

pub const OUTPUT_DIR: &str = "output";

/// Where a run's tasks come from, and where it goes.
#[derive(clap::Args)]
pub struct RunPaths {
    /// The tasks: WebForge's, WebVoyager's or Online-Mind2Web's, as JSON or CSV
    #[arg(long, value_name = "FILE")]
    pub task_file: PathBuf,
    /// Holds a folder for each task's site; tasks on live sites or with their own server need none
    #[arg(long, value_name = "DIR")]
    pub website_dir: Option<PathBuf>,
    /// Where the run is stored
    #[arg(long, value_name = "DIR", default_value = OUTPUT_DIR)]
    pub output_dir: PathBuf,
}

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
    /// Only N of the selected tasks, spread over levels and domains or sites, and the same each time
    #[arg(long, value_name = "N", conflicts_with = "limit")]
    sample: Option<NonZeroUsize>,
    /// Only the first N of the selected tasks
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl SelectionFlags {
    pub fn selection(&self) -> Selection {
        Selection {
            sample: self.sample,
            ..Selection::new(self.task_ids.clone(), self.filters.clone(), self.limit)
        }
    }
}

/// For work that waits on no model.
pub fn workers_or_cores(given: Option<NonZeroUsize>) -> usize {
    const MOST_DEFAULT_WORKERS: usize = 8;
    let cores = || std::thread::available_parallelism().map_or(1, |n| n.get().min(MOST_DEFAULT_WORKERS));
    given.map_or_else(cores, NonZeroUsize::get)
}

pub fn key_and_value(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.trim().into(), value.trim().into()))
}

/// As in a browser's address bar, the scheme may be left out.
pub fn web_address(text: &str) -> Result<Url, &'static str> {
    let text = text.trim();
    let is_local = ["localhost", "127.0.0.1", "[::1]"].iter().any(|host| text.starts_with(host));
    let scheme = if is_local { "http" } else { "https" };
    let url = if text.contains("://") { Url::parse(text) } else { Url::parse(&format!("{scheme}://{text}")) };
    url.ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or("give an http or https address")
}

#[cfg(test)]
mod tests {
    use super::web_address;

    #[test]
    fn a_start_url_is_read_as_an_address_bar_would() {
        let read = |text| web_address(text).map(String::from).ok();
        assert_eq!(read("example.com/a").as_deref(), Some("https://example.com/a"));
        assert_eq!(read("localhost:3000").as_deref(), Some("http://localhost:3000/"));
        assert_eq!(["file:///etc/hosts", "javascript:alert(1)", ""].map(read), [None, None, None]);
    }
}
