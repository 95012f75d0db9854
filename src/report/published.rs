//! The WebForge paper's accuracies, to set beside a run's.

use std::collections::BTreeMap;

use serde::Serialize;

use super::keys;
use super::scored::ScoredRun;
use crate::types::{Domain, counted};

const FIGURES: &str = include_str!("published.csv");
const TASKS_BY_LEVEL: [(&str, usize); 3] = [("1", 301), ("2", 340), ("3", 293)];

#[derive(Debug, Serialize)]
pub struct Published {
    pub source: &'static str,
    pub note: &'static str,
    pub rows: Vec<PublishedRow>,
}

/// In percent.
#[derive(Debug, Serialize)]
pub struct PublishedRow {
    pub model: String,
    /// `screenshot+dom` or `dom`.
    pub mode: String,
    pub overall: f64,
    pub levels: BTreeMap<&'static str, f64>,
    pub domains: BTreeMap<&'static str, f64>,
}

impl Published {
    pub fn read() -> anyhow::Result<Self> {
        let mut reader = csv::Reader::from_reader(FIGURES.as_bytes());
        let rows = reader.deserialize().map(|row| {
            let (model, mode, levels, overall, domains): (String, String, [f64; 3], f64, [f64; 7]) = row?;
            let levels = TASKS_BY_LEVEL.iter().map(|(level, _)| *level).zip(levels).collect();
            let domains = Domain::ALL.iter().map(|domain| domain.key).zip(domains).collect();
            Ok(PublishedRow { model, mode, overall, levels, domains })
        });
        Ok(Self {
            source: "Yuan et al., WebForge, arXiv 2604.10988, table 1",
            note: "They come from another harness, with its own browser, prompts and judge, so a difference \
                   from them is not the model's alone.",
            rows: rows.collect::<anyhow::Result<_>>()?,
        })
    }
}

/// How the run's tasks are not those of the published figures, if they are not.
pub fn mismatch(run: &ScoredRun) -> Option<String> {
    let all: usize = TASKS_BY_LEVEL.iter().map(|(_, count)| count).sum();
    let at = |level: &str| {
        run.tasks.iter().filter(|each| keys::level(each.task).as_deref() == Some(level)).count()
    };
    let what = if run.tasks.len() != all {
        counted(run.tasks.len(), "task")
    } else if TASKS_BY_LEVEL.iter().any(|&(level, count)| at(level) != count) {
        "other numbers of tasks at each level".into()
    } else {
        return None;
    };
    Some(format!(
        "it has {what}, not the full {all} tasks of WebForge-Bench, so it cannot be compared with the \
         published figures."
    ))
}
