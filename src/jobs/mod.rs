//! What long commands share: the dispatcher, signals, budgets, progress and child processes.

mod breaker;
mod budget;
mod dispatcher;
mod output_tail;
mod process_group;
mod progress;
mod signals;

pub use breaker::Breaker;
pub use budget::Budget;
pub use dispatcher::{Dispatcher, StopReason, Stopper};
pub use output_tail::OutputTail;
pub use process_group::ProcessGroup;
pub use progress::{ProgressDisplay, clock, spent};
pub use signals::{Signal, Signals};
