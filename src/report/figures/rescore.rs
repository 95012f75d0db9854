//! Two runs that were scored in different ways, and the commands that score them alike.

use serde::Serialize;

use crate::report::scored::ScoredRun;
use crate::scoring::ScoringInUse;
use crate::types::{Method, MethodChoice, shell_word};

#[derive(Debug, Serialize)]
pub struct DifferingScoring {
    /// Who judged each run, in words.
    pub judges: [String; 2],
    /// Whether one model was asked with other prompts, or shown another number of screenshots.
    pub other_prompts: bool,
    /// One line for a shell.
    pub command: String,
}

impl DifferingScoring {
    /// Each run comes with the scoring of its paired tasks. `None` if they were scored alike.
    pub fn between(runs: [(&ScoredRun, ScoringInUse); 2]) -> Option<Self> {
        let both = runs[0].1.and(&runs[1].1);
        if both.is_uniform() {
            return None;
        }
        // The first run that can be repeated is the one to match, and its verdicts need not be paid for again.
        let pattern = runs.iter().position(|(_, used)| used.repeatable().is_some());
        let flags = pattern.map(|place| flags_of(&runs[place])).unwrap_or_default();
        let command = |(scored, used): &(&ScoredRun, ScoringInUse)| {
            let force = if used.has_python_judge() && both.has_own_judge() { " --force" } else { "" };
            format!(
                "webforge judge --output-dir {}{flags}{force}",
                shell_word(&scored.run.root.to_string_lossy())
            )
        };
        // No flag brings back another run's prompts, so then both runs get those of the config.
        let due = (0..2).filter(|&place| Some(place) != pattern || both.has_other_prompts());
        Some(Self {
            judges: runs.each_ref().map(|(_, used)| used.in_words()),
            other_prompts: both.has_other_prompts(),
            command: Vec::from_iter(due.map(|place| command(&runs[place]))).join("; "),
        })
    }

    pub fn in_words(&self, first: &str, second: &str) -> String {
        let Self { judges: [one, other], other_prompts, command } = self;
        let prompts = if *other_prompts { ", with other prompts or screenshots" } else { "" };
        format!(
            "{first} was scored by {one}, and {second} by {other}{prompts}, so no difference in points is given. \
             To score them alike, run `{command}`."
        )
    }
}

fn flags_of((scored, used): &(&ScoredRun, ScoringInUse)) -> String {
    let Some((method, model)) = used.repeatable() else { return String::new() };
    let may_show_screenshots = matches!(method, MethodChoice::Auto | MethodChoice::Only(Method::Screenshots));
    let screenshots = scored.run.scoring.as_ref().and_then(|settings| settings.screenshots);
    let flags = [
        method.only().map(|method| format!(" --method {}", method.as_str())),
        model.map(|model| format!(" --set {}", shell_word(&format!("judge_llm.model={model}")))),
        screenshots.filter(|_| may_show_screenshots).map(|count| format!(" --screenshots {count}")),
    ];
    flags.into_iter().flatten().collect()
}
