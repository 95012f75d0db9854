//! The page itself, put together from `assets`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use minijinja::{Environment, context};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::index::Index;
use crate::config::redact_unmistakable;

const STYLE: &str = concat!(
    include_str!("assets/base.css"),
    include_str!("assets/overview.css"),
    include_str!("assets/tasks.css"),
    include_str!("assets/attempt.css"),
    include_str!("assets/overlay.css"),
    include_str!("assets/marks.css"),
);
const SCRIPT: &str = concat!(
    include_str!("assets/data.js"),
    include_str!("assets/dom.js"),
    include_str!("assets/morph.js"),
    include_str!("assets/address.js"),
    include_str!("assets/badges.js"),
    include_str!("assets/marks.js"),
    include_str!("assets/flips.js"),
    include_str!("assets/filters.js"),
    include_str!("assets/columns.js"),
    include_str!("assets/neighbours.js"),
    include_str!("assets/overview.js"),
    include_str!("assets/tasks.js"),
    include_str!("assets/stories.js"),
    include_str!("assets/captions.js"),
    include_str!("assets/overlay.js"),
    include_str!("assets/turn.js"),
    include_str!("assets/pane.js"),
    include_str!("assets/marking.js"),
    include_str!("assets/attempt.js"),
    include_str!("assets/labels.js"),
    include_str!("assets/main.js"),
);

pub fn html(index: &Index) -> anyhow::Result<String> {
    // A browser hashes the script as it parsed it, with Unix line ends, however these files were checked out.
    let script = SCRIPT.replace('\r', "");
    let values = context! {
        style => STYLE,
        script_hash => STANDARD.encode(Sha256::digest(&script)),
        script => script,
        index => script_json(index)?,
    };
    Ok(Environment::new().render_str(include_str!("assets/page.html"), values)? + "\n")
}

/// JSON with no key, in which nothing can end the `<script>` around it.
pub fn script_json(value: &impl Serialize) -> serde_json::Result<String> {
    Ok(redact_unmistakable(&serde_json::to_string(value)?).replace('<', r"\u003c"))
}

/// As much of the text as takes at most so many bytes in [`script_json`].
pub fn start_of(text: &str, bytes: usize) -> &str {
    let mut used = 0;
    let end = text.find(|c: char| {
        used += match c {
            '"' | '\\' | '\n' => 2,
            '<' | ..' ' => r"\u003c".len(),
            _ => c.len_utf8(),
        };
        used > bytes
    });
    &text[..end.unwrap_or(text.len())]
}
