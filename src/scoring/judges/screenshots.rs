//! WebVoyager's protocol: the model sees the answer and the last screenshots.

use serde_json::json;

use super::{JudgeRequest, NoScore, Score, reply};
use crate::types::Usage;

pub const PROMPT: &str = "judge_screenshots";

pub async fn score(request: &JudgeRequest<'_>) -> Result<(Score, Usage), NoScore> {
    let JudgeRequest { judge, evidence, .. } = request;
    let (_, all) = evidence.trace_with_screenshots()?;
    let last = &all[judge.settings().screenshots.map_or(0, |most| all.len().saturating_sub(most))..];
    let values =
        json!({"task": request.task_prompt(), "answer": evidence.result.answer, "count": last.len()});
    let text = judge.prompt(PROMPT, values)?;
    let (score, paid) = judge.ask(|| request.message(text, last), reply::worded_verdict).await?;
    Ok((score, paid.usage))
}
