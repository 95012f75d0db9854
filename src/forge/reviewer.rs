//! Puts a question to the reviewer, and reads its verdict. A reply that cannot be read is never consent.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::candidate::{Candidate, CandidateError};
use super::roles::ForgeRole;
use crate::llm::{Request, json_objects};
use crate::types::{Message, Part};

const TRIES: u32 = 2;

pub trait ReviewerVerdict: DeserializeOwned {
    /// An object with any of these is meant as the verdict.
    const KEYS: &[&str];
}

pub async fn ask_reviewer<V: ReviewerVerdict>(
    candidate: &Candidate,
    step: &str,
    question: Vec<Part>,
) -> Result<V, CandidateError> {
    let messages = [Message::User(question)];
    for nth in 0..TRIES {
        let request = Request { messages: &messages, ..Request::default() };
        let said = candidate.ask(ForgeRole::Reviewer, &format!("{step}-{nth}"), request).await?;
        if let Some(verdict) = read(&said.text).filter(|_| !said.truncated) {
            return Ok(verdict);
        }
    }
    Err(CandidateError::Rejected("the reviewer gave no verdict that can be read".into()))
}

pub fn read<V: ReviewerVerdict>(reply: &str) -> Option<V> {
    let mut verdicts = json_objects(reply);
    verdicts.retain(|object| V::KEYS.iter().any(|key| object.contains_key(*key)));
    let [only] = verdicts.try_into().ok()?;
    serde_json::from_value(Value::Object(only)).ok()
}
