//! Finding a browser and starting it, on machines as people have them.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use serde_json::json;

use super::outcome::{assert_answer, click_and_tell};
use crate::support::{FakeModel, Finished, Running, Workspace, full_chromium};

const CACHE: &str = "home/.cache/ms-playwright";
/// It answers every command as `Browser.getVersion`.
const OLD_BROWSER: &str = r#"exec bash -c 'while IFS= read -r -d "" call <&3; do
  call=${call#*:}
  printf "{\"id\":%s,\"result\":{\"product\":\"HeadlessChrome/139.0.1.2\",\"protocolVersion\":\"1.3\",\"revision\":\"\",\"userAgent\":\"\",\"jsVersion\":\"\"}}\0" "${call%%,*}" >&4
done'"#;

/// One task, whose page downloads a file, and a home and a `PATH` that hold only the browsers that a test puts there.
struct Machine {
    workspace: Workspace,
    _model: FakeModel,
}

impl Machine {
    fn new() -> Self {
        let model = FakeModel::start(click_and_tell);
        let workspace = Workspace::with_model(&model);
        workspace.add_task("a", "x", "<a href=note.txt download>Get</a>");
        workspace.write("websites/a/note.txt", "It arrived");
        Self { workspace, _model: model }
    }

    /// A script that notes its name and its arguments, and then runs `body`.
    fn add_program(&self, name: &str, body: &str) {
        let (root, path) = (self.workspace.root().display(), std::env::var("PATH").unwrap());
        let notes = format!("echo '{name}' >> '{root}/started'\nprintf '%s\\n' \"$@\" > '{root}/arguments'");
        self.workspace.write(name, format!("#!/bin/sh\nexport PATH='{path}'\n{notes}\n{body}\n"));
        fs::set_permissions(self.workspace.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }

    fn add_browser(&self, name: &str) {
        self.add_program(name, &format!("exec '{}' \"$@\"", real_browser().display()));
    }

    /// As `playwright install` leaves it.
    fn add_install(&self, install: &str, program: &str, body: &str) -> String {
        self.workspace.write(&format!("{install}/INSTALLATION_COMPLETE"), "");
        let name = format!("{install}/{program}");
        self.add_program(&name, body);
        name
    }

    fn started(&self) -> Vec<String> {
        self.workspace.read("started").lines().map(String::from).collect()
    }

    fn run(&self, mut command: Command, variables: &[(&str, &str)]) -> Finished {
        command.env_remove("XDG_CACHE_HOME").env_remove("PLAYWRIGHT_BROWSERS_PATH");
        for (name, folder) in [("HOME", "home"), ("PATH", "bin")].iter().chain(variables) {
            command.env(name, self.workspace.path(folder));
        }
        Running::start(command).finish()
    }

    /// Each variable names a folder of the workspace.
    fn eval(&self, variables: &[(&str, &str)]) -> Finished {
        self.run(self.workspace.eval_command(&[]), variables)
    }
}

fn real_browser() -> PathBuf {
    which::which("chromium-headless-shell").unwrap_or_else(|_| full_chromium())
}

#[track_caller]
fn assert_blames_tmpdir(finished: Finished) {
    let said = finished.exits(1).logs("TMPDIR").stderr;
    assert!(!said.contains("browser.executable") && !said.contains("does not start"), "{said}");
}

#[test]
fn the_users_switches_join_ours_and_are_part_of_the_run() {
    let machine = Machine::new();
    let workspace = &machine.workspace;
    machine.add_browser("browser");
    let args = ["--disk-cache-size=4242", "--disable-features=WebUSB", "--service-api-key=Tr0ub4dor9x"];
    workspace.configure(json!({"browser": {"executable": "./browser", "args": args}}));
    workspace.eval(&[]).exits(0);
    let given = workspace.read("arguments");
    assert!(given.lines().any(|switch| switch == args[0]), "{given}");
    let lists: Vec<_> = given.lines().filter(|switch| switch.starts_with("--disable-features")).collect();
    assert!(
        matches!(lists[..], [one] if one.contains("IsolateOrigins") && one.ends_with(",WebUSB")),
        "{given}"
    );

    let record = workspace.read("output/run.json");
    assert!(record.contains(args[0]) && !record.contains("Tr0ub4dor9x"), "{record}");
    workspace.eval(&["--set", "browser.sandbox=false"]).exits(0);
    workspace.eval(&["--set", "browser.args=[]"]).exits(2).logs("browser.args was");
}

#[test]
fn a_switch_that_would_undo_ours_is_refused_with_the_setting_to_use() {
    let machine = Machine::new();
    for (switch, remedy) in [
        ("--no-sandbox", "browser.sandbox: false"),
        ("--proxy-bypass-list=*", "network policy"),
        (" --user-data-dir=mine", "browser.storage_state"),
        ("--remote-debugging-port=0", "browser.cdp_url"),
        ("-no-proxy-server", "one switch in each item"),
        ("--", "one switch in each item"),
        ("--disable-gpu --mute-audio", "one switch in each item"),
    ] {
        machine.workspace.configure(json!({"browser": {"args": [switch]}}));
        machine.eval(&[]).exits(2).logs("browser.args").logs(remedy);
    }
}

#[test]
fn a_temporary_folder_that_cannot_be_used_is_not_blamed_on_the_browser() {
    let machine = Machine::new();
    let workspace = &machine.workspace;
    machine.add_browser("bin/chromium");
    for folder in ["gone", "tasks.jsonl"] {
        assert_blames_tmpdir(machine.eval(&[("TMPDIR", folder)]));
        for command in [&["demo"][..], &["fetch", "webarena-infinity", "--from", "websites"]] {
            assert_blames_tmpdir(machine.run(workspace.command(command), &[("TMPDIR", folder)]));
        }
    }

    fs::create_dir(workspace.path("locked")).unwrap();
    fs::set_permissions(workspace.path("locked"), PermissionsExt::from_mode(0o500)).unwrap();
    let mut eval =
        workspace.command_bound_by_modes(&["eval", "--task-file=tasks.jsonl", "--website-dir=websites"]);
    eval.env("TMPDIR", workspace.path("locked"));
    assert_blames_tmpdir(Running::start(eval).finish());
}

#[test]
fn a_relative_temporary_folder_takes_downloads() {
    let Machine { workspace, _model } = Machine::new();
    let mut eval = workspace.eval_command(&[]);
    eval.env("TMPDIR", "websites");
    Running::start(eval).finish().exits(0);
    assert_answer(&workspace, "a", "It arrived");
}

/// On macOS, a browser among the applications would be found too.
#[cfg(target_os = "linux")]
mod on_linux {
    use super::*;

    #[test]
    fn with_no_browser_the_ways_to_get_one_are_named() {
        Machine::new().eval(&[]).exits(1).logs("no Chromium browser").logs("playwright install chromium");
    }

    #[test]
    fn playwrights_browsers_are_tried_after_those_on_the_path_and_newest_first() {
        const MAC: &str =
            "chrome-mac-arm64/Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing";
        let machine = Machine::new();
        machine.add_program("bin/chromium", "echo 'error while loading shared libraries: libnss3.so' >&2");
        let mut expected = vec!["bin/chromium".to_owned()];
        for (cache, install, program) in [
            (
                CACHE,
                "chromium_headless_shell-1300",
                "chrome-headless-shell-linux-arm64/chrome-headless-shell",
            ),
            (CACHE, "chromium-1300", "chrome-linux64/chrome"),
            ("home/Library/Caches/ms-playwright", "chromium-1250", MAC),
            ("named", "chromium_headless_shell-1200", "chrome-linux/headless_shell"),
            ("xdg/ms-playwright", "chromium-999", "chrome-linux/chrome"),
        ] {
            expected.push(machine.add_install(&format!("{cache}/{install}"), program, "exit 1"));
        }
        machine.add_program(&format!("{CACHE}/chromium-1400/chrome-linux/chrome"), "exit 1");
        let variables = [("PLAYWRIGHT_BROWSERS_PATH", "named"), ("XDG_CACHE_HOME", "xdg")];
        machine.eval(&variables).exits(1).logs("libnss3.so").logs("playwright install-deps");
        assert_eq!(machine.started(), expected);

        machine.workspace.write("started", "");
        machine.workspace.configure(json!({"browser": {"headless": false}}));
        machine.eval(&variables).exits(1);
        expected.retain(|name| !name.contains("shell"));
        assert_eq!(machine.started(), expected);
    }

    #[test]
    fn an_old_browser_is_refused_by_number_and_hides_no_newer_one() {
        let machine = Machine::new();
        machine.add_program("bin/chromium", OLD_BROWSER);
        machine.eval(&[]).exits(1).logs("is too old: it is version 139, and webforge needs 140 or later");

        let real = format!("exec '{}' \"$@\"", real_browser().display());
        let newer = machine.add_install(&format!("{CACHE}/chromium-1200"), "chrome-linux64/chrome", &real);
        machine.workspace.write("started", "");
        // This agent gets a process of its own, for which the search is not made again.
        machine.workspace.configure(json!({"agent": {"type": "command", "command": ["/bin/echo", "x"]}}));
        machine.eval(&[]).exits(0).logs("is too old");
        assert_eq!(machine.started(), ["bin/chromium", &newer, &newer]);
    }

    #[test]
    fn a_temporary_folder_too_long_for_a_socket_is_named() {
        let (machine, long) = (Machine::new(), "long".repeat(30));
        machine.add_program("bin/chromium", &format!("exec '{}' \"$@\"", full_chromium().display()));
        fs::create_dir(machine.workspace.path(&long)).unwrap();
        assert_blames_tmpdir(machine.eval(&[("TMPDIR", &long)]).logs("too long"));
    }

    /// A user with no id in its namespace is not root, and may make no further namespace, just as in Docker.
    #[test]
    fn a_sandbox_that_cannot_start_names_the_setting_that_turns_it_off() {
        let machine = Machine::new();
        machine.add_browser("bin/chromium");
        let eval = || {
            let (eval, mut command) =
                (machine.workspace.eval_command(&[]), Command::new(which::which("unshare").unwrap()));
            command.arg("--user").arg(eval.get_program()).args(eval.get_args());
            command.current_dir(machine.workspace.root());
            machine.run(command, &[])
        };
        eval().exits(1).logs("cannot start its sandbox").logs("browser.sandbox: false");
        machine.workspace.configure(json!({"browser": {"sandbox": false}}));
        eval().exits(0);
        assert_answer(&machine.workspace, "a", "It arrived");
    }

    /// A browser for which these folders are empty ones of its own.
    fn add_confined_browser(machine: &Machine, name: &str, private: &[&str]) {
        let mount = |folder: &&str| {
            let folder = machine.workspace.path(folder);
            fs::create_dir_all(&folder).unwrap();
            format!("mount -t tmpfs tmpfs \"{}\" && ", folder.display())
        };
        let mounts: String = private.iter().map(mount).collect();
        let own_mounts = if nix::unistd::geteuid().is_root() { "-m" } else { "-rm" };
        let browser = real_browser().display().to_string();
        machine.add_program(
            name,
            &format!("exec unshare {own_mounts} sh -c '{mounts}exec \"$@\"' sh '{browser}' \"$@\""),
        );
        // In that namespace, every user is root.
        machine.workspace.configure(json!({"browser": {"sandbox": false}}));
    }

    #[track_caller]
    fn assert_downloaded_in(machine: &Machine, folder: &str) {
        assert_answer(&machine.workspace, "a", "It arrived");
        let folder = machine.workspace.path(folder);
        assert!(
            machine.workspace.read("arguments").contains(&format!("--user-data-dir={}/", folder.display()))
        );
        let mut left = fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name());
        assert!(!left.any(|name| name.to_string_lossy().starts_with("webforge")), "no profile is left");
    }

    #[test]
    fn a_snap_gets_a_folder_of_its_own_from_the_start() {
        let machine = Machine::new();
        add_confined_browser(&machine, "snap/bin/chromium", &["tmp", "home/.cache"]);
        let snap = machine.workspace.path("snap/bin/chromium");
        machine.add_program("bin/chromium-browser", &format!("exec '{}' \"$@\"", snap.display()));
        machine.eval(&[("TMPDIR", "tmp")]).exits(0);
        assert_downloaded_in(&machine, "home/snap/chromium/common");
        assert_eq!(machine.started(), ["bin/chromium-browser", "snap/bin/chromium"]);
    }

    #[test]
    fn any_other_browser_with_a_private_temporary_folder_is_found_out() {
        let machine = Machine::new();
        add_confined_browser(&machine, "bin/chromium", &["tmp", "home"]);
        machine.eval(&[("TMPDIR", "tmp")]).exits(1).logs("is confined").logs("TMPDIR");

        add_confined_browser(&machine, "bin/chromium", &["tmp"]);
        machine.eval(&[("TMPDIR", "tmp")]).exits(0);
        assert_downloaded_in(&machine, "home/.cache/webforge");
    }
}
