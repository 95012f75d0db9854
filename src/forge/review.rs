//! A second opinion, from a model that sees the task and its pages but neither the blueprint nor the site's files.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Forge;
use super::candidate::CandidateError;
use super::inspect::{CandidateSite, values_of};
use crate::agent::Replay;
use crate::dataset::{Solution, SolutionAction, SolutionStep};
use crate::env::Observation;
use crate::llm::Request;
use crate::llm::json_objects;
use crate::types::{Message, Part};

const TRIES: u32 = 2;
const MOST_PICTURES: u32 = 12;

#[derive(Deserialize)]
struct Opinion {
    prompt_matches: bool,
    answer_follows: bool,
    #[serde(default)]
    reason: String,
}

/// The reviewer's objection, if there is one. A reply that cannot be read is never consent.
pub async fn review(
    work: &CandidateSite<'_>,
    round: u32,
    solution: &Solution,
    replay: &Replay,
) -> Result<Option<String>, CandidateError> {
    let messages = [question(work, solution, replay)?];
    for nth in 0..TRIES {
        let request = Request { messages: &messages, ..Request::default() };
        let said = work.candidate.ask(&format!("review-{round}-{nth}"), request).await?;
        if let Some(opinion) = read(&said.text).filter(|_| !said.truncated) {
            let flaw = match (opinion.prompt_matches, opinion.answer_follows) {
                (true, true) => return Ok(None),
                (false, _) => "the request does not ask for what the solution does",
                (true, false) => "the answer does not follow from the pages",
            };
            return Ok(Some(format!("a reviewer finds that {flaw}: {}", opinion.reason)));
        }
    }
    Err(CandidateError::Rejected("the reviewer gave no verdict that can be read".into()))
}

fn read(reply: &str) -> Option<Opinion> {
    let mut opinions = json_objects(reply);
    opinions.retain(|object| object.contains_key("prompt_matches") || object.contains_key("answer_follows"));
    let [only] = opinions.try_into().ok()?;
    serde_json::from_value(Value::Object(only)).ok()
}

fn question(
    work: &CandidateSite<'_>,
    solution: &Solution,
    replay: &Replay,
) -> Result<Message, CandidateError> {
    let Forge { prompts, config, .. } = &*work.candidate.forge;
    let values = json!({
        "task": work.task().prompt,
        "steps": solution.steps.iter().map(|step| step.action.to_string()).collect::<Vec<_>>(),
        "values": values_of(replay),
        "answer": replay.answer.as_ref().ok(),
    });
    let mut parts = vec![Part::Text(prompts.render("forge_review", values)?)];

    let views = telling_views(solution, replay);
    // Where not all pictures fit, those that the solution looks at come first.
    let looked_at = steps_before_looks(solution);
    let mut pictured: Vec<_> = (0..views.len()).collect();
    pictured.sort_by_key(|&position| !looked_at.contains(&views[position].0));
    pictured.truncate(config.image.max_images_per_turn.unwrap_or(u32::MAX).min(MOST_PICTURES) as usize);
    for (position, (step, page)) in views.into_iter().enumerate() {
        let when = if *step == 0 { "At the start".into() } else { format!("After step {step}") };
        parts.push(Part::Text(format!("\n### {when}\n\n{}", page.text)));
        parts.extend(page.screenshot.clone().filter(|_| pictured.contains(&position)).map(Part::Image));
    }
    Ok(Message::User(parts))
}

/// The replay's observations, but for those with a banner in the way and those of a form that is half filled in.
fn telling_views<'a>(solution: &Solution, replay: &'a Replay) -> Vec<&'a (usize, Observation)> {
    let is_noisy =
        |page: &Observation| page.elements.iter().any(|element| solution.dismiss.contains(&element.label));
    let wording = |page: &'a Observation| {
        let text =
            page.content.lines().filter(|line| page.elements.iter().all(|element| element.line != *line));
        (&page.url, text.chain(page.elements.iter().map(|element| &*element.label)).collect::<Vec<_>>())
    };
    let mut views: Vec<_> = replay.observations.iter().rev().filter(|(_, page)| !is_noisy(page)).collect();
    let looked_at = steps_before_looks(solution);
    views.dedup_by(|(step, earlier), (_, later)| {
        !looked_at.contains(step) && wording(earlier) == wording(later)
    });
    views.reverse();
    views
}

/// For each `look`, the last step that acted before it, or 0.
fn steps_before_looks(solution: &Solution) -> Vec<usize> {
    let looks = solution
        .steps
        .iter()
        .enumerate()
        .filter(|(_, step)| matches!(step.action, SolutionAction::Look { .. }));
    let last_action = |before: &[SolutionStep]| before.iter().rposition(|step| step.action.acts());
    looks.map(|(position, _)| last_action(&solution.steps[..position]).map_or(0, |last| last + 1)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_one_whole_opinion_is_read() {
        let yes = r#"{"prompt_matches": true, "answer_follows": true}"#;
        assert!(read(&format!("All is well.\n```json\n{yes}\n```")).is_some());
        for reply in [
            "Both are true.",
            r#"{"prompt_matches": true}"#,
            r#"{"prompt_matches": "mostly", "answer_follows": true}"#,
            r#"{"prompt_matches": true, "answer_follows": true, "reason": "cut"#,
            &format!(r#"{yes} or rather {{"prompt_matches": false, "answer_follows": true}}"#),
            &format!("<think>{yes}</think> I cannot tell."),
        ] {
            assert!(read(reply).is_none(), "{reply}");
        }
    }
}
