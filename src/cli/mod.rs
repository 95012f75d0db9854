//! The command line: one file for each subcommand, with flags in and printing out.

mod demo;
mod eval;
mod exit;
mod flags;
mod judge;
mod logging;
mod print;

use clap::{ArgAction, Parser, Subcommand};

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
    Eval(eval::Args),
    Judge(judge::Args),
    Demo(demo::Args),
}

impl Cli {
    pub fn run(self) -> Exit {
        logging::init(self.verbose);
        let outcome = tokio::runtime::Runtime::new().map_err(anyhow::Error::from).and_then(|runtime| {
            let outcome = runtime.block_on(self.command.run());
            // A name lookup that hangs must not hold up the exit.
            runtime.shutdown_background();
            outcome
        });
        outcome.unwrap_or_else(|error| Exit::report(&error))
    }
}

impl Command {
    async fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Eval(args) => eval::run(args).await,
            Self::Judge(args) => judge::run(args).await,
            Self::Demo(args) => demo::run(args).await,
        }
    }
}
