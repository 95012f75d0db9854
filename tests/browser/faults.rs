//! Faults of the machine and of webforge itself are errors, and nothing that an agent does is one.

use std::fs;
use std::process::Command;
use std::sync::{Arc, OnceLock};

use serde_json::json;

use super::outcome::{assert_answer, assert_error, click_and_tell};
use super::script::{Case, case, pass_with};
use crate::support::{FakeModel, Running, Workspace};

/// `eval`, once a shell that `wrapper` starts has run `first`.
fn eval_after(workspace: &Workspace, wrapper: &[&str], first: &str) -> Running {
    let eval = workspace.eval_command(&[]);
    let mut command = Command::new("env");
    command.args(wrapper).args(["sh", "-c", &format!("{first} && exec \"$@\""), "sh"]);
    command.arg(eval.get_program()).args(eval.get_args()).current_dir(workspace.root());
    Running::start(command)
}

#[test]
fn an_exception_in_our_own_script_costs_no_turn() {
    let model = FakeModel::start(|request| match request.turn() {
        0 => crate::support::act(json!({"action": "input_text", "index": 1, "text": "x"})),
        _ => click_and_tell(request),
    });
    let workspace = Workspace::with_model(&model);
    // The field hides the form's own method from the script that types into it.
    let page = "<form contenteditable>Text<input type=hidden name=focus></form>";
    workspace.add_task("a", "x", page);
    workspace.eval(&[]).exits(3);
    assert_error(&workspace, "a", "browser", &["webforge failed in the page"]);
    assert!(model.requests().iter().all(|request| request.turn() == 0));
}

#[test]
fn odd_arguments_and_documents_are_the_agents_own_affair() {
    let long = "a".repeat(600_000);
    let addresses = case("addresses", "Home").file("a.txt", "Text");
    let addresses = ["a%00b", "a.txt/b", &"n".repeat(300), &"d/".repeat(3000), "%ff%fe"]
        .into_iter()
        .fold(addresses, |case, path| case.go(&format!("/{path}")).told("HTTP status 404"));
    let roam = |case: Case| {
        let case = case.scroll(2_000_000_000).just("scroll_up").act("click_at", json!({"x": 5, "y": 5}));
        case.keys("Tab Control+A Enter").keys("\0\u{feff}🙂").find("nowhere").refused("does not show")
    };
    let ranges = "<script>Promise.all(['bytes=9999999-', 'bytes=0-1,5-6', 'junk'].map((range) =>
        fetch('index.html', {headers: {range}}).then((it) => it.text()))).then(win)</script>";
    pass_with(
        json!({"browser": {"timezone": "Asia/Tokyo"}}),
        [
            addresses,
            case("long", format!("<button onclick=\"fetch('?{long}').finally(win)\">Go</button>"))
                .click("Go")
                .wins(),
            case("ranges", ranges).wins(),
            case("blank", "Text").find("\u{feff}").refused("does not show"),
            case("date", "<input type=datetime-local title=When>")
                .fill("When", "275760/09/13 05:00")
                .refused("does not take"),
            case("missing", "<a href=gone.csv download>Get</a>").click("Get"),
            roam(
                case("svg", "<a href=a.svg>A</a>")
                    .file("a.svg", "<svg xmlns='http://www.w3.org/2000/svg'><text y='20'>A</text></svg>")
                    .go("./a.svg"),
            ),
            roam(case("xml", "<a href=a.xml>A</a>").file("a.xml", "<a><b>Text</b></a>").go("a.xml")),
            roam(case("json", "<a href=a.json>A</a>").file("a.json", "{}").go("a.json")),
            roam(
                case("rootless", "<button onclick=document.documentElement.remove()>Wipe</button>")
                    .click("Wipe"),
            ),
            roam(case("new-tab", "").act("open_tab", json!({"url": "about:blank"}))),
        ],
    );
}

#[test]
fn frames_that_run_no_script_or_come_and_go_are_no_fault() {
    let page = "<button onclick=win()>Go</button><iframe sandbox srcdoc='<p>Inert'></iframe><iframe sandbox src=a.txt></iframe>
        <iframe sandbox hidden src=index.html></iframe><iframe src=http://cdn.example/></iframe><iframe src=a.svg></iframe>
        <object data=a.svg></object><embed src=a.txt><iframe src='data:text/html,x'></iframe><iframe src=gone></iframe>";
    let churn = "<button onclick=win()>Go</button><p></p><script>
        setInterval(() => $('p').innerHTML = '<iframe srcdoc=x></iframe><iframe src=a.txt></iframe><iframe></iframe>', 90)</script>";
    let walk = |case: Case| {
        let case = case.file("a.txt", "Text").file("a.svg", "<svg xmlns='http://www.w3.org/2000/svg'/>");
        case.scroll(100).find("nowhere").refused("does not show").click("Go").wins()
    };
    for seed in [None, Some(1)] {
        let settings = json!({"browser": {"seed": seed, "settle_max_ms": 1000}});
        let model = pass_with(settings, [walk(case("odd", page)), walk(case("churn", churn))]);
        assert_eq!(model.requests().len(), 2 * 4, "no attempt was restarted");
    }
}

