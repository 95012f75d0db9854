//! What a site is told of the browser.

use super::*;

/// Says what its scripts see, and has a worker of each kind ask the server for something.
const PAGE: &str = "<body><a href=/tab? target=_blank>Tab</a><script>
    const report = (who) => `fetch('${origin}/${who}?' + navigator.userAgent + JSON.stringify(navigator.userAgentData))`;
    const script = (who) => '/script?' + encodeURIComponent(report(who));
    new Worker(script('worker')), new SharedWorker(script('shared')), navigator.serviceWorker.register(script('service'));
    eval(report('page'));
    </script>";

fn what_is_seen(browser: Value) -> Vec<Request> {
    let web = std::sync::Arc::new(site(|request| match request.path.strip_prefix("/script?") {
        Some(code) => Reply::raw(200, "text/javascript", decoded(code)),
        None => html(200, PAGE),
    }));
    let server = web.clone();
    let model = FakeModel::start(move |request| {
        if request.turn() == 0 {
            return click(request, "Tab");
        }
        let has_come =
            |all: &[Request], who: &str| all.iter().any(|it| it.path.starts_with(&format!("/{who}?")));
        server.wait_until(|all| ["page", "worker", "shared", "service"].iter().all(|who| has_come(all, who)));
        terminate("Seen")
    });
    visiting(&model, &web.url, browser).eval(&[]).exits(0);
    web.requests()
}

fn decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into()
}

#[test]
fn no_page_or_worker_sees_a_headless_browser() {
    for executable in [None, Some(full_chromium())] {
        let seen = what_is_seen(json!({"executable": executable, "locale": "de-AT", "network": "offline"}));
        for request in &seen {
            let told = format!("{} {:?}", request.path, request.headers);
            assert!(!told.contains("Headless") && told.contains(" Chrome/"), "{executable:?}: {told}");
        }
        assert!(header(&seen[0], "sec-ch-ua").contains("Google Chrome"));
        assert!(header(&seen[0], "accept-language").starts_with("de-AT"));
    }
}

#[test]
fn client_hints_agree_with_the_user_s_own() {
    let windows = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) Chrome/119.0.0.0 Safari/537.36";
    let first = what_is_seen(json!({"user_agent": windows})).remove(0);
    assert_eq!(
        [header(&first, "user-agent"), header(&first, "sec-ch-ua-platform")],
        [windows, "\"Windows\""]
    );
    assert!(header(&first, "sec-ch-ua").contains("\"Chromium\";v=\"119\""));
    for request in what_is_seen(json!({"user_agent": "Surveyor/2.0"})) {
        assert_eq!(header(&request, "user-agent"), "Surveyor/2.0", "{}", request.path);
        assert!(!header(&request, "sec-ch-ua").contains("Chrom"));
    }
}
