//! What an attempt did, for a judge that is not to see its answer.

use std::collections::HashMap;

use super::Attempt;
use crate::types::{AGENT_ROLE, Event, EventKind};

/// Each action on one line, with the thought behind it. Of an agent whose work the trace does not show, such
/// as a command, these are the steps that it reported, less a last one that gives the answer.
pub fn action_history(attempt: &Attempt, events: &[Event]) -> Vec<(String, String)> {
    let is_work =
        |event: &Event| matches!(event.kind, EventKind::Action { .. } | EventKind::ModelCall { .. });
    if events.iter().any(is_work) {
        let thoughts = thoughts(events);
        let thought = |event: &Event| thoughts.get(&event.turn).copied().unwrap_or_default().to_owned();
        return events.iter().filter_map(|event| Some((event.action_line()?, thought(event)))).collect();
    }
    let answer = attempt.result().map_or("", |result| result.answer.trim());
    let mut steps = attempt.steps();
    steps.pop_if(|last| !answer.is_empty() && last.action.contains(answer));
    let acted = steps.into_iter().filter(|step| !step.action.trim().is_empty());
    acted.map(|step| (step.action.replace('\n', " "), step.reasoning)).collect()
}

/// For each event, the place in `events` of the observation on which an action there was chosen. That is the latest,
/// unless it is a bare screenshot that came after the reply: a reply's points all refer to the one before it.
pub fn chosen_on(events: &[Event]) -> Vec<Option<usize>> {
    let (mut latest, mut replied_to) = (None, None);
    let places = events.iter().enumerate().map(|(place, event)| {
        match event.kind {
            EventKind::Observation { .. } => {
                latest = Some(place);
                replied_to = replied_to.filter(|_| event.is_picture_only());
            }
            EventKind::ModelCall { .. } => replied_to = latest,
            _ => {}
        }
        replied_to.or(latest)
    });
    places.collect()
}

/// For each turn the agent's own note, or else its reply. What a reader of pages or files said is no thought of its.
pub(super) fn thoughts(events: &[Event]) -> HashMap<u32, &str> {
    let notes = events.iter().filter_map(|event| match &event.kind {
        EventKind::Note(step) => Some((event.turn, &step.reasoning)),
        _ => None,
    });
    let replies = events.iter().filter_map(|event| match &event.kind {
        EventKind::ModelCall { role, text, reasoning, .. } if role == AGENT_ROLE => {
            Some((event.turn, if text.trim().is_empty() { reasoning } else { text }))
        }
        _ => None,
    });
    let mut thoughts = HashMap::new();
    for (turn, thought) in notes.chain(replies).filter(|(_, thought)| !thought.trim().is_empty()) {
        thoughts.entry(turn).or_insert(thought.trim());
    }
    thoughts
}
