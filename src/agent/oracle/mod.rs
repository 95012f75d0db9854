//! Follows each task's solution file, with no model, through the observation and actions of any agent.

mod locate;
mod record;
mod replay;
mod visit;

use std::collections::BTreeMap;

use async_trait::async_trait;

pub use record::{Replay, ReplayError, ReplayPlan, Substitute};
pub use replay::replay;

use super::{Agent, AgentSetup};
use crate::dataset::Solution;
use crate::env::Episode;
use crate::types::{BadInput, Ending, Fault, FinishReason, TaskId, digest, some_of};

pub struct Oracle {
    solutions: BTreeMap<TaskId, Solution>,
}

impl Oracle {
    pub fn new(setup: &AgentSetup<'_>) -> Result<Self, BadInput> {
        let task_file = setup.task_file.ok_or_else(|| {
            BadInput::new(
                "the oracle follows the solutions beside a task file, and there is none. Use another agent.",
            )
        })?;
        let mut bad = BadInput::default();
        let mut solutions = BTreeMap::new();
        let mut unsolved = Vec::new();
        for &id in &setup.task_ids {
            match bad.gather(Solution::load(task_file, id)) {
                Some(Some(solution)) => drop(solutions.insert(id.clone(), solution)),
                Some(None) => unsolved.push(id.clone()),
                None => {}
            }
        }
        if !unsolved.is_empty() {
            bad.push(format!(
                "the oracle finds no solution for {}. Write {} for each, select other tasks, or use another agent.",
                some_of(&unsolved),
                Solution::folder(task_file).join("<id>.json").display()
            ));
        }
        bad.into_result().map(|()| Self { solutions })
    }
}

#[async_trait]
impl Agent for Oracle {
    async fn play(&self, episode: &mut Episode) -> Result<Ending, Fault> {
        let id = episode.task_id().clone();
        let solution =
            self.solutions.get(&id).ok_or_else(|| Fault::fatal(format!("{id} has no solution")))?;
        let replay = replay(episode, solution, &ReplayPlan::default()).await?;
        let path =
            format!("Pages visited: {}. Steps acted out: {}.", replay.pages().len(), replay.actions.len());
        match replay.answer {
            Ok(_) if replay.is_done => Ok(Ending::cut_short(FinishReason::Done)),
            Ok(answer) => {
                episode.journal().note(
                    path,
                    "The solution is at its end.".into(),
                    format!("answer {answer}"),
                );
                Ok(Ending::answered(answer, true))
            }
            Err(failure) => {
                tracing::warn!("{id}: {failure}");
                episode.journal().note(path, failure.to_string(), "give up".into());
                Ok(match failure {
                    ReplayError::OutOfSteps { .. } => Ending::cut_short(FinishReason::MaxSteps),
                    // The reason quotes the page. As an answer it might hold the truth, and be judged right.
                    ReplayError::Step { .. } | ReplayError::Answer(_) => Ending::answered("", false),
                })
            }
        }
    }

    fn solution_hash(&self, task: &TaskId) -> Option<String> {
        self.solutions.get(task).map(|solution| digest(solution.source.replace("\r\n", "\n")))
    }
}
