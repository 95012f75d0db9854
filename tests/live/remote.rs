//! `browser.cdp_url`, with a full Chromium that keeps its own defaults, such as a process for each site.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

use super::sign_in::{state, telltale};
use super::*;
use crate::support::{Host, reply};

struct UsersBrowser {
    process: Child,
    socket: url::Url,
    _profile: tempfile::TempDir,
    /// Takes what Chromium asks of its maker.
    _proxy: Host,
}

impl UsersBrowser {
    fn start(page: &str) -> Self {
        let (_profile, _proxy) = (tempfile::tempdir().unwrap(), Host::start(|_, _| String::new()));
        let mut command = Command::new(full_chromium());
        command.args([
            "--headless",
            "--no-sandbox",
            "--disable-background-networking",
            "--remote-debugging-port=0",
        ]);
        command
            .arg(format!("--proxy-server={}", _proxy.url()))
            .arg(format!("--user-data-dir={}", _profile.path().display()));
        let mut process =
            command.arg(page).stdout(Stdio::null()).stderr(Stdio::piped()).process_group(0).spawn().unwrap();
        let mut log = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let socket = log.find_map(|line| line.strip_prefix("DevTools listening on ")?.parse().ok()).unwrap();
        std::thread::spawn(move || log.count());
        Self { process, socket, _profile, _proxy }
    }

    fn address(&self) -> String {
        format!("http://{}", self.socket.authority())
    }

    /// Its address by way of a port that passes everything on, but no proxy, as a tunnel to another machine would.
    fn as_hosted(&self) -> String {
        let (listener, target) =
            (std::net::TcpListener::bind("127.0.0.1:0").unwrap(), self.socket.authority().to_owned());
        let address = format!("ws://{}{}?token={KEY}", listener.local_addr().unwrap(), self.socket.path());
        std::thread::spawn(move || {
            for ours in listener.incoming().flatten() {
                let theirs = TcpStream::connect(&target).unwrap();
                let (mut replies, mut to_us) = (theirs.try_clone().unwrap(), ours.try_clone().unwrap());
                std::thread::spawn(move || std::io::copy(&mut replies, &mut to_us));
                std::thread::spawn(move || pass_on_commands(ours, theirs));
            }
        });
        address
    }

