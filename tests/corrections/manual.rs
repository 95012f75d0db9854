//! The commands of the manual's walk from a pilot to a table, run as they are written.

use std::path::Path;
use std::process::Command;

use super::Study;
use crate::support::Running;

const PAGE: &str = include_str!("../../docs/publishing.md");

#[test]
fn the_walk_from_a_pilot_to_a_published_table_runs() {
    let ids: Vec<String> = (1..=12).map(|number| format!("t{number}")).collect();
    let ids: Vec<&str> = ids.iter().map(String::as_str).collect();
    let study = Study::new(&ids, &ids[..6]);
    let blocks = PAGE.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let binaries = Path::new(env!("CARGO_BIN_EXE_webforge")).parent().unwrap();
    let mut shell = Command::new("bash");
    shell.args(["-euc", &String::from_iter(blocks)]).current_dir(study.workspace.root());
    shell.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
    Running::start(shell).finish().exits(0).prints("How the wrong attempts failed");

    // Twelve first attempts, and four reruns: of six wrong attempts, one is overruled and one excluded.
    assert_eq!(study.calls(), 16);
    let table = study.workspace.read("table.tex");
    assert!(table.contains("\\label{tab:accuracy}") && table.contains("7/11"), "{table}");
    assert!(study.workspace.read("methods.txt").contains("on 11 tasks"));
    assert_eq!(study.workspace.read("flat/attempts.csv").lines().count(), 12);
}
