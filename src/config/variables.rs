//! The settings that were written with `${NAME}`: how a run records them, and who may have the variables.

use std::cell::RefCell;
use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::credentials::names_a_secret;
use super::secrets::note_if_random;
use super::yaml::ConfigNode;
use super::{Config, LlmSection, env, redact};
use crate::types::short_digest;

#[derive(Debug, Clone)]
pub struct EnvTemplate {
    /// The setting's place, as a JSON pointer.
    pointer: String,
    text: String,
    names: Vec<String>,
    /// Filled in with all but the secrets. `None` if it has nothing but secrets.
    public_part: Option<String>,
}

impl EnvTemplate {
    /// It may hold a key that nothing marks as one.
    fn is_free_text(&self) -> bool {
        ["/command/", "/extra_body/", "/search_url"].iter().any(|key| self.pointer.contains(key))
    }
}

/// Call it once the secrets of the settings are known.
pub(super) fn read(tree: &ConfigNode, lookup: env::EnvLookup) -> Vec<EnvTemplate> {
    let templates = templates(tree, "", lookup);
    // Only now, since such a value may as well be a commit, whose change must still be noticed.
    let names =
        templates.iter().filter(|template| template.is_free_text()).flat_map(|template| &template.names);
    names.filter_map(|name| lookup(name)).for_each(|value| note_if_random(&value));
    templates
}

fn templates(node: &ConfigNode, pointer: &str, lookup: env::EnvLookup) -> Vec<EnvTemplate> {
    let inner = |key: &str, node| {
        templates(node, &format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1")), lookup)
    };
    match node {
        ConfigNode::Null => Vec::new(),
        ConfigNode::Map(entries) => entries.iter().flat_map(|(key, node)| inner(key, node)).collect(),
        ConfigNode::List(items) => {
            items.iter().zip(0..).flat_map(|(node, at)| inner(&at.to_string(), node)).collect()
        }
        ConfigNode::Scalar { text, .. } => {
            let names = RefCell::new(Vec::new());
            let public =
                |name: &str| lookup(name).filter(|value| !names_a_secret(name) && redact(value) == *value);
            let filled = env::expand(text, &|name| {
                names.borrow_mut().push(name.to_owned());
                Some(public(name).unwrap_or_default())
            });
            let names = names.into_inner();
            let public_part = filled.ok().filter(|_| names.iter().any(|name| public(name).is_some()));
            let template = EnvTemplate { pointer: pointer.into(), text: text.clone(), names, public_part };
            Vec::from_iter((!template.names.is_empty()).then_some(template))
        }
    }
}

impl Config {
    /// Puts `${NAME}` back into some of the settings, and gives what each such place came to, so that a change
    /// is still noticed. Of free text only a hash is given.
    pub fn unexpand(&self, settings: &mut Value) -> Map<String, Value> {
        let mut expanded = Map::new();
        for template @ EnvTemplate { pointer, text, public_part, .. } in &self.templates {
            let Some(setting) = settings.pointer_mut(pointer) else { continue };
            let value = std::mem::replace(setting, text.as_str().into());
            let hashed = public_part.as_ref().map(|part| format!("{text} ({})", short_digest(part)).into());
            expanded.extend(
                if template.is_free_text() { hashed } else { Some(value) }
                    .map(|value| (pointer.clone(), value)),
            );
        }
        expanded
    }

    /// The environment variables that are named only for models other than the agent's.
    pub fn variables_of_other_models(&self) -> BTreeSet<String> {
        let is_others = |template: &&EnvTemplate| {
            let mut others = LlmSection::ALL.into_iter().filter(|&section| section != LlmSection::Main);
            others.any(|section| template.pointer.split('/').nth(1) == Some(section.key()))
        };
        let (others, own): (Vec<_>, Vec<_>) = self.templates.iter().partition(is_others);
        let names = |templates: Vec<&EnvTemplate>| {
            BTreeSet::from_iter(templates.iter().flat_map(|it| it.names.clone()))
        };
        &names(others) - &names(own)
    }
}
