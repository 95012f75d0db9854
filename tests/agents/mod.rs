//! The agents, each against a scripted model.

mod history;
mod tool_use;
