//! From a file and overrides to a `Config`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::models::{BASE_URL, is_placeholder};
use super::overrides::{AssignPriority, assign};
use super::row_settings::PinnedSettings;
use super::schema::{self, CheckedSettings, SettingProblem};
use super::yaml::{self, ConfigNode};
use super::{
    AgentSettings, BrowserSettings, Config, LlmSection, env, keep_private, navidom, note_secrets_of_settings,
    redact, sampling, values, variables,
};
use crate::files::read_text;
use crate::types::BadInput;

pub const DEFAULT_FILE: &str = "config.yaml";
/// A starting file, with every setting explained.
pub const EXAMPLE: &str = include_str!("../../config.example.yaml");
const MAX_FILE_MIB: u64 = 1;

/// Where settings come from.
#[derive(Debug, Default)]
pub struct ConfigSources {
    /// A file that the user named, and which must exist.
    pub file: Option<PathBuf>,
    /// Whether `./config.yaml` is read, if it exists, when no file was named.
    pub default_file: bool,
    /// `section.key=value`; a later one wins.
    pub overrides: Vec<String>,
}

pub fn load(sources: &ConfigSources) -> Result<Config, BadInput> {
    let default =
        Some(Path::new(DEFAULT_FILE)).filter(|path| sources.default_file && path.symlink_metadata().is_ok());
    let tree = match sources.file.as_deref().or(default).inspect(|path| keep_private(path)) {
        Some(path) => parse(&read_text(path, "config file", MAX_FILE_MIB)?)
            .map_err(|cause| BadInput::new(format!("{}: {cause}", path.display())))?,
        None => ConfigNode::Null,
    };
    resolve(tree, &sources.overrides, &|name| std::env::var(name).ok())
}

pub(super) fn parse(text: &str) -> Result<ConfigNode, String> {
    // Text copied from a web page has no-break spaces, which YAML would take for part of a key.
    let text = &text.replace('\u{a0}', " ");
    match yaml::parse(text) {
        Ok(tree @ (ConfigNode::Map(_) | ConfigNode::Null)) => navidom::translate(tree),
        Ok(_) => Err("it must hold sections such as `llm:`, each with indented `key: value` lines".into()),
        Err(_) if text.starts_with("```") => Err("remove the ``` lines around the settings".into()),
        Err(cause) if text.lines().any(|line| line.trim_start_matches(' ').starts_with('\t')) => {
            Err(format!("cannot read the YAML: {cause}. Indent with spaces, not tabs"))
        }
        Err(cause) => Err(format!("cannot read the YAML: {cause}")),
    }
}

pub(super) fn resolve(
    mut tree: ConfigNode,
    overrides: &[String],
    lookup: env::EnvLookup,
) -> Result<Config, BadInput> {
    let mut bad = BadInput::default();
    mark_blank_addresses(&mut tree);
    bad.problems
        .extend(overrides.iter().filter_map(|set| assign(&mut tree, set, AssignPriority::Override).err()));

    let given = schema::check(&tree, lookup).settings;
    let agent: AgentSettings = serde_json::from_value(given["agent"].clone()).unwrap_or_default();
    let viewport = BrowserSettings::default().viewport;
    let sides = [
        format!("browser.viewport.width={}", viewport.width),
        format!("browser.viewport.height={}", viewport.height),
    ];
    let of_dialect = agent.dialect_in_use().into_iter().flat_map(|dialect| dialect.defaults(agent.variant));
    let defaults = agent.kind.defaults().iter().copied().chain(of_dialect).chain(["judge_llm.temperature=0"]);
    for default in defaults.chain(sides.iter().map(String::as_str)) {
        let section = default.split('.').next().unwrap_or_default();
        // A default must not make a model look configured.
        if given.get(section).is_some() || model_section(section).is_none() {
            bad.problems.extend(assign(&mut tree, default, AssignPriority::Default).err());
        }
    }

    let sampling_left_out = sampling::left_out(&tree);
    let CheckedSettings { mut settings, mut problems } = schema::check(&tree, lookup);
    values::tidy(&mut settings, &mut problems);
    note_secrets_of_settings(&settings);
    let templates = variables::read(&tree, lookup);
    let mut deferred = take_placeholders(&mut settings, &mut problems);
    for SettingProblem { key, complaint, is_unset_variable } in problems {
        let message = redact(&format!("{key} {complaint}")).into_owned();
        match model_section(&key) {
            Some(section) if is_unset_variable => {
                deferred.entry(section).or_default().push(message);
                if settings.get(section).is_none() {
                    settings[section] = json!({});
                }
            }
            _ => bad.push(message),
        }
    }
    bad.into_result()?;
    let config: Config = serde_path_to_error::deserialize(settings)
        .map_err(|error| BadInput::new(redact(&error.to_string())))?;
    Ok(Config { deferred, sampling_left_out, templates, pinned: PinnedSettings::of(&given), ..config })
}

/// `base_url:` with nothing after it is a line that was never filled in, and must not pass for one left out.
fn mark_blank_addresses(tree: &mut ConfigNode) {
    let ConfigNode::Map(sections) = tree else { return };
    for (_, section) in sections {
        let ConfigNode::Map(entries) = section else { continue };
        let blanks = entries.iter_mut().filter(|(key, value)| key == BASE_URL && *value == ConfigNode::Null);
        blanks.for_each(|(_, value)| *value = ConfigNode::text(""));
    }
}

/// The model's section in which a setting lies.
fn model_section(key: &str) -> Option<&'static str> {
    LlmSection::ALL.map(LlmSection::key).into_iter().find(|section| key.split('.').next() == Some(section))
}

/// Removes each model's section that was never filled in, with its problems, and says why it is gone.
fn take_placeholders(
    settings: &mut Value,
    problems: &mut Vec<SettingProblem>,
) -> BTreeMap<&'static str, Vec<String>> {
    let mut reasons = BTreeMap::new();
    let Value::Object(sections) = settings else { return reasons };
    for section in LlmSection::ALL.map(LlmSection::key) {
        let Some(llm) = sections.get(section) else { continue };
        if llm["api_key"].as_str().is_some_and(is_placeholder) {
            sections.remove(section);
            problems.retain(|problem| model_section(&problem.key) != Some(section));
            let reason = format!(
                "{section}.api_key is still the placeholder: put your key there, or remove the line for a local server"
            );
            reasons.insert(section, vec![reason]);
        } else if ["model", "base_url", "api_key"].iter().all(|key| llm.get(key).is_none()) {
            sections.remove(section);
        }
    }
    reasons
}
