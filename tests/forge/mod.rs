//! `webforge forge`.

mod blind_play;
mod format;
mod limits;
mod live;
mod seeded;
mod smith;
mod stages;
mod wrong_input;

use crate::support::{Finished, Workspace};

const FORGE: [&str; 7] = ["forge", "--domain", "domain_1", "--level", "1", "--out", "fresh"];

fn forge(workspace: &Workspace, extra: &[&str]) -> Finished {
    workspace.run(&[&FORGE, extra].concat())
}

/// The reason why each rejected candidate was kept aside.
fn rejections(workspace: &Workspace) -> Vec<String> {
    let aside = std::fs::read_dir(workspace.path("fresh/rejected")).unwrap();
    aside.map(|dir| std::fs::read_to_string(dir.unwrap().path().join("reason.txt")).unwrap()).collect()
}
