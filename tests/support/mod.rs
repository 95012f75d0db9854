//! What the tests share: a scratch folder that runs the binary, and a model that a test scripts.

mod host;
mod model;
mod picture;
mod workspace;

pub use host::{Host, reply};
pub use model::{FakeModel, Reply, Request, act, terminate};
pub use picture::Picture;
pub use workspace::{Finished, PATIENCE, Running, Workspace, full_chromium};
