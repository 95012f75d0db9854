//! A Hub, a line or a repository that misbehaves.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::body::Body;
use futures::{StreamExt, stream};
use nix::sys::signal::Signal;
use serde_json::json;

use super::hub::{COMMIT, FakeHub, REPO, entry, header, refusal};
use super::{PHOTO, TOKEN, assert_holds, command, data_set, fetch, files_in};
use crate::support::{PATIENCE, Reply, Running, Workspace};

const SENT: usize = 40_000;

/// The start of the photo under the length of the whole. Then the connection is cut, or else stays silent.
fn part_of_the_photo(cut: bool) -> Reply {
    let photo = data_set().remove(PHOTO).unwrap();
    let rest = stream::once(async move {
        // The server sends what it has only when the body makes it wait.
        tokio::time::sleep(if cut { Duration::from_millis(200) } else { PATIENCE }).await;
        Err(std::io::Error::other("cut"))
    });
    let body = Body::from_stream(stream::iter([Ok(photo[..SENT].to_vec())]).chain(rest));
    Reply::raw(200, "image/jpeg", body).header("content-length", &photo.len().to_string())
}

fn last_range(hub: &FakeHub) -> Option<String> {
    header(hub.cdn_requests().last().unwrap(), "range").map(Into::into)
}

#[test]
fn a_rate_limit_is_waited_out_and_a_server_error_tried_again() {
    let (workspace, hub) = (Workspace::new(), FakeHub::start(&data_set()));
    let arrivals = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&arrivals);
    hub.intercept(move |_| {
        let mut seen = seen.lock().unwrap();
        seen.push(Instant::now());
        match seen.len() {
            3 => Some(Reply::raw(429, "text/plain", "").header("ratelimit", "\"resolvers\";r=0;t=2")),
            6 => Some(Reply::raw(503, "text/html", "down")),
            _ => None,
        }
    });
    fetch(&workspace, &hub, &[]).exits(0).logs("rate limit is reached: waiting 2s").logs("503");
    assert_holds(&workspace, data_set(), |_| true);
    let arrivals = arrivals.lock().unwrap();
    assert!(arrivals[3] - arrivals[2] >= Duration::from_secs(2));
}

#[test]
fn a_cut_download_continues_whether_or_not_the_server_takes_a_range() {
    for takes_ranges in [true, false] {
        let (workspace, hub) = (Workspace::new(), FakeHub::start(&data_set()));
        let tries = AtomicUsize::new(0);
        hub.intercept(move |request| {
            match request.path.starts_with("/blobs/").then(|| tries.fetch_add(1, Ordering::Relaxed))? {
                0 => Some(part_of_the_photo(true)),
                _ => (!takes_ranges).then(|| Reply::raw(200, "image/jpeg", data_set()[PHOTO].clone())),
            }
        });
        fetch(&workspace, &hub, &[]).exits(0).logs("broke off");
        assert_holds(&workspace, data_set(), |_| true);
        assert_eq!((hub.asked("photo.jpg"), last_range(&hub)), (2, Some(format!("bytes={SENT}-"))));
    }
}

#[test]
fn an_interrupted_fetch_leaves_no_half_file_and_the_next_resumes_it() {
    let (workspace, hub) = (Workspace::new(), FakeHub::start(&data_set()));
    hub.intercept(|request| request.path.starts_with("/blobs/").then(|| part_of_the_photo(false)));
    let running = Running::start(command(&workspace, &hub, &[]));
    let has_the_part = || {
        let partials = std::fs::read_dir(workspace.path("benchmark_data/.partial")).into_iter().flatten();
        partials.flatten().any(|file| file.metadata().is_ok_and(|found| found.len() == SENT as u64))
    };
    let deadline = Instant::now() + PATIENCE;
    while !has_the_part() {
        assert!(Instant::now() < deadline, "the download never began");
        std::thread::sleep(Duration::from_millis(20));
    }
    fetch(&workspace, &hub, &[]).exits(1).logs("another `webforge fetch`");
    running.signal(Signal::SIGINT);
    running.finish().exits(130);
    assert!(!workspace.exists(&format!("benchmark_data/{PHOTO}")));

    hub.intercept(|_| None);
    fetch(&workspace, &hub, &[]).exits(0);
    assert_holds(&workspace, data_set(), |_| true);
    assert_eq!(last_range(&hub), Some(format!("bytes={SENT}-")));
}

#[test]
fn a_file_with_a_bad_hash_is_not_kept() {
    let page = "websites/ab/index.html";
    for (path, asked_as, size) in
        [(PHOTO, "/blobs/", 100_000), (page, page, 11), (page, page, 5), (page, page, 99)]
    {
        let (workspace, hub) = (Workspace::new(), FakeHub::start(&data_set()));
        hub.intercept(move |request| {
            request.path.contains(asked_as).then(|| Reply::raw(200, "text/plain", vec![b'x'; size]))
        });
        fetch(&workspace, &hub, &[]).exits(1).logs(path).logs("did not match the hash");
        assert!(!files_in(&workspace, "benchmark_data").values().any(|bytes| bytes.starts_with(b"xxx")));

        hub.intercept(|_| None);
        fetch(&workspace, &hub, &[]).exits(0);
        assert_holds(&workspace, data_set(), |_| true);
    }
}

