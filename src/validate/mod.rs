//! Is this task sound?
