//! Whether a folder still holds the run that a command joined.

use std::path::PathBuf;

use anyhow::ensure;

use super::Measurement;

/// No lock stops a user from moving or deleting a folder and beginning another run in its place, and on some
/// cluster disks no lock reaches another machine. Either would mix two measurements.
pub(super) struct RunMembership {
    pub root: PathBuf,
    /// The command's own file.
    pub invocation: PathBuf,
    pub measurement: Measurement,
}

impl RunMembership {
    /// Call it before an attempt's folder is changed.
    pub fn confirm(&self) -> anyhow::Result<()> {
        let root = self.root.display();
        ensure!(
            self.invocation.exists(),
            "{root} was moved or deleted while this command wrote to it. To continue, run it again with \
             --output-dir naming where its run is now."
        );
        let differences = self.measurement.compare_record(&self.root)?;
        ensure!(
            differences.is_empty(),
            "another command has begun a different run in {root}, so this one stores nothing there:\n  {}\n\
             Give each its own --output-dir.",
            differences.join("\n  ")
        );
        Ok(())
    }
}
