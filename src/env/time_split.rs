//! Whether an attempt's time went to its models or to the browser.

use crate::types::{Event, EventKind, TimeSplit, covered};

/// Each from its start to its end, in milliseconds.
#[derive(Default)]
pub struct Spans {
    model: Vec<(u64, u64)>,
    browser: Vec<(u64, u64)>,
}

impl Spans {
    pub fn add(&mut self, event: &Event) {
        let span = (event.start_ms, event.start_ms + event.duration_ms);
        match event.kind {
            EventKind::ModelCall { .. } => self.model.push(span),
            EventKind::Observation { is_final: false, .. } | EventKind::Action { .. } => {
                self.browser.push(span)
            }
            _ => {}
        }
    }

    /// A call that runs beside the browser holds nothing up, so that time is the browser's. `None` for an agent
    /// whose work we do not see.
    pub fn split(&self) -> Option<TimeSplit> {
        let (browser, both) =
            (covered(self.browser.clone()), covered([&self.model[..], &self.browser].concat()));
        let seconds = |milliseconds: u64| milliseconds as f64 / 1000.0;
        let split = TimeSplit { model_seconds: seconds(both - browser), browser_seconds: seconds(browser) };
        (!self.browser.is_empty()).then_some(split)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_in_which_several_work_counts_once() {
        let spans = Spans { model: vec![(2000, 7000), (1000, 4000)], browser: vec![(0, 1000), (6000, 8000)] };
        assert_eq!(spans.split(), Some(TimeSplit { model_seconds: 5.0, browser_seconds: 3.0 }));
    }
}
