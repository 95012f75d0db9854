//! Which attempts are due; workers, limits, signals and progress.

mod signals;

pub use signals::{Signal, Signals};
