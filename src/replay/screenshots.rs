//! Takes screenshots as the run did, and compares them byte for byte.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::difference::{Difference, Moment, Subject};
use crate::config::{AgentType, Config};
use crate::env::{Episode, Screen, Screenshot};
use crate::files::write_derived;
use crate::store::{Attempt, folder_name};
use crate::types::{BadInput, Image, TaskId};

/// The kind that the run's agent leaves in its trace in every turn.
pub fn kind_in_trace(config: &Config, episode: &Episode) -> Screenshot {
    match config.agent.kind {
        AgentType::Webvoyager if config.agent.fix_box_color => Screenshot::MarkedInBlack,
        AgentType::Navidom if config.image.use_image => Screenshot::Plain,
        AgentType::Computer => Screen::new(config, episode).screenshot(),
        _ if config.agent.is_remote() && config.image.use_image => Screenshot::for_client(&config.image),
        AgentType::Full
        | AgentType::Client
        | AgentType::Simple
        | AgentType::Oracle
        | AgentType::Webvoyager
        | AgentType::Navidom
        | AgentType::Command => Screenshot::Marked,
    }
}

pub struct ScreenshotComparer {
    /// Where those that differ are written.
    save_dir: Option<PathBuf>,
}

impl ScreenshotComparer {
    pub fn new(save_dir: Option<PathBuf>, run_dir: &Path) -> Result<Self, BadInput> {
        match &save_dir {
            Some(dir) if lies_within(dir, run_dir) => Err(BadInput::new(format!(
                "--save-screenshots {} is inside the run, which a replay never changes. Name another folder.",
                dir.display()
            ))),
            _ => Ok(Self { save_dir }),
        }
    }

    pub fn saves(&self) -> bool {
        self.save_dir.is_some()
    }

    /// `recorded` is the name of the run's screenshot.
    pub fn compare(
        &self,
        (id, attempt): (&TaskId, &Attempt),
        moment: Moment,
        recorded: &str,
        replayed: &Image,
    ) -> anyhow::Result<Option<Difference>> {
        let (what, of_run) = match attempt.image(recorded) {
            Ok(image) if image.bytes() == replayed.bytes() => return Ok(None),
            Ok(_) => {
                let path = attempt.image_path(recorded).unwrap_or_default();
                ("the screenshot differs, though the text agrees", path.display().to_string())
            }
            Err(error) => ("the run's screenshot cannot be compared", format!("{error:#}")),
        };
        let mut details = vec![format!("- {of_run}")];
        if let Some(dir) = &self.save_dir {
            let when = if let Moment::Turn(turn) = moment { format!("turn-{turn}") } else { "end".into() };
            let path = dir.join(format!("{}~{}~{when}.jpg", folder_name(id), attempt.number));
            std::fs::create_dir_all(dir).with_context(|| format!("cannot create {}", dir.display()))?;
            write_derived(&path, replayed.bytes())?;
            details.push(format!("+ {}", path.display()));
        }
        Ok(Some(Difference::new(moment, Subject::Screenshot, what, details)))
    }
}

/// `dir` need not exist yet.
fn lies_within(dir: &Path, outer: &Path) -> bool {
    let dir = Path::new(".").join(dir);
    let existing = dir.ancestors().find_map(|part| part.canonicalize().ok());
    existing.zip(outer.canonicalize().ok()).is_some_and(|(dir, outer)| dir.starts_with(outer))
}
