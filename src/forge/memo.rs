//! Steps that are done once, however often the command is run.

use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::candidate::CandidateError;
use crate::files::{read_json, write_json};

/// A folder with a file for each step that was done.
#[derive(Clone)]
pub struct StepCache(pub PathBuf);

impl StepCache {
    pub fn file(&self, name: &str) -> PathBuf {
        self.0.join(format!("{name}.json"))
    }

    /// What the step called `name` gave: before, or else now. An error is not kept.
    pub async fn once<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        step: impl Future<Output = Result<T, CandidateError>>,
    ) -> Result<T, CandidateError> {
        let path = self.file(name);
        if let Some(kept) = read_json(&path)? {
            return Ok(kept);
        }
        let done = step.await?;
        write_json(&path, &done)?;
        Ok(done)
    }
}
