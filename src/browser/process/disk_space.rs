//! The free space in the temporary folder, which holds Chromium's profile, its shared memory and its downloads.

use nix::sys::statvfs::statvfs;

use super::ScratchRoot;

/// With less, pages lose pictures and requests without any sign.
pub const MIN_FREE_BYTES: u64 = 1 << 20;
/// With less, the folder is the likely cause of whatever else went wrong.
pub const LOW_FREE_BYTES: u64 = 32 << 20;

/// The cause and the remedy, if fewer than `needed` bytes are free.
pub fn lack_of_space(root: &ScratchRoot, needed: u64) -> Option<String> {
    let folder = root.path();
    // A file system that keeps no count reports a total of none.
    let disk = statvfs(&folder).ok().filter(|disk| disk.blocks() > 0)?;
    let takes_new_files = disk.files() == 0 || disk.files_available() > 0;
    let free =
        if takes_new_files { disk.blocks_available() as f64 * disk.fragment_size() as f64 } else { 0.0 };
    let or = match root {
        ScratchRoot::Temporary => ", or set TMPDIR to a folder that has more",
        ScratchRoot::AtHome(_) => "",
    };
    (free < needed as f64).then(|| {
        format!(
            "the temporary folder {} is too full for Chromium: {:.1} MB are free. Free some space there{or}",
            folder.display(),
            free / 1e6
        )
    })
}
