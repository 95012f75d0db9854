//! WebVoyager's agent: a thought and one action a turn, as text.

use async_trait::async_trait;

use super::{Agent, Attempt, Setup, Stop};
use crate::types::{BadInput, Ending};

pub struct WebVoyager {}

impl WebVoyager {
    pub fn new(_setup: &Setup<'_>) -> Result<Self, BadInput> {
        todo!()
    }
}

#[async_trait]
impl Agent for WebVoyager {
    async fn attempt(&self, _attempt: &mut Attempt) -> Result<Ending, Stop> {
        todo!()
    }
}
