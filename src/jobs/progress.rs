//! Progress on standard error: a bar on a terminal, and a plain line for each step elsewhere.

use std::io::Write;
use std::sync::{LazyLock, Once};
use std::time::Duration;

use indicatif::{HumanCount, MultiProgress, ProgressBar, ProgressState, ProgressStyle};

use crate::config::redact;
use crate::types::Usage;

/// All bars are drawn through this, so that a log line can step around them.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

pub struct ProgressDisplay {
    bar: ProgressBar,
    is_silent: bool,
    noted: Once,
}

impl ProgressDisplay {
    pub fn new(total: usize) -> Self {
        const TEMPLATE: &str = "{spinner} {bar:12.cyan/blue} {pos}/{len} {left}{wide_msg}";
        let left = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
            let left = time_left(state.pos(), state.len().unwrap_or(0), state.elapsed());
            let _ = if left.is_empty() { Ok(()) } else { write!(out, "| {left} ") };
        };
        let style = ProgressStyle::with_template(TEMPLATE).expect("a valid template").with_key("left", left);
        let bar = BARS.add(ProgressBar::new(total as u64).with_style(style));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        Self { bar, is_silent: false, noted: Once::new() }
    }

    pub fn hidden() -> Self {
        Self { bar: ProgressBar::hidden(), is_silent: true, noted: Once::new() }
    }

    /// Writes to standard error without tearing a bar.
    pub fn write_around(bytes: &[u8]) {
        BARS.suspend(|| drop(std::io::stderr().write_all(bytes)));
    }

    /// The counts that stand beside the bar.
    pub fn set_status(&self, status: &str) {
        self.bar.set_message(if self.bar.is_hidden() { status.into() } else { format!("| {status}") });
    }

    /// One more step is done. `what` is shown only where there is no bar.
    pub fn advance(&self, what: &str) {
        self.bar.inc(1);
        if self.bar.is_hidden() {
            let (done, total) = (self.bar.position(), self.bar.length().unwrap_or(0));
            let parts = [what.into(), self.bar.message(), time_left(done, total, self.bar.elapsed())];
            let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
            self.note(&format!("[{done}/{total}] {}", parts.join(" | ")));
        }
    }

    /// A line that stays, above the bar.
    pub fn note(&self, text: &str) {
        if !self.is_silent {
            Self::write_around(format!("{}\n", redact(text).replace(char::is_control, " ")).as_bytes());
        }
    }

    pub fn note_once(&self, text: &str) {
        self.noted.call_once(|| self.note(text));
    }
}

impl Drop for ProgressDisplay {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
        BARS.remove(&self.bar);
    }
}

/// From the mean pace so far: steps take minutes and vary widely, so the recent pace says little.
fn time_left(done: u64, total: u64, elapsed: Duration) -> String {
    if done == 0 || done >= total {
        return String::new();
    }
    format!("{} left", clock(elapsed.mul_f64((total - done) as f64 / done as f64)))
}

pub fn clock(time: Duration) -> String {
    match time.as_secs() {
        0..60 => format!("{:.1} s", time.as_secs_f64()),
        seconds @ 60..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

pub fn spent(usage: Usage) -> String {
    let cost = usage.cost.map(|cost| format!(", cost {cost:.4}")).unwrap_or_default();
    match (HumanCount(usage.total_tokens()), usage.uncounted_replies) {
        (tokens, 0) => format!("{tokens} tokens{cost}"),
        (HumanCount(0), _) => format!("tokens not counted{cost}"),
        (tokens, _) => format!("more than {tokens} tokens{cost}"),
    }
}
