//! What the page needs to keep a reader's marks, and to say how to hand them to `judge`.
//!
//! All pages on disk may share one storage, so a mark is stored under the ids of its run and its result.

use serde::Serialize;
use serde_json::json;

use super::ViewerEdition;
use crate::store::{AttemptResult, Run};
use crate::types::{digest, shell_word};

const ID_DIGITS: usize = 12;

#[derive(Serialize)]
pub struct MarkedRun {
    /// Of its folder, which is all that tells a run from its copy, or those of another harness apart.
    id: String,
    /// As a word of a command. A copy to share names no folder of its sender's.
    folder: Option<String>,
}

impl MarkedRun {
    pub fn new(run: &Run, edition: ViewerEdition) -> Self {
        let place = run.root.canonicalize().unwrap_or_else(|_| run.root.clone());
        Self {
            id: id_of(place.as_os_str().as_encoded_bytes()),
            folder: (edition == ViewerEdition::Local).then(|| shell_word(&run.root.to_string_lossy())),
        }
    }
}

/// Of what the agent did and nothing else, so that judging again or correcting a ground truth keeps a mark.
pub fn result_id(result: &AttemptResult) -> String {
    id_of(
        json!([result.task_prompt, result.answer, result.llm_turns, result.elapsed_time_seconds]).to_string(),
    )
}

fn id_of(bytes: impl AsRef<[u8]>) -> String {
    format!("{:.ID_DIGITS$}", digest(bytes))
}
