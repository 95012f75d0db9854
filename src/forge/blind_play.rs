//! The last test of a candidate. Where the player misses the answer, the reviewer says whose fault that is.

use futures::FutureExt;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Forge;
use super::candidate::CandidateError;
use super::exhibits::{page_exhibits, solution_facts};
use super::inspect::{CandidateSite, RULING_SEEDS};
use super::player::{PlayerAttempt, attempt};
use super::reviewer::{ReviewerVerdict, ask_reviewer};
use crate::agent::Replay;
use crate::dataset::Solution;
use crate::types::{Part, shortened};

const LONGEST_QUOTE: usize = 300;

/// A row's `blind_play`.
#[derive(Serialize, Deserialize)]
pub struct BlindPlay {
    model: String,
    outcome: PlayOutcome,
    steps: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum PlayOutcome {
    Solved,
    Hard,
}

#[derive(Deserialize)]
struct DisputeVerdict {
    verdict: Blame,
    #[serde(default)]
    reason: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Blame {
    SameAnswer,
    Hard,
    Ambiguous,
    Broken,
}

impl ReviewerVerdict for DisputeVerdict {
    const KEYS: &[&str] = &["verdict"];
}

/// The inner error holds the objections for the builder.
pub async fn blind_play(
    work: &CandidateSite<'_>,
    round: u32,
) -> Result<Result<BlindPlay, Vec<String>>, CandidateError> {
    let played = work.candidate.memo.once(&format!("play-{round}"), attempt(work).boxed()).await?;
    let outcome = if played.is_correct == Some(true) {
        Ok(PlayOutcome::Solved)
    } else {
        // No replay is stored, so a command that resumes here makes it anew. Any other knows it already.
        let (solution, replay) = match work.inspect(RULING_SEEDS).boxed().await?.passed() {
            Ok(passed) => passed,
            Err(problems) => return Ok(Err(problems)),
        };
        let question = dispute(work, &solution, &replay, &played)?;
        settle(&played, ask_reviewer(work.candidate, &format!("dispute-{round}"), question).await?)
            .map_err(|objection| vec![objection])
    };
    Ok(outcome.map(|outcome| BlindPlay { model: played.model, outcome, steps: played.steps }))
}

fn dispute(
    work: &CandidateSite<'_>,
    solution: &Solution,
    replay: &Replay,
    played: &PlayerAttempt,
) -> Result<Vec<Part>, CandidateError> {
    let Forge { prompts, config, .. } = &*work.candidate.forge;
    let mut values = solution_facts(solution, replay);
    values["player"] = json!(played);
    let mut question = vec![Part::Text(prompts.render("forge_dispute", values)?)];
    question.extend(page_exhibits(solution, replay, &[], &config.image));
    Ok(question)
}

fn settle(
    played: &PlayerAttempt,
    DisputeVerdict { verdict, reason }: DisputeVerdict,
) -> Result<PlayOutcome, String> {
    let finding = match verdict {
        Blame::Hard => return Ok(PlayOutcome::Hard),
        Blame::SameAnswer if played.is_correct.is_none() => return Ok(PlayOutcome::Solved),
        // No judge is asked where a check or a rule has decided, so every run would score such an answer as wrong.
        Blame::SameAnswer => {
            "that this is right, yet it is scored as wrong. The request must fix the answer's form"
        }
        Blame::Ambiguous => "the task ambiguous",
        Blame::Broken => "the site broken",
    };
    let answer = shortened(&played.answer, LONGEST_QUOTE);
    Err(format!(
        "an agent that was told only the request answered {answer:?}, and a reviewer finds {finding}: {reason}"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_same_answer_in_other_words_counts_only_where_a_judge_would_be_asked() {
        let settled = |is_correct| {
            let [model, answer, last_page] = Default::default();
            let played = PlayerAttempt {
                model,
                steps: 1,
                answer,
                finish_reason: None,
                is_correct,
                log: vec![],
                last_page,
            };
            settle(&played, DisputeVerdict { verdict: Blame::SameAnswer, reason: String::new() })
        };
        assert!(matches!(settled(None), Ok(PlayOutcome::Solved)));
        assert!(settled(Some(false)).is_err_and(|objection| objection.contains("scored as wrong")));
    }
}
