//! `webforge demo`: eval, judge and report on the bundled tasks, with no set-up.

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::anyhow;
use tempfile::TempDir;

use super::flags::SelectionFlags;
use super::logging::presentable;
use super::{Exit, eval, judge, print, report};
use crate::config::{self, AgentType, Config, ConfigSources, LlmSection};
use crate::dataset;
use crate::eval::EvalRequest;
use crate::jobs::Signals;
use crate::types::BadInput;

const OUTPUT_DIR: &str = "demo-output";
/// The oracle mostly waits for pages, and no provider limits it.
const ORACLE_WORKERS: &str = "pipeline.max_workers=4";

/// Run, judge and report nine bundled tasks. It needs no files and no key
#[derive(clap::Args)]
#[command(after_help = "Examples:
  webforge demo
  webforge demo --config config.yaml")]
pub struct DemoArgs {
    /// Run this file's model. Without one, the oracle follows each task's solution
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Override a setting, as in browser.headless=false; repeatable
    #[arg(long = "set", value_name = "SECTION.KEY=VALUE")]
    overrides: Vec<String>,
    /// Where the run is stored [default: demo-output, or with a model demo-output-<model>]
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
    /// How many attempts run at once, in place of pipeline.max_workers
    #[arg(long, value_name = "N")]
    workers: Option<NonZeroU32>,
    #[command(flatten)]
    selection: SelectionFlags,
}

pub async fn run(args: DemoArgs) -> anyhow::Result<Exit> {
    let signals = Signals::listen()?;
    let config = args.load_config()?;
    let output_dir = args.output_dir.unwrap_or_else(|| default_output_dir(&config));
    let bundled = unpack_tasks()?;
    let task_file = bundled.path().join("tasks.jsonl");
    let selection = args.selection.selection();

    let request = EvalRequest {
        config: config.clone(),
        tasks: selection.apply(dataset::read_tasks(&task_file)?)?,
        task_file: Some(task_file),
        website_dir: Some(bundled.path().join("websites")),
        output_dir: output_dir.clone(),
        ..EvalRequest::default()
    };
    let summary = crate::eval::run(request, &signals).await?;
    let was_stopped = summary.stop_reason.is_some();
    let evaluated = eval::conclude(summary)?;
    if was_stopped && evaluated != Exit::Done {
        return Ok(evaluated);
    }
    print::line("")?;
    let judged = judge::judge_folder(&config, &output_dir, selection).await?;
    if matches!(judged, Exit::Interrupted | Exit::Terminated) {
        return Ok(judged);
    }
    if config.agent.kind == AgentType::Oracle {
        print::line(
            "\nNo model took part: the oracle followed each task's written solution in real Chromium.\n\
             To try a model: webforge init, fill in config.yaml, then webforge demo --config config.yaml",
        )?;
    }
    let (tables, viewer) = (judge::report_command(&output_dir), report::write_viewer(&output_dir)?);
    print::line(presentable(&format!("\nFor the tables: {tables}\nViewer: {}", viewer.display())))?;
    Ok(judged)
}

impl DemoArgs {
    /// With no file, and no model or agent named by `--set`, it is the oracle's.
    fn load_config(&self) -> Result<Config, BadInput> {
        let names_agent = |setting: &String| {
            ["llm.", "agent.type", "agent.command"].iter().any(|key| setting.starts_with(key))
        };
        let is_oracle = self.config.is_none() && !self.overrides.iter().any(names_agent);
        let defaults =
            ["agent.type=oracle", ORACLE_WORKERS].into_iter().filter(|_| is_oracle).map(String::from);
        let workers = self.workers.map(|workers| format!("pipeline.max_workers={workers}"));
        let overrides = defaults.chain(self.overrides.clone()).chain(workers).collect();
        config::load(&ConfigSources { file: self.config.clone(), default_file: false, overrides })
    }
}

/// A temporary folder with the bundled `tasks.jsonl` and `websites`.
pub fn unpack_tasks() -> anyhow::Result<TempDir> {
    let unpack = || -> anyhow::Result<TempDir> {
        let folder = TempDir::with_prefix_in("webforge-demo-", config::temporary_folder())?;
        dataset::unpack_bundled(folder.path())?;
        Ok(folder)
    };
    unpack().map_err(|cause| anyhow!(config::unusable_temporary_folder(cause.root_cause())))
}

/// Each model has its own, since a folder holds one run.
fn default_output_dir(config: &Config) -> PathBuf {
    const LONGEST_NAME: usize = 100;
    let name = match (config.agent.kind, config.llm(LlmSection::Main)) {
        (AgentType::Oracle, _) => return OUTPUT_DIR.into(),
        (_, Ok(llm)) => llm.model.as_str(),
        (_, Err(_)) => "command",
    };
    let safe = |c: char| if c.is_ascii_alphanumeric() || "._".contains(c) { c } else { '-' };
    format!("{OUTPUT_DIR}-{}", name.chars().take(LONGEST_NAME).map(safe).collect::<String>()).into()
}
