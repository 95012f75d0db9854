//! Leaves out each choice and each decisive step in turn, and tries other values. The truth must not survive.

use std::collections::BTreeMap;

use futures::FutureExt;

use super::baseline::Baseline;
use super::choices::Choice;
use super::shown::{is_mostly_given, missing_word, words};
use crate::agent::{Replay, ReplayPlan, Substitute};
use crate::dataset::SolutionAction;
use crate::validate::code;
use crate::validate::finding::{Check, Findings, step_name};
use crate::validate::trial::{Trial, together};

/// A choice or a decisive step that the task asks for.
pub struct Constraint {
    pub step: usize,
    /// Whether the answer depends on it. If not, that has been reported.
    pub is_checked: bool,
    /// It only leads to a page that a visitor could get to in other ways.
    pub is_for_finding: bool,
    /// Where a visitor goes who gets it wrong.
    pub wrong_ways: Vec<Replay>,
}

/// Probes the steps that `is_wanted` picks. It also gives the findings of each step that has any.
pub async fn check(
    baseline: &Baseline<'_>,
    choices: &[Choice],
    is_wanted: impl Fn(usize) -> bool,
) -> anyhow::Result<(Vec<Constraint>, BTreeMap<usize, Findings>)> {
    let jobs = (1..).zip(&baseline.solution.steps).filter_map(|(number, step)| {
        let choice = choices.iter().find(|choice| choice.step == number);
        let job = async move {
            let mut findings = Findings::default();
            Ok((number, probe(baseline, number, choice, &mut findings).await?, findings))
        };
        (is_wanted(number) && (choice.is_some() || step.decisive)).then(|| job.boxed())
    });
    let (mut constraints, mut by_step) = (Vec::new(), BTreeMap::new());
    for (number, constraint, found) in together(jobs.collect()).await? {
        constraints.extend(constraint);
        if !found.is_empty() {
            by_step.insert(number, found);
        }
    }
    Ok((constraints, by_step))
}

/// `None` for a step that nobody asks for: a needless search, or a field in which any text will do.
async fn probe(
    baseline: &Baseline<'_>,
    number: usize,
    choice: Option<&Choice>,
    findings: &mut Findings,
) -> anyhow::Result<Option<Constraint>> {
    let (place, step) = (step_name(number), baseline.step(number));
    let unchecked = || {
        Some(Constraint { step: number, is_checked: false, is_for_finding: false, wrong_ways: Vec::new() })
    };
    // Without a link's page, the next step has nothing to go on with.
    let is_link = baseline.navigates(number) && matches!(step.action, SolutionAction::Click { .. });
    let mut without =
        if step.decisive || !is_link { baseline.vary(&Trial::without([number])).await? } else { None };
    if step.decisive && without.as_ref().is_some_and(|it| baseline.reaches_truth(it)) {
        findings.error(
            Check::Decisive,
            &place,
            "it is marked as decisive, yet the ground truth is reached without it",
        );
        return Ok(unchecked());
    }
    let is_needless = without.take_if(|it| baseline.is_unmoved(it)).is_some();
    let mut wrong_ways = Vec::from_iter(without);
    if let Some(choice) = choice {
        // One seed in a few draws the value that a field starts with.
        let is_luck = choice.is_default && baseline.site.task.code.is_seeded() && !step.action.is_literal();
        let flaw = match (is_needless && !is_luck && !choice.is_echo, choice.is_default) {
            (true, true) => Some("without this step, since the field starts with that value".into()),
            (true, false) => Some("without this step".into()),
            (false, _) if choice.is_for_finding => None,
            (false, _) => try_others(baseline, choice, &mut wrong_ways).await?,
        };
        if let Some(how) = flaw {
            let is_asked = is_asked_for(baseline, choice);
            if choice.is_for_finding || (choice.is_typed && !is_asked) {
                return Ok(None);
            }
            let message = format!(
                "nothing checks what it chooses ({}): the truth is also reached {how}. Make the answer depend on the choice",
                step.action.wording(&baseline.replay.values())
            );
            if is_needless {
                findings.error(
                    Check::Constraint,
                    &place,
                    format!("{message}, or drop the step if the prompt does not ask for it"),
                );
            } else if is_asked {
                findings.error(Check::Constraint, &place, message);
            } else {
                // The prompt may call "Express" the fastest delivery, and it may leave the delivery open.
                findings.warning(
                    Check::Constraint,
                    &place,
                    format!("{message}, unless the prompt leaves it open"),
                );
            }
            return Ok(unchecked());
        }
        if let Some(word) = unshown_word(baseline, choice) {
            report_unshown(choice, &word, findings);
        }
    }
    let is_for_finding = choice.is_some_and(|choice| choice.is_for_finding);
    Ok(Some(Constraint { step: number, is_checked: true, is_for_finding, wrong_ways }))
}

