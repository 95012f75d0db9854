//! What an element's line in an observation says of it.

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
        static FINDING: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?i)^\W*(search|find|filter|sort)\b|\bsearch\W*$"));
        matches!(&*self.kind(), "search" | "searchbox") || FINDING.is_match(&self.0.label)
    }

    /// The others of its list, nearest first: the options of one question, or the same button or link in other rows.
    pub fn rivals(self, page: &'a Observation) -> Vec<Self> {
        let file = |it: Self| it.attribute("href").map(|href| href.split('?').next().map(String::from));
        let sort = |it: Self| (&it.0.tag, it.kind(), it.0.path.len(), file(it));
        let leads_elsewhere =
            |other: Self| file(other).is_none() || other.attribute("href") != self.attribute("href");
        let is_rival = |other: &Self| {
            other.0.index != self.0.index
                && sort(*other) == sort(self)
                && leads_elsewhere(*other)
                && !other.has_any(&["disabled"])
        };
        let mut rivals: Vec<_> = Self::all(page).filter(is_rival).collect();
        let shared = |other: &Self| other.0.path.iter().zip(&self.0.path).take_while(|(a, b)| a == b).count();
        rivals.sort_by_key(|other| (std::cmp::Reverse(shared(other)), other.0.index.abs_diff(self.0.index)));
        rivals
    }
}
