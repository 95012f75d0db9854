//! `report.html` in real Chromium, on runs that `eval` made.

use std::fs;

use serde_json::json;

use super::report;
use super::tab::Tab;
use crate::support::{FakeModel, Reply, Workspace, act, terminate};

const HOSTILE: &str = "</script><script>hacked = 1</script><img src=x onerror=\"hacked = 1\"><!--<script>\
                       '\"`${hacked = 1}`{{ 7*7 }}\\\u{2028}&amp;";
const SHOP: &str = "<button style='position: absolute; left: 320px; top: 220px; width: 128px; height: 55px'
    onclick='out.textContent = \"Code K-1\"'>Reveal</button><p id=out></p>";
const SCREENSHOT_IS_SHOWN: &str = "all('.shot img')[0]?.naturalWidth";

/// Task `shop` in three turns: a click that fails, one that works, and the answer.
fn shop_run(output_dir: &str) -> Workspace {
    let model = FakeModel::start(|request| match request.turn() {
        0 => act(json!({"action": "click_element", "index": 99})),
        1 => {
            let arguments = json!({"action": "click_element", "index": request.index("Reveal")});
            let function = json!({"name": "browser_use", "arguments": arguments.to_string()});
            let calls = json!([{"id": "1", "type": "function", "function": function}]);
            let message =
                json!({"role": "assistant", "reasoning_content": "The button it is.", "tool_calls": calls});
            Reply::message(message, "tool_calls")
        }
        _ => terminate("K-1"),
    });
    let workspace = Workspace::with_model(&model);
    workspace.add_task("shop", "K-1", SHOP);
    workspace.eval(&["--output-dir", output_dir]).exits(0);
    workspace.run(&["judge", "--output-dir", output_dir]).exits(0);
    workspace
}

fn open_attempt(tab: &mut Tab, id: &str) {
    tab.click(".top a", "Tasks");
    tab.click(".list a", id);
    tab.shows("h1", id);
}

#[test]
fn an_attempt_loads_when_opened_and_is_read_by_mouse_and_keys() {
    let workspace = shop_run("output");
    report(&workspace, &[]).exits(0).prints("output/report.html");
    assert!(!workspace.read("output/report.html").contains("The button it is."));

    let mut tab = Tab::open(&workspace.path("output/report.html"));
    tab.shows(".headline", "100.0%");
    tab.click(".top a", "Tasks");
    tab.shows(".list", "Do task <shop>.");
    assert_eq!(tab.requests().len(), 1, "only the page itself");

    tab.click(".list td", "terminated");
    tab.shows(".card.failure", "99");
    assert_eq!(tab.texts(".outcome .field p")[..2], ["K-1", "K-1"]);
    tab.shows(".outcome", "Judged by rules");
    assert_eq!(tab.texts(".gantt .label"), ["model", "browser"]);

    tab.press("ArrowRight");
    tab.shows(".card.reply", "The button it is.");
    tab.shows(".card.reply", "100 tokens in · 20 out");
    tab.shows(".page-text", "<button>Reveal");
    tab.wait_for(SCREENSHOT_IS_SHOWN);
    let marked = tab.eval(
        "((mark, image) => [mark.x - image.x, mark.y - image.y, mark.width, mark.height]
            .map((length) => Math.round(length * 1280 / image.width))
        )(...['.mark', '.shot img'].map((selector) => all(selector)[0].getBoundingClientRect()))",
    );
    assert_eq!(marked, json!([320, 220, 128, 55]));

    let turn = ".numbers [aria-current=true]";
    for (key, number) in [("End", "3"), ("ArrowRight", "3"), ("ArrowLeft", "2"), ("Home", "1")] {
        tab.press(key);
        assert_eq!(tab.texts(turn), [number], "after {key}");
    }
    tab.click(".numbers button", "3");
    tab.shows(".page-text", "Code K-1");
    tab.reopen();
    tab.shows(turn, "3");
    tab.click(".lane.browser [data-turn='1']", "");
    tab.shows(turn, "1");
    tab.press("Escape");
    tab.shows(".count", "1 of 1");
    tab.assert_clean();
}

#[test]
fn folded_page_text_stays_folded_and_marking_disturbs_nothing_else() {
    let workspace = shop_run("output");
    report(&workspace, &[]).exits(0);
    let mut tab = Tab::open(&workspace.path("output/report.html"));
    open_attempt(&mut tab, "shop");
    tab.click(".call summary", "browser_use");
    tab.press("c");
    assert_eq!(tab.eval("all('.call[open]').length"), 1);

    tab.click(".page-text summary", "");
    tab.press("ArrowRight");
    tab.reopen();
    tab.shows(".card.reply", "The button it is.");
    assert_eq!(tab.eval("all('.page-text').map((text) => text.open)"), json!([false]));
    tab.click(".page-text summary", "");
    tab.shows(".page-text", "<button>Reveal");
    tab.assert_clean();
}

