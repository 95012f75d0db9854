//! What the user wants forged.

use std::collections::BTreeMap;

use serde_json::json;

use super::DataFiles;
use crate::types::{BadInput, Dimension, Domain, Ratings, digest};

pub struct Order {
    /// One of the seven, or free text.
    pub domain: String,
    pub level: u8,
    pub pinned: BTreeMap<Dimension, u8>,
    /// Prompts to vary without repeating them.
    pub examples: Vec<String>,
    pub data: DataFiles,
    /// Each site gives another instance of its task for each seed.
    pub seeded: bool,
}

impl Order {
    /// A row's `domain` and `domain_name`.
    pub(super) fn domain(&self) -> (&str, &str) {
        let free = self.domain.trim();
        Domain::named(free).map_or((free, free), |domain| (domain.key, domain.name))
    }

    /// Tells this order's candidates from those of other orders in the same folder.
    pub(super) fn key(&self) -> String {
        let asked = json!([self.domain().0, self.level, self.pins(), self.examples, self.data.names()]);
        // An order that is not seeded has the key under which released folders hold its candidates.
        digest(if self.seeded { format!("{asked} seeded") } else { asked.to_string() })
    }

    pub(super) fn pins(&self) -> Vec<(&'static str, u8)> {
        self.pinned.iter().map(|(dimension, &rating)| (dimension.key(), rating)).collect()
    }

    pub(super) fn check(&self) -> Result<(), BadInput> {
        let mut bad = BadInput::default();
        if self.domain().0.is_empty() {
            let names = Domain::ALL.map(|domain| domain.name).join(", ");
            bad.push(format!("--domain is empty. Describe one in your own words, or name one of: {names}."));
        }
        if !self.is_feasible() {
            bad.push(format!(
                "no task of level {} has those dimensions: level 1 has at most two at 2 and none at 3, and level 3 \
                 at least two at 3 and two more at 2 or above. Change --level or --dimension.",
                self.level
            ));
        }
        bad.into_result()
    }

    /// Whether some rating of the free dimensions gives the level.
    fn is_feasible(&self) -> bool {
        (0..3u32.pow(Dimension::ALL.len() as u32)).any(|mut digits| {
            let ratings = Dimension::ALL.map(|dimension| {
                let free = (digits % 3) as u8 + 1;
                digits /= 3;
                self.pinned.get(&dimension).copied().unwrap_or(free)
            });
            Ratings(ratings).level() == self.level
        })
    }
}
