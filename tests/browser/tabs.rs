//! Tabs, history, dialogs and downloads.

use serde_json::json;

use super::script::{case, pass, pass_with};

#[test]
fn new_tabs_are_followed() {
    let late = "<p>Help</p><script>$('p').addEventListener('click', () => close()); setTimeout(() => say(innerWidth + ' wide'), 300)</script>";
    pass([
        case("link", "<a href=b.html target=_blank>Open</a>")
            .file("b.html", late)
            .click("Open")
            .told("new tab")
            .sees(r"Tabs: 0 .*index.html\), 1 .*current")
            .sees("<p>Help\n1280 wide")
            .act("switch_tab", json!({"tab_id": 0}))
            .sees(">Open")
            .act("switch_tab", json!({"tab_id": 7}))
            .refused("no tab 7")
            .just("close_tab")
            .sees("Help")
            .just("close_tab")
            .refused("only tab"),
        case("pop-up", "<button onclick=\"setTimeout(() => open('b.html', 'w', 'width=300,height=200'), 200)\">Open</button>")
            .file("b.html", late)
            .click("Open")
            .sees("1280 wide")
            .click("Help")
            .told("tab closed")
            .sees(">Open"),
        case("written", "<button onclick=\"window.open().document.write('<p>Receipt 5')\">Print</button>")
            .click("Print")
            .sees("Receipt 5"),
        case("history", "<button onclick=\"history.pushState(0, '', '?two')\">Next</button><a href=#end>End</a><script>onpopstate = () => say('Back')</script>")
            .file("b.html", "Second")
            .just("go_back")
            .refused("no earlier page")
            .click("Next")
            .sees(r"URL: .*\?two")
            .just("go_back")
            .sees("^Back")
            .click("End")
            .go("b.html")
            .sees("Second")
            .just("go_back")
            .sees("Next")
            .go("missing.html")
            .told("404")
            .act("open_tab", json!({"url": "b.html"}))
            .sees("Second"),
    ]);
}

#[test]
fn dialogs_and_downloads_are_reported() {
    pass([
        case(
            "dialogs",
            "<button onclick=\"say(confirm('Sure?') + prompt('Name?', 'Ann'))\">Ask</button><a href=b.html>Leave</a>
            <script>alert('Hello'); onbeforeunload = (e) => e.preventDefault()</script>",
        )
        .file("b.html", "Left")
        .sees("Note: .*Hello")
        .click("Ask")
        .told(r"Name\?.*\n.*Sure\?")
        .keys("Enter")
        .sees("trueAnn")
        .click("Leave")
        .sees("Left"),
        case(
            "downloads",
            "<a href=a.csv download>Link</a> <a href=a.pdf target=_blank>Paper</a> <a href=mailto:a@b.c>Mail</a>
            <button onclick=\"Object.assign(document.createElement('a'), {href: window.URL.createObjectURL(new Blob(['n=42'])), download: 'made.txt'}).click()\">Make</button>",
        )
        .file("a.csv", "x,y")
        .file("a.pdf", "%PDF-1.4")
        .click("Link")
        .told("Downloaded \"a.csv\"")
        .click("Make")
        .told("made.txt.*\nn=42")
        .click("Paper")
        .told("Downloaded \"a.pdf\"")
        .sees(r"Tabs: 0 \(current\)")
        .go("a.pdf")
        .told("Downloaded \"a.pdf\"")
        .click("Mail")
        .sees("Link"),
    ]);
}

#[test]
fn a_new_tab_is_not_waited_for_in_vain() {
    // Were the document awaited, the run would outlast the test's patience.
    let settings = json!({"browser": {"settle_max_ms": 3_600_000, "start_time": "2031-03-09T12:00:00Z"}});
    pass_with(
        settings,
        [
            case(
                "never-closed",
                "<button onclick=\"window.open().document.write('<p>Receipt')\">Print</button>",
            )
            .click("Print")
            .sees("Receipt"),
            case("rewritten", "<button onclick=\"document.write('<p>Receipt')\">Print</button>")
                .click("Print")
                .sees("Receipt"),
            case("set-up-in-time", "<a href=b.html target=_blank>Open</a>")
                .file("b.html", "<script>say(new Date().getFullYear() + ' ' + innerWidth)</script>")
                .click("Open")
                .sees("2031 1280"),
        ],
    );
}

#[test]
fn a_long_result_is_cut_and_says_so() {
    let options =
        format!("<select title=List>{}</select>", format!("<option>{}", "word ".repeat(600)).repeat(100));
    let form =
        "<form><button>Send</button><input id=i></form><script>i.setCustomValidity('v'.repeat(5e5))</script>";
    let dialogs =
        "<button onclick=\"for (const c of 'abcde') confirm(c.repeat(5e5)); alert('Saved')\">Ask</button>";
    let model = pass_with(
        json!({}),
        [
            case("options", options)
                .act("get_dropdown_options", json!({"index": "select"}))
                .told("is cut here"),
            case("form", form).click("Send").told("is cut here"),
            case("dialogs", dialogs).click("Ask").told("is cut here").told("Saved"),
            case("on-load", "<script>for (const c of 'abcde') alert(c.repeat(5e5))</script>Home")
                .sees("is cut here")
                .sees("Home"),
            case("prompt", "<button onclick=\"prompt('q'.repeat(5e5), 'n'.repeat(5e5))\">Ask</button>")
                .click("Ask")
                .told("q….*n….*Enter or Escape"),
        ],
    );
    let results = model.requests().into_iter().flat_map(|request| request.results());
    assert!(results.map(|result| result.len()).max().unwrap() < 41_000);
}
