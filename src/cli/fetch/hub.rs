//! `webforge fetch` with no benchmark named: WebForge-Bench, from the Hugging Face Hub.

use std::cell::Cell;
use std::time::{Duration, Instant};

use anyhow::ensure;
use indicatif::{HumanBytes, ProgressBar, ProgressFinish, ProgressStyle};

use super::{FetchArgs, eval_command};
use crate::cli::logging::say;
use crate::cli::print;
use crate::dataset::hub::{DownloadPlan, FetchedFiles, HubDownload, HubSource};
use crate::dataset::read_tasks;
use crate::types::counted;

pub async fn fetch(args: FetchArgs) -> anyhow::Result<()> {
    let download =
        HubDownload::begin(&HubSource { repo: args.repo, revision: args.revision }, &args.out).await?;
    let selection = args.selection.selection();
    let tasks = selection.apply(read_tasks(&download.task_file())?)?;
    let source = format!("{} at {}", download.repo(), download.commit());
    say(&format!("Listing the files of {source}"));
    let plan = download.plan(&tasks).await?;

    let progress = Progress::new(&plan)?;
    let fetched = download.fetch(&plan, |files, bytes| progress.advance(files, bytes)).await?;
    drop(progress);
    print::line(format_args!(
        "{} holds {source}.\nTasks: {}. Files of their sites: {} ({}), {} of them new.",
        args.out.display(),
        tasks.len() - plan.siteless.len(),
        plan.files(),
        HumanBytes(plan.bytes()),
        fetched.new,
    ))?;
    ensure_whole(&plan, &fetched)?;
    let next = eval_command(&download.task_file(), Some(&download.website_dir()), &selection);
    print::line(format_args!("\nNext:\n  {next}"))
}

fn ensure_whole(plan: &DownloadPlan, fetched: &FetchedFiles) -> anyhow::Result<()> {
    let mut gaps = String::new();
    if !plan.siteless.is_empty() {
        gaps += &format!("\nThe data set has no site for {}:", counted(plan.siteless.len(), "task"));
        gaps.extend(plan.siteless.iter().map(|id| format!("\n  {:?}", id.as_str())));
    }
    if !fetched.undelivered.is_empty() {
        gaps +=
            &format!("\nThe Hub lists but does not deliver {}:", counted(fetched.undelivered.len(), "file"));
        gaps.extend(fetched.undelivered.iter().map(|path| format!("\n  {path:?}")));
    }
    ensure!(
        gaps.is_empty(),
        "some sites are missing or incomplete; all others were fetched.{gaps}\nLeave each such task out of eval with \
         --filter 'id!=ID', or fetch from another --revision or HF_ENDPOINT"
    );
    Ok(())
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
