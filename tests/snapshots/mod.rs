//! Snapshots of the requests that the built-in agents send, and of the folders that runs leave.
//!
//! The files are in `expected/`. After a change that is meant to alter them, write them anew and read the diff:
//!
//! ```sh
//! UPDATE_SNAPSHOTS=1 scripts/test --test blackbox -- snapshots::
//! git diff tests/snapshots
//! ```
//!
//! Where `CI` is set, they are only ever compared. What differs between runs or machines stands in `<…>`.

mod agents;
mod folder;
mod outline;
mod picture;
mod requests;
mod runs;

use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// Compares each text with the file of its name, and shows all the differences at once.
#[track_caller]
fn assert_snapshots(snapshots: &[(&str, String)]) {
    let may_update = env::var("UPDATE_SNAPSHOTS").is_ok_and(|it| it == "1") && env::var_os("CI").is_none();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/snapshots/expected");
    let mut differences = String::new();
    for (name, actual) in snapshots {
        let path = folder.join(format!("{name}.txt"));
        if fs::read_to_string(&path).is_ok_and(|expected| expected == *actual) {
            continue;
        }
        if may_update {
            fs::write(&path, actual).unwrap();
        } else {
            differences += &format!("The snapshot {name} differs:\n{}\n", diff(&path, actual));
        }
    }
    assert!(
        differences.is_empty(),
        "\n{differences}To accept this, run with UPDATE_SNAPSHOTS=1 and without CI."
    );
}

fn diff(expected: &Path, actual: &str) -> String {
    let file = tempfile::NamedTempFile::with_prefix("actual-").unwrap();
    fs::write(&file, actual).unwrap();
    let output = Command::new("diff").arg("-uN").args([expected, file.path()]).output().unwrap();
    String::from_utf8_lossy(&output.stdout).into_owned()
}
