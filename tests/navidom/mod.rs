//! NaviDOM's agent.
