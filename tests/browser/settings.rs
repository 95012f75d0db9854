//! The `browser.*` settings that make a run repeatable.

use std::collections::BTreeSet;

use serde_json::json;

use super::script::{case, pass, pass_with};

const ENVIRONMENT: &str =
    "<script>say([outerWidth, outerHeight, innerWidth, innerHeight, devicePixelRatio, navigator.language,
    Intl.DateTimeFormat().resolvedOptions().timeZone, (1234.5).toLocaleString(), navigator.maxTouchPoints,
    matchMedia('(hover: hover) and (pointer: fine)').matches].join(' '))</script>";

#[test]
fn the_environment_is_a_fixed_desktop() {
    pass([case("default", ENVIRONMENT).sees("^1280 1100 1280 1100 1 en-US UTC 1,234.5 0 true$")]);
}

#[test]
fn locale_clock_and_randomness_follow_the_settings() {
    let settings = json!({"browser": {
        "locale": "de-DE", "timezone": "Asia/Tokyo", "viewport": {"width": 900, "height": 700},
        "start_time": "2031-03-09T12:00:00Z", "seed": 7,
    }});
    let clock =
        "<script>document.write(`<p>${new Date().toLocaleString()} ${new Intl.DateTimeFormat().format()}
        ${Date().slice(0, 15)} ${new Date(0).getFullYear()} ${new Date() instanceof Date}`)</script>";
    let shown = r"9\.3\.2031, 21:0.:.. 9\.3\.2031 Sun Mar 09 2031 1970 true";
    let dice = "<script>say('Dice ' + [Math.random(), Math.random(), crypto.randomUUID(), crypto.getRandomValues(new Uint8Array(3))])</script>";
    let cases = || {
        [
            case("environment", ENVIRONMENT).sees("^900 700 900 700 1 de-DE Asia/Tokyo 1.234,5 "),
            case("clock", format!("{clock}<iframe sandbox=allow-scripts src=f.html width=800></iframe>"))
                .file("f.html", clock)
                .sees(&format!("^{shown}\n{shown}$")),
            case("dice", format!("{dice}<iframe src=f.html width=850></iframe>"))
                .file("f.html", dice)
                .sees("Dice"),
            case("same-dice", dice).sees("Dice"),
        ]
    };
    let throws = |settings| {
        let pages: String =
            pass_with(settings, cases()).requests().iter().map(|it| it.page() + "\n").collect();
        pages.lines().filter(|line| line.starts_with("Dice")).map(String::from).collect::<BTreeSet<_>>()
    };
    let first = throws(settings.clone());
    assert_eq!(first.len(), 2);
    assert_eq!(first, throws(settings.clone()));
    let mut reseeded = settings;
    reseeded["browser"]["seed"] = 8.into();
    assert!(throws(reseeded).iter().all(|throw| !first.contains(throw)));
}

#[test]
fn a_page_in_the_past_can_set_and_remove_cookies() {
    let page =
        "<script>const inDays = (days) => '; expires=' + new Date(Date.now() + days * 864e5).toUTCString();
        for (const name of ['kept', 'gone']) document.cookie = name + '=1' + inDays(1);
        document.cookie = 'gone=1' + inDays(-1); say(`Jar: ${document.cookie}.`)</script>";
    pass_with(json!({"browser": {"start_time": "2001-02-03"}}), [case("jar", page).sees("Jar: kept=1\\.")]);
}

#[test]
fn a_seed_gives_every_load_other_values_and_every_run_the_same() {
    let id = "<script>document.write('<p>ID ' + crypto.randomUUID())</script>";
    let page = format!(
        "{id}<button onclick=location.reload()>Again</button><button onclick=\"window.open('index.html')\">Pop-up</button>
        <a href=index.html target=_blank>Link</a><iframe width=500 src=f.html></iframe><iframe width=500 src=f.html></iframe>
        <iframe width=500 sandbox=allow-scripts srcdoc=\"{id}\"></iframe>"
    );
    let ids = || {
        let walk = case("ids", &page)
            .file("f.html", id)
            .click("Again")
            .go("index.html")
            .click("Pop-up")
            .click("Link");
        let walk = walk.act("open_tab", json!({"url": "index.html"})).go("f.html").just("go_back");
        let requests = pass_with(json!({"browser": {"seed": 1}}), [walk]).requests();
        let pages: String = requests.iter().map(|request| request.page() + "\n").collect();
        pages.lines().filter(|line| line.starts_with("ID ")).map(String::from).collect::<Vec<_>>()
    };
    let first = ids();
    assert_eq!(first.iter().collect::<BTreeSet<_>>().len(), 7 * 4 + 1, "{first:#?}");
    assert_eq!(first, ids());
}
