//! The command line: one file for each subcommand, with flags in and printing out.

mod completions;
mod demo;
mod env;
mod eval;
mod exit;
mod fetch;
mod flags;
mod forge;
mod init;
mod judge;
mod logging;
mod pdf_text;
mod print;
mod replay;
mod report;
mod run;
mod serve;
mod validate;

use std::time::Duration;

use clap::{ArgAction, Parser, Subcommand};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use tokio::runtime::{Builder, Runtime};

use exit::Exit;

/// Benchmarks LLM browser agents: serves task sites, drives Chromium, judges the answers and reports.
#[derive(Parser)]
#[command(version, after_help = "Example:\n  webforge demo")]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Log more; repeat for more still. RUST_LOG works too
    #[arg(short, long, action = ArgAction::Count, global = true)]
    verbose: u8,
}

#[derive(Subcommand)]
enum Command {
    Eval(eval::EvalArgs),
    Judge(judge::JudgeArgs),
    Report(report::ReportArgs),
    Replay(replay::ReplayArgs),
    Demo(demo::DemoArgs),
    Run(run::RunArgs),
    Validate(validate::ValidateArgs),
    Forge(forge::ForgeArgs),
    Fetch(fetch::FetchArgs),
    Env(env::EnvArgs),
    Serve(serve::ServeArgs),
    Init(init::InitArgs),
    Completions(completions::CompletionsArgs),
    PdfText(pdf_text::PdfTextArgs),
}

impl Cli {
    pub fn run(self) -> Exit {
        logging::init(self.verbose);
        raise_limit_on_open_files();
        let outcome = start_runtime().map_err(anyhow::Error::from).and_then(|runtime| {
            let outcome = runtime.block_on(self.command.run());
            // A name lookup that hangs must not hold up the exit.
            runtime.shutdown_background();
            outcome
        });
        outcome.unwrap_or_else(|error| Exit::report(&error))
    }
}

fn start_runtime() -> std::io::Result<Runtime> {
    // The default of 2 MiB is barely enough for an agent's deepest action in a debug build.
    const STACK_BYTES: usize = 8 << 20;
    // Idle threads take blocking work in turns. Under steady work none would rest for the default of ten seconds, and
    // all that the busiest moment needed would stay for good, each with its stack and its allocator's cache.
    const LONGEST_REST: Duration = Duration::from_millis(100);
    Builder::new_multi_thread()
        .enable_all()
        .thread_stack_size(STACK_BYTES)
        .thread_keep_alive(LONGEST_REST)
        .build()
}

/// The usual soft limit of 256 or 1,024 is used up by a few dozen workers. Chromium inherits the new one.
fn raise_limit_on_open_files() {
    // Some programs close every possible descriptor as they start, and macOS may refuse more than the second.
    const WANTED: [libc::rlim_t; 2] = [1 << 20, 10_240];
    let Ok((soft, hard)) = getrlimit(Resource::RLIMIT_NOFILE) else { return };
    for wanted in WANTED.map(|wanted| wanted.min(hard)) {
        if wanted <= soft || setrlimit(Resource::RLIMIT_NOFILE, wanted, hard).is_ok() {
            return;
        }
    }
}

impl Command {
    async fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Eval(args) => eval::run(args).await,
            Self::Judge(args) => judge::run(args).await,
            Self::Report(args) => report::run(args).await,
            Self::Replay(args) => replay::run(args).await,
            Self::Demo(args) => demo::run(args).await,
            Self::Run(args) => run::run(args).await,
            Self::Validate(args) => validate::run(args).await,
            Self::Forge(args) => forge::run(args).await,
            Self::Fetch(args) => fetch::run(args).await,
            Self::Env(args) => env::run(args).await,
            Self::Serve(args) => serve::run(args).await,
            Self::Init(args) => init::run(args).await,
            Self::Completions(args) => completions::run(args).await,
            Self::PdfText(_) => pdf_text::run(),
        }
    }
}
