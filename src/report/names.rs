//! Names that tell the runs of one report apart.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::Value;

use super::figures::recorded_settings;
use super::scored::{agent_of, model_of};
use crate::store::Run;
use crate::types::{as_text, shortened};

/// More would not fit a table. A name then has only those settings that it needs.
const MOST_SETTINGS: usize = 3;
const LONGEST_VALUE: usize = 24;

/// Each run's model. Runs of one model add the settings in which they differ, and if need be their folders.
pub fn names(runs: &[&Run]) -> Vec<String> {
    let folder = |run: &Run| run.root.components().as_path().display().to_string();
    let models: Vec<String> = runs
        .iter()
        .map(|run| model_of(run).or(agent_of(run)).map_or_else(|| folder(run), Into::into))
        .collect();
    let settings: Vec<_> = runs.iter().map(|run| recorded_settings(run).unwrap_or_default()).collect();
    let with = |keys: &[&str]| -> Vec<Vec<String>> {
        let details = |of: &BTreeMap<String, Value>| keys.iter().filter_map(|key| detail(key, of)).collect();
        settings.iter().map(details).collect()
    };
    let distinct = |keys: &[&str]| models.iter().zip(with(keys)).collect::<HashSet<_>>().len();

    let all: BTreeSet<&str> = settings.iter().flat_map(BTreeMap::keys).map(String::as_str).collect();
    let mut keys: Vec<&str> = all.into_iter().filter(|&key| distinct(&[key]) > distinct(&[])).collect();
    // Another agent brings its own prompts and defaults, which say nothing more.
    keys.sort_by_key(|&key| (key != "agent.type", key.starts_with("prompts.")));
    if keys.len() > MOST_SETTINGS || keys.contains(&"agent.type") {
        keys = keys.into_iter().fold(Vec::new(), |needed, key| {
            let more = [&needed[..], &[key]].concat();
            if distinct(&more) > distinct(&needed) { more } else { needed }
        });
    }

    let named: Vec<_> = models.iter().zip(with(&keys)).collect();
    let name = |(run, own): (&&Run, &(&String, Vec<String>))| {
        let (model, mut details) = own.clone();
        details.extend((named.iter().filter(|other| *other == own).count() > 1).then(|| folder(run)));
        details.retain(|detail| detail != model);
        if details.is_empty() { model.clone() } else { format!("{model} ({})", details.join(", ")) }
    };
    let names: Vec<String> = runs.iter().zip(&named).map(name).collect();
    if names.iter().collect::<HashSet<_>>().len() == names.len() {
        return names;
    }
    models.iter().zip(1..).map(|(model, number)| format!("{model} #{number}")).collect()
}

/// `None` for a run that records no settings.
fn detail(key: &str, settings: &BTreeMap<String, Value>) -> Option<String> {
    let value = match settings.get(key) {
        Some(value) => as_text(value),
        None if settings.is_empty() => return None,
        None => "unset".into(),
    };
    Some(if key == "agent.type" { value } else { format!("{key}={}", shortened(&value, LONGEST_VALUE)) })
}
