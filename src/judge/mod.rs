//! Scoring a run.
//!
//! [`standing`] reads where an attempt stands from what is stored, and [`Counts`] adds standings up; neither
//! calls a model or writes. A [`Pass`] gets the verdicts: from `rules` where they are certain, and else from
//! one of the `protocols` that ask a model.

mod csv;
mod examiner;
mod operation_code;
mod pass;
mod protocols;
mod reply;
mod rules;
mod standing;
mod summary;

pub use csv::{spreadsheet_text, to_csv};
pub use examiner::Examiner;
pub use pass::{Judged, Pass, Stop};
pub use reply::json_objects;
pub use standing::{Counts, Errors, Scoring, Standing, standing};
pub use summary::Summary;
