//! Reading a run.
