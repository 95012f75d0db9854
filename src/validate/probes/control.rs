//! What an element's line in an observation says of it.

use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::Regex;

use crate::env::{Element, Observation};
use crate::types::pattern;

#[derive(Clone, Copy)]
pub struct Control<'a>(pub &'a Element);

impl<'a> Control<'a> {
    pub fn all(page: &'a Observation) -> impl Iterator<Item = Self> {
        page.elements.iter().map(Self)
    }

    pub fn at(page: &'a Observation, index: u32) -> Option<Self> {
        Self::all(page).find(|control| control.0.index == index)
    }

    /// Each word of its state, with its value if it has one.
    fn state(self) -> impl Iterator<Item = (&'a str, Option<String>)> {
        static WORDS: LazyLock<Regex> = LazyLock::new(|| pattern(r#" ([\w-]+)(?:=("(?:[^"\\]|\\.)*"))?"#));
        let state = self.0.line.strip_suffix(&self.0.label).unwrap_or_default();
        WORDS.captures_iter(state).filter_map(|word| {
            let value = word.get(2).and_then(|quoted| serde_json::from_str(quoted.as_str()).ok());
            Some((word.get(1)?.as_str(), value))
        })
    }

    pub fn attribute(self, name: &str) -> Option<String> {
        self.state().find(|(word, _)| *word == name)?.1
    }

    fn has_any(self, words: &[&str]) -> bool {
        self.state().any(|(word, _)| words.contains(&word))
    }

    /// Its role, or else its type.
    pub fn kind(self) -> String {
        self.attribute("role").or_else(|| self.attribute("type")).unwrap_or_default()
    }

    pub fn is_on(self) -> bool {
        self.has_any(&["checked", "selected", "pressed"])
    }

    /// Whether it only helps to get around, so that a visitor may do without it.
    pub fn is_for_finding(self) -> bool {
        static FINDING: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"(?i)^\W*(search\b|find\b|filter\b|sort(\W*$| by\b| order\b))|\bsearch\W*$")
        });
        matches!(&*self.kind(), "search" | "searchbox") || FINDING.is_match(&self.0.label)
    }

    pub fn is_link(self) -> bool {
        self.attribute("href").is_some()
    }

    /// The page that it links to, without the query that picks a record there.
    pub fn file(self) -> Option<String> {
        Some(self.attribute("href")?.split('?').next()?.into())
    }

    /// Those of its sort on a page, which need not be its own: the options of one question, or a list's links.
    pub fn likes(self, page: &'a Observation) -> impl Iterator<Item = Self> {
        let sort = |it: Self| (&it.0.tag, it.kind(), it.0.path.len(), it.is_link());
        Self::all(page).filter(move |other| sort(*other) == sort(self))
    }

    /// The others that could be picked in its place, nearest first.
    pub fn rivals(self, page: &'a Observation) -> Vec<Self> {
        let is_rival = |other: &Self| {
            let leads_elsewhere = !self.is_link() || other.attribute("href") != self.attribute("href");
            other.0.index != self.0.index && leads_elsewhere && !other.has_any(&["disabled"])
        };
        let mut rivals: Vec<_> = self.likes(page).filter(is_rival).collect();
        let shared = |other: &Self| other.0.path.iter().zip(&self.0.path).take_while(|(a, b)| a == b).count();
        rivals.sort_by_key(|other| {
            (other.file() != self.file(), Reverse(shared(other)), other.0.index.abs_diff(self.0.index))
        });
        rivals
    }
}
