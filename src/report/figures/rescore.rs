//! Two runs that were scored in different ways, and the commands that score them alike.

use serde::Serialize;

use crate::report::scored::{ScoredRun, scoring_in_use};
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
    ///
    /// The commands match both to the first of `all` whose scoring can be repeated, so that those of several
    /// comparisons do not undo each other.
    pub fn between(runs: [(&ScoredRun, ScoringInUse); 2], all: &[ScoredRun]) -> Option<Self> {
        let both = runs[0].1.and(&runs[1].1);
        if both.is_uniform() {
            return None;
        }
        let whole = |run| (run, scoring_in_use(ScoredRun::attempts(run)));
        let pattern = all.iter().map(whole).find(|(_, used)| used.repeatable().is_some());
        let everything = pattern.iter().fold(both.clone(), |so_far, (_, used)| so_far.and(used));
        let flags = pattern.as_ref().map(flags_of).unwrap_or_default();
        let command = |(scored, used): &(&ScoredRun, ScoringInUse)| {
            let force = if used.has_python_judge() && everything.has_own_judge() { " --force" } else { "" };
            format!(
                "webforge judge --output-dir {}{flags}{force}",
                shell_word(&scored.run.root.to_string_lossy())
            )
        };
        // The pattern's verdicts stand, unless no flag is known that would ask its judge in the same way again.
        let stands = |scored: &ScoredRun| {
            let is_pattern = pattern.as_ref().is_some_and(|(pattern, _)| std::ptr::eq(*pattern, scored));
            is_pattern && scored.run.scoring.is_some() && !both.has_other_prompts()
        };
        Some(Self {
            judges: runs.each_ref().map(|(_, used)| used.in_words()),
            other_prompts: both.has_other_prompts(),
            command: Vec::from_iter(runs.iter().filter(|(scored, _)| !stands(scored)).map(command))
                .join("; "),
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
