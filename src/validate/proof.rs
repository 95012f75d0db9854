//! Replays a solution: it must reach the ground truth twice alike, and not without a decisive step.
//!
//! Only the first replay is on the real clock, as `eval` is by default.

use super::code::{self, Code};
use super::finding::{Check, Findings, SOLUTION, step_name};
use super::outcome::{compare, miss};
use super::site::{ServedSite, blame_page};
use super::{crawl, encodings};
use crate::agent::{self, Replay, ReplayPlan};
use crate::dataset::{Solution, SolutionAction};
use crate::env::{Clock, Episode};
use crate::types::{BadInput, Ending, Fault, Task};

/// The solution, if there is one to replay. Checks all that can be told by reading it.
pub fn usable(
    task: &Task,
    loaded: Result<Option<Solution>, BadInput>,
    codes: &[Code],
    findings: &mut Findings,
) -> Option<Solution> {
    let solution = match loaded {
        Ok(Some(solution)) => solution,
        Ok(None) => {
            findings.note(
                Check::Solution,
                SOLUTION,
                "there is none, so nothing shows that the task can be solved",
            );
            return None;
        }
        Err(bad) => {
            bad.problems.into_iter().for_each(|problem| findings.error(Check::Solution, SOLUTION, problem));
            return None;
        }
    };
    for (number, step) in (1..).zip(&solution.steps) {
        if let SolutionAction::Look { picture, .. } = &step.action {
            let message =
                format!("it states what only a picture shows ({picture}), which no replay can confirm");
            findings.note(Check::Solution, &step_name(number), message);
        }
    }
    if code::has_code(task) && decisive_steps(&solution).next().is_none() {
        let message =
            "no step is marked \"decisive\": true. Mark at least one that the operation code depends on";
        findings.error(Check::Decisive, SOLUTION, message);
    }
    let Some(truth) = task.truth_text() else { return task.code.check.is_some().then_some(solution) };
    let holds_code = codes.iter().any(|code| encodings::find(code, solution.source.as_bytes()).is_some());
    let is_a_group = |text: String| solution.source.contains(&format!(">{text})"));
    let spells_it_out = is_a_group(truth.clone()) || is_a_group(truth.replace('.', r"\\."));
    // With `{% if %}`, the pages decide which of the words are given.
    let wording = solution.answer.as_ref().map(|answer| answer.with_stand_in(" "));
    let wording = wording.filter(|text| !text.contains("{%")).unwrap_or_default();
    if !solution.states_answer()
        && (holds_code || spells_it_out || Code::new(&truth).is_some_and(|truth| truth.is_in(&wording)))
    {
        findings.error(
            Check::Solution,
            SOLUTION,
            "it holds the answer. It must read the answer off the pages",
        );
    }
    Some(solution)
}

/// Gives the first replay, unless the browser failed.
pub async fn prove(
    site: &ServedSite<'_>,
    solution: &Solution,
    codes: &[Code],
    findings: &mut Findings,
) -> anyhow::Result<Option<Replay>> {
    let Some(first) = play(site, solution, None, Clock::Real, findings).await? else { return Ok(None) };
    if let Some((place, message)) = miss(site.task, &first) {
        findings.error(Check::Replay, &place, message);
        return Ok(Some(first));
    }
    let clock = repeat(site, solution, &first, findings).await?;
    let shown_after = first_shown(&first, codes);
    if let (Some(shown), Some(last)) = (shown_after, decisive_steps(solution).last())
        && shown < last
    {
        let when = if shown == 0 { "at the start".into() } else { format!("after step {shown}") };
        let message =
            format!("the operation code is on show before the work is done: {when}, ahead of this step");
        findings.error(Check::CodeOnShow, &step_name(last), message);
    }
    for number in decisive_steps(solution) {
        let Some(without) = play(site, solution, Some(number), clock, findings).await? else { continue };
        // An answer that the solution states is the same whatever is left out.
        let is_answered = !solution.states_answer()
            && without
                .check
                .as_ref()
                .map_or_else(|| miss(site.task, &without).is_none(), |check| check.correct);
        if is_answered || (site.task.is_operation_code() && first_shown(&without, codes).is_some()) {
            let message = "it is marked as decisive, yet the ground truth is reached without it";
            findings.error(Check::Decisive, &step_name(number), message);
        }
    }
    Ok(Some(first))
}

/// Plays the solution again, and gives the quickest clock on which it works. A site may need the real one, as for a video.
async fn repeat(
    site: &ServedSite<'_>,
    solution: &Solution,
    first: &Replay,
    findings: &mut Findings,
) -> anyhow::Result<Clock> {
    let Some(second) = play(site, solution, None, Clock::Virtual, findings).await? else {
        return Ok(Clock::Real);
    };
    let Some((place, message)) = miss(site.task, &second) else {
        compare(site.task, first, &second, findings);
        return Ok(Clock::Virtual);
    };
    if let Some(third) = play(site, solution, None, Clock::Real, findings).await? {
        compare(site.task, first, &third, findings);
        if miss(site.task, &third).is_none() {
            let message = format!(
                "the task depends on real time, on the time of day or on chance: on the virtual clock, {message}"
            );
            findings.warning(Check::Replay, &place, message);
        }
    }
    Ok(Clock::Real)
}

/// One replay by a new visitor. If the browser fails, that is reported.
async fn play(
    site: &ServedSite<'_>,
    solution: &Solution,
    left_out: Option<usize>,
    clock: Clock,
    findings: &mut Findings,
) -> anyhow::Result<Option<Replay>> {
    match blame_page(|| act_out(site, solution, left_out, clock)).await? {
        Ok((replay, mut episode)) => {
            site.report_faults(&mut episode, findings);
            // No crawl sees the page that the work ends on.
            if let (Some(_), Ok(links), Some((_, page))) =
                (&site.folder, episode.links().await, replay.observations.last())
            {
                crawl::check_links(site, &page.url, links, findings);
            }
            Ok(Some(replay))
        }
        Err(cause) => {
            let place = left_out.map_or(SOLUTION.into(), step_name);
            let which = if left_out.is_some() { "the replay without this step" } else { "the replay" };
            findings.error(Check::Replay, &place, format!("{which} failed twice: {cause}"));
            Ok(None)
        }
    }
}

async fn act_out(
    site: &ServedSite<'_>,
    solution: &Solution,
    left_out: Option<usize>,
    clock: Clock,
) -> Result<(Replay, Episode), Fault> {
    let mut episode = site.visit(&site.start, clock).await?;
    let plan = ReplayPlan {
        left_out: left_out.into_iter().collect(),
        screenshot: site.screenshot,
        ..ReplayPlan::default()
    };
    let mut replay = agent::replay(&mut episode, solution, &plan).await?;
    if site.task.code.check.is_some() {
        let answer = replay.answer.clone().unwrap_or_default();
        replay.check = episode.finish(Ok(Ending::answered(answer, true))).await?.check;
    }
    Ok((replay, episode))
}

/// The last step that had acted when a code first showed.
fn first_shown(replay: &Replay, codes: &[Code]) -> Option<usize> {
    let shows = |text: &str| codes.iter().any(|code| code.is_in(text));
    replay
        .observations
        .iter()
        .find(|(_, page)| shows(&page.content) || shows(&page.title))
        .map(|(step, _)| *step)
}

fn decisive_steps(solution: &Solution) -> impl Iterator<Item = usize> {
    (1..).zip(&solution.steps).filter(|(_, step)| step.decisive).map(|(number, _)| number)
}