#[test]
fn a_site_that_goes_missing_is_no_404() {
    let site = Arc::new(OnceLock::new());
    let to_remove = Arc::clone(&site);
    let model = FakeModel::start(move |request| {
        let _ = fs::remove_dir_all(to_remove.get().unwrap());
        click_and_tell(request)
    });
    let workspace = Workspace::with_model(&model);
    workspace.add_task("a", "x", "<a href=index.html?next>Next</a>");
    site.set(workspace.path("websites/a")).unwrap();
    workspace.eval(&[]).exits(3);
    assert_error(&workspace, "a", "site", &["could not deliver /a/index.html", "folder is in place"]);
}

#[test]
fn a_download_over_the_limit_says_so() {
    let model = FakeModel::start(click_and_tell);
    let workspace = Workspace::with_model(&model);
    workspace.add_task("a", "x", "<a href=all.bin download>Get</a>");
    fs::File::create(workspace.path("websites/a/all.bin")).unwrap().set_len(2 << 30).unwrap();
    workspace.eval(&[]).exits(0);
    assert_answer(&workspace, "a", "larger than the limit of 64 MB");
}

#[test]
fn the_soft_limit_on_open_files_is_raised() {
    let model = FakeModel::start(click_and_tell);
    let workspace = Workspace::with_model(&model);
    workspace.add_task("a", "x", "<button onclick=\"document.body.append('Done')\">Go</button>");
    eval_after(&workspace, &[], "ulimit -S -n 16").finish().exits(0);
    assert_answer(&workspace, "a", "Done");
}

#[cfg(target_os = "linux")]
mod on_linux {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_file_that_cannot_be_read_is_a_site_error_whoever_asks_for_it() {
        // Modes bind root only once it has given these up.
        let as_root = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"];
        let wrapper = if nix::unistd::geteuid().is_root() { &as_root[..] } else { &[] };
        let model = FakeModel::start(click_and_tell);
        for (page, closed) in [
            ("<a href=data/a.txt>Open</a>", "data/a.txt"),
            ("<a href=data/a.txt download>Get</a>", "data/a.txt"),
            ("<button onclick=\"new Worker('w.js').postMessage(0)\">Go</button>", "data/a.txt"),
            ("<button onclick=\"fetch('data/a.txt')\">Go</button>", "data"),
        ] {
            let workspace = Workspace::with_model(&model);
            workspace.configure(json!({"browser": {"settle_timer_ms": 9000}}));
            workspace.add_task("a", "x", page);
            workspace.write("websites/a/data/a.txt", "Text");
            workspace
                .write("websites/a/w.js", "onmessage = () => fetch('data/a.txt').then(() => postMessage(0))");
            let set_mode = |mode| {
                fs::set_permissions(
                    workspace.path("websites/a").join(closed),
                    fs::Permissions::from_mode(mode),
                )
                .unwrap()
            };
            set_mode(0o000);
            let finished = eval_after(&workspace, wrapper, "true").finish();
            set_mode(0o700);
            finished.exits(3);
            assert_error(&workspace, "a", "site", &["/a/data/a.txt", "Permission denied"]);
        }
    }

    #[test]
    fn a_full_temporary_folder_is_named() {
        let model = FakeModel::start(click_and_tell);
        let eval_with = |megabytes: u32| {
            let workspace = Workspace::with_model(&model);
            workspace.add_task("a", "x", "<a href=all.bin download>Get</a>");
            workspace.write("websites/a/all.bin", vec![1; 50_000_000]);
            let mount = format!(
                "mkdir small && mount -t tmpfs -o size={megabytes}m tmpfs small && export TMPDIR=$PWD/small"
            );
            let own_mounts = ["unshare", if nix::unistd::geteuid().is_root() { "-m" } else { "-rm" }];
            (eval_after(&workspace, &own_mounts, &mount).finish(), workspace)
        };
        eval_with(1).0.exits(1).logs("TMPDIR");
        let (finished, workspace) = eval_with(45);
        finished.exits(3);
        assert_error(&workspace, "a", "browser", &["too full", "TMPDIR"]);
    }
}
