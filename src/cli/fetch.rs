//! `webforge fetch`.

use std::cell::Cell;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::builder::NonEmptyStringValueParser;
use indicatif::{HumanBytes, ProgressBar, ProgressFinish, ProgressStyle};

use super::flags::SelectionFlags;
use super::logging::say;
use super::{Exit, print};
use crate::dataset::hub::{DownloadPlan, HubDownload, HubSource};
use crate::dataset::{Selection, read_tasks};
use crate::jobs::Signals;
use crate::types::shell_word;

/// Download WebForge-Bench from the Hugging Face Hub
///
/// Only the sites of the selected tasks are downloaded, and every file is checked against its hash. The same
/// command again continues. HF_TOKEN and HF_ENDPOINT are read from the environment.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  webforge fetch --limit 1\n  webforge fetch --filter level=3 --out data")]
pub struct FetchArgs {
    /// The folder to download into
    #[arg(long, value_name = "DIR", default_value = "benchmark_data")]
    out: PathBuf,
    /// The data set [default: the one in the folder, else yuandaxia/WebForge]
    #[arg(long, value_name = "OWNER/NAME")]
    repo: Option<String>,
    /// A branch, tag or commit [default: the one in the folder, else main]
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    revision: Option<String>,
    #[command(flatten)]
    selection: SelectionFlags,
}

pub async fn run(args: FetchArgs) -> anyhow::Result<Exit> {
    let signals = Signals::listen()?;
    tokio::select! {
        fetched = fetch(args) => fetched.map(|()| Exit::Done),
        signal = signals.wait() => {
            say("Interrupted. The same command again resumes.");
            Ok(signal.into())
        }
    }
}

async fn fetch(args: FetchArgs) -> anyhow::Result<()> {
    let download =
        HubDownload::begin(&HubSource { repo: args.repo, revision: args.revision }, &args.out).await?;
    let selection = args.selection.selection();
    let tasks = selection.apply(read_tasks(&download.task_file())?)?;
    let source = format!("{} at {}", download.repo(), download.commit());
    say(&format!("Listing the files of {source}"));
    let plan = download.plan(&tasks).await?;

    let progress = Progress::new(&plan)?;
    let new = download.fetch(&plan, |files, bytes| progress.advance(files, bytes)).await?;
    drop(progress);
    print::line(format_args!(
        "{} holds {source}.\nTasks: {}. Files of their sites: {} ({}), {new} of them new.\n\nNext:\n  {}",
        args.out.display(),
        tasks.len(),
        plan.files(),
        HumanBytes(plan.bytes()),
        eval_command(&download, &selection),
    ))
}

/// It repeats the selection, since only those sites are there.
fn eval_command(download: &HubDownload, selection: &Selection) -> String {
    let flag = |name: &str, value: &str| {
        format!(" --{name}{}{}", if value.starts_with('-') { '=' } else { ' ' }, shell_word(value))
    };
    let mut command = String::from("webforge eval");
    command += &flag("task-file", &download.task_file().to_string_lossy());
    command += &flag("website-dir", &download.website_dir().to_string_lossy());
    command.extend(selection.flags().map(|(name, value)| flag(name, &value)));
    command
}

/// A bar on a terminal, and elsewhere a line now and then.
struct Progress<'a> {
    plan: &'a DownloadPlan,
    bar: ProgressBar,
    files: Cell<usize>,
    last_line: Cell<Instant>,
}

impl<'a> Progress<'a> {
    fn new(plan: &'a DownloadPlan) -> anyhow::Result<Self> {
        let style = ProgressStyle::with_template("{wide_bar} {msg}, {eta} left")?;
        let bar = ProgressBar::new(plan.bytes()).with_style(style).with_finish(ProgressFinish::AndClear);
        let progress = Self { plan, bar, files: Cell::new(0), last_line: Cell::new(Instant::now()) };
        progress.advance(0, 0);
        Ok(progress)
    }

    fn advance(&self, files: usize, bytes: u64) {
        const LINE_EVERY: Duration = Duration::from_secs(10);
        self.files.set(self.files.get() + files);
        self.bar.inc(bytes);
        let (done, all) = (self.files.get(), self.plan.files());
        let size = HumanBytes(self.bar.length().unwrap_or_default());
        let state = format!("{done}/{all} files, {} of {size}", HumanBytes(self.bar.position()));
        if !self.bar.is_hidden() {
            self.bar.set_message(state);
        } else if done == 0 || done == all || self.last_line.get().elapsed() >= LINE_EVERY {
            self.last_line.set(Instant::now());
            say(&state);
        }
    }
}
