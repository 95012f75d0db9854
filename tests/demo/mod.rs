//! The bundled tasks, the oracle that solves them, and `webforge demo`.

mod bundled;
mod command;
mod oracle;
