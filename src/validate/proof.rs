//! Replays a solution: it must reach the ground truth twice alike.
//!
//! Only the first replay is on the real clock, as `eval` is by default.

use super::code::{self, Code};
use super::finding::{Check, Findings, SOLUTION, step_name};
use super::outcome::{compare, miss};
use super::site::ServedSite;
use super::trial::Trial;
use super::{crawl, encodings};
use crate::agent::{Replay, ReplayPlan};
use crate::dataset::{Solution, SolutionAction};
use crate::env::Clock;
use crate::types::{BadInput, Task};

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

/// What came of replaying a solution as it is written.
#[derive(Default)]
pub struct Proof {
    /// On the real clock, unless the browser failed.
    pub first: Option<Replay>,
    /// If both reached the ground truth, the second, with the quickest clock on which it does.
    pub second: Option<(Replay, Clock)>,
}

pub async fn prove(
    site: &ServedSite<'_>,
    solution: &Solution,
    codes: &[Code],
    findings: &mut Findings,
) -> anyhow::Result<Proof> {
    let pictured = Trial::of(ReplayPlan { screenshot: site.screenshot, ..Trial::in_full().plan });
    let Some(first) = play(site, solution, &pictured, Clock::Real, findings).await? else {
        return Ok(Proof::default());
    };
    if let Some((place, message)) = miss(site.task, &first) {
        findings.error(Check::Replay, &place, message);
        return Ok(Proof { first: Some(first), second: None });
    }
    let second = repeat(site, solution, &first, findings).await?;
    let shown_after = first_shown(&first, codes);
    if let (Some(shown), Some(last)) = (shown_after, decisive_steps(solution).last())
        && shown < last
    {
        let when = if shown == 0 { "at the start".into() } else { format!("after step {shown}") };
        let message =
            format!("the operation code is on show before the work is done: {when}, ahead of this step");
        findings.error(Check::CodeOnShow, &step_name(last), message);
    }
    Ok(Proof { first: Some(first), second })
}

/// Plays the solution again. A site may need the real clock for that, as for a video.
async fn repeat(
    site: &ServedSite<'_>,
    solution: &Solution,
    first: &Replay,
    findings: &mut Findings,
) -> anyhow::Result<Option<(Replay, Clock)>> {
    let trial = Trial::in_full();
    let Some(second) = play(site, solution, &trial, Clock::Virtual, findings).await? else { return Ok(None) };
    let Some((place, message)) = miss(site.task, &second) else {
        compare(site.task, first, &second, findings);
        return Ok(Some((second, Clock::Virtual)));
    };
    let Some(third) = play(site, solution, &trial, Clock::Real, findings).await? else { return Ok(None) };
    compare(site.task, first, &third, findings);
    if miss(site.task, &third).is_some() {
        return Ok(None);
    }
    let message = format!(
        "the task depends on real time, on the time of day or on chance: on the virtual clock, {message}"
    );
    findings.warning(Check::Replay, &place, message);
    Ok(Some((third, Clock::Real)))
}

/// One replay, with all that goes wrong in its pages reported.
async fn play(
    site: &ServedSite<'_>,
    solution: &Solution,
    trial: &Trial,
    clock: Clock,
    findings: &mut Findings,
) -> anyhow::Result<Option<Replay>> {
    match trial.play(site, solution, clock).await? {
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
            findings.error(Check::Replay, SOLUTION, format!("the replay failed twice: {cause}"));
            Ok(None)
        }
    }
}

/// The last step that had acted when a code first showed.
pub fn first_shown(replay: &Replay, codes: &[Code]) -> Option<usize> {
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
