//! `--help`.

use crate::support::Workspace;

#[test]
fn every_command_has_an_example_of_itself() {
    let workspace = Workspace::new();
    let overview = workspace.run(&["--help"]).exits(0).prints("Example").stdout;
    let listed = overview.lines().skip_while(|line| *line != "Commands:").take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let commands: Vec<_> = names.filter(|name| !["", "help"].contains(name)).collect();
    assert_eq!(commands.len(), 13, "{commands:?}");
    for command in commands {
        let help = workspace.run(&[command, "--help"]).exits(0).stdout;
        let examples = help.split_once("\nExample").map_or("", |(_, examples)| examples);
        assert!(examples.contains(&format!("webforge {command}")), "{help}");
    }
}
