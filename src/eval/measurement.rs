//! The settings that bear on the score, which must stay the same throughout a run.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::EvalRequest;
use crate::agent::Agent;
use crate::config::{Clock, Config, LlmSection, LlmSettings, redact};
use crate::store::{FORMAT_VERSION, Measurement, RELEASE, RunRecord, SelectedTask};
use crate::types::{RerunReason, short_digest};

// These list what may change, so that a new setting bears on the score unless someone decides otherwise.
const FREE_IN_LLM: [&str; 4] = ["api_key", "base_url", "requests_per_minute", "price"];
/// The prompts are compared by their text, wherever they lie.
const FREE_IN_AGENT: [&str; 4] =
    ["llm_retry_count", "llm_retry_wait_seconds", "llm_timeout_seconds", "prompt_dir"];
const FREE_IN_BROWSER: [&str; 4] = ["executable", "sandbox", "proxy", "cdp_url"];

pub fn of(EvalRequest { config, tasks, rerun, .. }: &EvalRequest, agent: &dyn Agent) -> Measurement {
    let (mut settings, mut defaults) = (Map::new(), harness_sections(&Config::default()));
    let is_called = |llm: &&LlmSettings| agent.models().iter().any(|model| model.name() == llm.model);
    // As they are written: a section that is left out stands for another, whose changes are named once.
    let sections = [
        (LlmSection::Main, &config.llm),
        (LlmSection::Text, &config.text_llm),
        (LlmSection::Secondary, &config.secondary_llm),
        (LlmSection::SecondaryText, &config.secondary_text_llm),
    ];
    for (section, llm) in sections {
        if let Some(llm) = llm.as_ref().filter(is_called) {
            settings.insert(section.key().into(), model_section(llm));
            defaults.insert(section.key().into(), model_section(&LlmSettings::default()));
        }
    }
    settings.extend(harness_sections(config));
    // Before there was this setting, a live task could reach every address, so any list carries such a run on.
    defaults["browser"]["allow"] = settings["browser"]["allow"].clone();
    let plain_settings = Value::from(settings);
    let mut written = plain_settings.clone();
    let expanded = config.unexpand(&mut written);
    Measurement {
        record: RunRecord {
            format_version: FORMAT_VERSION,
            settings: written.as_object().cloned().unwrap_or_default(),
            expanded,
            prompts: agent.prompt_hashes(),
            webforge_version: Some(RELEASE.into()),
            agent_files: agent.file_hashes(),
            tells_date: true,
            start_time: (config.browser.clock == Clock::Virtual).then(|| config.browser.noon_today()),
            ..RunRecord::default()
        },
        plain_settings,
        defaults,
        may_raise_time_limit: *rerun == Some(RerunReason::Timeout),
        tasks: tasks.iter().cloned().map(SelectedTask::new).collect(),
    }
}

fn harness_sections(config: &Config) -> Map<String, Value> {
    Map::from_iter([
        ("agent".into(), without(&config.agent, &FREE_IN_AGENT)),
        ("image".into(), without(&config.image, &[])),
        ("browser".into(), without(&config.browser, &FREE_IN_BROWSER)),
        ("pipeline".into(), json!({"seed": config.pipeline.seed})),
    ])
}

fn model_section(llm: &LlmSettings) -> Value {
    // A header may switch a model's features on. One that is not known to be a key may still be, hence the hash.
    let headers = llm.extra_headers.iter().filter(|(_, value)| redact(value.expose()) == value.expose());
    let mut section = without(llm, &FREE_IN_LLM);
    section["extra_headers"] =
        headers.map(|(name, value)| (name.to_lowercase(), short_digest(value.expose()))).collect();
    section
}

fn without(section: &impl Serialize, keys: &[&str]) -> Value {
    let mut section = serde_json::to_value(section).unwrap_or_default();
    if let Some(values) = section.as_object_mut() {
        values.retain(|key, _| !keys.contains(&key.as_str()));
    }
    section
}
