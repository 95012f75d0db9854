//! `webforge report`: tables, comparisons and the viewer.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::flags::SelectionFlags;
use super::{Exit, print};
use crate::judge::{Errors, Scoring};
use crate::report::{Format, Options, Report, Selected};
use crate::store::{self, Run};
use crate::types::{BadInput, Method, counted, printable};

/// Make the tables of one run or several, compare the runs, and write the HTML viewer
#[derive(clap::Args)]
#[command(after_help = "Examples:
  webforge report output
  webforge report output-a output-b --by answer_type --format markdown
  webforge report their-output --task-file tasks.jsonl --published
  webforge report output --export online-mind2web --out export")]
pub struct Args {
    /// Output folders: ours, the Python harness's, or WebVoyager's
    #[arg(value_name = "DIR", default_value = "output")]
    dirs: Vec<PathBuf>,
    /// The task list and metadata for another harness's run; corrected ground truths for ours
    #[arg(long, value_name = "FILE")]
    task_file: Option<PathBuf>,
    /// WebVoyager's reference_answer.json, to use as ground truths
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,
    /// Count only this method's verdicts [default: each attempt's latest]
    #[arg(long, value_enum)]
    method: Option<Method>,
    /// What an attempt counts as that the provider, browser or site broke
    #[arg(long, value_enum, default_value_t)]
    errors: Errors,
    /// Add a table by any key of the task rows, or by finish_reason; repeatable
    #[arg(long, value_name = "KEY")]
    by: Vec<String>,
    /// Add the WebForge paper's figures
    #[arg(long)]
    published: bool,
    /// How to print the tables
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    export: ExportFlags,
    #[command(flatten)]
    selection: SelectionFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Export")]
struct ExportFlags {
    /// Instead of reporting, write the run in the form that a benchmark's own scripts read
    #[arg(long, value_enum, value_name = "FORM", requires = "out")]
    #[arg(conflicts_with_all = ["by", "published", "format"])]
    export: Option<Export>,
    /// The folder to export to
    #[arg(long, value_name = "DIR", requires = "export")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Export {
    OnlineMind2web,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    let runs = args.open_runs()?;
    if let ExportFlags { export: Some(Export::OnlineMind2web), out: Some(out) } = &args.export {
        return export(&runs, out);
    }
    let scoring = Scoring { method: args.method, errors: args.errors };
    let report = Report::new(&runs, &Options { scoring, by: args.by, published: args.published })?;
    print::line(report.render(args.format)?.trim_end())?;
    // Every format holds the warnings, but only the text on a terminal is sure to be read.
    if args.format != Format::Table || !io::stdout().is_terminal() {
        report.warnings().iter().for_each(|warning| tracing::warn!("{}", printable(warning)));
    }
    Ok(Exit::Done)
}

impl Args {
    fn open_runs(&self) -> Result<Vec<Selected>, BadInput> {
        let selection = self.selection.selection();
        let (mut runs, mut bad) = (Vec::new(), BadInput::default());
        for dir in &self.dirs {
            match Run::open(dir, self.task_file.as_deref(), self.answers.as_deref(), &selection) {
                Ok((run, all_tasks)) => runs.push(Selected { run, all_tasks }),
                Err(BadInput { problems }) if self.dirs.len() > 1 => {
                    problems.iter().for_each(|problem| bad.push(format!("{}: {problem}", dir.display())));
                }
                Err(only) => return Err(only),
            }
        }
        bad.into_result().map(|()| runs)
    }
}

fn export(runs: &[Selected], out: &Path) -> anyhow::Result<Exit> {
    let [Selected { run, .. }] = runs else {
        return Err(BadInput::new("--export takes one run. Export each to a folder of its own.").into());
    };
    run.warnings.iter().for_each(|warning| tracing::warn!("{}", printable(warning)));
    let written = store::export_online_mind2web(run, out)?;
    print::line(format_args!("Exported {} to {}.", counted(written, "attempt"), out.display()))?;
    Ok(Exit::Done)
}
