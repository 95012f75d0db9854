//! Generates new tasks and their sites.
