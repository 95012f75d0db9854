//! WebForge's protocol: the model compares the answer with the ground truth.

use serde_json::json;

use super::{JudgeRequest, NoScore, Score, reply};
use crate::scoring::rules;
use crate::types::{Message, Usage};

pub const PROMPT: &str = "judge_answer";

pub async fn score(request: &JudgeRequest<'_>) -> Result<(Score, Usage), NoScore> {
    let JudgeRequest { judge, task, evidence, .. } = request;
    let answer = &evidence.result.answer;
    let values = json!({
        "task": request.task_prompt(), "truth": rules::truth(task), "is_example": task.truth_is_example, "answer": answer,
    });
    let message = || Ok(Message::user(judge.prompt(PROMPT, values)?));
    let (score, paid) = judge.ask(message, |text| reply::json_verdict(text, answer)).await?;
    Ok((score, paid.usage))
}
