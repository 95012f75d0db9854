//! What was not the same for all runs.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Map, Value};

use crate::config::redacted_json;
use crate::report::scored::{ScoredRun, release_names, scoring_in_use};
use crate::store::{Invocation, Run};

/// Enough of a hash to tell it from another.
const HASH_DIGITS: usize = 8;

#[derive(Debug, Serialize)]
pub struct DifferingSetting {
    pub key: String,
    /// One for each run: `null` where it is unset, or where the run recorded no settings.
    pub values: Vec<Value>,
}

/// Among the runs that recorded their settings.
pub fn differing_settings(runs: &[ScoredRun]) -> Vec<DifferingSetting> {
    let all: Vec<Option<BTreeMap<String, Value>>> = runs.iter().map(settings_of).collect();
    let keys: BTreeSet<&String> = all.iter().flatten().flat_map(BTreeMap::keys).collect();
    let differs = |key: &&String| {
        let values = all.iter().flatten().map(|settings| settings.get(*key));
        // That another agent lacks a prompt says no more than `agent.type` does.
        let mut values = values.filter(|value| value.is_some() || !key.starts_with("prompts."));
        values.next().is_some_and(|first| values.any(|other| other != first))
    };
    let row = |key: &String| {
        let values = all.iter().map(|settings| settings.as_ref().and_then(|known| known.get(key)).cloned());
        DifferingSetting { key: key.clone(), values: values.map(Option::unwrap_or_default).collect() }
    };
    keys.into_iter().filter(differs).map(row).chain(scoring(runs)).collect()
}

/// Who judged each run, unless all were scored alike. Other harnesses' runs show that too.
fn scoring(runs: &[ScoredRun]) -> Option<DifferingSetting> {
    let used: Vec<_> = runs.iter().map(|run| scoring_in_use(run.attempts())).collect();
    let all = used.iter().cloned().reduce(|all, next| all.and(&next))?;
    (runs.len() > 1 && !all.is_uniform()).then(|| DifferingSetting {
        key: "scoring".into(),
        values: used.iter().map(|used| used.in_words().into()).collect(),
    })
}

/// What the run's user chose, by dotted key.
pub fn recorded_settings(run: &Run) -> Option<BTreeMap<String, Value>> {
    let record = run.record.as_ref()?;
    let mut settings = BTreeMap::new();
    flatten("", redacted_json(&record.settings_in_effect()).ok()?.as_object()?, &mut settings);
    for (name, hash) in &record.prompts {
        settings.insert(format!("prompts.{name}"), format!("{hash:.HASH_DIGITS$}").into());
    }
    for (path, hash) in &record.agent_files {
        settings.insert(format!("agent file {path}"), format!("{hash:.HASH_DIGITS$}").into());
    }
    // Release 0.1.0 had no such settings.
    settings.entry("pipeline.seed".into()).or_insert(0.into());
    settings.insert("browser.clock".into(), clock_name(run).into());
    Some(settings)
}

/// Other harnesses know only the real one.
pub fn clock_name(run: &Run) -> &str {
    run.record.as_ref().and_then(|record| record.setting("browser", "clock")?.as_str()).unwrap_or("real")
}

fn settings_of(scored: &ScoredRun) -> Option<BTreeMap<String, Value>> {
    let mut settings = recorded_settings(scored.run)?;
    for (section, names) in &scored.run.record.as_ref()?.reply_models {
        settings.insert(format!("{section} in replies"), Vec::from_iter(names.clone()).join(", ").into());
    }
    settings
        .extend(scored.run.raised_time_limits().map(|limits| ("raised time limit".into(), limits.into())));
    let start =
        scored.run.record.as_ref()?.start_time.filter(|_| !settings.contains_key("browser.start_time"));
    settings.extend(start.map(|start| ("start of the virtual clock".into(), start.to_string().into())));
    settings.insert("pipeline.repeats".into(), scored.repeats().into());
    settings.extend(release_names(&scored.releases()).map(|names| ("webforge version".into(), names.into())));
    let mut list = |key: &str, values: fn(&Invocation) -> Vec<String>| {
        let distinct: BTreeSet<String> = scored.run.invocations.iter().flat_map(values).collect();
        if !distinct.is_empty() {
            settings.insert(key.into(), Vec::from_iter(distinct).join(", ").into());
        }
    };
    list("Chromium version", |each| Vec::from_iter(each.chromium_version.clone()));
    list("request adaptations", |each| each.adaptations.clone());
    Some(settings)
}

/// Names the values of nested objects by dotted keys, and leaves out the nulls.
pub fn flatten(prefix: &str, section: &Map<String, Value>, into: &mut BTreeMap<String, Value>) {
    for (key, value) in section {
        match value {
            Value::Null => {}
            Value::Object(inner) => flatten(&format!("{prefix}{key}."), inner, into),
            _ => drop(into.insert(format!("{prefix}{key}"), value.clone())),
        }
    }
}
