//! The task files of each benchmark.
//!
//! `rows` splits a file into JSON objects, and `table_rows` makes such objects of a CSV file. `row` reads the keys
//! of one, and each benchmark has a file that knows its own rows and makes tasks of them. `import` writes such rows
//! for benchmarks that come in another form.

mod answers;
mod booking_dates;
mod bundled;
mod dates;
mod filter;
pub mod hub;
pub mod import;
mod online_mind2web;
mod operation_code;
mod python_literal;
mod read;
mod row;
mod rows;
mod sample;
mod selection;
mod sign_in;
mod solution;
mod table_rows;
mod task_code;
#[cfg(test)]
mod tests;
mod webforge;
mod webvoyager;
mod wrapper;

pub use answers::attach_answers;
pub use booking_dates::move_booking_dates;
pub use bundled::{CHART_SCRIPT, NOISE_SCRIPT, OPERATION_CODE_SCRIPT, unpack_bundled};
pub use dates::{warn_of_passed_dates, warn_of_unread_start_times};
pub use filter::TaskFilter;
pub use operation_code::operation_code;
pub use read::{read_sound_tasks, read_tasks};
pub use selection::Selection;
pub use solution::{
    ElementLocator, Solution, SolutionAction, SolutionPattern, SolutionStep, SolutionTemplate,
    SolutionValues, ValueSource,
};
pub use wrapper::takes_more_rows;
