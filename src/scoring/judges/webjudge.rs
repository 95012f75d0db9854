//! Online-Mind2Web's protocol. The model lists the task's key points and rates each screenshot. Then it decides from
//! the actions and the relevant screenshots. It never sees the answer.

use std::collections::HashSet;

use futures::StreamExt;
use parking_lot::Mutex;
use serde_json::json;

use super::{JudgeRequest, NoScore, Score, reply};
use crate::llm::conclusion;
use crate::store::{PaidReplies, action_history};
use crate::types::{Usage, digest};

const KEY_POINTS: &str = "judge_key_points";
const RATE_SCREENSHOT: &str = "judge_rate_screenshot";
const TRAJECTORY: &str = "judge_trajectory";
pub const PROMPTS: [&str; 3] = [KEY_POINTS, RATE_SCREENSHOT, TRAJECTORY];

/// The last call sees the screenshots that were rated this or more, and at most so many.
const RELEVANT_RATING: u8 = 3;
const MOST_RELEVANT: usize = 50;

pub async fn score(request: &JudgeRequest<'_>) -> Result<(Score, Usage), NoScore> {
    let JudgeRequest { judge, evidence, .. } = request;
    let (events, mut names) = evidence.trace_with_screenshots()?;
    let mut seen = HashSet::new();
    // Of equal screenshots the last is kept, so that the final state stays final.
    names.reverse();
    names.retain(|name| seen.insert(name.clone()));
    names.reverse();
    let calls = StoredCalls::new(request);

    let text = judge.prompt(KEY_POINTS, json!({"task": request.task_prompt()}))?;
    let said = |text: &str| Some(conclusion(text).to_owned()).filter(|text| !text.is_empty());
    let key_points = calls.ask(&text, None, said).await?;

    let text =
        judge.prompt(RATE_SCREENSHOT, json!({"task": request.task_prompt(), "key_points": key_points}))?;
    let mut relevant = calls.rate(&text, &names).await?;
    relevant.retain(|rating| rating.score >= RELEVANT_RATING);
    // Past the limit, the lowest scores go, and of those the earliest.
    relevant.sort_by_key(|rating| (rating.score, rating.place));
    relevant.drain(..relevant.len().saturating_sub(MOST_RELEVANT));
    relevant.sort_by_key(|rating| rating.place);

    let actions = action_history(evidence.attempt, &events);
    let values = json!({
        "task": request.task_prompt(),
        "key_points": key_points,
        "actions": actions.into_iter().map(|(action, _)| action).collect::<Vec<_>>(),
        "notes": relevant.iter().map(|rating| &rating.note).collect::<Vec<_>>(),
    });
    let text = judge.prompt(TRAJECTORY, values)?;
    let shown: Vec<_> = relevant.iter().map(|rating| &names[rating.place]).collect();
    let (score, paid) = judge.ask(|| request.message(text, &shown), reply::worded_verdict).await?;
    Ok((score, [calls.usage.into_inner(), paid.usage].into_iter().sum()))
}

/// The calls that lead up to a verdict. Each reply is stored as it comes, so that none is paid for twice.
struct StoredCalls<'a> {
    request: &'a JudgeRequest<'a>,
    replies: Mutex<PaidReplies>,
    usage: Mutex<Usage>,
}

struct Rating {
    /// Among the screenshots.
    place: usize,
    score: u8,
    note: String,
}

impl<'a> StoredCalls<'a> {
    fn new(request: &'a JudgeRequest<'a>) -> Self {
        Self { request, replies: PaidReplies::of(request.evidence.attempt).into(), usage: Mutex::default() }
    }

    async fn ask<T>(
        &self,
        text: &str,
        image: Option<&str>,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<T, NoScore> {
        let JudgeRequest { judge, evidence, force, .. } = self.request;
        let pixels = image.map(|name| evidence.image(name).map(|image| digest(image.bytes())));
        let key = digest(json!([judge.settings().model, text, pixels.transpose()?]).to_string());
        let stored = self.replies.lock().get(&key).filter(|_| !force).cloned();
        let (found, usage) = match stored.and_then(|paid| Some((read(&paid.text)?, paid.usage))) {
            Some(known) => known,
            None => {
                let message = || self.request.message(text.into(), image.as_slice());
                let (found, paid) = judge.ask(message, read).await?;
                let usage = paid.usage;
                self.replies.lock().keep(key, paid).map_err(NoScore::Fatal)?;
                (found, usage)
            }
        };
        *self.usage.lock() += usage;
        Ok(found)
    }

    /// After a failure no further call starts, but those under way are awaited: they are paid for.
    async fn rate(&self, text: &str, names: &[String]) -> Result<Vec<Rating>, NoScore> {
        let failure = Mutex::new(None);
        let due = (0..names.len()).take_while(|_| failure.lock().is_none());
        let calls = due.map(|place| {
            self.ask(text, Some(&names[place]), move |reply| {
                Some(Rating { place, score: reply::rating(reply)?, note: conclusion(reply).into() })
            })
        });
        let mut calls = futures::stream::iter(calls).buffer_unordered(self.request.judge.max_concurrent());
        let mut ratings = Vec::new();
        while let Some(rated) = calls.next().await {
            match rated {
                Ok(rating) => ratings.push(rating),
                Err(fatal @ NoScore::Fatal(_)) => return Err(fatal),
                Err(unjudged) => drop(failure.lock().get_or_insert(unjudged)),
            }
        }
        let failure = failure.lock().take();
        failure.map_or(Ok(ratings), Err)
    }
}
