//! `webforge report` on folders that the tests write, so that each figure is known.
//!
//! Expected intervals and p-values come from SciPy and statsmodels.

mod absent;
mod atif;
mod comparison;
mod contamination;
mod failures;
mod formats;
mod pointer;
mod publishing;
mod releases;
mod runs;
mod sft;
pub mod tab;
mod tables;
mod viewer;
mod viewer_address;
mod viewer_corrections;
mod viewer_lists;
mod viewer_marks;
mod viewer_pointer;
mod viewer_runs;

use serde_json::Value;

use crate::support::{Finished, Workspace};

fn report(workspace: &Workspace, args: &[&str]) -> Finished {
    workspace.run(&[&["report"], args].concat())
}

fn figures(workspace: &Workspace, args: &[&str]) -> Value {
    serde_json::from_str(&report(workspace, &[args, &["--format", "json"]].concat()).exits(0).stdout).unwrap()
}

/// Some line of the output holds these words, however they are aligned.
#[track_caller]
fn assert_line(output: &str, words: &str) {
    let tidy = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(output.lines().any(|line| tidy(line).contains(words)), "{words:?} is not in:\n{output}");
}
