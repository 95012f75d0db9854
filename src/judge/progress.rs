//! How far the model has come, on standard error: a bar on a terminal, and else a line now and then.

use std::io::Write;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const BETWEEN_LINES: Duration = Duration::from_secs(5);

pub(super) struct Progress {
    bar: ProgressBar,
    total: u64,
    last_line: Instant,
}

impl Progress {
    pub fn new(attempts: usize) -> Self {
        let total = attempts as u64;
        let style = ProgressStyle::with_template("Judging {bar:30} {pos}/{len}, {eta} left");
        let bar = ProgressBar::new(total)
            .with_style(style.expect("the template is valid"))
            .with_finish(ProgressFinish::AndClear);
        if total > 0 {
            bar.tick();
        }
        Self { bar, total, last_line: Instant::now() }
    }

    pub fn advance(&mut self) {
        self.bar.inc(1);
        let done = self.bar.position();
        if self.bar.is_hidden() && (done == self.total || self.last_line.elapsed() >= BETWEEN_LINES) {
            let _ = writeln!(std::io::stderr(), "Judging: {done}/{}", self.total);
            self.last_line = Instant::now();
        }
    }
}
