//! `scoring.json`: how the run is scored, and so whose verdicts count.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::Run;
use super::layout::SCORING;
use super::verdicts::Versioned;
use crate::files::{read_json, write_json};
use crate::types::MethodChoice;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ScoringSettings {
    pub method: MethodChoice,
    /// The judge model. `None` where none was configured.
    pub model: Option<String>,
    /// A hash of each of its prompts, by name.
    pub prompts: BTreeMap<String, String>,
    /// How many of an attempt's last screenshots the `screenshots` method shows it.
    pub screenshots: Option<usize>,
    /// Whether the Python harness's verdict counts where there is one, in place of this judge's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keeps_python_verdicts: bool,
}

impl ScoringSettings {
    pub(super) fn read(root: &Path) -> anyhow::Result<Option<Self>> {
        read_json(&root.join(SCORING)).context(
            "cannot tell how the run is scored (restore the file, or delete it and judge the run again)",
        )
    }
}

impl Run {
    pub fn save_scoring(&mut self, settings: ScoringSettings) -> anyhow::Result<()> {
        if self.scoring.as_ref() != Some(&settings) {
            write_json(&self.root.join(SCORING), &Versioned::new(&settings))?;
            self.scoring = Some(settings);
        }
        Ok(())
    }
}