#[test]
fn nothing_is_written_outside_the_folder() {
    let (workspace, hub) = (Workspace::new(), FakeHub::start(&data_set()));
    let absolute = workspace.path("escaped").display().to_string();
    for path in ["websites/a/../../../escaped", r"websites/a/..\..\..\escaped", &absolute] {
        let listing = json!([entry(path, Some(&b"out".to_vec()))]);
        hub.intercept(move |request| {
            if request.path.contains("escaped") {
                return Some(Reply::raw(200, "text/plain", "out"));
            }
            request.path.contains("websites/a?").then(|| Reply::json(200, listing.clone()))
        });
        fetch(&workspace, &hub, &[]).exits(1).logs("would leave the folder");
        assert!(!workspace.exists("escaped"));
        assert_holds(&workspace, data_set(), |_| false);
    }

    hub.intercept(|_| None);
    std::fs::create_dir(workspace.path("elsewhere")).unwrap();
    std::os::unix::fs::symlink("../elsewhere", workspace.path("benchmark_data/websites")).unwrap();
    fetch(&workspace, &hub, &[]).exits(1).logs("is a link");
    assert_eq!(std::fs::read_dir(workspace.path("elsewhere")).unwrap().count(), 0);
}

#[test]
fn a_refusal_names_its_cause_and_remedy() {
    let (workspace, hub) = (Workspace::new(), FakeHub::start(&data_set()));
    fetch(&workspace, &hub, &["--repo", "no/such"]).exits(1).logs("missing or needs a token");
    fetch(&workspace, &hub, &["--repo", "../x"]).exits(2).logs("OWNER/NAME");
    fetch(&workspace, &hub, &["--revision", "v9"]).exits(2).logs("no revision \"v9\"");
    hub.intercept(|_| Some(Reply::raw(200, "text/html", "<h1>Sign in to the network</h1>")));
    fetch(&workspace, &hub, &[]).exits(1).logs("check HF_ENDPOINT");
    assert!(!workspace.exists("benchmark_data"));

    hub.intercept(|request| request.path.contains("cursor=3").then(|| refusal(404, "EntryNotFound", "Gone")));
    fetch(&workspace, &hub, &[]).exits(1).logs("Gone");

    hub.intercept(|_| Some(refusal(403, "GatedRepo", &format!("{TOKEN} may not read this"))));
    let mut gated = command(&workspace, &hub, &[]);
    gated.env("HF_TOKEN", TOKEN);
    Running::start(gated).finish().exits(1).logs("is gated").logs("[redacted] may not read this");
}

#[test]
fn a_missing_site_or_file_is_named_and_all_others_are_fetched() {
    let (workspace, hub) = (Workspace::new(), FakeHub::start(&data_set()));
    hub.intercept(|request| {
        let is_missing = request.path.contains("websites/ab?") || request.path.ends_with("/a/index.html");
        is_missing.then(|| refusal(404, "EntryNotFound", "No"))
    });
    let finished = fetch(&workspace, &hub, &[]).exits(1);
    finished.logs("no site for 1 task:\n  \"ab\"").logs("deliver 1 file:\n  \"websites/a/index.html\"");
    assert_holds(&workspace, data_set(), |path| !path.contains("/ab/") && path != "websites/a/index.html");

    hub.intercept(|_| None);
    fetch(&workspace, &hub, &[]).exits(0);
    assert_holds(&workspace, data_set(), |_| true);
}

#[test]
fn a_stale_token_is_left_off_where_none_is_needed_and_named_where_one_is() {
    let (workspace, hub) = (Workspace::new(), FakeHub::start(&data_set()));
    workspace.write("hf-home/token", TOKEN);
    hub.intercept(|request| {
        header(request, "authorization").map(|_| refusal(401, "", "Invalid credentials"))
    });
    let said = fetch(&workspace, &hub, &[]).exits(0).logs("hf-home/token").stderr;
    assert_eq!((said.matches("refuses the token").count(), said.contains(TOKEN)), (1, false));
    assert_holds(&workspace, data_set(), |_| true);
    assert_eq!(hub.requests().iter().filter(|request| header(request, "authorization").is_some()).count(), 1);

    let private = fetch(&workspace, &hub, &["--repo", "some/private", "--out", "other"]);
    private.exits(1).logs("needs a token").logs("hf-home/token may have expired");
}

#[test]
fn a_listing_stays_on_a_mirror_whose_next_link_names_the_hub() {
    let (workspace, mirror, hub) =
        (Workspace::new(), FakeHub::start(&data_set()), FakeHub::start(&data_set()));
    let next = format!("{}/api/datasets/{REPO}/tree/{COMMIT}/websites/a?recursive=true&cursor=0", hub.url());
    mirror.intercept(move |request| {
        let is_first_page = request.path.ends_with("websites/a?recursive=true");
        is_first_page.then(|| Reply::json(200, json!([])).header("link", &format!("<{next}>; rel=\"next\"")))
    });
    fetch(&workspace, &mirror, &[]).exits(0);
    assert_holds(&workspace, data_set(), |_| true);
    assert!(hub.requests().is_empty());
}
