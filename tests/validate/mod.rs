//! `webforge validate`.

mod command;
mod defects;
mod planted;
mod probes;
mod seeds;
mod shop;
mod site_probes;
