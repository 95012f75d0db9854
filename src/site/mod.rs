//! The static server for task sites, on loopback, with an origin for each task.
//!
//! `folder` decides which files are a task's, `origin` names its host, `server` listens and routes by host,
//! and `respond` answers one request. `serve_errors` tells of one that failed. `front_page` is the list of tasks
//! that `serve` shows.

mod charset;
mod folder;
mod front_page;
mod listen;
mod origin;
mod respond;
mod serve_errors;
mod server;

pub use folder::{SiteFolder, check, is_page, is_withheld};
pub use serve_errors::ServeErrorWatch;
pub use server::SiteServer;
