//! The static server for task sites, on loopback, with an origin for each task.
//!
//! `folder` decides which files are a task's, `origin` names its host, `server` listens and routes by host,
//! and `respond` answers one request. `serve_errors` tells of one that failed. `front_page` is the list of tasks
//! that `serve` shows. `port` finds a port for a task that brings its own server, and `version` hashes a site.

mod charset;
mod folder;
mod front_page;
mod listen;
mod origin;
mod port;
mod respond;
mod serve_errors;
mod server;
mod version;

pub use folder::{SiteFolder, check, is_page, is_withheld, names_withheld_file};
pub use origin::url_on_server;
pub use port::ReservedPort;
pub use serve_errors::ServeErrorWatch;
pub use server::SiteServer;
pub use version::read_version;
