//! A draft as it is served: with the shared scripts in every page, and from the Refine stage on with noise.
//!
//! The builder never sees these additions, so no repair can lose them.

use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde_json::Value;

use super::draft::{Draft, DraftError};
use crate::dataset::{NOISE_SCRIPT, OPERATION_CODE_SCRIPT};
use crate::files::{remove, write_whole};
use crate::types::TaskId;

pub const SHARED_DIR: &str = "shared";

/// The buttons that close the noise script's pop-up and banner.
const DISMISSALS: [&str; 2] = ["No thanks", "Essential only"];
const COOKIE_NOTES: [&str; 4] = [
    "We use cookies to remember your choices and to see how the site is used.",
    "This site stores cookies. Some are essential; others help us to improve it.",
    "May we set optional cookies? They tell us which pages are useful.",
    "We and our partners use cookies for statistics and personalised content.",
];
const POPUPS: [(&str, &str); 4] = [
    ("Join our newsletter", "News and tips, once a month, straight to your inbox."),
    ("How are we doing?", "A two-minute survey helps us to make this site better."),
    ("Try the mobile app", "Everything that you do here, wherever you are."),
    ("Take the tour", "We have moved a few things. Let us show you around."),
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Noise {
    DelaysOnly,
    All,
}

/// Writes the site to `<website_dir>/<id>`, in place of what is there.
pub fn assemble(draft: &Draft, id: &TaskId, noise: Noise, website_dir: &Path) -> anyhow::Result<()> {
    let site = website_dir.join(id.as_str());
    remove(&site)?;
    write_whole(&site.join(SHARED_DIR).join("noise.js"), NOISE_SCRIPT.as_bytes())?;
    write_whole(&site.join(SHARED_DIR).join("operation-code.js"), OPERATION_CODE_SCRIPT.as_bytes())?;
    for name in draft.files().into_keys() {
        let mut bytes = draft.read(&name).map_err(|refusal| match refusal {
            DraftError::Mistake(gone) => anyhow::anyhow!(gone),
            DraftError::Disk(error) => error,
        })?;
        if name.ends_with(".html") {
            let at = place_for_scripts(&bytes);
            bytes.splice(at..at, script_tags(&name, id, noise).into_bytes());
        }
        write_whole(&site.join(name), &bytes)?;
    }
    Ok(())
}

/// The solution as it is published: it also closes the noise.
pub fn with_dismissals(solution: &str) -> String {
    let Ok(Value::Object(mut solution)) = serde_json::from_str(solution) else { return solution.into() };
    if let Value::Array(labels) = solution.entry("dismiss").or_insert_with(|| Value::Array(Vec::new())) {
        labels.retain(|label| !DISMISSALS.iter().any(|ours| label == ours));
        labels.splice(..0, DISMISSALS.map(Value::from));
    }
    format!("{:#}\n", Value::Object(solution))
}

/// After what must open a page, and so ahead of its own scripts.
fn place_for_scripts(page: &[u8]) -> usize {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?is)^\u{feff}?(?:\s*(?:<!--.*?-->|<(?:!doctype|html|head|meta)\b[^>]*>))*")
            .expect("a valid pattern")
    });
    OPENING.find(page).map_or(0, |opening| opening.end())
}

fn script_tags(page: &str, id: &TaskId, noise: Noise) -> String {
    let folder = format!("{}{SHARED_DIR}", "../".repeat(page.matches('/').count()));
    let mut settings = format!(r#"data-seed="{id}""#);
    if noise == Noise::All {
        let pick = id.as_str().bytes().map(usize::from).sum::<usize>();
        let cookies = COOKIE_NOTES[pick % COOKIE_NOTES.len()];
        let (title, text) = POPUPS[pick / COOKIE_NOTES.len() % POPUPS.len()];
        settings +=
            &format!(r#" data-cookies="{cookies}" data-popup-title="{title}" data-popup-text="{text}""#);
    }
    format!(
        "\n<script src=\"{folder}/noise.js\" {settings}></script>\n<script src=\"{folder}/operation-code.js\"></script>"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scripts_go_after_the_opening_and_before_the_pages_own() {
        for (opening, rest) in [
            ("<!DOCTYPE html>\n<html lang=en><head>\n <meta charset=utf-8>", "<script>a()</script>"),
            ("<!-- <script> --><!doctype html>", "<header>Shop</header>"),
            ("", "<p>Bare</p>"),
        ] {
            assert_eq!(place_for_scripts(format!("{opening}{rest}").as_bytes()), opening.len(), "{opening}");
        }
    }
}
