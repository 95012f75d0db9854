//! What an attempt saw and did, as its trace has it.

use std::time::Duration;

use serde::Deserialize;
use url::Url;

use crate::types::{Action, CUT_OFF_RESULT, Event, EventKind};

const EXTRACT_CONTENT: &str = "extract_content";

pub struct Recording {
    pub steps: Vec<RecordedStep>,
    /// The page as the attempt left it.
    pub last_page: Option<RecordedPage>,
    /// Of the task's site.
    pub port: Option<u16>,
}

pub struct RecordedStep {
    pub turn: u32,
    /// How long the page was left alone before it, as while a model thought.
    pub pause: Duration,
    pub kind: StepKind,
}

pub enum StepKind {
    Observe(RecordedPage),
    Act {
        action: Action,
        result: String,
    },
    /// An action that the time limit cut off, at a point that nothing records.
    CutOff(Action),
    /// The whole page was read for a model, and stands somewhere in the `question` to it.
    Extract {
        question: String,
    },
}

pub struct RecordedPage {
    pub text: String,
    /// The accessibility tree, where the agent was shown that in place of `text`.
    pub tree: Option<String>,
    /// The name of the file.
    pub screenshot: Option<String>,
}

impl Recording {
    /// The error says why the events cannot be replayed.
    pub fn of(events: &[Event]) -> Result<Self, String> {
        let (mut steps, mut last_page) = (Vec::new(), None);
        let (mut idle_since, mut latest_message) = (None, "");
        for event in events {
            let kind = match &event.kind {
                EventKind::Observation { text, page_text, screenshot, is_final, .. } => {
                    let page = RecordedPage {
                        text: page_text.as_ref().unwrap_or(text).clone(),
                        tree: (page_text.is_some() && !event.is_picture_only()).then(|| text.clone()),
                        screenshot: screenshot.clone(),
                    };
                    if *is_final {
                        last_page = Some(page);
                        continue;
                    }
                    StepKind::Observe(page)
                }
                EventKind::Action { action, .. } if action["action"] == EXTRACT_CONTENT => {
                    StepKind::Extract { question: latest_message.into() }
                }
                EventKind::Action { action, result, .. } => match Action::deserialize(action) {
                    Ok(action) if result == CUT_OFF_RESULT => StepKind::CutOff(action),
                    Ok(action) => StepKind::Act { action, result: result.clone() },
                    Err(error) => {
                        return Err(format!("its trace has an action that cannot be read: {error}"));
                    }
                },
                EventKind::Message { text, .. } => {
                    latest_message = text;
                    continue;
                }
                _ => continue,
            };
            let pause = idle_since.map_or(0, |since| event.start_ms.saturating_sub(since));
            idle_since = Some(event.start_ms.saturating_add(event.duration_ms));
            steps.push(RecordedStep { turn: event.turn, pause: Duration::from_millis(pause), kind });
        }
        if steps.is_empty() && last_page.is_none() {
            return Err("no trace was kept".into());
        }
        Ok(Self { steps, last_page, port: events.iter().find_map(port_of) })
    }

    pub fn was_cut_off(&self) -> bool {
        self.steps.last().is_some_and(|step| matches!(step.kind, StepKind::CutOff(_)))
    }
}

fn port_of(event: &Event) -> Option<u16> {
    let url = match &event.kind {
        EventKind::Navigation(load) => &load.url,
        EventKind::Observation { url, .. } => url,
        _ => return None,
    };
    Url::parse(url).ok()?.port()
}
