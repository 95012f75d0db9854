//! `webforge report`: tables, comparisons and the viewer.

use std::path::{Path, PathBuf};

use super::flags::SelectionFlags;
use super::{Exit, logging, print};
use crate::dataset::Selection;
use crate::report::{
    Excerpt, Gates, Report, ReportFormat, ReportOptions, SelectedRun, VIEWER_FILE, ViewerEdition,
};
use crate::scoring::ErrorPolicy;
use crate::store::{self, ExportForm, Run, SftOptions, SftSummary};
use crate::types::{BadInput, Method, counted, printable};

/// Make the tables of one run or several, compare the runs, and write the HTML viewer
#[derive(clap::Args)]
#[command(after_help = "Examples:
  webforge report output
  webforge report output-a output-b --by answer_type --format markdown
  webforge report their-output --task-file tasks.jsonl --published
  webforge report output --table accuracy --methods --format latex
  webforge report baseline candidate --fail-if-worse --min-accuracy 60
  webforge report output --export csv --out export
  webforge report output --export sft --out training-data")]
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
    /// Add a table by any key of the task rows, by finish_reason or by failure; repeatable
    #[arg(long, value_name = "KEY")]
    by: Vec<String>,
    /// Add the WebForge paper's figures
    #[arg(long)]
    published: bool,
    /// The seed on which seeded tasks were published, to measure contamination against fresh ones [default: 0]
    #[arg(long, value_name = "N")]
    published_seed: Option<u64>,
    /// How to print the tables
    #[arg(long, value_enum, default_value_t)]
    format: ReportFormat,
    /// Print only this table, such as accuracy, effort or failures. In LaTeX its label is tab:NAME
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// Print a paragraph on how each run was made, scored and corrected, and no table but that of --table
    #[arg(long)]
    methods: bool,
    #[command(flatten)]
    gates: GateFlags,
    #[command(flatten)]
    viewer: ViewerFlags,
    #[command(flatten)]
    export: ExportFlags,
    #[command(flatten)]
    selection: SelectionFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Continuous integration")]
struct GateFlags {
    /// Exit with 4 unless every run has at least this accuracy, whatever its unresolved attempts turn out to be
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    min_accuracy: Option<f64>,
    /// Exit with 4 if a run is worse than the first by the paired test, or cannot be compared with it
    #[arg(long)]
    fail_if_worse: bool,
}

