//! The browser, through `eval`: small pages on which a scripted model must get its way.

mod acting;
mod clipboard;
mod faults;
mod fields;
mod live;
mod network_policy;
mod outcome;
mod outside;
mod pictures;
mod process;
mod script;
mod seeing;
mod settings;
mod settling;
mod tabs;
