//! `webforge completions`

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Exit, print};

/// Print a script that makes your shell complete webforge's commands and flags
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(webforge completions bash)\n  \
                        webforge completions fish > ~/.config/fish/completions/webforge.fish")]
pub struct Args {
    /// The shell to write the script for
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    // Writing to standard output itself, the generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), env!("CARGO_BIN_NAME"), &mut script);
    print::line(String::from_utf8_lossy(&script).trim_end())?;
    Ok(Exit::Done)
}
