use std::sync::LazyLock;

use clap::ValueEnum;
use clap::builder::PossibleValue;
use serde::{Deserialize, Serialize};

use super::Usage;

/// How a verdict was reached.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Only what is certain, with no model
    Rules,
    /// WebForge's protocol: a model compares the answer with the ground truth
    Model,
    /// WebVoyager's protocol: a model sees the answer and the last screenshots
    Screenshots,
    /// Online-Mind2Web's protocol: a model sees the actions and the most relevant screenshots
    Webjudge,
    /// The task's own check. It is no choice, since it outranks every method above.
    #[value(skip)]
    Check,
    /// A reader's own verdict, which outranks all others.
    #[value(skip)]
    Label,
}

impl Method {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Rules => "rules",
            Self::Model => "model",
            Self::Screenshots => "screenshots",
            Self::Webjudge => "webjudge",
            Self::Check => "check",
            Self::Label => "label",
        }
    }

    pub fn asks_model(self) -> bool {
        !matches!(self, Self::Rules | Self::Check | Self::Label)
    }
}

/// `judge --method`: one method for every attempt, or `auto`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MethodChoice {
    #[default]
    Auto,
    #[serde(untagged)]
    Only(Method),
}

impl MethodChoice {
    pub fn all() -> Vec<Self> {
        std::iter::once(Self::Auto).chain(Method::value_variants().iter().copied().map(Self::Only)).collect()
    }

    pub fn only(self) -> Option<Method> {
        if let Self::Only(method) = self { Some(method) } else { None }
    }
}

impl ValueEnum for MethodChoice {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<MethodChoice>> = LazyLock::new(MethodChoice::all);
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let auto =
            "Rules where they are certain, else the model; with no ground truth, the benchmark's own method";
        self.only().map_or(Some(PossibleValue::new("auto").help(auto)), |method| method.to_possible_value())
    }
}

/// A scorer's decision on one attempt. Only an unambiguous one exists: an outage leaves none.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub correct: bool,
    pub reason: String,
    pub method: Method,
    /// `None` for rules, checks and labels, and for the Python harness's judge, which does not record its model.
    pub model: Option<String>,
    /// A hash of what was judged. The verdict holds only while it matches.
    pub judged: String,
    /// A hash of how the model was asked: the prompts, and the number of screenshots.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub protocol: Option<String>,
    /// Of the calls that the verdict rests on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
}

impl Verdict {
    pub fn status(&self) -> Status {
        if self.correct { Status::Correct } else { Status::Wrong }
    }

    /// The reward that the task's check gave, if this is its verdict. Any other is worth 1 or 0.
    pub fn reward(&self, of_check: Option<f64>) -> f64 {
        of_check.filter(|_| self.method == Method::Check).unwrap_or(self.correct.into())
    }

    /// Whether one judge gave both, on the same evidence and with the same prompts.
    pub fn answers_the_same_question(&self, other: &Self) -> bool {
        (self.method, &self.model, &self.judged, &self.protocol)
            == (other.method, &other.model, &other.judged, &other.protocol)
    }

    pub fn is_from_python_harness(&self) -> bool {
        self.method == Method::Model && self.model.is_none()
    }

    /// Who judged, in words.
    pub fn source(&self) -> String {
        match &self.model {
            Some(model) => format!("{} ({model})", self.method.as_str()),
            None if self.is_from_python_harness() => "the Python harness's judge".into(),
            None => self.method.as_str().into(),
        }
    }
}

/// Where an attempt stands. While any is unresolved, accuracy is a range.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Correct,
    Wrong,
    Error,
    Unjudged,
    Missing,
}

impl Status {
    pub const ALL: [Self; 5] = [Self::Correct, Self::Wrong, Self::Error, Self::Unjudged, Self::Missing];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Correct => "correct",
            Self::Wrong => "wrong",
            Self::Error => "error",
            Self::Unjudged => "unjudged",
            Self::Missing => "missing",
        }
    }
}
