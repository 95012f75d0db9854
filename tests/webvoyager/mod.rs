//! WebVoyager's agent.
