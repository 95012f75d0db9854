//! `webforge init`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use tempfile::NamedTempFile;

use super::{Exit, print};
use crate::config;
use crate::types::BadInput;

/// Write a starting config.yaml, with every setting explained
///
/// It never overwrites a file.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  webforge init")]
pub struct Args {
    /// The file to write
    #[arg(long, value_name = "FILE", default_value = config::DEFAULT_FILE)]
    config: PathBuf,
}

pub async fn run(Args { config: path }: Args) -> anyhow::Result<Exit> {
    let name = path.display();
    if path.symlink_metadata().is_ok() {
        return Err(BadInput::new(format!(
            "{name} already exists, and was left as it is. For a fresh one, name another file with --config"
        ))
        .into());
    }
    create(&path).with_context(|| format!("cannot write {name}"))?;
    print::line(format!(
        "Wrote {name}. Put your model and key under `llm`, then try them on the bundled tasks:\n  \
         webforge demo --config {}",
        print::quoted_path(&path)
    ))?;
    Ok(Exit::Done)
}

/// The file appears whole, and only its owner may read it, since a key will go into it.
fn create(path: &Path) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(config::EXAMPLE.as_bytes())?;
    file.persist_noclobber(path)?;
    Ok(())
}
