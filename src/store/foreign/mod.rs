//! Other harnesses' folders, one file each. They are read as attempts like ours.

pub mod python_harness;
pub mod webvoyager;