/// A share that was taken for a percentage would let every run pass.
fn percentage(text: &str) -> Result<f64, String> {
    let number = text.trim().trim_end_matches('%').trim().parse::<f64>().ok();
    match number.filter(|percent| (0.0..=100.0).contains(percent)) {
        Some(small) if 0.0 < small && small < 1.0 && !text.contains('%') => {
            Err(format!("it is a percentage; write {:.0}, or {small}% if you mean that", 100.0 * small))
        }
        percent => percent.ok_or_else(|| "give a percentage from 0 to 100".into()),
    }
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
    /// Instead of reporting, write the run in a form that other programs read
    #[arg(long, value_enum, value_name = "FORM", requires = "out")]
    #[arg(conflicts_with_all = ["by", "published", "format", "html", "bundle", "table", "methods"])]
    #[arg(conflicts_with_all = ["min_accuracy", "fail_if_worse", "published_seed"])]
    export: Option<ExportChoice>,
    /// The folder to export to
    #[arg(long, value_name = "DIR", requires = "export")]
    out: Option<PathBuf>,
    /// With sft, also export the attempts that are wrong or have no verdict
    #[arg(long)]
    all_attempts: bool,
    /// With sft, write a row for each model call, to train on its last reply alone
    #[arg(long)]
    row_per_call: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum ExportChoice {
    /// attempts.csv and steps.csv, for data frames
    Csv,
    /// Online-Mind2Web's lists of actions and thoughts
    OnlineMind2web,
    /// One entry a step, as its leaderboard takes it
    OnlineMind2webV2,
    /// A trajectory for each attempt, in Harbor's format
    Atif,
    /// The correct attempts' conversations, for fine-tuning with TRL or LLaMA-Factory
    Sft,
}

pub async fn run(args: ReportArgs) -> anyhow::Result<Exit> {
    args.check_flags()?;
    let runs = args.open_runs()?;
    let pages = args.viewer.pages(&runs)?;
    let options = ReportOptions {
        method: args.method,
        errors: args.errors,
        by: args.by,
        published: args.published,
        published_seed: args.published_seed,
    };
    let report = Report::new(&runs, &options)?;
    if let ExportFlags { export: Some(choice), out: Some(out), all_attempts, row_per_call } = args.export {
        return export(&runs, &report, choice, SftOptions { all_attempts, row_per_call }, &out);
    }
    let is_for_a_file = args.format != ReportFormat::Table || args.methods;
    let selection =
        Vec::from_iter(args.selection.selection().flags().map(|(flag, value)| format!("--{flag} {value}")));
    let excerpt = Excerpt { table: args.table, methods: args.methods, selection: selection.join(" ") };
    print::line(report.render(args.format, &excerpt)?.trim_end())?;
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
        if is_for_a_file {
            logging::say(&format!("{what}: {}", written.display()));
        } else {
            print::line(format_args!("\n{what}: {}", written.display()))?;
        }
    }
    let GateFlags { min_accuracy, fail_if_worse } = args.gates;
    let failed = report.failed_gates(&Gates { min_accuracy, fail_if_worse });
    failed.iter().for_each(|cause| logging::say(&format!("Failed: {}", printable(cause))));
    Ok(if failed.is_empty() { Exit::Done } else { Exit::GateFailed })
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
    fn check_flags(&self) -> Result<(), BadInput> {
        let mut bad = BadInput::default();
        if self.gates.fail_if_worse && self.dirs.len() < 2 {
            bad.push("--fail-if-worse compares runs. Name the baseline, and then the run to test.");
        }
        if self.table.is_some() && self.format == ReportFormat::Json {
            bad.push("--table picks a table, and JSON has figures by name instead. Give another --format.");
        }
        if (self.export.all_attempts || self.export.row_per_call)
            && self.export.export != Some(ExportChoice::Sft)
        {
            bad.push("--all-attempts and --row-per-call shape a training set. Give --export sft.");
        }
        if self.methods && !self.format.has_prose() {
            bad.push("--methods prints a paragraph. Give --format table, markdown or latex.");
        }
        bad.into_result()
    }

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

fn export(
    runs: &[SelectedRun],
    report: &Report,
    choice: ExportChoice,
    sft: SftOptions,
    out: &Path,
) -> anyhow::Result<Exit> {
    let warn = |texts: &[String]| texts.iter().for_each(|text| tracing::warn!("{}", printable(text)));
    warn(&report.corrections());
    let exported = |what: String| print::line(format_args!("Exported {what} to {}.", out.display()));
    let attempts = runs.iter().map(|each| each.run.attempts().count()).sum();
    let only_run = || match runs {
        [SelectedRun { run, .. }] => {
            warn(&run.warnings);
            Ok(run)
        }
        _ => Err(BadInput::new("this --export takes one run. Export each to a folder of its own.")),
    };
    let written = match choice {
        ExportChoice::Csv => {
            warn(report.warnings());
            report.export_csv(out).map(|()| attempts)?
        }
        ExportChoice::OnlineMind2web => {
            store::export_online_mind2web(only_run()?, ExportForm::OnlineMind2web, out)?
        }
        ExportChoice::OnlineMind2webV2 => {
            store::export_online_mind2web(only_run()?, ExportForm::OnlineMind2webV2, out)?
        }
        ExportChoice::Atif => {
            only_run()?;
            report.export_atif(out)?
        }
        ExportChoice::Sft => {
            runs.iter().for_each(|each| warn(&each.run.warnings));
            let SftSummary { rows, attempts } = report.export_sft(sft, out)?;
            exported(format!("{} from {}", counted(rows, "conversation"), counted(attempts, "attempt")))?;
            return Ok(Exit::Done);
        }
    };
    exported(counted(written, "attempt"))?;
    // Whoever reads the export would score the rest as if it were the whole.
    Ok(if written == attempts { Exit::Done } else { Exit::Incomplete })
}
