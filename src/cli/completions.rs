//! `webforge completions`

use clap::{Command, CommandFactory};
use clap_complete::Shell;

use super::{Cli, Exit, print};

/// Print a script that makes your shell complete webforge's commands and flags
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(webforge completions bash)\n  \
                        webforge completions fish > ~/.config/fish/completions/webforge.fish")]
pub struct CompletionsArgs {
    /// The shell to write the script for
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub async fn run(args: CompletionsArgs) -> anyhow::Result<Exit> {
    // Writing to standard output itself, the generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut visible_commands(), env!("CARGO_BIN_NAME"), &mut script);
    print::line(String::from_utf8_lossy(&script).trim_end())?;
    Ok(Exit::Done)
}

/// The generator would also offer the hidden subcommands that webforge starts for itself.
fn visible_commands() -> Command {
    let all = Cli::command();
    Command::new(env!("CARGO_BIN_NAME"))
        .version(env!("CARGO_PKG_VERSION"))
        .args(all.get_arguments().cloned())
        .subcommands(all.get_subcommands().filter(|command| !command.is_hide_set()).cloned())
}
