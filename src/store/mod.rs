//! The output folder. No other module knows its formats.

mod files;
mod layout;
mod read;
mod records;
mod trace_writer;
mod write;

pub use files::write_whole;
pub use layout::folder_name;
pub use read::*;
pub use records::*;
pub use trace_writer::TraceWriter;
pub use write::*;
