//! What a site's files name but a mere visit does not fetch: a lazy picture, or where a form or a script leads.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::files::ServedFile;
use super::finding::{Check, Findings};
use super::site::{ServedSite, is_web};
use crate::site::is_page;
use crate::types::pattern;

pub fn check_page(site: &ServedSite<'_>, page: &Url, findings: &mut Findings) {
    static SOURCES: LazyLock<Regex> = LazyLock::new(|| {
        let inert =
            r"<!--.*?-->|<script\b.*?</script|<template\b.*?</template|<textarea\b.*?</textarea|<base\b.*";
        let source = r#"<(img|iframe|source|video|audio|form)\b[^<>]*?\s(?:src|action)=["']([^"'{}&]+)["']"#;
        pattern(&format!("(?is){inert}|{source}"))
    });
    static SCRIPTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)<script\b|\sonsubmit\s*="));
    let markup = site.file(page).map(|file| text_of(&file)).unwrap_or_default();
    for tag in SOURCES.captures_iter(&markup) {
        let Some(source) = tag.get(2).and_then(|it| page.join(it.as_str()).ok()).filter(is_web) else {
            continue;
        };
        // A form often names a make-believe server, and a script handles it instead.
        let is_form = tag[1].eq_ignore_ascii_case("form");
        if is_form && !is_page(Path::new(source.path())) && SCRIPTED.is_match(&markup) {
            continue;
        }
        if source.origin() != site.start.origin() {
            site.report_outside(page.as_str(), source.as_str(), findings);
        } else if site.file(&source).is_none() {
            site.report_missing(page.as_str(), source.as_str(), findings);
        }
    }
}

/// A script's addresses are relative to whichever page runs it, so a page of that name in any folder will do.
pub fn check_scripts(files: &[ServedFile], findings: &mut Findings) {
    static DEPARTURES: LazyLock<Regex> = LazyLock::new(|| {
        let inert = r"(?s:<!--.*?-->)|(?m:^\s*(?://|/?\*).*)";
        let departure = r"(?:\blocation(?:\.href)?\s*=|\blocation\.(?:assign|replace)\(|\bwindow\.open\()";
        pattern(&format!(r#"{inert}|{departure}\s*["'`]((?:/?[\w.-]+/)*/?([\w.-]+\.html?))["'`?#]"#))
    });
    let is_served = |name: &str| files.iter().any(|file| file.path.ends_with(name));
    for file in files.iter().filter(|file| is_page(&file.path) || file.name.ends_with(".js")) {
        let text = text_of(&file.path);
        for found in DEPARTURES.captures_iter(&text) {
            let Some(target) = found.get(1).filter(|_| !is_served(&found[2])) else { continue };
            let line = 1 + text[..target.start()].matches('\n').count();
            let message = format!("the link to {} is dead: there is no such file", target.as_str());
            findings.warning(Check::Link, &format!("{}:{line}", file.name), message);
        }
    }
}

/// Empty for a file that cannot be read, which the visit reports.
fn text_of(file: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into()
}
