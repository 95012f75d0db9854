//! Enters the path at each later page as a new visitor, and plays the rest. The work before it must be missed.

use futures::FutureExt;
use url::{Position, Url};

use super::baseline::Baseline;
use super::constraints::Constraint;
use crate::agent::Replay;
use crate::dataset::SolutionAction;
use crate::types::{Action, plain_name};
use crate::validate::finding::{Check, Findings};
use crate::validate::trial::{Trial, together};

pub async fn check(
    baseline: &Baseline<'_>,
    constraints: &[Constraint],
    findings: &mut Findings,
) -> anyhow::Result<()> {
    let work: Vec<_> = constraints
        .iter()
        .filter(|it| it.is_checked && !it.is_for_finding && !is_route(baseline, it))
        .collect();
    // Up to there, skipping pages skips only the way, which any visitor may do who knows an address.
    let Some(first) = work.first() else { return Ok(()) };
    let replay = &baseline.replay;
    let steps = baseline.first_actions().map(|(step, _)| step);
    let jobs = steps.filter(|&step| step >= first.step && baseline.navigates(step)).filter_map(|step| {
        let whole = Url::parse(&replay.page_after(step)?.url).ok()?;
        // An address that a wrong way leads to as well carries nothing of that choice.
        let leads_here = |wrong: &Replay| {
            let reached = wrong.page_after(step).and_then(|page| Url::parse(&page.url).ok());
            reached.is_some_and(|url| local(&url) == local(&whole))
        };
        let unrecorded = work.iter().find(|it| it.step <= step && it.wrong_ways.iter().any(leads_here));
        let (skipped, url) =
            unrecorded.map_or_else(|| (first.step, bare(whole.clone())), |it| (it.step, whole.clone()));
        if unrecorded.is_none() && names_a_record(baseline, step, &url) {
            return None;
        }
        let mut trial = Trial { entry: Some(url.clone()), ..Trial::without(1..=step) };
        // What was read later is a fruit of the work.
        let before_work = replay.readings.iter().filter(|(number, _)| *number < skipped);
        trial.plan.known = before_work.flat_map(|(_, values)| values.clone()).collect();
        let enter = async move {
            let varied = baseline.vary(&trial).await?;
            Ok(varied.filter(|varied| baseline.reaches_truth(varied)).map(|_| (step, skipped, url)))
        };
        Some(enter.boxed())
    });
    if let Some((step, skipped, url)) = together(jobs.collect()).await?.into_iter().flatten().next() {
        let message = format!(
            "a new visitor who opens this page and goes on after step {step} reaches the truth without step \
             {skipped} ({}). A page must not fall back on sample data, or let in a visitor who has skipped a step",
            baseline.step(skipped).action.wording(&replay.values())
        );
        findings.error(Check::Shortcut, &baseline.site.name(url.as_str()), message);
    }
    Ok(())
}

/// Whether the step decides which page comes next, so that the page's address is its result.
fn is_route(baseline: &Baseline<'_>, constraint: &Constraint) -> bool {
    let known: Vec<_> = addresses(&baseline.replay).map(bare).collect();
    let strays = |wrong: &Replay| {
        addresses(wrong).map(bare).any(|url| known.iter().all(|it| local(it) != local(&url)))
    };
    let action = &baseline.step(constraint.step).action;
    // A page that only says "wrong password" is no other route.
    let counts = |wrong: &&Replay| wrong.answer.is_ok() || !matches!(action, SolutionAction::Type { .. });
    let target = |replay: &Replay| {
        let page = Url::parse(&replay.page_after(constraint.step)?.url).ok()?;
        Some(local(&bare(page)).to_owned())
    };
    // As a link does, unlike the same button in each row of a list.
    let picks_a_page = baseline.navigates(constraint.step)
        && constraint.wrong_ways.iter().all(|wrong| target(wrong) != target(&baseline.replay));
    picks_a_page || constraint.wrong_ways.iter().filter(counts).any(strays)
}

/// Whether the address is itself what the work found out, as that of a parcel is after its number was typed.
fn names_a_record(baseline: &Baseline<'_>, step: usize, url: &Url) -> bool {
    let address = plain_name(&baseline.site.name(url.as_str()));
    let is_in_address = |(_, action): (usize, &Action)| matches!(action, Action::InputText { text, .. } if plain_name(text).len() > 2 && address.contains(&plain_name(text)));
    let is_picked = baseline.replay.page_after(step).is_some_and(|page| page.url == url.as_str())
        && !baseline.step(step).action.is_literal();
    is_picked || baseline.first_actions().take_while(|(number, _)| *number <= step).any(is_in_address)
}

fn addresses(replay: &Replay) -> impl Iterator<Item = Url> {
    replay.pages().into_iter().filter_map(|page| Url::parse(page).ok())
}

/// A task's own server has another port each time.
fn local(url: &Url) -> &str {
    &url[Position::BeforePath..]
}

/// Without the values that it carries, as someone who has not done the work might guess it.
fn bare(mut url: Url) -> Url {
    let route = url.fragment().map(|route| route.split('?').next().unwrap_or_default().to_owned());
    url.set_query(None);
    url.set_fragment(route.as_deref().filter(|route| !route.contains('=')));
    url
}
