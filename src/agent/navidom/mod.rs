//! NaviDOM's agent: six roles on four models.

use async_trait::async_trait;

use super::{Agent, Attempt, Setup, Stop};
use crate::types::{BadInput, Ending};

pub struct NaviDom {}

impl NaviDom {
    pub fn new(_setup: &Setup<'_>) -> Result<Self, BadInput> {
        todo!()
    }
}

#[async_trait]
impl Agent for NaviDom {
    async fn attempt(&self, _attempt: &mut Attempt) -> Result<Ending, Stop> {
        todo!()
    }
}