    fn pages(&self) -> Vec<String> {
        let mut stream = BufReader::new(TcpStream::connect(self.socket.authority()).unwrap());
        stream.get_mut().write_all(b"GET /json/list HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
        stream.by_ref().lines().find(|line| line.as_ref().unwrap().is_empty());
        let targets: Vec<Value> =
            serde_json::Deserializer::from_reader(stream).into_iter().next().unwrap().unwrap();
        targets
            .iter()
            .filter(|it| it["type"] == "page")
            .map(|it| it["url"].as_str().unwrap().into())
            .collect()
    }
}

impl Drop for UsersBrowser {
    fn drop(&mut self) {
        let _ = killpg(Pid::from_raw(self.process.id() as i32), Signal::SIGKILL);
        let _ = self.process.wait();
    }
}

const KEY: &str = "madeup0cc175b9c0f1b6a8";

/// WebSocket frames, of which those that name a proxy get a key that Chromium does not know in its place.
fn pass_on_commands(from: TcpStream, mut to: TcpStream) -> std::io::Result<()> {
    let mut from = BufReader::new(from);
    for line in from.by_ref().lines() {
        let line = line?.replace(&format!("?token={KEY}"), "");
        write!(to, "{line}\r\n")?;
        if line.is_empty() {
            break;
        }
    }
    let mut take = |count: usize| {
        let mut bytes = vec![0; count];
        from.read_exact(&mut bytes).map(|()| bytes)
    };
    loop {
        let Ok(head) = take(2) else { break to.shutdown(std::net::Shutdown::Both) };
        let long = take([2, 8].get(usize::from(head[1] & 127).wrapping_sub(126)).copied().unwrap_or(0))?;
        let length = long.iter().map(|&byte| usize::from(byte)).reduce(|sum, byte| sum << 8 | byte);
        let (mask, masked) = (take(4)?, take(length.unwrap_or(usize::from(head[1] & 127)))?);
        let text: Vec<u8> = masked.iter().zip(mask.iter().cycle()).map(|(byte, mask)| byte ^ mask).collect();
        let text = String::from_utf8_lossy(&text).replace("proxyServer", "proxyIsLost");
        to.write_all(&[&head[..], &long, &[0; 4], text.as_bytes()].concat())?;
    }
}

#[test]
fn each_attempt_has_a_context_of_its_own_and_the_user_s_tab_is_left_alone() {
    let theirs = site(|_| html(200, "Mine").header("set-cookie", "owner=user"));
    let browser = UsersBrowser::start(&theirs.url);
    theirs.wait_until(|all| !all.is_empty());
    let (web, model) = (telltale(), clicking(&[]));
    let workspace = visiting(&model, &web.url, json!({"cdp_url": browser.address(), "executable": "none"}));
    workspace.add_row(
        json!({"id": "b", "task_prompt": "Look.", "url": web.url, "storage_state": state(&web, "Ada")}),
    );
    add_task(&workspace, "c", &web.url);
    workspace.eval(&[]).exits(0);
    assert_told(&workspace, "b", &["name=Ada", "\"user\":\"Ada\""]);
    ["a", "c"].iter().for_each(|id| assert_told(&workspace, id, &["Cookies: .", "undefined"]));

    let began = std::time::Instant::now();
    while browser.pages() != [url::Url::parse(&theirs.url).unwrap().as_str()] {
        assert!(began.elapsed() < crate::support::PATIENCE, "{:?}", browser.pages());
    }
}

#[test]
fn frames_files_and_the_network_policy_work_on_this_machine_and_on_another() {
    let (browser, admin) =
        (UsersBrowser::start("about:blank"), Host::start(|_, _| reply(200, "a: b", "Admin")));
    let refused = admin.url();
    let web = Host::start(move |request, own| match request.split(' ').nth(1).unwrap_or_default() {
        "/frame" => {
            reply(200, "content-type: text/html", "<button onclick=\"this.after('Agreed')\">Accept</button>")
        }
        "/list" => reply(200, "content-disposition: attachment; filename=list.csv", "tea,3"),
        "/paper.pdf" => reply(200, "content-type: application/pdf", "%PDF-1.4"),
        _ => {
            let frame = format!(
                "<iframe style=margin:90px src=http://{}/frame></iframe>",
                own.replace("127.0.0.1", "localhost")
            );
            let links =
                format!("<a href=/list>List</a> <a href=/paper.pdf>Paper</a> <a href={refused}>Admin</a>");
            reply(200, "content-type: text/html", &format!("{frame}{links}<img src={refused}/a.png>"))
        }
    });
    let model = clicking(&["Accept", "List", "Admin", "Paper"]);
    for address in [browser.address(), browser.as_hosted()] {
        let settings = json!({"cdp_url": address, "allow": [web.url().replace("127.0.0.1", "localhost")]});
        let workspace = visiting(&model, &web.url(), settings);
        workspace.eval(&[]).exits(0);
        assert_told(&workspace, "a", &["Agreed", "tea,3", "local or private address"]);
        assert_eq!(
            ["list.csv", "paper.pdf"].map(|it| workspace.read(&format!("output/a/downloads/{it}"))),
            ["tea,3", "%PDF-1.4"]
        );
        assert_not_stored(&workspace, KEY);
        let with_proxy = workspace.eval(&["--set", "browser.proxy=localhost:9"]);
        assert_eq!(with_proxy.stderr.contains("runs on another machine"), address.contains(KEY));
        // Without our gateway, Chrome may connect ahead of a request that it then does not make.
        assert!(admin.seen().iter().all(|request| request.is_empty() && address.contains(KEY)));
    }
}

#[test]
fn what_cannot_work_is_refused_before_any_spending() {
    let (web, model) = (site(|_| html(401, "")), clicking(&[]));
    let workspace = visiting(&model, &web.url, json!({"cdp_url": format!("{}?token={KEY}", web.url)}));
    let failed = workspace.eval(&[]).exits(1).logs("browser.cdp_url").logs("HTTP status 401");
    assert!(
        !failed.stderr.contains(KEY)
            && web.requests()[0].path.ends_with(&format!("/json/version?token={KEY}"))
    );
    workspace
        .eval(&["--agent", "command", "--set", "agent.command=[true]"])
        .exits(2)
        .logs("a browser to itself");
    workspace.add_task("served", "", "Hello");
    workspace.eval(&[]).exits(2).logs("is for live tasks");
    assert!(model.requests().is_empty());
}
