//! Finds the links whose address leads nowhere, and tries whether a script makes them do something all the same.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::clock::Instant;
use super::error::{BrowserError, SessionError};
use super::session::Session;
use super::task_scripts::ScriptFailure;

const SCRIPTS: &str =
    concat!(include_str!("suspects.js"), include_str!("effects.js"), include_str!("trial.js"));
/// It also bounds page time, of which `trial.js` lets 15 s pass.
const SCRIPT_LIMIT: Duration = Duration::from_secs(20);

/// A link with no address, a `javascript:` one, or a fragment that the page lacks.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SuspectLink {
    pub label: String,
    /// As it is written.
    pub href: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LinkOutcome {
    Effect,
    Nothing,
    /// The page does not have the link now.
    Absent,
}

impl Session {
    /// The first `most` of the main frame, shown or not. A page that trips the script has none.
    pub async fn suspect_links(&mut self, most: usize) -> Result<Vec<SuspectLink>, BrowserError> {
        let found = self.ask_page(&call("suspects", json!(most)), SCRIPT_LIMIT).await;
        Ok(read(found)?.unwrap_or_default())
    }

    /// For the virtual clock. It stops the page's timers and opens what hides the link, so the page is of no
    /// other use afterwards.
    pub async fn try_link(&mut self, link: &SuspectLink) -> Result<LinkOutcome, BrowserError> {
        let deadline = Instant::now() + SCRIPT_LIMIT;
        let tried = self.prepare_page(&call("tryLink", json!(link)), SCRIPT_LIMIT).await;
        if matches!(tried, Err(ScriptFailure::NoResult(_))) && Instant::now() >= deadline {
            return Err(SessionError::Site(format!("it hangs after a click on \"{}\"", link.label)).into());
        }
        // Whatever else cut the trial short may be the link's work.
        Ok(read(tried)?.unwrap_or(LinkOutcome::Effect))
    }
}

fn call(function: &str, argument: Value) -> String {
    format!("(() => {{ \"use strict\";\n{SCRIPTS}\nreturn {function}({argument}); }})()")
}

fn read<T: DeserializeOwned>(reply: Result<Value, ScriptFailure>) -> Result<Option<T>, BrowserError> {
    match reply {
        Ok(value) => Ok(serde_json::from_value(value).ok()),
        Err(ScriptFailure::Browser(error)) => Err(error),
        Err(ScriptFailure::Threw(why) | ScriptFailure::NoResult(why)) => {
            tracing::debug!("the page's links could not be tried: {why}");
            Ok(None)
        }
    }
}
