use std::os::unix::fs::PermissionsExt;

use crate::support::Workspace;

#[test]
fn init_writes_the_example_and_never_overwrites() {
    let workspace = Workspace::new();
    workspace.run(&["init"]).exits(0).prints("webforge demo --config config.yaml");
    assert_eq!(workspace.read("config.yaml"), include_str!("../../config.example.yaml"));
    assert_eq!(workspace.path("config.yaml").metadata().unwrap().permissions().mode() & 0o077, 0);

    workspace.write("config.yaml", "mine");
    workspace.run(&["init"]).exits(2).logs("already exists");
    workspace.run(&["init", "--config", "other/new.yaml"]).exits(0);
    assert_eq!(workspace.read("config.yaml"), "mine");
    assert!(workspace.exists("other/new.yaml"));
}

#[test]
fn completions_know_the_flags_in_every_shell() {
    let workspace = Workspace::new();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = workspace.run(&["completions", shell]).exits(0).prints("task-file").stdout;
        assert!(!script.contains("pdf-text"), "{shell} offers a hidden subcommand");
    }
    workspace.run(&["completions", "cmd"]).exits(2).logs("bash");
}
