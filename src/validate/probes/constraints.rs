//! Leaves out each choice and each decisive step in turn, and tries other values. The truth must not survive.

use futures::FutureExt;
use url::Url;

use super::baseline::Baseline;
use super::choices::Choice;
use super::shown::missing_word;
use crate::agent::{Replay, ReplayPlan, Substitute};
use crate::dataset::SolutionAction;
use crate::validate::code;
use crate::validate::finding::{Check, Findings, step_name};
use crate::validate::trial::{Trial, together};

/// What a step turned out to be.
#[derive(Clone, Copy, PartialEq)]
pub enum StepRole {
    /// The site notes it, and the answer depends on it.
    Remembered,
    /// It decides which page comes next, so that page's address is its result.
    Route,
    /// Nothing shows that the answer depends on it.
    Idle,
}

/// Gives the role of each choice and each decisive step.
pub async fn check(
    baseline: &Baseline<'_>,
    choices: &[Choice],
    findings: &mut Findings,
) -> anyhow::Result<Vec<(usize, StepRole)>> {
    let jobs = (1..).zip(&baseline.solution.steps).filter_map(|(number, step)| {
        let choice = choices.iter().find(|choice| choice.step == number);
        (choice.is_some() || step.decisive).then(|| probe(baseline, number, choice).boxed())
    });
    let probed = together(jobs.collect()).await?.into_iter();
    Ok(probed.map(|(role, found)| (findings.append(found), role).1).collect())
}

async fn probe(
    baseline: &Baseline<'_>,
    number: usize,
    choice: Option<&Choice>,
) -> anyhow::Result<((usize, StepRole), Findings)> {
    let (mut findings, place, step) = (Findings::default(), step_name(number), baseline.step(number));
    // Without a link's page, the next step has nothing to go on with.
    let is_link = baseline.navigates(number) && matches!(step.action, SolutionAction::Click(_));
    let without =
        if step.decisive || !is_link { baseline.vary(&Trial::without([number])).await? } else { None };
    let role = if step.decisive && without.as_ref().is_some_and(|it| baseline.reaches_truth(it)) {
        findings.error(
            Check::Decisive,
            &place,
            "it is marked as decisive, yet the ground truth is reached without it",
        );
        StepRole::Idle
    } else if let Some(choice) = choice {
        judge(baseline, choice, without.is_some_and(|it| baseline.is_unmoved(&it)), &mut findings).await?
    } else if is_link {
        StepRole::Route
    } else {
        StepRole::Remembered
    };
    Ok(((number, role), findings))
}

async fn judge(
    baseline: &Baseline<'_>,
    choice: &Choice,
    is_needless: bool,
    findings: &mut Findings,
) -> anyhow::Result<StepRole> {
    let (place, action) = (step_name(choice.step), &baseline.step(choice.step).action);
    let unshown = unshown_word(baseline, choice);
    // One seed in a few draws the value that a field starts with.
    let is_luck = choice.is_default && baseline.site.task.code.is_seeded() && !action.is_literal();
    let deed = action.wording(&baseline.replay.values);
    if is_needless && !is_luck {
        let remedy = match choice.is_default {
            true => "The field starts with that value: let it start with another",
            false => "Make the answer depend on it",
        };
        if !choice.is_for_finding && unshown.is_none() {
            let message = format!(
                "nothing checks this value: the truth is reached without the step ({deed}). {remedy}, or drop the \
                 step if the prompt does not ask for it"
            );
            findings.error(Check::Constraint, &place, message);
        }
        return Ok(StepRole::Idle);
    }
    let (survivor, role) =
        if choice.is_for_finding { (None, StepRole::Route) } else { try_others(baseline, choice).await? };
    match (survivor, unshown) {
        (None, None) => return Ok(role),
        // Nobody asks for this value, and any will do.
        (Some(_), Some(_)) => {}
        (Some(other), None) => {
            let other =
                if other == choice.value { format!("another \"{other}\"") } else { format!("\"{other}\"") };
            let message = format!(
                "nothing checks this value: the truth is also reached with {other} in this step ({deed}). Make the \
                 answer depend on it"
            );
            findings.error(Check::Constraint, &place, message);
        }
        (None, Some(word)) => {
            let message = format!(
                "it types \"{}\", but neither the prompt nor an earlier page shows \"{word}\". State it in the \
                 prompt, or have the solution read or compute it",
                choice.value
            );
            // The solution's author may have worked a number out.
            let report = if word.contains(char::is_alphabetic) { Findings::error } else { Findings::warning };
            report(findings, Check::Knowledge, &place, message);
            return Ok(role);
        }
    }
    Ok(StepRole::Idle)
}

/// Gives another value with which the truth survives. No wrong input may get the right code, but two inputs can
/// rightly have one direct answer, as two weights have one postage. So there, all must survive.
async fn try_others<'a>(
    baseline: &Baseline<'_>,
    choice: &'a Choice,
) -> anyhow::Result<(Option<&'a str>, StepRole)> {
    let mut survivor = None;
    for (value, action) in &choice.others {
        let instead = Some((choice.step, Substitute::Action(action.clone())));
        let Some(varied) = baseline.vary(&Trial::of(ReplayPlan { instead, ..ReplayPlan::default() })).await?
        else {
            continue;
        };
        if baseline.is_unmoved(&varied) {
            survivor = survivor.or(Some(value.as_str()));
            if code::has_code(baseline.site.task) {
                break;
            }
            continue;
        }
        // A page that only says "wrong password" is no other route.
        let has_strayed = strays(&baseline.replay, &varied) && (varied.answer.is_ok() || !choice.is_typed);
        if has_strayed || varied.answer.is_ok() {
            return Ok((None, if has_strayed { StepRole::Route } else { StepRole::Remembered }));
        }
    }
    Ok((survivor, StepRole::Remembered))
}

fn strays(baseline: &Replay, varied: &Replay) -> bool {
    let known: Vec<_> = baseline.pages().into_iter().filter_map(bare).map(without_port).collect();
    varied.pages().into_iter().filter_map(bare).any(|page| !known.contains(&without_port(page)))
}

/// An address without the values that it carries, as someone who has not done the work might guess it.
pub fn bare(address: &str) -> Option<Url> {
    let mut url = Url::parse(address).ok()?;
    let route = url.fragment().map(|route| route.split('?').next().unwrap_or_default().to_owned());
    url.set_query(None);
    url.set_fragment(route.as_deref().filter(|route| !route.contains('=')));
    Some(url)
}

/// A task's own server has another port each time.
fn without_port(url: Url) -> String {
    url[url::Position::BeforePath..].into()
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
    missing_word(&own, &source).filter(|_| !own.contains("{%"))
}
