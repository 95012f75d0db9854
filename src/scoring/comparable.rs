//! Whether verdicts were reached in one way, so that the scores which rest on them can be compared.
//!
//! This goes by the verdicts that count and not by `scoring.json`. Not every folder has that file, and two runs
//! whose settings differ only in a judge that neither needed are scored alike.

use std::collections::BTreeSet;

use super::scorer::method_for;
use super::{Evidence, rules};
use crate::types::{Method, MethodChoice, Task, Verdict};

#[derive(Debug, Clone)]
pub struct ScoringInUse {
    /// Those under which each verdict would count, `auto` first.
    choices: Vec<MethodChoice>,
    judges: BTreeSet<Judge>,
    /// In words.
    sources: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Judge {
    method: Method,
    /// `None` for the Python harness's.
    model: Option<String>,
    protocol: Option<String>,
}

impl ScoringInUse {
    pub fn of<'a>(verdicts: impl Iterator<Item = (&'a Task, Evidence<'a>, &'a Verdict)>) -> Self {
        let (mut choices, mut judges, mut sources) = (MethodChoice::all(), BTreeSet::new(), BTreeSet::new());
        // A label is a correction, and no way of scoring.
        for (task, evidence, verdict) in verdicts.filter(|(.., verdict)| verdict.method != Method::Label) {
            choices.retain(|&choice| match rules::verdict(task, evidence, choice) {
                Some(_) => !verdict.method.asks_model(),
                None => verdict.method == method_for(task, choice),
            });
            sources.insert(verdict.source());
            if verdict.method.asks_model() {
                let Verdict { method, model, protocol, .. } = verdict.clone();
                judges.insert(Judge { method, model, protocol });
            }
        }
        Self { choices, judges, sources }
    }

    /// Of both sets of verdicts together.
    pub fn and(&self, other: &Self) -> Self {
        Self {
            choices: self.choices.iter().copied().filter(|choice| other.choices.contains(choice)).collect(),
            judges: &self.judges | &other.judges,
            sources: &self.sources | &other.sources,
        }
    }

    /// Whether one `judge` command would give all the verdicts.
    pub fn is_uniform(&self) -> bool {
        let methods: BTreeSet<_> = self.judges.iter().map(|judge| judge.method).collect();
        !self.choices.is_empty() && methods.len() == self.judges.len()
    }

    /// The method and the judge model of that command, if there is one and we can run it.
    pub fn repeatable(&self) -> Option<(MethodChoice, Option<&str>)> {
        let model = self.judges.first().and_then(|judge| judge.model.as_deref());
        (self.is_uniform() && !self.has_python_judge()).then(|| (self.choices[0], model))
    }

    pub fn has_python_judge(&self) -> bool {
        self.judges.iter().any(|judge| judge.model.is_none())
    }

    pub fn has_own_judge(&self) -> bool {
        self.judges.iter().any(|judge| judge.model.is_some())
    }

    /// Whether one model was asked in two ways: with other prompts, or another number of screenshots.
    pub fn has_other_prompts(&self) -> bool {
        let asked: BTreeSet<_> = self.judges.iter().map(|judge| (judge.method, &judge.model)).collect();
        asked.len() < self.judges.len()
    }

    /// Who judged, as in `model (gpt-5) and rules`.
    pub fn in_words(&self) -> String {
        Vec::from_iter(self.sources.iter().map(String::as_str)).join(" and ")
    }
}
