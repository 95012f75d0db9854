//! `${ENV_VAR}` in the config's strings.

pub type EnvLookup<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Fills in `${NAME}` and `${NAME:-fallback}`; `$${` stands for `${`. The error is an unset variable's name.
pub fn expand(text: &str, lookup: EnvLookup) -> Result<String, String> {
    let (mut expanded, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("${") {
        rest = after;
        if let Some(before) = before.strip_suffix('$') {
            expanded.extend([before, "${"]);
            continue;
        }
        expanded.push_str(before);
        let Some((name, fallback, after)) = reference(after) else {
            expanded.push_str("${");
            continue;
        };
        expanded.push_str(&match (lookup(name), fallback) {
            (Some(value), None) => value,
            (Some(value), Some(_)) if !value.is_empty() => value,
            (_, Some(fallback)) => fallback.into(),
            (None, None) => return Err(name.into()),
        });
        rest = after;
    }
    Ok(expanded + rest)
}

/// The name and the fallback with which `text` begins, and what follows their `}`.
fn reference(text: &str) -> Option<(&str, Option<&str>, &str)> {
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?);
    if name.is_empty() {
        return None;
    }
    match rest.strip_prefix(":-") {
        Some(rest) => rest.split_once('}').map(|(fallback, rest)| (name, Some(fallback), rest)),
        None => Some((name, None, rest.strip_prefix('}')?)),
    }
}
