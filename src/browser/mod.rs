//! Chromium: its process, a context for each attempt, and seeing, acting and settling in it.
//!
//! [`Chromium`] owns the process (`process`) and the connection to it (`cdp`). Each attempt gets a [`Session`],
//! whose `context` follows the browser's events: tabs, navigations, dialogs, downloads, and the requests that
//! `fence` decides on and `gateway` carries. A session looks (`observe`, `picture`), acts (`act`) and waits
//! (`settle`) by calling scripts in each frame (`world`): `page/` runs in an isolated world, and `hooks/` in the
//! page's own.
//! `health` keeps a fault of the machine or the site from passing for the agent's.

mod act;
mod addresses;
mod assets;
mod cdp;
mod chromium;
mod clock;
mod context;
mod cut;
mod error;
mod fault;
mod fence;
mod gate;
mod gateway;
mod health;
mod observation;
mod observe;
mod picture;
mod process;
mod read;
mod scripts;
mod sealed;
mod session;
mod settle;
mod world;

pub use act::Acted;
pub use addresses::is_local;
pub use chromium::{Chromium, SharedBrowser};
pub use context::{Download, PageFault};
pub use cut::join_and_cut;
pub use error::BrowserError;
pub use fence::Scope;
pub use observation::{Element, Observation, Screenshot};
pub use picture::excerpt;
pub use session::Session;
