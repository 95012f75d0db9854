//! The agent of the episode server: whatever holds the other end of a [`RemotePlayer`].

use std::collections::BTreeMap;

use async_trait::async_trait;

use super::Agent;
use crate::env::Episode;
use crate::remote::RemotePlayer;
use crate::types::{Ending, Fault};

#[async_trait]
impl Agent for RemotePlayer {
    async fn play(&self, episode: &mut Episode) -> Result<Ending, Fault> {
        self.serve(episode).await
    }

    fn prompt_hashes(&self) -> BTreeMap<String, String> {
        self.tools().hashes()
    }
}
