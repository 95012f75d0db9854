//! What is measured of each run, and between runs. `--format json` prints these types as they are.

mod accuracy;
mod agreement;
mod comparison;
mod contamination;
mod coverage;
mod effort;
mod repeats;
mod rescore;
mod run;
mod settings;
mod usage;

use serde::{Serialize, Serializer};

pub use accuracy::Estimate;
pub use comparison::{Comparison, Paired, compare};
pub use contamination::{Contamination, contamination};
pub use effort::Effort;
pub use run::{Group, Groups, RunFigures};
pub use settings::{DifferingSetting, clock_name, differing_settings, flatten, recorded_settings};
pub use usage::{KnownUsage, RoleFigures};

use super::published::Published;
use super::statistics::Interval;

#[derive(Debug, Serialize)]
pub struct Figures {
    pub format_version: u32,
    /// What a reader must know before quoting a figure.
    pub warnings: Vec<String>,
    pub runs: Vec<RunFigures>,
    pub comparisons: Vec<Comparison>,
    /// Where seeded tasks were attempted on fresh seeds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub contamination: Vec<Contamination>,
    pub differing_settings: Vec<DifferingSetting>,
    pub published: Option<Published>,
}

impl Figures {
    /// What was done to each run after it ended, in words.
    pub fn corrections(&self) -> Vec<String> {
        let of_run = |run: &RunFigures| {
            Vec::from_iter(
                run.corrections.sentences.iter().map(|sentence| format!("{}: {sentence}", run.name)),
            )
        };
        self.runs.iter().flat_map(of_run).collect()
    }
}

/// A share of 1, which is shown and stored as a percentage with one decimal.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub struct Percent(pub f64);

impl Percent {
    /// Never `-0.0`, which would suggest a direction.
    pub fn rounded(self) -> f64 {
        format!("{:.1}", 100.0 * self.0).parse::<f64>().unwrap_or_default() + 0.0
    }

    fn ends(interval: Interval) -> [Self; 2] {
        [Self(interval.low), Self(interval.high)]
    }
}

impl std::fmt::Display for Percent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if f.sign_plus() { write!(f, "{:+.1}", self.rounded()) } else { write!(f, "{:.1}", self.rounded()) }
    }
}

impl Serialize for Percent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.rounded())
    }
}
