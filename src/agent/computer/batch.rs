//! Runs the calls of one reply in order, up to the first that fails.

use std::time::Instant;

use super::call::ComputerCall;
use super::dialects::{ComputerCommand, Translator};
use crate::agent::search::results_page;
use crate::env::{Acted, Episode, Screen};
use crate::types::{AGENT_ROLE, Action, Ending, EventKind, Fault, Message, Step, ToolResult};

const SKIPPED: &str = "Not run, because an earlier action in this reply failed.";
const SCREENSHOT: &str = "This is the screen now.";

pub enum BatchEnd {
    Finished(Ending),
    /// One result for each call.
    Continues(Vec<CallResult>),
}

pub struct CallResult {
    pub id: Option<String>,
    pub acted: Acted,
    /// The reply ended by asking for a screenshot, which the next turn takes in any case.
    pub awaits_screenshot: bool,
}

impl CallResult {
    /// All but the first line of a success, which says no more than that it was done.
    pub fn news(&self) -> impl Iterator<Item = &str> {
        self.acted.message.lines().skip(self.acted.ok.into())
    }

    pub fn to_tool_result(&self) -> ToolResult {
        let Acted { ok, message, image } = self.acted.clone();
        ToolResult { call_id: self.id.clone().unwrap_or_default(), text: message, image, is_error: !ok }
    }
}

pub async fn run(
    dialect: &dyn Translator,
    calls: &[ComputerCall],
    episode: &mut Episode,
    screen: &mut Screen,
) -> Result<BatchEnd, Fault> {
    let mut results: Vec<CallResult> = Vec::new();
    for call in calls {
        let commands = match results.last() {
            Some(last) if !last.acted.ok => Err(SKIPPED.into()),
            _ => dialect.translate(call, screen).map_err(|complaint| format!("Error: {complaint}")),
        };
        let is_last = results.len() + 1 == calls.len();
        let mut result =
            CallResult { id: call.id.clone(), acted: Acted::done("Done."), awaits_screenshot: false };
        for command in commands.unwrap_or_else(|error| vec![ComputerCommand::Reply(Acted::failed(error))]) {
            let acted = match command {
                ComputerCommand::Finish(ending) => {
                    // Each dialect escapes it in its own way, and `replay` must find it in the trace.
                    let note = Step { action: format!("Answers: {}", ending.answer), ..Step::default() };
                    episode.journal().record(Instant::now(), EventKind::Note(note));
                    return Ok(BatchEnd::Finished(ending));
                }
                ComputerCommand::Act(action) => act(&action, episode, screen).await?,
                ComputerCommand::Search(query) => match episode.search_engine() {
                    Some(engine) => {
                        episode.act(&Action::GoToUrl { url: results_page(&engine, &query) }).await?
                    }
                    None => traced(
                        Acted::failed("Error: This task has no search engine. Use its own site."),
                        episode,
                    ),
                },
                ComputerCommand::Look if is_last => {
                    result.awaits_screenshot = true;
                    Acted::done(SCREENSHOT)
                }
                ComputerCommand::Look => {
                    let page = screen.observe(episode).await?;
                    let message =
                        Vec::from_iter([SCREENSHOT].into_iter().chain(page.notes.lines())).join("\n");
                    Acted { image: page.screenshot, ..Acted::done(message) }
                }
                ComputerCommand::Reply(acted) => traced(acted, episode),
            };
            let lines = acted.message.lines().chain(result.news());
            result.acted = Acted { message: Vec::from_iter(lines).join("\n"), ..acted };
            if !result.acted.ok {
                break;
            }
        }
        results.push(result);
    }
    Ok(BatchEnd::Continues(results))
}

async fn act(action: &Action, episode: &mut Episode, screen: &mut Screen) -> Result<Acted, Fault> {
    let acted = episode.act(action).await?;
    if let Some(&point) = action.points().last().filter(|_| acted.ok) {
        screen.pointer = point;
    }
    Ok(if acted.image.is_some() { traced(acted, episode) } else { acted })
}

/// Records what the model is told and no action's event holds.
fn traced(acted: Acted, episode: &Episode) -> Acted {
    let told =
        ToolResult { text: acted.message.clone(), image: acted.image.clone(), ..ToolResult::default() };
    episode.journal().said(AGENT_ROLE, &Message::Tool(told));
    acted
}
