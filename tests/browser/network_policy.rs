//! Where the agent and the pages cannot go. A proxy on loopback stands in for every public host.

use serde_json::json;

use super::script::{TALL, case, pass, pass_with};
use crate::support::{FakeModel, Host, Workspace, act, reply, terminate};

fn response(request: &str, local: &str) -> String {
    let (status, header, body) = match request {
        _ if request.contains("/to-local") => (302, format!("location: http://{local}/reached"), ""),
        _ if request.contains(".js") => {
            (200, "content-type: text/javascript".into(), "say('Outside script')")
        }
        _ => (200, "content-type: text/html".into(), "Outside page"),
    };
    reply(status, &header, body)
}

/// Tries to reach `host` in each way that a page can.
pub fn probes(host: &str) -> String {
    format!(
        "<iframe src=http://{host}/frame></iframe><script>const url = 'http://{host}/';
        const worker = new Worker(URL.createObjectURL(new Blob([`fetch('${{url}}worker', {{mode: 'no-cors'}}).catch(() => 0).then(() => postMessage(0))`])));
        const socket = new WebSocket('ws://{host}/socket'); navigator.sendBeacon(url + 'beacon');
        const ended = [fetch(url + 'fetch', {{mode: 'no-cors'}}), new Promise((done) => socket.onclose = done), new Promise((done) => worker.onmessage = done)];
        const hold = setInterval(() => {{ if (!ended.length) clearInterval(hold) }}, 50);
        Promise.allSettled(ended).then(() => {{ ended.length = 0; say('Tried') }})</script>"
    )
}

#[test]
fn the_agent_stays_on_its_site() {
    let proxy = Host::start(response);
    let mut addresses = case("addresses", "Home");
    for url in [
        "file:///",
        "chrome://version",
        "view-source:http://cdn.example/",
        "javascript:win()",
        "data:text/html,x",
    ] {
        addresses = addresses.go(url).refused("cannot be opened");
    }
    let addresses = addresses.go("http://cdn.example/").refused("outside this task's site").sees("Home");
    let links = case(
        "links",
        "<a href=http://cdn.example/>Link</a> <a href=http://cdn.example/ target=_blank>Tab</a> <a href=file:///>File</a>
        <button onclick=\"setTimeout(() => location = 'http://cdn.example/', 100)\">Redirect</button>
        <button onclick=\"window.open('http://cdn.example/')\">Pop-up</button>
        <button onclick=\"location = `http://addresses.localhost:${location.port}/`\">Neighbour</button>",
    );
    let links = ["Link", ">Tab", "Redirect", "Pop-up", "Neighbour"].into_iter().fold(links, |links, way| {
        links
            .click(way)
            .refused("outside this task's site")
            .sees(r"URL: http://links.*\n.*\nTabs: 0 \(current\)")
    });
    let links = links.click("File").sees("URL: http://links");
    pass_with(json!({"browser": {"proxy": proxy.url()}}), [addresses, links]);
    assert_eq!(proxy.seen(), [""; 0]);
}

#[test]
fn a_typed_address_opens_pages_and_linked_files_but_no_source() {
    let page = format!(
        "<script src=site.js></script><a href=terms.txt>Terms</a><img src=chart.svg>{TALL}<a href=far.txt>Far</a>"
    );
    let site = |name| {
        let chart = "<svg xmlns='http://www.w3.org/2000/svg'><text y='20'>Chart</text></svg>";
        let site = case(name, &page)
            .file("site.js", "// the code")
            .file("data/rows", "the code")
            .file("chart.svg", chart);
        site.file("terms.txt", "Small print").file("far.txt", "Far text").file("other.html", "Other page")
    };
    let sources = ["./site.js", "/site.js?x#y", "./%73ite.js", "data/rows"];
    let source =
        sources.into_iter().fold(site("source"), |site, url| site.go(url).refused("no page links to it"));
    pass([
        source.act("open_tab", json!({"url": "./site.js"})).refused("no page links").sees_no("the code"),
        site("seen-earlier").go("other.html").sees("Other page").go("far.txt").sees("Far text"),
        site("out-of-view").act("open_tab", json!({"url": "far.txt"})).sees("Far text"),
        site("picture").go("./chart.svg").sees("Chart"),
    ]);
}

#[test]
fn pages_get_assets_from_public_hosts_and_nothing_else() {
    let proxy = Host::start(response);
    let script = "<script src=http://cdn.example/a.js></script>";
    let silent = "<link rel=stylesheet href=http://fonts.silent.example/a.css>
        <img src=http://silent.example/a.png><script>onload = win</script>";
    let local = &proxy.address;
    pass_with(
        // Waiting for the silent host would outlast the test's patience.
        json!({"browser": {"proxy": format!("http://{local}"), "settle_max_ms": 3_600_000}}),
        [
            case("asset", script).sees("Outside script").go("index.html?again").sees("Outside script"),
            case("silent", silent).wins(),
            case("public", probes("api.example")).sees("Tried"),
            case(
                "local",
                format!(
                    "<img src=http://{local}/image><img src=http://cdn.example/to-local>{}",
                    probes(local)
                ),
            )
            .sees("Tried"),
        ],
    );
    let mut seen = proxy.seen();
    seen.retain(|request| !request.contains("silent"));
    seen.sort();
    assert_eq!(seen, ["GET http://cdn.example/a.js HTTP/1.1", "GET http://cdn.example/to-local HTTP/1.1"]);
}

#[test]
fn offline_pages_reach_no_host() {
    let proxy = Host::start(response);
    let page = format!("<script src=http://cdn.example/a.js></script>{}", probes("api.example"));
    let settings = json!({"browser": {"proxy": proxy.url(), "network": "offline"}});
    pass_with(settings, [case("offline", page).sees("Tried").sees_no("Outside")]);
    assert_eq!(proxy.seen(), [""; 0]);
}

#[test]
fn an_open_network_still_closes_local_ports() {
    let (proxy, local) = (Host::start(response), Host::start(response));
    let settings = json!({"browser": {"proxy": proxy.url(), "network": "open"}});
    let open =
        case("open", probes(&local.address)).sees("Tried").go("http://www.example/").sees("Outside page");
    pass_with(settings, [open.go("http://www.example/to-local").refused("outside")]);
    assert_eq!(local.seen(), [""; 0]);
}

#[test]
fn a_live_task_opens_no_file() {
    let site = Host::start(response);
    let model = FakeModel::start(|request| match request.turn() {
        0 => act(json!({"action": "go_to_url", "url": "file:///"})),
        _ => terminate(&(request.results().concat() + &request.page())),
    });
    let workspace = Workspace::with_model(&model);
    workspace.add_row(json!({"id": "a", "task_prompt": "Look.", "url": site.url()}));
    workspace.eval(&[]).exits(0);
    let answer = workspace.result("a")["answer"].to_string();
    assert!(answer.contains("Error: file: addresses cannot be opened"), "{answer}");
}
