//! `webforge validate`.

mod command;
mod defects;
mod planted;
