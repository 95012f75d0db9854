//! The task files of each benchmark.
//!
//! `rows` splits a file into JSON objects, `row` reads the keys of one, and each benchmark has a file that
//! knows its own rows and makes tasks of them.

mod online_mind2web;
mod read;
mod row;
mod rows;
mod selection;
mod webforge;
mod webvoyager;

pub use read::read_tasks;
pub use selection::Selection;