#[test]
fn screenshots_are_found_after_a_move_and_a_bundle_needs_no_run() {
    let run = "runs/a b#1 %20?é";
    let workspace = shop_run(run);
    report(&workspace, &[run, "--html", "runs/pages/my #1.html", "--bundle", "share"]).exits(0);
    report(&workspace, &[run]).exits(0);
    fs::rename(workspace.path("runs"), workspace.path("moved")).unwrap();
    fs::rename(workspace.path("share"), workspace.path("sent")).unwrap();
    let run = workspace.path(&run.replace("runs", "moved"));

    let mut tab = Tab::open(&run.join("report.html"));
    let shown_from = |tab: &mut Tab| {
        open_attempt(tab, "shop");
        tab.wait_for(SCREENSHOT_IS_SHOWN);
        let source = tab.eval("all('.shot img')[0].src");
        url::Url::parse(source.as_str().unwrap()).unwrap().to_file_path().unwrap()
    };
    assert!(shown_from(&mut tab).starts_with(run.join("shop/trace")));
    tab.load(&workspace.path("moved/pages/my #1.html"));
    assert!(shown_from(&mut tab).starts_with(run.join("shop/trace")));

    tab.load(&workspace.path("sent/report.html"));
    fs::remove_dir_all(&run).unwrap();
    assert!(shown_from(&mut tab).starts_with(workspace.path("sent")));
    tab.assert_clean();

    let mut tab = Tab::open(&workspace.path("moved/pages/my #1.html"));
    open_attempt(&mut tab, "shop");
    tab.shows(".window", "The screenshot ../a b#1 %20?é/shop/trace/");
    tab.shows(".window", "is missing. To move or send a report, use webforge report --bundle DIR.");
    fs::remove_dir_all(workspace.path("moved/pages/_report")).unwrap();
    tab.reopen();
    tab.shows("[role=alert]", "needs the folder _report/my #1.html.data/ beside it");
    tab.shows(".outcome", "K-1");
    tab.press("Escape");
    tab.shows(".count", "1 of 1");
}

#[test]
fn text_from_pages_models_and_task_files_is_never_run() {
    let model = FakeModel::start(|request| match request.turn() {
        _ if request.body["tools"].is_null() => {
            Reply::text(&json!({"correct": false, "reason": HOSTILE}).to_string())
        }
        0 => act(json!({"action": "input_text", "index": request.index("<input"), "text": HOSTILE})),
        1 => Reply::text(HOSTILE),
        _ => terminate(HOSTILE),
    });
    let workspace = Workspace::with_model(&model);
    workspace.configure(json!({"llm": {"model": HOSTILE}, "judge_llm": model.section()}));
    let truth = format!("Not {HOSTILE}");
    workspace.add_row(
        json!({"id": "t", "task_prompt": HOSTILE, "ground_truth": truth, "domain": HOSTILE, "level": HOSTILE}),
    );
    let escaped = HOSTILE.replace('&', "&amp;").replace('<', "&lt;");
    workspace.write("websites/t/index.html", format!("<meta charset=utf-8><title>{escaped}</title><input>"));
    workspace.eval(&[]).exits(0);
    workspace.run(&["judge"]).exits(0);
    report(&workspace, &["output", "output", "--by", "domain"]).exits(0);

    let mut tab = Tab::open(&workspace.path("output/report.html"));
    let assert_only_text = |tab: &mut Tab, selectors: &[&str]| {
        let start = "</script><script>hacked = 1</script><img src=x onerror=";
        selectors.iter().for_each(|selector| tab.shows(selector, start));
        assert_eq!(
            tab.eval("[typeof hacked, all('main script, [onerror]').length]"),
            json!(["undefined", 0])
        );
    };
    assert_only_text(&mut tab, &[".headline", ".comparison", ".chart", ".figures"]);
    tab.click(".top a", "Tasks");
    assert_only_text(&mut tab, &[".is-task", ".is-domain"]);
    tab.click(".list a", "t");
    assert_only_text(&mut tab, &[".prompt", ".tag", "figcaption b", ".page-text", ".card.action"]);
    assert_eq!(tab.texts(".outcome .field p")[..2], [HOSTILE, &truth]);
    tab.press("ArrowRight");
    assert_only_text(&mut tab, &[".outcome .field:last-child", ".card.reply .field"]);
    tab.assert_clean();
}
