//! webforge benchmarks LLM browser agents. `docs/architecture.md` is the map, and `tests/layers.rs` says which
//! module may import which.

mod agent;
mod browser;
mod cli;
mod config;
mod dataset;
mod env;
mod eval;
mod files;
mod forge;
mod http;
mod jobs;
mod judge;
mod llm;
mod remote;
mod replay;
mod report;
mod scoring;
mod server;
mod site;
mod store;
mod types;
mod validate;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    cli::Cli::parse().run().into()
}
