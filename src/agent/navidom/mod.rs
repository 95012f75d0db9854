//! NaviDOM's agent: six roles on four models.
//!
//! One cycle is one turn. Observation says what the last act did, and Planning sets the next goal. As soon as
//! Planning's first fields have streamed in, Extraction and Refinement work on the notes, while the goal goes
//! through the relevance filter to Act. Feedback checks a "finished" before the answer is written.
//!
//! `roles` has what each role is asked and on which model, `cycle` the order in which they work, and `plan`,
//! `actions` and `replies` read what they say. `compress`, `cluster` and `regions` cut the page down for Act.

mod act;
mod actions;
mod cluster;
mod compress;
mod cycle;
mod notes;
mod plan;
mod regions;
mod replies;
mod roles;

use std::collections::BTreeMap;

use async_trait::async_trait;

use super::{Agent, AgentSetup};
use crate::env::Episode;
use crate::llm::Model;
use crate::types::{BadInput, Ending, Fault};
use cycle::CycleState;
use roles::Roles;

pub struct NaviDom {
    roles: Roles,
    extra_actions: bool,
}

impl NaviDom {
    pub fn new(setup: &AgentSetup<'_>) -> Result<Self, BadInput> {
        let settings = &setup.config.agent;
        let roles = Roles::new(setup.config)?;
        Ok(Self { roles, extra_actions: settings.extra_actions })
    }
}

#[async_trait]
impl Agent for NaviDom {
    async fn play(&self, episode: &mut Episode) -> Result<Ending, Fault> {
        let mut work = CycleState::new(self.roles.working_on(episode), self.extra_actions);
        loop {
            let steps_left = episode.begin_turn()?;
            if let Some(ending) = work.cycle(episode, steps_left).await? {
                return Ok(ending);
            }
        }
    }

    fn models(&self) -> Vec<&Model> {
        self.roles.models()
    }

    fn prompt_hashes(&self) -> BTreeMap<String, String> {
        self.roles.prompt_hashes()
    }
}