/// Says with which other value the truth survives. No wrong input may get the right code, but two inputs can
/// rightly have one direct answer, as two weights have one postage. So there, all must survive.
async fn try_others(
    baseline: &Baseline<'_>,
    choice: &Choice,
    wrong_ways: &mut Vec<Replay>,
) -> anyhow::Result<Option<String>> {
    let (mut flaw, has_code) = (None, code::has_code(baseline.site.task));
    for (value, action) in &choice.others {
        let instead = Some((choice.step, Substitute::Action(action.clone())));
        let Some(varied) = baseline.vary(&Trial::of(ReplayPlan { instead, ..ReplayPlan::default() })).await?
        else {
            continue;
        };
        if baseline.is_unmoved(&varied) {
            let another = if *value == choice.value { "another " } else { "" };
            flaw.get_or_insert(format!("with {another}\"{value}\""));
            if has_code {
                break;
            }
            continue;
        }
        // A value that is refused, perhaps for its form, says nothing of whether the others are checked.
        let is_telling = varied.answer.is_ok() && (choice.is_typed || !has_code);
        wrong_ways.push(varied);
        if is_telling {
            return Ok(None);
        }
    }
    Ok(flaw)
}

fn report_unshown(choice: &Choice, word: &str, findings: &mut Findings) {
    let message = format!(
        "it types \"{}\", but neither the prompt nor an earlier page shows \"{word}\". State it in the prompt, or \
         have the solution read or compute it",
        choice.value
    );
    // The solution's author may have worked a number out.
    let report = if word.contains(char::is_alphabetic) { Findings::error } else { Findings::warning };
    report(findings, Check::Knowledge, &step_name(choice.step), message);
}

/// Whether the prompt or the pages call for this very value. A placeholder or an option only offers it.
fn is_asked_for(baseline: &Baseline<'_>, choice: &Choice) -> bool {
    let (replay, action) = (&baseline.replay, &baseline.step(choice.step).action);
    let is_on_a_page = || {
        let mut pages = replay.texts().filter(|(step, _)| *step < choice.step);
        choice.is_typed && pages.any(|(_, page)| missing_word(&choice.value, page).is_none())
    };
    let named = match action {
        SolutionAction::Click { target, .. } => {
            target.after.as_ref().or(target.before.as_ref()).unwrap_or(&target.label).to_string()
        }
        _ => choice.value.clone(),
    };
    !action.is_literal() || is_mostly_given(&named, &replay.prompt) || is_on_a_page()
}

/// A word that the step types, which an agent could not know.
fn unshown_word(baseline: &Baseline<'_>, choice: &Choice) -> Option<String> {
    let SolutionAction::Type { text, .. } = &baseline.step(choice.step).action else { return None };
    let own = if baseline.solution.is_derived(choice.step, text) {
        text.with_stand_in(" ")
    } else {
        choice.value.clone()
    };
    let source = format!("{}\n{}", baseline.replay.prompt, baseline.text(|step| step < choice.step));
    // The start of a word is enough for a search, or for a field that completes it.
    let completes = |word: &str| {
        let suggestion =
            baseline.targets_after(choice.step).next().map(|(_, next, _)| next.0.label.to_lowercase());
        let may_be_cut = choice.is_for_finding || suggestion.is_some_and(|label| label.contains(word));
        may_be_cut && words(&source).iter().any(|whole| whole.starts_with(word))
    };
    missing_word(&own, &source).filter(|word| !own.contains("{%") && !completes(word))
}
