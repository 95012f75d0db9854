//! Turns a task and an attempt's evidence into a verdict.

use super::judges::{JudgeModel, JudgeRequest};
use super::{Evidence, rules};
use crate::types::{Benchmark, Fault, Method, MethodChoice, Task, Verdict};

/// What a method makes of an attempt. A [`Verdict`] adds who said so, and of what.
#[derive(Debug, Clone, PartialEq)]
pub struct Score {
    pub correct: bool,
    pub reason: String,
}

/// Why the scorer gave no verdict. None of these makes an attempt wrong.
#[derive(Debug, thiserror::Error)]
pub enum NoScore {
    /// The method cannot judge this attempt, however often it is asked.
    #[error("{0}")]
    Abstained(String),
    #[error("no rule is certain, and no model was asked")]
    NeedsModel,
    /// The judge was down, or its reply was not clear. Asking again may help.
    #[error("{0}")]
    Failed(String),
    /// Nothing more can be judged until the user acts.
    #[error(transparent)]
    Fatal(anyhow::Error),
}

impl From<Fault> for NoScore {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Limit { message, .. } => Self::Abstained(format!("the judge failed: {message}")),
            Fault::Infrastructure { message, .. } => Self::Failed(format!("the judge failed: {message}")),
            Fault::Fatal(error) => Self::Fatal(error.context("judge_llm cannot be used")),
        }
    }
}

pub struct Scorer<'a> {
    pub method: MethodChoice,
    pub judge: Option<&'a JudgeModel>,
    /// Ask the model again even what it has answered before.
    pub force: bool,
}

impl Scorer<'_> {
    pub async fn score(&self, task: &Task, evidence: Evidence<'_>) -> Result<Verdict, NoScore> {
        if let Some(verdict) = rules::verdict(task, evidence, self.method) {
            return Ok(verdict);
        }
        let (judge, method) = self.judge_of(task)?;
        JudgeRequest { judge, task, evidence, force: self.force }.verdict(method).await
    }

    /// Whether [`Self::score`] costs a model call.
    pub fn asks_model(&self, task: &Task, evidence: Evidence<'_>) -> bool {
        self.judge_of(task).is_ok() && rules::verdict(task, evidence, self.method).is_none()
    }

    /// Fails if some ordinary attempts at the task would get no verdict.
    pub fn check(&self, task: &Task) -> Result<(), NoScore> {
        if rules::can_decide(task) { Ok(()) } else { self.judge_of(task).map(drop) }
    }

    fn judge_of(&self, task: &Task) -> Result<(&JudgeModel, Method), NoScore> {
        match (method_for(task, self.method), self.judge) {
            (Method::Rules | Method::Model, _) if rules::truth(task).is_none() => Err(NoScore::Abstained(
                "the task has no ground truth; --method screenshots and --method webjudge need none".into(),
            )),
            (Method::Rules, _) | (_, None) => Err(NoScore::NeedsModel),
            (method, Some(judge)) => Ok((judge, method)),
        }
    }
}

/// The method that decides what the rules leave open.
pub(super) fn method_for(task: &Task, choice: MethodChoice) -> Method {
    match (choice, task.benchmark) {
        (MethodChoice::Only(method), _) => method,
        _ if rules::truth(task).is_some() => Method::Model,
        (_, Benchmark::Webforge) => Method::Model,
        (_, Benchmark::Webvoyager) => Method::Screenshots,
        (_, Benchmark::OnlineMind2web) => Method::Webjudge,
    }
}
