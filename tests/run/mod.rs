//! `webforge run`.
