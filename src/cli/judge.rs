//! `webforge judge`: scores a run.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::flags::{ConfigFlags, SelectionFlags};
use super::logging::inert;
use super::{Exit, print};
use crate::config::{Config, LlmSection};
use crate::dataset::Selection;
use crate::jobs::{Signals, StopReason};
use crate::judge::{self, CorrectionRequest, JudgePass, JudgeSummary};
use crate::scoring::{ErrorPolicy, JudgeModel, Scorer};
use crate::store::{self, Run};
use crate::types::{BadInput, Method, MethodChoice, shell_word};

const MAX_CONCURRENT: NonZeroUsize = NonZeroUsize::new(10).unwrap();
const SCREENSHOTS: NonZeroUsize = NonZeroUsize::new(15).unwrap();

/// Score a run: ours, the Python harness's, or WebVoyager's
#[derive(clap::Args)]
#[command(after_help = "Examples:
  webforge judge --save-csv accuracy.csv
  webforge judge --output-dir their-output --task-file tasks.jsonl --method model
  webforge judge --labels labels.csv
  webforge judge --exclude 004771d2422a4915 --reason 'Its checkout page is broken'")]
pub struct JudgeArgs {
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    corrections: CorrectionFlags,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    config: ConfigFlags,
}

#[derive(clap::Args)]
struct Options {
    /// The run to score
    #[arg(long, value_name = "DIR", default_value = "output")]
    output_dir: PathBuf,
    /// The task list and metadata for another harness's run; corrected ground truths for ours
    #[arg(long, value_name = "FILE")]
    task_file: Option<PathBuf>,
    /// WebVoyager's reference_answer.json, to use as ground truths
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,
    /// How to judge
    #[arg(long, value_enum, default_value = "auto")]
    method: MethodChoice,
    /// What an attempt counts as that ended in an infrastructure error
    #[arg(long, value_enum, default_value_t)]
    errors: ErrorPolicy,
    /// Ask the model again, even where its verdict is stored
    #[arg(long)]
    force: bool,
    /// Write a row for every task to this file
    #[arg(long, value_name = "FILE")]
    save_csv: Option<PathBuf>,
    /// The most model calls at once
    #[arg(long, value_name = "N", default_value_t = MAX_CONCURRENT)]
    max_concurrent: NonZeroUsize,
    /// How many of an attempt's last screenshots the screenshots method shows
    #[arg(long, value_name = "K", default_value_t = SCREENSHOTS)]
    screenshots: NonZeroUsize,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Corrections, which every report discloses")]
struct CorrectionFlags {
    /// Your own verdicts, which outrank all others: a CSV of task_id, correct, and optionally attempt and note
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Leave this task out of every figure and of later evals; repeatable
    #[arg(long, value_name = "ID", requires = "reason")]
    exclude: Vec<String>,
    /// Why it is left out
    #[arg(long, value_name = "TEXT", requires = "exclude")]
    reason: Option<String>,
    /// Take an excluded task back; repeatable
    #[arg(long, value_name = "ID")]
    include: Vec<String>,
}

pub async fn run(args: JudgeArgs) -> anyhow::Result<Exit> {
    let selection = args.selection.selection();
    let CorrectionFlags { labels, exclude, reason, include } = args.corrections;
    let corrections = CorrectionRequest { labels, exclude, reason: reason.unwrap_or_default(), include };
    let (exit, method) = score(args.config.load([]), &args.options, &corrections, &selection).await?;
    print::line(format_args!(
        "For tables and the viewer: {}",
        args.options.report_command(method, &selection)
    ))?;
    Ok(exit)
}

/// Judges with every flag at its default, and prints the summary.
pub async fn judge_folder(config: &Config, output_dir: &Path, selection: Selection) -> anyhow::Result<Exit> {
    let options = Options {
        output_dir: output_dir.into(),
        task_file: None,
        answers: None,
        method: MethodChoice::Auto,
        errors: ErrorPolicy::default(),
        force: false,
        save_csv: None,
        max_concurrent: MAX_CONCURRENT,
        screenshots: SCREENSHOTS,
    };
    Ok(score(Ok(config.clone()), &options, &CorrectionRequest::default(), &selection).await?.0)
}

/// The judge that `judge` would start with, if the config has one. It calls no model.
pub fn configured_judge(config: &Config) -> Result<Option<JudgeModel>, BadInput> {
    let judge = || JudgeModel::new(config, MAX_CONCURRENT.get(), SCREENSHOTS.get());
    config.has_llm(LlmSection::Judge).then(judge).transpose()
}

pub fn report_command(output_dir: &Path) -> String {
    format!("webforge report {}", print::quoted_path(output_dir))
}

/// Also gives the `--method` that `report` needs to count what was shown.
async fn score(
    config: Result<Config, BadInput>,
    options: &Options,
    corrections: &CorrectionRequest,
    selection: &Selection,
) -> anyhow::Result<(Exit, Option<Method>)> {
    let signals = Signals::listen()?;
    let _lock = tokio::select! {
        lock = store::lock_for_judging(&options.output_dir) => lock,
        signal = signals.wait() => return Ok((signal.into(), None)),
    };
    let mut bad = BadInput::default();
    let judge = bad.gather(config.and_then(|config| options.judge(&config)));
    let Options { output_dir, task_file, answers, .. } = options;
    let open = |selection| Run::open(output_dir, task_file.as_deref(), answers.as_deref(), selection);
    bad.gather(options.check_csv_path());
    let whole = Selection::default();
    if bad.is_empty() && !corrections.is_empty() {
        corrections.store(open(&whole)?.0)?;
    }
    let loaded = bad.gather(open(selection));
    let (Some(judge), Some((mut run, all_tasks)), true) = (judge, loaded, bad.is_empty()) else {
        return Err(bad.into());
    };
    run.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));

    let scorer = Scorer { method: options.method, judge: judge.as_ref(), force: options.force };
    let pass = JudgePass { scorer, errors: options.errors };
    let outcome = pass.run(&mut run, &signals).await;

    let summary = JudgeSummary { run: &run, all_tasks, pass: &pass, outcome: &outcome };
    print::line(summary.to_string().trim_end())?;
    let exit = if summary.is_complete() { Exit::Done } else { Exit::Incomplete };
    crate::report::update_attempt_page(&run)?;
    if let Some(path) = &options.save_csv {
        save(path, &judge::to_csv(&run, &outcome.statuses)?)?;
    }
    match outcome.stop_reason {
        Some(StopReason::Fatal(error)) => {
            Err(error.context("judging stopped, and the verdicts so far are kept"))
        }
        Some(StopReason::Signal(signal)) => {
            tracing::warn!("interrupted; the verdicts so far are kept, and the same command resumes");
            Ok((signal.into(), outcome.report_method))
        }
        _ => {
            if judge.is_some_and(|judge| judge.has_given_up()) {
                tracing::warn!("the judge failed many times in a row, so no more calls were made");
            }
            Ok((exit, outcome.report_method))
        }
    }
}

