//! Gives the forms on the solution's path wrong input, one field at a time, and finds what breaks.
//!
//! A site may refuse such input or take it. Only what no site would do on purpose is a fault.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use futures::FutureExt;
use regex::Regex;

use super::candidate::CandidateError;
use super::inspect::CandidateSite;
use crate::agent::{Replay, ReplayPlan, Substitute};
use crate::dataset::{Solution, SolutionAction, SolutionStep};
use crate::env::{Clock, PageFault};
use crate::types::{Action, BadInput, pattern, shortened};
use crate::validate::{ServedSite, Trial, together};

const MOST_MISTAKES: usize = 24;
const LONGEST_QUOTE: usize = 160;
/// A page asks for this file only if it read the input as HTML. Its text could not tell that from stripped tags.
const PLANTED_IMAGE: &str = "typed.png";

struct Mistake {
    step: usize,
    /// What is typed. `None` leaves the step out.
    typed: Option<(u32, String)>,
}

struct Visit {
    replay: Replay,
    faults: Vec<PageFault>,
}

/// Each fault once, with the first mistake that shows it, in words for the builder.
pub async fn faults(work: &CandidateSite<'_>, solution: &Solution) -> Result<Vec<String>, CandidateError> {
    let fills_in = |step: &SolutionStep| {
        matches!(step.action, SolutionAction::Type { .. } | SolutionAction::Select { .. })
    };
    if !solution.steps.iter().any(fills_in) {
        return Ok(Vec::new());
    }
    let task = work.task();
    let site = work.site_of(&task).await?.map_err(BadInput::new)?;
    let Ok(right) = visit(&site, solution, ReplayPlan::default()).await? else { return Ok(Vec::new()) };
    let mistakes: Vec<_> = right.replay.actions.iter().flat_map(mistakes).take(MOST_MISTAKES).collect();
    let visits =
        together(mistakes.iter().map(|it| visit(&site, solution, it.plan()).boxed()).collect()).await?;
    let mut found = BTreeMap::new();
    for (mistake, visit) in mistakes.iter().zip(visits) {
        let symptoms = match visit {
            Ok(wrong) => wrong.symptoms_beyond(&right),
            Err(cause) => vec![format!("the page fails: {cause}")],
        };
        for symptom in symptoms {
            found.entry(symptom).or_insert_with(|| mistake.wording());
        }
    }
    Ok(found.into_iter().map(|(symptom, mistake)| format!("error: {mistake}, {symptom}")).collect())
}

fn mistakes(&(step, ref action): &(usize, Action)) -> Vec<Mistake> {
    match action {
        Action::InputText { index, text } => {
            let is_number = text.parse::<f64>().is_ok();
            let markup = format!("<img src={PLANTED_IMAGE}>");
            let texts = if is_number { vec!["", "abc", "-3"] } else { vec!["", &markup] };
            texts.into_iter().map(|text| Mistake { step, typed: Some((*index, text.into())) }).collect()
        }
        Action::SelectDropdownOption { .. } => vec![Mistake { step, typed: None }],
        _ => Vec::new(),
    }
}

impl Mistake {
    fn plan(&self) -> ReplayPlan {
        match self.typed.clone() {
            Some((index, text)) => {
                let instead = Some((self.step, Substitute::Action(Action::InputText { index, text })));
                ReplayPlan { instead, ..ReplayPlan::default() }
            }
            None => ReplayPlan { left_out: vec![self.step], ..ReplayPlan::default() },
        }
    }

    fn wording(&self) -> String {
        match &self.typed {
            Some((_, text)) if !text.is_empty() => {
                format!("step {}: when {text:?} is typed instead", self.step)
            }
            _ => format!("step {}: when the field is left blank", self.step),
        }
    }
}

/// On the virtual clock, where an element has the same index in every visit.
async fn visit(
    site: &ServedSite<'_>,
    solution: &Solution,
    plan: ReplayPlan,
) -> anyhow::Result<Result<Visit, String>> {
    let trial = Trial::of(ReplayPlan { reads_whole_pages: true, ..plan });
    let played = trial.play(site, solution, Clock::Virtual).await?;
    Ok(played.map(|(replay, mut episode)| Visit { replay, faults: episode.take_page_faults() }))
}

impl Visit {
    /// What went wrong here, and not in the visit with the `right` input.
    fn symptoms_beyond(&self, right: &Self) -> Vec<String> {
        let faults = self.faults.iter().filter(|fault| !right.faults.contains(fault));
        let faults = faults.filter_map(|fault| match fault {
            PageFault::Script { source, message } => {
                Some(format!("a script throws at {}: {message}", source.rsplit('/').next().unwrap_or(source)))
            }
            PageFault::Request { url, .. } if url.to_lowercase().ends_with(&format!("/{PLANTED_IMAGE}")) => {
                Some(
                    "a page reads it as HTML. Show what a visitor typed with textContent, or escape it"
                        .into(),
                )
            }
            PageFault::Request { .. } | PageFault::OutsideHost { .. } => None,
        });
        let ordinary = right.leaks();
        let leaks = self.leaks().into_iter().filter(|(word, _)| !ordinary.contains_key(word));
        let leaks =
            leaks.map(|(word, line)| format!("a page shows {word}: {:?}", shortened(line, LONGEST_QUOTE)));
        faults.chain(leaks).collect()
    }

    /// Each of JavaScript's own words that the pages showed, with a line in which it stands.
    fn leaks(&self) -> BTreeMap<&str, &str> {
        let lines = self.replay.texts().flat_map(|(_, text)| text.lines());
        lines.filter_map(|line| Some((leak_in(line)?, line.trim()))).collect()
    }
}

fn leak_in(line: &str) -> Option<&str> {
    // After = or / it is part of an address, which no visitor reads.
    static LEAK: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?:^|[^=/A-Za-z])(NaN|undefined|null|Invalid Date|\[object Object\])(?:$|[^A-Za-z])")
    });

    line.split("null and void").find_map(|part| Some(LEAK.captures(part)?.get(1)?.as_str()))
}

#[cfg(test)]
mod tests {
    use super::leak_in;

    #[test]
    fn only_a_scripts_own_words_are_leaks() {
        for (line, leak) in [
            ("Total: $NaN", Some("NaN")),
            ("Dear undefined,", Some("undefined")),
            ("| Seat | [object Object] |", Some("[object Object]")),
            ("The order is null and void.", None),
            ("[Back](item.html?id=null)", None),
            ("Nancy annulled it", None),
        ] {
            assert_eq!(leak_in(line), leak, "{line}");
        }
    }
}
