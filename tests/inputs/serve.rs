use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::report::tab::Tab;
use crate::support::{PATIENCE, Running, Workspace};

const SERVE: [&str; 5] = ["serve", "--task-file", "tasks.jsonl", "--website-dir", "websites"];

struct Served {
    process: Running,
    port: u16,
}

struct Reply {
    status: u16,
    head: String,
    body: String,
}

impl Served {
    fn start(workspace: &Workspace) -> Self {
        let mut process = Running::start(workspace.command(&[&SERVE[..], &["--port", "0"]].concat()));
        let mut line = String::new();
        BufReader::new(process.child().stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let Some((_, address)) = line.split_once("http://localhost:") else {
            panic!("{:?}", process.finish())
        };
        Self { port: address.split('/').next().unwrap().parse().unwrap(), process }
    }

    /// By hand, since an HTTP client would tidy the path.
    fn send(&self, request: &str, host: &str, headers: &str) -> Reply {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let port = self.port;
        write!(stream, "{request} HTTP/1.1\r\nHost: {host}:{port}\r\nConnection: close\r\n{headers}\r\n")
            .unwrap();
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).unwrap();
        let text = String::from_utf8_lossy(&bytes);
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Reply { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
    }

    fn get(&self, host: &str, path: &str) -> Reply {
        self.send(&format!("GET {path}"), host, "")
    }
}

fn two_sites() -> Workspace {
    let workspace = Workspace::new();
    workspace.add_task("a", "TRUTH-A", "site a");
    workspace.add_task("b", "TRUTH-B", "site b");
    workspace
}

#[test]
fn the_front_page_has_prompts_and_links_but_no_answers() {
    let workspace = two_sites();
    workspace.add_row(json!({"id": "../c d", "task_prompt": "p", "url": "/a/?x=1&y=2", "hint": "TRUTH-C"}));
    let served = Served::start(&workspace);
    let (page, list) = (served.get("localhost", "/").body, served.get("127.0.0.1", "/tasks.json").body);
    assert!(page.contains("Do task &lt;a&gt;."), "{page}");
    assert!(page.contains("<bdi>Consumer Transaction</bdi> · <bdi>level 1</bdi>"), "{page}");
    assert!(page.contains(&format!("href=\"http://b.localhost:{}/b/index.html\"", served.port)), "{page}");
    assert!(page.contains("/a/?x=1&amp;y=2\""), "{page}");
    assert!(!page.contains("TRUTH") && !list.contains("TRUTH"));

    let list: Vec<Value> = serde_json::from_str(&list).unwrap();
    let urls: Vec<url::Url> =
        list.iter().map(|task| task["url"].as_str().unwrap().parse().unwrap()).collect();
    assert_ne!(urls[0].origin(), urls[2].origin());
    for (url, text) in urls.iter().zip(["site a", "site b", "site a"]) {
        assert!(served.get(url.host_str().unwrap(), url.path()).body.contains(text), "{url}");
    }

    assert!(served.get("127.0.0.1", "/b/index.html").body.contains("site b"));
    let visit = served.send("GET /b/?q=1", "localhost", "Sec-Fetch-Dest: document\r\n");
    assert!(visit.head.contains(&format!("location: http://b.localhost:{}/b/?q=1", served.port)));

    served.process.signal(Signal::SIGINT);
    served.process.finish().exits(130);
}

#[test]
fn the_front_page_names_domains_as_reports_do_and_lays_out_each_line_in_its_direction() {
    let workspace = two_sites();
    let prompt = "ابحث عن السعر.\nIn euros.";
    let row = json!({"id": "c", "task_prompt": prompt, "url": "/a/", "domain": "d_9", "domain_name": "سفر"});
    workspace.add_row(row);
    let served = Served::start(&workspace);
    let list: Value = serde_json::from_str(&served.get("localhost", "/tasks.json").body).unwrap();
    assert_eq!(list[2]["domain"], "سفر");

    workspace.write("front.html", served.get("localhost", "/").body);
    let mut tab = Tab::open(&workspace.path("front.html"));
    assert_eq!(tab.texts("article:last-child small"), ["سفر"]);
    assert_eq!(tab.line_sides("article:last-child p"), ["right", "left"]);
}

#[test]
fn a_site_is_served_as_its_author_meant() {
    let workspace = two_sites();
    workspace.add_page("a", "shop/index.html", "shop");
    workspace.write("websites/a/my é.js", "'é'");
    workspace.write("websites/a/old.html", b"<meta charset=latin1>\xe9");
    let served = Served::start(&workspace);
    let get = |path| served.get("a.localhost", path);
    for path in ["/", "/a/", "/a/index.html?x=1", "/index.html"] {
        assert!(get(path).body.contains("site a"), "{path}");
    }
    assert!(get("/a/shop?x=1").head.contains("location: ./shop/?x=1"));
    assert!(get("/my%20%C3%A9.js").head.contains("javascript; charset=utf-8"));
    assert!(get("/old.html").head.contains("content-type: text/html\r\n"));
    assert!(served.send("POST /shop/", "a.localhost", "").body.contains("shop"));
    assert_eq!(served.send("GET /index.html", "a.localhost", "Range: bytes=2-8\r\n").body, "doctype");
}

#[test]
fn nothing_but_the_site_is_served() {
    let workspace = two_sites();
    for name in ["solution.json", "data/Website_Info.json"] {
        workspace.write(&format!("websites/a/{name}"), "TRUTH");
    }
    for (target, link) in [("tasks.jsonl", "out.txt"), ("websites/a/solution.json", "alias.txt")] {
        std::os::unix::fs::symlink(workspace.path(target), workspace.path("websites/a").join(link)).unwrap();
    }
    let served = Served::start(&workspace);
    for path in [
        "/a/solution.json",
        "/solution.json",
        "/a/solution%2Ejson",
        "/a/solution.json/",
        "/a/data/Website_Info.json",
        "/a/data/",
        "/a/out.txt",
        "/a/alias.txt",
        "/a/../../tasks.jsonl",
        "/a/%2e%2e%2fb/index.html",
    ] {
        for host in ["a.localhost", "localhost"] {
            assert_eq!(served.get(host, path).status, 404, "{host}{path}");
        }
    }
    assert_eq!(served.get("a.localhost", "/b/index.html").status, 404);
    assert_eq!(served.get("other.test", "/").status, 421);
}

#[test]
fn a_taken_port_and_missing_sites_are_bad_input() {
    let workspace = two_sites();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    workspace.run(&[&SERVE[..], &["--port", &port]].concat()).exits(2).logs("already in use");
    workspace.run(&SERVE[..3]).exits(2).logs("--website-dir is missing");

    workspace.add_row(json!({"id": "c", "task_prompt": "p"}));
    workspace.add_row(json!({"id": "d", "task_prompt": "p", "url": "/a/gone.html"}));
    workspace.run(&SERVE).exits(2).logs("there is no folder websites/c").logs("/a/gone.html is missing");
}
