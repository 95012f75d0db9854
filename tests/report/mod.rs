//! `webforge report` and its viewer.
