//! `--set section.key=value`.

use super::models::BASE_URL;
use super::yaml::{self, ConfigNode, YamlError};

/// Whether an assignment replaces a value that is already there.
#[derive(Clone, Copy, PartialEq)]
pub enum AssignPriority {
    Override,
    Default,
}

pub fn assign(tree: &mut ConfigNode, assignment: &str, priority: AssignPriority) -> Result<(), String> {
    let (path, text) = assignment.split_once('=').unwrap_or(("", ""));
    let keys: Vec<_> = path.split('.').map(str::trim).collect();
    if keys.contains(&"") {
        // What follows the name may be a key.
        let name =
            assignment.split(['=', ':', ' ']).next().filter(|name| name.len() < 24 || name.contains('.'));
        return Err(format!(
            "--set {}: write it as section.key=value, as in agent.max_steps=30",
            name.unwrap_or("…")
        ));
    }
    if keys.len() > yaml::MAX_DEPTH {
        return Err(format!("--set {}…: {}", keys[0], YamlError::TooDeep));
    }
    // Most likely a variable that the shell lacked, so only the word `null` unsets an address.
    let is_blank_address = text.trim().is_empty() && keys.last() == Some(&BASE_URL);
    let (mut node, mut is_new) = (tree, false);
    for key in keys {
        if *node == ConfigNode::Null {
            *node = ConfigNode::Map(Vec::new());
        }
        let ConfigNode::Map(entries) = node else {
            return match priority {
                AssignPriority::Override => {
                    Err(format!("--set {path}: what comes before `{key}` is a value, not a section"))
                }
                AssignPriority::Default => Ok(()),
            };
        };
        let at = entries.iter().position(|(name, _)| name == key).unwrap_or_else(|| {
            is_new = true;
            entries.push((key.into(), ConfigNode::Null));
            entries.len() - 1
        });
        node = &mut entries[at].1;
    }
    if is_new || priority == AssignPriority::Override {
        let given = if is_blank_address { Ok(ConfigNode::text("")) } else { value(text.trim()) };
        *node = given.map_err(|error| format!("--set {path}: {error}"))?;
    }
    Ok(())
}

/// YAML's types, without its surprises: unquoted text stays whole even with a `#`, `&` or `: ` in it.
fn value(text: &str) -> Result<ConfigNode, YamlError> {
    let is_yaml = text.starts_with(['{', '[', '"', '\'']);
    Ok(match yaml::parse(text) {
        Ok(node) if is_yaml => node,
        Err(limit @ (YamlError::TooDeep | YamlError::TooLarge)) if is_yaml => return Err(limit),
        Ok(ConfigNode::Null) if matches!(text, "" | "~" | "null" | "Null" | "NULL") => ConfigNode::Null,
        Ok(ConfigNode::Scalar { text: spelled, typed }) if spelled == text => {
            ConfigNode::Scalar { text: spelled, typed }
        }
        _ => ConfigNode::text(text),
    })
}
