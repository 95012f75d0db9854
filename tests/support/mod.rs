//! What the tests share: a scratch folder that runs the binary, and a model that a test scripts.

mod model;
mod workspace;

pub use model::{FakeModel, Reply, Request, act, terminate};
pub use workspace::{Finished, PATIENCE, Running, Workspace};
