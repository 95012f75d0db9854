//! A second opinion, from a model that sees the task and its pages but neither the blueprint nor the site's files.

use futures::FutureExt;
use serde::Deserialize;

use super::Forge;
use super::candidate::CandidateError;
use super::exhibits::{page_exhibits, solution_facts};
use super::inspect::CandidateSite;
use super::reviewer::{ReviewerVerdict, ask_reviewer};
use super::tour::pages_off_the_path;
use crate::agent::Replay;
use crate::dataset::Solution;
use crate::types::Part;

#[derive(Deserialize)]
struct Opinion {
    prompt_matches: bool,
    answer_follows: bool,
    #[serde(default)]
    reason: String,
    /// A user's own prompt may ask for neither list.
    #[serde(default)]
    page_faults: Vec<String>,
    #[serde(default)]
    wrong_ratings: Vec<String>,
}

impl ReviewerVerdict for Opinion {
    const KEYS: &[&str] = &["prompt_matches", "answer_follows"];
}

impl Opinion {
    fn objections(&self) -> Vec<String> {
        let flaw = match (self.prompt_matches, self.answer_follows) {
            (true, true) => None,
            (false, _) => Some("the request does not ask for what the solution does"),
            (true, false) => Some("the answer does not follow from the pages"),
        };
        let flaw = flaw.map(|flaw| format!("a reviewer finds that {flaw}: {}", self.reason));
        let pages =
            self.page_faults.iter().map(|fault| format!("a reviewer finds fault with a page: {fault}"));
        let ratings = self.wrong_ratings.iter().map(|why| format!("a reviewer finds a rating wrong: {why}"));
        flaw.into_iter().chain(pages).chain(ratings).collect()
    }
}

/// The reviewer's objections to the task, its pages and its ratings, from one call.
pub async fn review(
    work: &CandidateSite<'_>,
    round: u32,
    solution: &Solution,
    replay: &Replay,
) -> Result<Vec<String>, CandidateError> {
    let Forge { prompts, config, .. } = &*work.candidate.forge;
    let others = match pages_off_the_path(&work.without_banners(), solution, replay).boxed().await? {
        Ok(others) => others,
        Err(cause) => return Ok(vec![format!("error: a page that the site links to fails: {cause}")]),
    };
    let mut values = solution_facts(solution, replay);
    values["ratings"] = work.current_blueprint().ratings().into();
    let mut question = vec![Part::Text(prompts.render("forge_review", values)?)];
    question.extend(page_exhibits(solution, replay, &others, &config.image));
    let opinion: Opinion = ask_reviewer(work.candidate, &format!("review-{round}"), question).await?;
    Ok(opinion.objections())
}

#[cfg(test)]
mod tests {
    use super::super::reviewer::read;
    use super::*;

    #[test]
    fn only_one_whole_opinion_is_read() {
        let yes = r#"{"prompt_matches": true, "answer_follows": true}"#;
        assert!(read::<Opinion>(&format!("All is well.\n```json\n{yes}\n```")).is_some());
        for reply in [
            "Both are true.",
            r#"{"prompt_matches": true}"#,
            r#"{"prompt_matches": "mostly", "answer_follows": true}"#,
            r#"{"prompt_matches": true, "answer_follows": true, "reason": "cut"#,
            &format!(r#"{yes} or rather {{"prompt_matches": false, "answer_follows": true}}"#),
            &format!("<think>{yes}</think> I cannot tell."),
        ] {
            assert!(read::<Opinion>(reply).is_none(), "{reply}");
        }
    }
}
