//! `webforge env`: serves episodes to trainers and to outside agents.

use std::net::{IpAddr, Ipv4Addr};
use std::num::NonZeroU32;

use super::eval::{judge_command, select, with_remedy};
use super::flags::{ConfigFlags, RunPaths, SelectionFlags};
use super::{Exit, logging, print};
use crate::eval::EvalRequest;
use crate::jobs::Signals;
use crate::server::{EpisodeServer, ServedCounts, ServerRequest, TOKEN_VARIABLE};
use crate::types::{BadInput, counted};

/// Serve episodes to trainers (OpenEnv) and to agents that bring their own loop (MCP)
///
/// OpenEnv is at /ws and MCP at /mcp. Episodes have the limits of `eval`, and are stored as a run. It serves until
/// Ctrl-C.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  webforge env --task-file tasks.jsonl --website-dir websites
  webforge env --task-file tasks.jsonl --website-dir websites --workers 16 --no-store
  webforge env --task-file tasks.jsonl --website-dir websites --stdio")]
pub struct EnvArgs {
    #[command(flatten)]
    paths: RunPaths,
    /// Store nothing, as for training
    #[arg(long)]
    no_store: bool,
    /// The port for clients; 0 takes a free one
    #[arg(long, default_value_t = 8001)]
    port: u16,
    /// The address to listen on. Any but loopback needs a token in the variable WEBFORGE_ENV_TOKEN
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into(), value_parser = address)]
    host: IpAddr,
    /// Speak MCP on standard streams, and open no port for clients
    #[arg(long, conflicts_with_all = ["host", "exit_with_parent"])]
    stdio: bool,
    /// Stop when standard input closes, as it does when the program that started this one dies
    #[arg(long)]
    exit_with_parent: bool,
    /// Of the site server [default: 8000, or else a free one]
    #[arg(long, value_name = "PORT")]
    site_port: Option<u16>,
    /// How many episodes may be open at once, in place of pipeline.max_workers
    #[arg(long, value_name = "N")]
    workers: Option<NonZeroU32>,
    /// Run the servers and checks that the task file names. They are programs with your rights
    #[arg(long)]
    trust_task_code: bool,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    config: ConfigFlags,
}

fn address(text: &str) -> Result<IpAddr, &'static str> {
    let text = if text == "localhost" { "127.0.0.1" } else { text };
    text.parse().map_err(|_| "give an IP address, such as 0.0.0.0 for all of this machine's")
}

pub async fn run(args: EnvArgs) -> anyhow::Result<Exit> {
    let signals = Signals::listen()?;
    let server = tokio::select! {
        server = EpisodeServer::start(args.request()?) => server?,
        signal = signals.wait() => return Ok(signal.into()),
    };
    if let Some(address) = server.address() {
        print::line(format!("Serving {} at http://{address}", counted(server.task_count(), "task")))?;
    }
    let parent_left = async { tokio::io::copy(&mut tokio::io::stdin(), &mut tokio::io::sink()).await };
    let exit = tokio::select! {
        () = server.serve() => Exit::Done,
        _ = parent_left, if args.exit_with_parent => Exit::Done,
        signal = signals.wait() => signal.into(),
    };
    let ServedCounts { completed, errors } = server.stop().await.map_err(with_remedy)?;
    // Standard output may be the client's.
    if !args.no_store && completed + errors > 0 {
        let (completed, errors) = (counted(completed, "completed episode"), counted(errors, "error"));
        let next = judge_command(&args.config, &args.paths.output_dir);
        logging::say(&format!("Stored {completed} and {errors}. Next: {next}"));
    }
    Ok(exit)
}

impl EnvArgs {
    fn request(&self) -> Result<ServerRequest, BadInput> {
        let mut problems = BadInput::default();
        let workers = self.workers.map(|workers| format!("pipeline.max_workers={workers}"));
        let config = problems.gather(self.config.load(workers));
        let (tasks, _) = select(&self.paths.task_file, &self.selection.selection(), &mut problems);
        let Some(config) = config else { return Err(problems) };
        Ok(ServerRequest {
            // Only a trainer is told its reward.
            judge: (!self.stdio).then(|| problems.gather(super::judge::configured_judge(&config))?).flatten(),
            stores: !self.no_store,
            address: (!self.stdio).then_some((self.host, self.port).into()),
            token: std::env::var(TOKEN_VARIABLE)
                .ok()
                .map(|it| it.trim().to_owned())
                .filter(|it| !it.is_empty()),
            eval: EvalRequest {
                config,
                tasks,
                task_file: Some(self.paths.task_file.clone()),
                trusts_task_code: self.trust_task_code,
                website_dir: self.paths.website_dir.clone(),
                output_dir: self.paths.output_dir.clone(),
                port: self.site_port,
                problems,
                ..EvalRequest::default()
            },
        })
    }
}
