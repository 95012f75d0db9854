//! Writes an attempt's trace off the hot path.

use crate::types::{Event, Image};

/// Clones write to the same trace. Nothing here waits for the disk.
#[derive(Clone)]
pub struct TraceWriter {}

impl TraceWriter {
    /// A writer that keeps nothing.
    pub fn disabled() -> Self {
        todo!()
    }

    pub fn is_enabled(&self) -> bool {
        todo!()
    }

    pub fn event(&self, _event: Event) {
        todo!()
    }

    /// The name under which the image is stored: once, however often it is given. `None` if disabled.
    pub fn image(&self, _image: &Image) -> Option<String> {
        todo!()
    }
}
