//! `webforge forge`.
