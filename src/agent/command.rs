//! The user's own agent, as a process for each attempt.

use async_trait::async_trait;

use super::{Agent, Attempt, Setup, Stop};
use crate::types::{BadInput, Ending};

pub struct CommandAgent {}

impl CommandAgent {
    pub fn new(_setup: &Setup<'_>) -> Result<Self, BadInput> {
        todo!()
    }
}

#[async_trait]
impl Agent for CommandAgent {
    async fn attempt(&self, _attempt: &mut Attempt) -> Result<Ending, Stop> {
        todo!()
    }
}
