//! A draft as it is served: with the shared scripts in every page, and from the Refine stage on with noise.
//!
//! The builder never sees these additions, so no repair can lose them.

use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde_json::Value;

use super::draft::{Draft, DraftError};
use super::noise::{dismissals, pieces_for, script_attributes};
use crate::dataset::{CHART_SCRIPT, NOISE_SCRIPT, OPERATION_CODE_SCRIPT};
use crate::files::{remove, write_whole};
use crate::types::TaskId;

pub const SHARED_DIR: &str = "shared";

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
    let mut files = Vec::new();
    for name in draft.files().into_keys() {
        let bytes = draft.read(&name).map_err(|refusal| match refusal {
            DraftError::Mistake(gone) => anyhow::anyhow!(gone),
            DraftError::Disk(error) => error,
        })?;
        files.push((name, bytes));
    }
    let has_charts = files.iter().any(|(_, bytes)| String::from_utf8_lossy(bytes).contains("drawChart"));
    if has_charts {
        write_whole(&site.join(SHARED_DIR).join("chart.js"), CHART_SCRIPT.as_bytes())?;
    }
    let pieces = if noise == Noise::All { pieces_for(id) } else { Vec::new() };
    let noise_settings = script_attributes(id, &pieces);
    for (name, mut bytes) in files {
        if name.ends_with(".html") {
            let at = place_for_scripts(&bytes);
            bytes.splice(at..at, script_tags(&name, &noise_settings, has_charts).into_bytes());
        }
        write_whole(&site.join(name), &bytes)?;
    }
    Ok(())
}

/// The solution as it is published: it also closes the noise.
pub fn with_dismissals(solution: &str, id: &TaskId) -> String {
    let Ok(Value::Object(mut solution)) = serde_json::from_str(solution) else { return solution.into() };
    if let Value::Array(labels) = solution.entry("dismiss").or_insert_with(|| Value::Array(Vec::new())) {
        let ours = dismissals(&pieces_for(id));
        labels.retain(|label| !ours.iter().any(|one| label == one));
        labels.splice(..0, ours.into_iter().map(Value::from));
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

fn script_tags(page: &str, noise_settings: &str, has_charts: bool) -> String {
    let folder = format!("{}{SHARED_DIR}", "../".repeat(page.matches('/').count()));
    let mut tags = format!(
        "\n<script src=\"{folder}/noise.js\" {noise_settings}></script>\n<script src=\"{folder}/operation-code.js\"></script>"
    );
    if has_charts {
        tags += &format!("\n<script src=\"{folder}/chart.js\"></script>");
    }
    tags
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_site_that_draws_charts_gets_their_script() {
        let folder = tempfile::tempdir().unwrap();
        let (draft, id) = (Draft(folder.path().join("draft")), TaskId::new("shop"));
        assert!(draft.write("sales/index.html", b"<script src=../site.js></script>").is_ok());
        for (script, has_charts) in [("drawChart(canvas, sales)", true), ("drawTable(sales)", false)] {
            assert!(draft.write("site.js", script.as_bytes()).is_ok());
            assemble(&draft, &id, Noise::All, folder.path()).unwrap();
            let page = std::fs::read_to_string(folder.path().join("shop/sales/index.html")).unwrap();
            assert_eq!(page.contains(r#"<script src="../shared/chart.js">"#), has_charts, "{page}");
            assert_eq!(folder.path().join("shop/shared/chart.js").exists(), has_charts);
        }
    }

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