impl Options {
    fn judge(&self, config: &Config) -> Result<Option<JudgeModel>, BadInput> {
        let is_used =
            self.method.only().map_or(config.has_llm(LlmSection::Judge), |method| method != Method::Rules);
        is_used
            .then(|| JudgeModel::new(config, self.max_concurrent.get(), self.screenshots.get()))
            .transpose()
    }

    /// With the flags that make `report` count what `judge` did.
    fn report_command(&self, method: Option<Method>, selection: &Selection) -> String {
        let mut flags: Vec<(&str, String)> = Vec::new();
        flags.extend(self.task_file.iter().map(|file| ("task-file", file.display().to_string())));
        flags.extend((self.errors == ErrorPolicy::Wrong).then(|| ("errors", "wrong".into())));
        flags.extend(method.map(|method| ("method", method.as_str().into())));
        flags.extend(selection.flags());
        let flags = flags.iter().map(|(flag, value)| format!(" --{flag} {}", shell_word(value)));
        report_command(&self.output_dir) + &flags.collect::<String>()
    }

    fn check_csv_path(&self) -> Result<(), BadInput> {
        let Some(path) = &self.save_csv else { return Ok(()) };
        if path.is_dir() {
            return Err(BadInput::new(format!("--save-csv: {} is a folder. Name a file.", path.display())));
        }
        if is_stream(path) {
            Ok(())
        } else {
            store::check_replaceable(&followed(path), judge::has_our_header)
        }
    }
}

/// A pipe or a terminal, or a name such as /dev/stdout for whatever the shell has opened.
fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file())
        || ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|name| path.starts_with(name))
}

/// A link stays, and what it leads to is replaced.
fn followed(path: &Path) -> PathBuf {
    path.canonicalize().ok().filter(|_| path.is_symlink()).unwrap_or_else(|| path.into())
}

fn save(path: &Path, csv: &str) -> anyhow::Result<()> {
    if is_stream(path) {
        std::fs::write(path, inert(csv)).with_context(|| format!("cannot write {}", path.display()))?;
    } else {
        store::write_with_seal_beside(&followed(path), csv)?;
    }
    print::line(format_args!("Saved {}.", path.display()))
}
