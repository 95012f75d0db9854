//! `webforge init`

use std::path::PathBuf;

use super::{Exit, print};
use crate::config;
use crate::files::create_private;
use crate::types::BadInput;

/// Write a starting config.yaml, with every setting explained
///
/// It never overwrites a file.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  webforge init")]
pub struct InitArgs {
    /// The file to write
    #[arg(long, value_name = "FILE", default_value = config::DEFAULT_FILE)]
    config: PathBuf,
}

pub async fn run(InitArgs { config: path }: InitArgs) -> anyhow::Result<Exit> {
    let name = path.display();
    if path.symlink_metadata().is_ok() {
        return Err(BadInput::new(format!(
            "{name} already exists, and was left as it is. For a fresh one, name another file with --config"
        ))
        .into());
    }
    create_private(&path, config::EXAMPLE.as_bytes())?;
    print::line(format!(
        "Wrote {name}. Put your model and key under `llm`, then try them on the bundled tasks:\n  \
         webforge demo --config {}",
        print::quoted_path(&path)
    ))?;
    Ok(Exit::Done)
}
