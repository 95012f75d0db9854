//! `webforge fetch`.
