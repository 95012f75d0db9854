//! `webforge validate`.

mod command;
mod defects;
mod planted;
mod site_probes;
