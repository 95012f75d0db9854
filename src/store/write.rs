//! Writing a run.
