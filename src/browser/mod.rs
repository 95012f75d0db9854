//! Chromium: its process, a context for each attempt, and seeing, acting and settling in it.
//!
//! [`Chromium`] owns the `connection`, which speaks `cdp` to a `process` that we `launch` or to a `remote` browser.
//! Each attempt gets a [`Session`], which may `sign_in`, and whose `context` follows the browser's events: tabs,
//! navigations, dialogs, downloads, and the requests that `network_policy` decides on and `gateway` carries. A
//! session looks (`observe`, `screenshot`), acts (`act`) and waits (`settle`, and on the virtual clock `advance`) by
//! calling scripts in each frame (`world`): `page/` runs in an isolated world, and `hooks/` in the page's own, as do a
//! task's own `task_scripts` and the trial of `links`. `cpu_queue` and `surface` let many sessions share few cores.
//! `health` and `walls` keep a fault of the machine or the site from passing for the agent's.

mod act;
mod addresses;
mod advance;
mod assets;
mod cdp;
mod challenge;
mod chromium;
mod clock;
mod connection;
mod context;
mod cpu_queue;
mod error;
mod fault;
mod gateway;
mod health;
mod launch;
mod links;
mod network_policy;
mod observation;
mod observe;
mod process;
mod read;
mod remote;
mod screenshot;
mod scripts;
mod session;
mod settle;
mod shadow_roots;
mod sign_in;
mod surface;
mod task_scripts;
mod text_line;
mod truncate;
mod user_agent;
mod version;
mod walls;
mod wording;
mod world;

pub use act::Acted;
pub use chromium::{Chromium, SharedBrowser, ViewSettings};
pub use context::{ClockHold, Download, PageClock, PageFault};
pub use error::BrowserError;
pub use links::{LinkOutcome, SuspectLink};
pub use network_policy::{SiteScope, SiteSource};
pub use observation::{Element, Observation, Screenshot};
pub use screenshot::{ExcerptPart, excerpt, scale_by_settings};
pub use scripts::RandomPin;
pub use session::Session;
pub use task_scripts::ScriptFailure;
pub use truncate::join_truncated;
