//! Where a live task may go. Every server is the test's own: a proxy on loopback stands in for the public hosts.

use std::io::{Read, Write};
use std::net::{TcpListener, UdpSocket};

use serde_json::{Value, json};

use super::network_policy::probes;
use crate::support::{FakeModel, Finished, Host, Running, Workspace, act, full_chromium, reply, terminate};

fn page(body: &str) -> String {
    let helpers = "<body><script>const say = (text) => document.body.append(text)</script>";
    reply(200, "content-type: text/html", &format!("{helpers}{body}"))
}

/// A model that types these addresses, and answers with all that it was told and with the last page.
fn visiting(addresses: Vec<String>) -> FakeModel {
    FakeModel::start(move |request| match addresses.get(request.turn()) {
        Some(url) => act(json!({"action": "go_to_url", "url": url})),
        None => terminate(&request.text()),
    })
}

fn live_task(model: &FakeModel, url: &str, browser: Value) -> Workspace {
    let workspace = Workspace::with_model(model);
    workspace.configure(json!({"browser": browser}));
    workspace.add_row(json!({"id": "a", "task_prompt": "Look.", "url": url}));
    workspace
}

#[track_caller]
fn assert_told(workspace: &Workspace, texts: &[&str]) {
    let told = workspace.result("a")["answer"].take();
    assert!(texts.iter().all(|text| told.as_str().unwrap().contains(text)), "{texts:?} in {told}");
}

#[test]
fn another_local_port_is_refused_and_named_unless_it_is_allowed() {
    for has_proxy in [false, true] {
        let local = Host::start(|_, _| page("Admin"));
        let (probes, onward) = (probes(&local.address), format!("location: {}/redirected", local.url()));
        let web = Host::start(move |request, _| match request.contains("/onward") {
            true => reply(302, &onward, ""),
            false => page(&probes),
        });
        let start = if has_proxy { "http://shop.example".into() } else { web.url() };
        let model = visiting(vec![format!("{start}/onward"), local.url()]);
        let workspace = live_task(&model, &start, json!({"proxy": has_proxy.then(|| web.url())}));
        workspace.eval(&[]).exits(0).prints(&format!("Refused       {}", local.url()));
        assert_told(&workspace, &["Tried", "/redirected is a local or private address"]);
        assert_eq!(local.seen(), [""; 0]);
        assert!(web.seen().iter().all(|request| !request.contains(&local.address)));

        workspace.configure(json!({"browser": {"allow": [local.url()]}}));
        workspace.eval(&[]).exits(2).logs("browser.allow");
        std::fs::remove_dir_all(workspace.path("output")).unwrap();
        workspace.eval(&[]).exits(0);
        assert_told(&workspace, &["Admin"]);
        assert!(local.seen().iter().any(|request| request.contains("/socket")));
    }
}

#[test]
fn a_start_page_that_leads_to_a_refused_origin_is_a_site_error() {
    let local = Host::start(|_, _| page("Sign in"));
    let onward = format!("location: {}/", local.url());
    let web = Host::start(move |_, _| reply(302, &onward, ""));
    let model = visiting(Vec::new());
    live_task(&model, &web.url(), json!({})).eval(&[]).exits(3).logs("add it to browser.allow");
    assert!(model.requests().is_empty() && local.seen().is_empty());
}

#[test]
fn offline_holds_for_a_live_task() {
    let web =
        Host::start(|_, _| page(&format!("<img src=http://cdn.example/a.png>{}", probes("api.example"))));
    let model = visiting(vec!["http://news.example/".into()]);
    let workspace =
        live_task(&model, "http://shop.example/", json!({"proxy": web.url(), "network": "offline"}));
    workspace.eval(&[]).exits(0);
    assert_told(&workspace, &["Tried", "Stay on http://shop.example"]);
    assert!(web.seen().iter().all(|request| request.contains("shop.example")), "{:?}", web.seen());
}

