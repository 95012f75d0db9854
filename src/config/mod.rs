//! `config.yaml` as typed settings.
//!
//! The file becomes a tree (`yaml`, and `navidom` for that project's file), into which `--set` writes (`overrides`).
//! The tree is checked against the declarations in `settings` (`schema`, with `env` for variables and `values` for
//! settings with a syntax of their own). What must not leak is noted on the way: `credentials` finds the `secrets`,
//! `variables` keeps what was written as `${NAME}`, and the file is one of the `private_files`.
//! `recorded` takes from a run's record the settings that a replay can trust.

mod browser_args;
mod child_environment;
mod credentials;
mod dialect;
mod env;
mod load;
mod models;
mod navidom;
mod nearest;
mod overrides;
mod private_files;
mod recorded;
mod row_settings;
mod sampling;
mod schema;
mod secrets;
mod settings;
mod storage_state;
mod temporary_folder;
#[cfg(test)]
mod tests;
mod values;
mod variables;
mod yaml;

pub use child_environment::{variables_for_browser, variables_for_task_code};
pub use dialect::{Coordinates, Dialect, DialectVariant};
pub use load::{ConfigSources, DEFAULT_FILE, EXAMPLE, load};
pub use models::LlmSection;
pub use nearest::nearest;
pub use private_files::{is_private, keep_private};
pub use recorded::{is_taken_from_record, with_recorded_settings};
pub use secrets::{
    Secret, note_secrets_of_settings, note_secrets_of_tasks, redact, redact_unmistakable, redacted_json,
};
pub use settings::*;
pub use storage_state::{StorageState, StoredCookie};
pub use temporary_folder::{temporary_folder, unusable_temporary_folder};
