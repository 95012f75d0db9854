//! What every user of the disk needs: folder locks, atomic writes and reading text and tables.

mod atomic;
mod folder_lock;
mod named_locks;
mod not_text;
mod table;
mod text;

pub use atomic::{
    PARTIAL_PREFIX, create_private, remove, remove_partials, write_derived, write_json, write_whole,
};
pub use folder_lock::FolderLock;
pub use named_locks::{NamedLock, NamedLocks};
pub use table::{TableRow, TextTable, read_table};
pub use text::{read_json, read_text};
