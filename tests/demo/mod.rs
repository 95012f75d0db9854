//! The bundled tasks, the oracle that solves them, and `webforge demo`.

mod bundled;
mod chart;
mod command;
mod noise;
mod oracle;
mod seeded;
