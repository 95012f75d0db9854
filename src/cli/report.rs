//! `webforge report`: tables, comparisons and the viewer.

use std::path::{Path, PathBuf};

use super::flags::SelectionFlags;
use super::{Exit, logging, print};
use crate::dataset::Selection;
use crate::report::{Report, ReportFormat, ReportOptions, SelectedRun, VIEWER_FILE, ViewerEdition};
use crate::scoring::ErrorPolicy;
use crate::store::{self, ExportForm, Run};
use crate::types::{BadInput, Method, counted, printable};

/// Make the tables of one run or several, compare the runs, and write the HTML viewer
#[derive(clap::Args)]
#[command(after_help = "Examples:
  webforge report output
  webforge report output-a output-b --by answer_type --format markdown
  webforge report their-output --task-file tasks.jsonl --published
  webforge report output --export online-mind2web-v2 --out export")]
pub struct ReportArgs {
    /// Output folders: ours, the Python harness's, or WebVoyager's
    #[arg(value_name = "DIR", default_value = "output")]
    dirs: Vec<PathBuf>,
    /// The task list and metadata for another harness's run; corrected ground truths for ours
    #[arg(long, value_name = "FILE")]
    task_file: Option<PathBuf>,
    /// WebVoyager's reference_answer.json, to use as ground truths
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,
    /// Count only this method's verdicts [default: the run's own scoring]
    #[arg(long, value_enum)]
    method: Option<Method>,
    /// What an attempt counts as that ended in an infrastructure error
    #[arg(long, value_enum, default_value_t)]
    errors: ErrorPolicy,
    /// Add a table by any key of the task rows, or by finish_reason; repeatable
    #[arg(long, value_name = "KEY")]
    by: Vec<String>,
    /// Add the WebForge paper's figures
    #[arg(long)]
    published: bool,
    /// How to print the tables
    #[arg(long, value_enum, default_value_t)]
    format: ReportFormat,
    #[command(flatten)]
    viewer: ViewerFlags,
    #[command(flatten)]
    export: ExportFlags,
    #[command(flatten)]
    selection: SelectionFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Viewer")]
struct ViewerFlags {
    /// Where to write the viewer [default: report.html in the first DIR]
    #[arg(long, value_name = "PATH")]
    html: Option<PathBuf>,
    /// Also write a copy to share, with the screenshots, to this folder
    #[arg(long, value_name = "DIR")]
    bundle: Option<PathBuf>,
    /// Put the ground truths and the judges' reasons into that copy too
    #[arg(long, requires = "bundle")]
    with_truths: bool,
    /// Write no viewer but that of --bundle
    #[arg(long, conflicts_with = "html")]
    no_html: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Export")]
struct ExportFlags {
    /// Instead of reporting, write the run in the form that a benchmark's own scripts read
    #[arg(long, value_enum, value_name = "FORM", requires = "out")]
    #[arg(conflicts_with_all = ["by", "published", "format", "html", "bundle"])]
    export: Option<ExportForm>,
    /// The folder to export to
    #[arg(long, value_name = "DIR", requires = "export")]
    out: Option<PathBuf>,
}

pub async fn run(args: ReportArgs) -> anyhow::Result<Exit> {
    let runs = args.open_runs()?;
    if let ExportFlags { export: Some(form), out: Some(out) } = &args.export {
        return export(&runs, *form, out);
    }
    let pages = args.viewer.pages(&runs)?;
    let options =
        ReportOptions { method: args.method, errors: args.errors, by: args.by, published: args.published };
    let report = Report::new(&runs, &options)?;
    print::line(report.render(args.format)?.trim_end())?;
    // Every format holds the warnings, but the others are for a program, which may ignore them.
    if args.format != ReportFormat::Table {
        report.warnings().iter().for_each(|warning| tracing::warn!("{}", printable(warning)));
    }
    for (path, edition) in pages {
        const REMEDY: &str =
            "the viewer was not written (--html PATH puts it elsewhere, and --no-html leaves it out)";
        let (written, what) = match (report.write_viewer(&path, edition), edition) {
            (Ok(written), ViewerEdition::Local) => (written, "Viewer"),
            // The run may be read-only, and the copy is what was asked for.
            (Err(error), ViewerEdition::Local)
                if args.viewer.bundle.is_some() && args.viewer.html.is_none() =>
            {
                tracing::warn!("the run's own viewer was not written: {error:#}");
                continue;
            }
            (Err(error), ViewerEdition::Local) => return Err(error.context(REMEDY)),
            (written, ViewerEdition::Bundle { .. }) => (written?, "Copy to share"),
        };
        // In the other formats, standard output is a file for a program.
        if args.format == ReportFormat::Table {
            print::line(format_args!("\n{what}: {}", written.display()))?;
        } else {
            logging::say(&format!("{what}: {}", written.display()));
        }
    }
    Ok(Exit::Done)
}

/// Writes the viewer of a whole run into its folder, and gives its path.
pub fn write_viewer(output_dir: &Path) -> anyhow::Result<PathBuf> {
    let (run, all_tasks) = Run::open(output_dir, None, None, &Selection::default())?;
    let runs = [SelectedRun { run, all_tasks }];
    Report::new(&runs, &ReportOptions::default())?
        .write_viewer(&output_dir.join(VIEWER_FILE), ViewerEdition::Local)
}

impl ViewerFlags {
    fn pages(&self, runs: &[SelectedRun]) -> Result<Vec<(PathBuf, ViewerEdition)>, BadInput> {
        let mut bad = BadInput::default();
        let is_folder = |path: &Path| path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/");
        let linked = match &self.html {
            Some(path) if is_folder(path) => Some(path.join(VIEWER_FILE)),
            Some(path) => Some(path.clone()),
            None => runs.first().filter(|_| !self.no_html).map(|first| first.run.root.join(VIEWER_FILE)),
        };
        // A browser goes by the ending, and no result has it.
        let is_page =
            |path: &Path| path.extension().is_some_and(|ending| ending == "html" || ending == "htm");
        if let Some(path) = linked.as_ref().filter(|path| !is_page(path)) {
            bad.push(format!("--html is {}. Name a file that ends in .html.", path.display()));
        }
        if let Some(dir) = self.bundle.as_ref().filter(|dir| dir.exists() && !dir.is_dir()) {
            bad.push(format!("--bundle is {}, which is a file. Name a folder.", dir.display()));
        }
        let copied = self
            .bundle
            .iter()
            .map(|dir| (dir.join(VIEWER_FILE), ViewerEdition::Bundle { with_truths: self.with_truths }));
        bad.into_result()
            .map(|()| linked.map(|path| (path, ViewerEdition::Local)).into_iter().chain(copied).collect())
    }
}

impl ReportArgs {
    fn open_runs(&self) -> Result<Vec<SelectedRun>, BadInput> {
        let selection = self.selection.selection();
        let (mut runs, mut bad) = (Vec::new(), BadInput::default());
        for dir in &self.dirs {
            match Run::open(dir, self.task_file.as_deref(), self.answers.as_deref(), &selection) {
                Ok((run, all_tasks)) => runs.push(SelectedRun { run, all_tasks }),
                Err(BadInput { problems }) if self.dirs.len() > 1 => {
                    problems.iter().for_each(|problem| bad.push(format!("{}: {problem}", dir.display())));
                }
                Err(only) => return Err(only),
            }
        }
        bad.into_result().map(|()| runs)
    }
}

fn export(runs: &[SelectedRun], form: ExportForm, out: &Path) -> anyhow::Result<Exit> {
    let [SelectedRun { run, .. }] = runs else {
        return Err(BadInput::new("--export takes one run. Export each to a folder of its own.").into());
    };
    run.warnings.iter().for_each(|warning| tracing::warn!("{}", printable(warning)));
    let written = store::export_online_mind2web(run, form, out)?;
    print::line(format_args!("Exported {} to {}.", counted(written, "attempt"), out.display()))?;
    // The benchmark's scripts would score the rest as if it were the whole.
    Ok(if written == run.attempts().count() { Exit::Done } else { Exit::Incomplete })
}
