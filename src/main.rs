//! webforge benchmarks LLM browser agents. `docs/architecture.md` is the map; each module imports only from
//! those after it in that page's list.

mod agent;
mod browser;
mod cli;
mod config;
mod dataset;
mod files;
mod forge;
mod http;
mod judge;
mod llm;
mod report;
mod runner;
mod site;
mod store;
mod types;
mod validate;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    cli::Cli::parse().run().into()
}
