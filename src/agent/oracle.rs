//! Follows each task's solution file, with no model.

use async_trait::async_trait;

use super::{Agent, Attempt, Setup, Stop};
use crate::types::{BadInput, Ending};

pub struct Oracle {}

impl Oracle {
    pub fn new(_setup: &Setup<'_>) -> Result<Self, BadInput> {
        todo!()
    }
}

#[async_trait]
impl Agent for Oracle {
    async fn attempt(&self, _attempt: &mut Attempt) -> Result<Ending, Stop> {
        todo!()
    }
}