#[test]
fn the_proxy_of_the_environment_is_used_with_its_password() {
    let proxy = FakeModel::start(|request| {
        let shown = format!("{} {:?}", request.path, request.headers.get("proxy-authorization"));
        crate::support::Reply::raw(200, "text/html", shown)
    });
    let model = visiting(Vec::new());
    let workspace = live_task(&model, "http://shop.example/a?b", json!({}));
    let mut command = workspace.eval_command(&[]);
    let address = proxy.url.replace("//", "//u:p@");
    command.env("HTTP_PROXY", &address).env("http_proxy", &address);
    Running::start(command).finish().exits(0);
    assert_told(&workspace, &["http://shop.example/a?b Some(\"Basic dTpw\")"]);
}

#[test]
fn a_socks_proxy_is_told_the_name() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let proxy = format!("socks5://{}", listener.local_addr().unwrap());
    let serve = |mut stream: std::net::TcpStream| {
        let mut buffer = [0; 4096];
        let mut exchange = |answer: &dyn Fn(&[u8]) -> Vec<u8>| {
            let length = stream.read(&mut buffer)?;
            stream
                .write_all(&answer(&buffer[..length]))
                .map(|()| String::from_utf8_lossy(&buffer[..length]).into_owned())
        };
        exchange(&|_| vec![5, 0])?;
        let is_named = exchange(&|_| vec![5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?.contains("shop.example");
        exchange(&|request| page(&format!("Named {is_named}: {}", String::from_utf8_lossy(request))).into())
    };
    std::thread::spawn(move || {
        listener.incoming().flatten().for_each(|stream| drop(std::thread::spawn(move || serve(stream))))
    });
    let model = visiting(Vec::new());
    let workspace = live_task(&model, "http://shop.example/a", json!({"proxy": proxy}));
    workspace.eval(&[]).exits(0);
    assert_told(&workspace, &["Named true: GET /a HTTP/1.1"]);
}

#[test]
fn webrtc_sends_no_packet_in_either_kind_of_chromium() {
    for executable in [None, Some(full_chromium())] {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        let script = format!(
            "const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:{}'}}]}});
            const hold = setInterval(() => {{ if (peer.iceGatheringState == 'complete') {{ clearInterval(hold); say('Tried') }} }}, 50);
            peer.createDataChannel(''); peer.setLocalDescription()",
            socket.local_addr().unwrap()
        );
        let web = Host::start(move |_, _| page(&format!("<script>{script}</script>")));
        let model = FakeModel::start(|request| match request.page().contains("Tried") {
            true => terminate("Tried"),
            false => act(json!({"action": "wait", "seconds": 1})),
        });
        // Offline, so that full Chromium's own services ask for no public host.
        let workspace =
            live_task(&model, &web.url(), json!({"executable": executable, "network": "offline"}));
        workspace.eval(&[]).exits(0);
        socket.set_nonblocking(true).unwrap();
        assert!(socket.recv(&mut [0; 100]).is_err(), "{executable:?} sent a packet");
        assert_told(&workspace, &["Tried"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_leads_to_this_machine_is_refused() {
    let local = Host::start(|_, _| page("Admin"));
    let web = Host::start(|_, _| page("Shop"));
    let disguised = local.url().replace("127.0.0.1", "disguised.example");
    let model = visiting(vec![disguised.clone()]);
    let workspace = live_task(&model, &web.url(), json!({}));
    workspace.write("hosts", "127.0.0.1 localhost disguised.example\n");
    let eval = |flags: &str| -> Finished {
        let script =
            format!("mount --bind hosts /etc/hosts && exec \"$0\" eval --task-file tasks.jsonl {flags}");
        let own_mounts = if nix::unistd::geteuid().is_root() { "-m" } else { "-rm" };
        let mut command = std::process::Command::new("unshare");
        command
            .args([own_mounts, "sh", "-c", &script, env!("CARGO_BIN_EXE_webforge")])
            .current_dir(workspace.root());
        command.env("no_proxy", "*").env("NO_PROXY", "*");
        Running::start(command).finish().exits(0)
    };
    eval(&format!("--output-dir proxied --set browser.proxy={}", web.url())).prints(&disguised);
    eval("").prints(&disguised);
    assert_told(&workspace, &["no public address"]);
    assert!(local.seen().is_empty() && web.seen().iter().all(|request| !request.contains("disguised")));
    eval(&format!("--output-dir allowed --set browser.allow=[{disguised}]"));
    assert!(!local.seen().is_empty());
}
