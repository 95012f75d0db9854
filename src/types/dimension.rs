//! How WebForge rates a task's difficulty: seven dimensions, each from 1 to 3, which together give its level.

use serde_json::{Map, Value};

use super::{Task, plain_name};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Dimension {
    JumpDepth,
    JumpBreadth,
    PageInteraction,
    VisualComplexity,
    InfoComplexity,
    ReasoningCalculation,
    RiskFactor,
}

impl Dimension {
    pub const ALL: [Self; 7] = [
        Self::JumpDepth,
        Self::JumpBreadth,
        Self::PageInteraction,
        Self::VisualComplexity,
        Self::InfoComplexity,
        Self::ReasoningCalculation,
        Self::RiskFactor,
    ];

    /// Our own spelling in a row's `dimensions`.
    pub fn key(self) -> &'static str {
        match self {
            Self::JumpDepth => "jump_depth",
            Self::JumpBreadth => "jump_breadth",
            Self::PageInteraction => "page_interaction",
            Self::VisualComplexity => "visual_complexity",
            Self::InfoComplexity => "info_complexity",
            Self::ReasoningCalculation => "reasoning_calculation",
            Self::RiskFactor => "risk_factor",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::JumpDepth => "Jump depth",
            Self::JumpBreadth => "Jump breadth",
            Self::PageInteraction => "Page interaction",
            Self::VisualComplexity => "Visual complexity",
            Self::InfoComplexity => "Info complexity",
            Self::ReasoningCalculation => "Reasoning and calculation",
            Self::RiskFactor => "Risk factor",
        }
    }

    /// The dimension that a key stands for, as `Jump Depth`, `dim_jump_depth` and `jumpDepthLevel` all do.
    pub fn named(key: &str) -> Option<Self> {
        let plain = plain_name(key);
        let core = ["dimensions", "dimension", "difficulty", "dim"]
            .iter()
            .find_map(|prefix| plain.strip_prefix(prefix))
            .or_else(|| plain.strip_prefix('d').filter(|rest| rest.starts_with(char::is_numeric)))
            .unwrap_or(&plain)
            .trim_start_matches(char::is_numeric);
        let core = RATING_KEYS.iter().find_map(|suffix| core.strip_suffix(suffix)).unwrap_or(core);
        Some(match core {
            "jumpdepth" | "navigationdepth" => Self::JumpDepth,
            "jumpbreadth" | "navigationbreadth" => Self::JumpBreadth,
            "pageinteraction" | "pageinteractions" | "interactioncomplexity" => Self::PageInteraction,
            "visualcomplexity" | "visual" => Self::VisualComplexity,
            "infocomplexity" | "informationcomplexity" => Self::InfoComplexity,
            "reasoning"
            | "reasoningcalc"
            | "reasoningcalculation"
            | "reasoningandcalc"
            | "reasoningandcalculation"
            | "reasoningcomputation"
            | "reasoningcomplexity" => Self::ReasoningCalculation,
            "riskfactor" | "riskfactors" | "risk" => Self::RiskFactor,
            _ => return None,
        })
    }

    /// The task's rating, from 1 to 3, whether its row has it as a key of its own or inside an object.
    pub fn of(self, task: &Task) -> Option<u8> {
        self.find_in(&task.metadata)
    }

    fn find_in(self, map: &Map<String, Value>) -> Option<u8> {
        let own = map.iter().filter(|(key, _)| Self::named(key) == Some(self)).find_map(|(_, v)| rating(v));
        own.or_else(|| map.values().find_map(|value| self.find_in(value.as_object()?)))
    }
}

const RATING_KEYS: [&str; 4] = ["level", "score", "rating", "value"];

/// 2, `"2"`, `"L2"`, `"level 2"` or `{"level": 2}`.
fn rating(value: &Value) -> Option<u8> {
    match value {
        Value::Object(map) => RATING_KEYS.iter().find_map(|key| rating(map.get(*key)?)),
        Value::String(text) => {
            let text = text.trim().to_lowercase();
            let digits = text.strip_prefix("level").or(text.strip_prefix('l')).unwrap_or(&text);
            rating(&digits.trim_start_matches([' ', '_', '-']).parse::<f64>().ok()?.into())
        }
        number => (1..=3).find(|&rating| number.as_f64() == Some(rating.into())),
    }
}

/// All seven ratings, in the order of [`Dimension::ALL`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ratings(pub [u8; 7]);

impl Ratings {
    /// `None` unless the row rates every dimension.
    pub fn of(task: &Task) -> Option<Self> {
        let ratings: Option<Vec<_>> = Dimension::ALL.iter().map(|dimension| dimension.of(task)).collect();
        ratings?.try_into().ok().map(Self)
    }

    /// Level 1 has at most two dimensions at 2 and none at 3. Level 3 has at least two at 3, and two more at 2
    /// or above. Level 2 is what lies between.
    pub fn level(self) -> u8 {
        let at_least = |least| self.0.iter().filter(|&&rating| rating >= least).count();
        match (at_least(2), at_least(3)) {
            (..=2, 0) => 1,
            (4.., 2..) => 3,
            _ => 2,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn task(metadata: Value) -> Task {
        serde_json::from_value(json!({"id": "a", "prompt": "p", "url": "/", "metadata": metadata})).unwrap()
    }

    #[test]
    fn a_rating_is_found_under_likely_spellings() {
        for metadata in [
            json!({"jump_depth": 2}),
            json!({"Jump Depth": "2"}),
            json!({"dim_jump_depth": 2.0}),
            json!({"d1_jump_depth": 2}),
            json!({"jumpDepthLevel": "L2"}),
            json!({"difficulty": {"dimensions": {"jump-depth": {"level": 2, "why": "four pages"}}}}),
        ] {
            assert_eq!(Dimension::JumpDepth.of(&task(metadata.clone())), Some(2), "{metadata}");
        }
        for metadata in [json!({"jump_depth": 4}), json!({"jump_depth": "deep"}), json!({"depth": 2})] {
            assert_eq!(Dimension::JumpDepth.of(&task(metadata.clone())), None, "{metadata}");
        }
        for dimension in Dimension::ALL {
            assert_eq!([dimension.key(), dimension.name()].map(Dimension::named), [Some(dimension); 2]);
        }
    }

    #[test]
    fn ratings_give_the_level() {
        for (ratings, level) in [
            ([2, 2, 1, 1, 1, 1, 1], 1),
            ([2, 2, 2, 1, 1, 1, 1], 2),
            ([3, 1, 1, 1, 1, 1, 1], 2),
            ([3, 3, 2, 1, 1, 1, 1], 2),
            ([3, 2, 2, 2, 2, 2, 2], 2),
            ([3, 3, 2, 2, 1, 1, 1], 3),
            ([3, 3, 3, 3, 1, 1, 1], 3),
        ] {
            assert_eq!(Ratings(ratings).level(), level, "{ratings:?}");
        }
    }
}
