//! A second opinion, from a model that sees the task and its pages but neither the blueprint nor the site's files.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Forge;
use super::candidate::Setback;
use super::inspect::Work;
use crate::agent::Replay;
use crate::dataset::Solution;
use crate::judge::json_objects;
use crate::llm::Request;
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
    work: &Work<'_>,
    round: u32,
    solution: &Solution,
    replay: &Replay,
) -> Result<Option<String>, Setback> {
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
    Err(Setback::Rejected("the reviewer gave no verdict that can be read".into()))
}

fn read(reply: &str) -> Option<Opinion> {
    let mut opinions = json_objects(reply);
    opinions.retain(|object| object.contains_key("prompt_matches") || object.contains_key("answer_follows"));
    let [only] = opinions.try_into().ok()?;
    serde_json::from_value(Value::Object(only)).ok()
}

fn question(work: &Work<'_>, solution: &Solution, replay: &Replay) -> Result<Message, Setback> {
    let Forge { prompts, config, .. } = &*work.candidate.forge;
    let steps: Vec<_> = solution.steps.iter().map(|step| step.deed.to_string()).collect();
    let values = json!({ "task": work.task().prompt, "steps": steps, "answer": replay.answer.as_ref().ok() });
    let mut parts = vec![Part::Text(prompts.render("forge_review", values)?)];

    let mut views: Vec<_> = replay.observations.iter().collect();
    views.dedup_by(|(_, later), (_, earlier)| later.text == earlier.text);
    let most = config.image.max_images_per_turn.map_or(MOST_PICTURES, |most| most.min(MOST_PICTURES));
    let mut pictures_left = if config.image.use_image { most } else { 0 };
    for (position, (step, page)) in views.iter().enumerate() {
        let when = if *step == 0 { "At the start".into() } else { format!("After step {step}") };
        parts.push(Part::Text(format!("\n### {when}\n\n{}", page.text)));
        // One picture of each visit to a page: the last, when banners and pop-ups are closed.
        let is_last_view = views.get(position + 1).is_none_or(|(_, next)| next.url != page.url);
        if let Some(picture) = page.screenshot.clone().filter(|_| is_last_view && pictures_left > 0) {
            parts.push(Part::Image(picture));
            pictures_left -= 1;
        }
    }
    Ok(Message::User(parts))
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
