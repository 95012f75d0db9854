//! `webforge validate`.
