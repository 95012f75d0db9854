//! The steps that a solution is made of.

use std::fmt;

use super::template::Expression;
use super::{SolutionPattern, SolutionTemplate, SolutionValues};

#[derive(Debug, Clone)]
pub struct SolutionStep {
    pub action: SolutionAction,
    /// Without this step, the solution must not reach the ground truth.
    pub decisive: bool,
    /// The step is passed over if its element is not in view.
    pub optional: bool,
    pub why: Option<String>,
}

/// Names an element by what a person would read.
#[derive(Debug, Clone)]
pub struct ElementLocator {
    pub label: SolutionTemplate,
    /// Of several with that label, the first after this text.
    pub after: Option<SolutionTemplate>,
    /// Of several with that label, the last before this text.
    pub before: Option<SolutionTemplate>,
}

#[derive(Debug, Clone)]
pub enum SolutionAction {
    Click {
        target: ElementLocator,
        /// How often, if not once. It may come to 0.
        times: Option<SolutionTemplate>,
    },
    Type {
        target: ElementLocator,
        text: SolutionTemplate,
    },
    Select {
        target: ElementLocator,
        option: SolutionTemplate,
    },
    Press {
        keys: String,
    },
    Back,
    Wait {
        seconds: f64,
    },
    /// Each named group of the first match becomes a value.
    Read(SolutionPattern),
    /// The same, on the attempt's prompt.
    ReadPrompt(SolutionPattern),
    /// `name` becomes the list of the values that the chart with this title draws.
    ReadChart {
        name: String,
        title: SolutionTemplate,
    },
    /// `name` becomes the list of all matches on the page.
    ReadAll {
        name: String,
        pattern: SolutionPattern,
    },
    Compute {
        name: String,
        value: Expression,
    },
    /// States what only a picture shows, which no replay can confirm.
    Look {
        name: String,
        value: serde_json::Value,
        picture: String,
    },
}

impl SolutionAction {
    pub fn target(&self) -> Option<&ElementLocator> {
        match self {
            Self::Click { target, .. } | Self::Type { target, .. } | Self::Select { target, .. } => {
                Some(target)
            }
            _ => None,
        }
    }

    /// Whether it does something to the browser.
    pub fn acts(&self) -> bool {
        self.target().is_some() || matches!(self, Self::Press { .. } | Self::Back | Self::Wait { .. })
    }

    /// How often it is done.
    pub fn repetitions(&self, values: &SolutionValues) -> Result<u32, String> {
        let Self::Click { times: Some(times), .. } = self else { return Ok(1) };
        let times = times.render(values)?;
        times
            .trim()
            .parse()
            .map_err(|_| format!("\"times\" comes to {times}, but must be a whole number from 0 up"))
    }

    /// Whether it takes a value from a picture.
    pub fn sees_picture(&self) -> bool {
        matches!(self, Self::ReadChart { .. } | Self::Look { .. })
    }

    /// What it does, in words, with the values that have been read filled in.
    pub fn wording(&self, values: &SolutionValues) -> String {
        let quoted = |text: &SolutionTemplate| {
            format!("\"{}\"", text.render(values).unwrap_or_else(|_| text.to_string()))
        };
        let named = |ElementLocator { label, after, before }: &ElementLocator| match (after, before) {
            (Some(text), _) => format!("{} after {}", quoted(label), quoted(text)),
            (_, Some(text)) => format!("{} before {}", quoted(label), quoted(text)),
            _ => quoted(label),
        };
        match self {
            Self::Click { target, times: None } => format!("click {}", named(target)),
            Self::Click { target, times: Some(times) } => {
                format!("click {} {} times", named(target), quoted(times).trim_matches('"'))
            }
            Self::Type { target, text } => format!("type {} into {}", quoted(text), named(target)),
            Self::Select { target, option } => format!("select {} in {}", quoted(option), named(target)),
            Self::Press { keys } => format!("press {keys}"),
            Self::Back => "go back".into(),
            Self::Wait { seconds } => format!("wait {seconds} s"),
            Self::Read(pattern) => format!("read /{pattern}/"),
            Self::ReadPrompt(pattern) => format!("read /{pattern}/ from the prompt"),
            Self::ReadChart { title, .. } => format!("read the chart {}", quoted(title)),
            Self::ReadAll { pattern, .. } => format!("read all /{pattern}/"),
            Self::Compute { name, value } => format!("compute {name} = {value}"),
            Self::Look { name, picture, .. } => format!("look at {picture} for {name}"),
        }
    }

    /// The names of the values that it needs.
    pub(super) fn uses(&self) -> Vec<String> {
        match self {
            Self::Compute { value, .. } => value.names(),
            _ => self.templates().flat_map(SolutionTemplate::names).collect(),
        }
    }

    /// Its expressions, run together.
    pub(super) fn code(&self) -> String {
        match self {
            Self::Compute { value, .. } => value.to_string(),
            _ => self.templates().map(SolutionTemplate::code).collect(),
        }
    }

    /// Whether it is the same whatever was read.
    pub fn is_literal(&self) -> bool {
        self.code().is_empty()
    }

    fn templates(&self) -> impl Iterator<Item = &SolutionTemplate> {
        let own = match self {
            Self::Click { times, .. } => times.as_ref(),
            Self::Type { text, .. }
            | Self::Select { option: text, .. }
            | Self::ReadChart { title: text, .. } => Some(text),
            Self::Read(pattern) | Self::ReadPrompt(pattern) | Self::ReadAll { pattern, .. } => {
                Some(pattern.source())
            }
            _ => None,
        };
        let naming = self.target().into_iter().flat_map(|target| {
            [Some(&target.label), target.after.as_ref(), target.before.as_ref()].into_iter().flatten()
        });
        naming.chain(own)
    }

    /// The names of the values that it sets.
    pub fn sets(&self) -> Vec<String> {
        match self {
            Self::Read(pattern) | Self::ReadPrompt(pattern) => pattern.groups().to_vec(),
            Self::ReadAll { name, .. }
            | Self::ReadChart { name, .. }
            | Self::Compute { name, .. }
            | Self::Look { name, .. } => {
                vec![name.clone()]
            }
            _ => Vec::new(),
        }
    }
}

/// As it was written, before any value is read.
impl fmt::Display for SolutionAction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.wording(&SolutionValues::new()))
    }
}
