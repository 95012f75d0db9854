//! NaviDOM's `env.json`, read as our settings.

use super::LlmSection;
use super::overrides::{AssignPriority, assign};
use super::schema::known_keys;
use super::yaml::ConfigNode;

/// Each of its keys that names a service, with our section for that model.
const SERVICES: [(&str, LlmSection); 4] = [
    ("vlm_primary_service", LlmSection::Main),
    ("llm_primary_service", LlmSection::Text),
    ("vlm_secondary_service", LlmSection::Secondary),
    ("llm_secondary_service", LlmSection::SecondaryText),
];
const MAX_ITERATIONS: &str = "max_iteration_times";

/// Any other tree comes back as it is. Sections of ours that the file also has, such as `judge_llm`, are kept.
pub fn translate(file: ConfigNode) -> Result<ConfigNode, String> {
    let ConfigNode::Map(entries) = &file else { return Ok(file) };
    if SERVICES.iter().all(|(key, _)| file.child(key).is_none()) {
        return Ok(file);
    }
    let (mut sections, mut defaults) = (Vec::new(), vec!["agent.type=navidom".to_owned()]);
    let mut service_names = Vec::new();
    for (key, section) in SERVICES {
        let Some(name) = file.child(key) else { continue };
        let name = name.as_text().unwrap_or_default();
        let service = file.child(name).filter(|service| matches!(service, ConfigNode::Map(_)));
        let service = service.ok_or(format!("`{key}` names no service of this file; give the key of one"))?;
        // NaviDOM sends this to the models of that family, which would otherwise think at length in every role.
        if service.child("model").and_then(ConfigNode::as_text).is_some_and(|model| model.starts_with("qwen"))
        {
            defaults.push(format!("{}.extra_body.enable_thinking=false", section.key()));
        }
        sections.push((section.key().to_owned(), service.clone()));
        service_names.push(name);
    }
    let known = known_keys();
    for (key, value) in entries.iter().filter(|(key, _)| !service_names.contains(&key.as_str())) {
        let is_spare_service = value.child("model").is_some() && !known.contains(key);
        let is_its_own =
            SERVICES.iter().any(|(own, _)| own == key) || ["debug", MAX_ITERATIONS].contains(&&**key);
        if !is_spare_service && !is_its_own {
            sections.push((key.clone(), value.clone()));
        }
    }
    let iterations = file.child(MAX_ITERATIONS).and_then(ConfigNode::as_text);
    defaults.extend(iterations.map(|count| format!("agent.max_steps={count}")));
    defaults.push("browser.viewport.height=720".into());
    let mut tree = ConfigNode::Map(sections);
    defaults.iter().try_for_each(|default| assign(&mut tree, default, AssignPriority::Default))?;
    Ok(tree)
}
