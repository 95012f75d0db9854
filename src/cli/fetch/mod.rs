//! `webforge fetch`: gets a benchmark, as a task file and its sites.

mod hub;
mod import;

use std::path::{Path, PathBuf};

use clap::builder::NonEmptyStringValueParser;

use super::Exit;
use super::flags::{ConfigFlags, SelectionFlags};
use super::logging::say;
use crate::dataset::Selection;
use crate::jobs::Signals;
use crate::types::shell_word;

/// Get a benchmark: WebForge-Bench, MiniWoB++ or WebArena-Infinity
///
/// With no benchmark named, it downloads WebForge-Bench from the Hugging Face Hub: only the sites of the selected
/// tasks, with every file checked against its hash. The same command again resumes. HF_TOKEN and HF_ENDPOINT are
/// read from the environment.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  webforge fetch --limit 1
  webforge fetch --filter level=3 --out data
  webforge fetch miniwob --out miniwob
  webforge fetch webarena-infinity --from webarena-infinity-main.zip --out infinity")]
pub struct FetchArgs {
    /// Another benchmark than WebForge-Bench
    #[arg(value_enum, ignore_case = true, conflicts_with_all = ["repo", "revision"])]
    benchmark: Option<Importer>,
    /// The folder to write to
    #[arg(long, value_name = "DIR", default_value = "benchmark_data")]
    out: PathBuf,
    /// That benchmark's wheel, archive or checkout, in place of a download
    #[arg(long, value_name = "PATH", requires = "benchmark")]
    from: Option<PathBuf>,
    /// Keep WebArena-Infinity's tasks whose verifier passes when nothing is done
    #[arg(long, requires = "benchmark")]
    keep_free_points: bool,
    /// The data set on the Hub [default: the one in the folder, else yuandaxia/WebForge]
    #[arg(long, value_name = "OWNER/NAME")]
    repo: Option<String>,
    /// A branch, tag or commit of it [default: the one in the folder, else main]
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    revision: Option<String>,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    config: ConfigFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Importer {
    /// MiniWoB++, under BrowserGym's protocol
    Miniwob,
    /// WebArena-Infinity. This runs its servers and verifiers once, to find the tasks that are free points
    WebarenaInfinity,
}

pub async fn run(args: FetchArgs) -> anyhow::Result<Exit> {
    let signals = Signals::listen()?;
    let fetch = async {
        match args.benchmark {
            None => hub::fetch(args).await,
            Some(Importer::Miniwob) => import::miniwob(&args).await,
            Some(Importer::WebarenaInfinity) => import::webarena_infinity(&args).await,
        }
    };
    tokio::select! {
        fetched = fetch => fetched.map(|()| Exit::Done),
        signal = signals.wait() => {
            say("Interrupted. The same command again resumes.");
            Ok(signal.into())
        }
    }
}

/// It repeats the selection, since only those sites may be there.
fn eval_command(task_file: &Path, website_dir: Option<&Path>, selection: &Selection) -> String {
    let flag = |name: &str, value: &str| {
        format!(" --{name}{}{}", if value.starts_with('-') { '=' } else { ' ' }, shell_word(value))
    };
    let mut command = String::from("webforge eval");
    command += &flag("task-file", &task_file.to_string_lossy());
    command.extend(website_dir.map(|dir| flag("website-dir", &dir.to_string_lossy())));
    command.extend(selection.flags().map(|(name, value)| flag(name, &value)));
    command
}
