//! Where an attempt's time went: a lane for each role that called a model, for the browser, and for waiting.

use serde::Serialize;

use super::duration;
use crate::types::{Event, EventKind, covered};

const MOST_TICKS: u64 = 7;

#[derive(Serialize)]
pub struct Timeline {
    pub total_ms: u64,
    pub ticks: Vec<Tick>,
    /// None where the trace has no times.
    pub lanes: Vec<Lane>,
}

#[derive(Serialize)]
pub struct Tick {
    pub at_ms: u64,
    pub label: String,
}

#[derive(Serialize)]
pub struct Lane {
    pub name: String,
    pub kind: LaneKind,
    /// How long anything went on in the lane, and its share of the whole.
    pub busy: String,
    pub bars: Vec<Bar>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LaneKind {
    Model,
    Browser,
    Waiting,
}

#[derive(Serialize)]
pub struct Bar {
    pub turn: u32,
    pub start_ms: u64,
    pub end_ms: u64,
    pub label: String,
}

impl Timeline {
    /// `events` are in the order in which they began.
    pub fn of(events: &[Event]) -> Self {
        let end = |event: &Event| event.start_ms.saturating_add(event.duration_ms);
        let total_ms = events.iter().map(end).max().unwrap_or(0);
        let mut lanes: Vec<Lane> = Vec::new();
        for event in events.iter().filter(|_| total_ms > 0) {
            let Some((kind, name, what)) = lane_of(&event.kind) else { continue };
            let turn = event.turn.max(1);
            let label = format!("Turn {turn}: {what}, {}", duration(event.duration_ms));
            let bar = Bar { turn, start_ms: event.start_ms, end_ms: end(event), label };
            match lanes.iter_mut().find(|lane| lane.kind == kind && lane.name == name) {
                Some(lane) => lane.bars.push(bar),
                None => lanes.push(Lane { name: name.into(), kind, busy: String::new(), bars: vec![bar] }),
            }
        }
        add_start_up(&mut lanes, events);
        let mut roles = lanes.iter_mut().filter(|lane| lane.kind == LaneKind::Model);
        if let (Some(only), None) = (roles.next(), roles.next()) {
            only.name = "model".into();
        }
        lanes.sort_by_key(|lane| lane.kind);
        for lane in &mut lanes {
            let busy = covered(lane.bars.iter().map(|bar| (bar.start_ms, bar.end_ms)).collect());
            lane.busy = format!("{} · {:.0}%", duration(busy), 100.0 * busy as f64 / total_ms as f64);
        }
        Self { total_ms, ticks: ticks(total_ms), lanes }
    }
}

/// The lane's kind and name, and what the event is called in it.
fn lane_of(event: &EventKind) -> Option<(LaneKind, &str, &str)> {
    Some(match event {
        EventKind::ModelCall { role, model, .. } => (LaneKind::Model, role, model),
        EventKind::Observation { .. } => (LaneKind::Browser, "browser", "observe"),
        EventKind::Action { action, .. } => {
            (LaneKind::Browser, "browser", action["action"].as_str().unwrap_or("act"))
        }
        EventKind::Wait { reason } => (LaneKind::Waiting, "waiting", reason),
        EventKind::Message { .. }
        | EventKind::Navigation(_)
        | EventKind::Filter { .. }
        | EventKind::Note(_)
        | EventKind::Output { .. } => return None,
    })
}

/// Where an attempt begins with a look at the page, the time before that went into opening it.
fn add_start_up(lanes: &mut [Lane], events: &[Event]) {
    let first = events.iter().find(|event| lane_of(&event.kind).is_some());
    if let Some(&Event { kind: EventKind::Observation { .. }, start_ms: end_ms @ 1.., .. }) = first
        && let Some(browser) = lanes.first_mut()
    {
        let label = format!("Opening the start page, {}", duration(end_ms));
        browser.bars.insert(0, Bar { turn: 1, start_ms: 0, end_ms, label });
    }
}

/// At a round step: 1, 2 or 5 times a power of ten.
fn ticks(total_ms: u64) -> Vec<Tick> {
    let mut steps = (0..19).flat_map(|power| [1, 2, 5].map(|factor| factor * 10_u64.pow(power)));
    let step = steps.find(|step| total_ms / step < MOST_TICKS).unwrap_or(u64::MAX);
    let tick = |n: u64| Tick { at_ms: n * step, label: format!("{} s", (n * step) as f64 / 1000.0) };
    (0..=total_ms / step).map(tick).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(role: &str, start_ms: u64, duration_ms: u64) -> Event {
        let (model, text, reasoning, calls, usage) = Default::default();
        let kind = EventKind::ModelCall { role: role.into(), model, text, reasoning, calls, usage };
        Event { turn: 1, start_ms, duration_ms, kind }
    }

    fn lanes(timeline: &Timeline) -> Vec<String> {
        timeline.lanes.iter().map(|lane| format!("{} {}", lane.name, lane.busy)).collect()
    }

    #[test]
    fn each_role_has_a_lane_in_which_overlap_counts_once() {
        let wait = Event { kind: EventKind::Wait { reason: "429".into() }, ..call("", 0, 1000) };
        let events = [wait, call("plan", 1000, 3000), call("act", 2000, 8000), call("plan", 3000, 2000)];
        let timeline = Timeline::of(&events);
        assert_eq!(lanes(&timeline), ["plan 4.0 s · 40%", "act 8.0 s · 80%", "waiting 1.0 s · 10%"]);
        assert_eq!(
            Vec::from_iter(timeline.ticks.iter().map(|tick| tick.at_ms)),
            [0, 2000, 4000, 6000, 8000, 10_000]
        );
    }

    #[test]
    fn a_lone_role_is_the_model_and_the_start_is_the_browsers() {
        let (url, title, text, screenshot) = Default::default();
        let area = crate::types::Viewport { width: 1, height: 1 };
        let kind =
            EventKind::Observation { url, title, text, page_text: None, screenshot, area, is_final: false };
        let events = [Event { kind, ..call("", 2000, 1000) }, call("agent", 3000, 7000)];
        assert_eq!(lanes(&Timeline::of(&events)), ["model 7.0 s · 70%", "browser 3.0 s · 30%"]);
    }

    #[test]
    fn times_that_are_absent_or_absurd_do_no_harm() {
        assert!(Timeline::of(&[call("plan", 0, 0)]).lanes.is_empty());
        assert_eq!(Timeline::of(&[call("plan", u64::MAX, u64::MAX)]).total_ms, u64::MAX);
    }
}
