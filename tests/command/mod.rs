//! `agent.type: command`.
