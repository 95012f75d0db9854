//! The browser, through `eval`: small pages on which a scripted model must get its way.

mod acting;
mod choices;
mod clipboard;
mod editors;
mod faults;
mod fields;
mod live;
mod network_policy;
mod outcome;
mod outside;
mod pictures;
mod pixels;
mod process;
mod prompts;
pub mod script;
mod seeing;
mod settings;
mod settling;
mod starting;
mod tabs;
mod uploads;
mod widgets;
