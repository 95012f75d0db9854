//! Where the viewer draws pointer actions, measured in real Chromium.

use serde_json::{Value, json};

use super::pointer::{AREA, click, did, drag, pointer_run, reply, seen};
use super::report;
use super::tab::Tab;

fn open_turn(tab: &mut Tab, turn: u32) {
    tab.open_at(&format!("view=attempt&task=t0&a=1.1&turn={turn}"));
    tab.wait_for("all('.shot img').length && all('.shot img').every((image) => image.naturalWidth)");
    // Labels are placed after the layout of a frame.
    tab.eval("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
}

/// The left, top, right and bottom of each of these on the first screenshot, in the page's CSS pixels.
fn edges(tab: &mut Tab, selector: &str) -> Vec<[f64; 4]> {
    let edges = tab.eval(&format!(
        "((image) => all('.window:first-child {selector}').map((part) => part.getBoundingClientRect()).map((box) =>
            [[box.left, box.top], [box.right, box.bottom]].flatMap(([x, y]) =>
                [(x - image.x) / image.width * {}, (y - image.y) / image.height * {}]))
        )(all('.shot img')[0].getBoundingClientRect())",
        AREA[0], AREA[1]
    ));
    serde_json::from_value(edges).unwrap()
}

fn rounded_edges(tab: &mut Tab, selector: &str) -> Vec<[f64; 4]> {
    edges(tab, selector).iter().map(|edges| edges.map(f64::round)).collect()
}

fn middles(tab: &mut Tab, selector: &str) -> Value {
    let middle = |[left, top, right, bottom]: [f64; 4]| {
        [left + right, top + bottom].map(|sum| (sum / 2.0).round() as i64)
    };
    json!(Vec::from_iter(edges(tab, selector).into_iter().map(middle)))
}

fn overlap(one: &[f64; 4], other: &[f64; 4]) -> bool {
    one[0] < other[2] && other[0] < one[2] && one[1] < other[3] && other[1] < one[3]
}

#[test]
fn each_action_is_drawn_where_it_happened_on_the_screenshot_that_was_answered() {
    let mut failed = click(995.0, 5.0, "middle", 3);
    failed["ok"] = false.into();
    let workspace = pointer_run(&[
        &[
            seen("first"),
            reply(),
            click(100.0, 200.0, "right", 2),
            did(json!({"action": "type_text", "text": "Oslo"})),
            seen("later"),
            did(json!({"action": "mouse_down", "x": 100, "y": 200, "button": "left"})),
            drag(&[[300.0, 700.0], [400.0, 500.0], [600.0, 500.0]]),
            did(json!({"action": "mouse_wheel", "x": 800, "y": 600, "right": 0, "down": -300})),
            did(json!({"action": "zoom", "x": 500, "y": 150, "width": 200, "height": 100, "scale": 2})),
            json!({"type": "message", "role": "agent", "speaker": "user", "text": "", "images": ["zoom.png"]}),
            failed,
        ],
        &[
            reply(),
            drag(&[]),
            click(1e308, -1e308, "left", 1),
            drag(&[[500.0, 400.0]]),
            did(json!({"action": "zoom", "x": 1e308, "y": 600, "width": 1e308, "height": -100, "scale": 0})),
        ],
    ]);
    report(&workspace, &[]).exits(0);
    let mut tab = Tab::open(&workspace.path("output/report.html"));

    for width in [1500, 480] {
        tab.resize(width);
        open_turn(&mut tab, 1);
        let rings = json!([[100, 200], [100, 200], [300, 700], [600, 500], [800, 600], [995, 5]]);
        assert_eq!(middles(&mut tab, ".ring"), rings, "at {width}");
        assert_eq!(rounded_edges(&mut tab, ".region"), [[500.0, 150.0, 700.0, 250.0]]);
        assert_eq!(rounded_edges(&mut tab, "polyline"), [[300.0, 500.0, 600.0, 700.0]]);
        let (head, arrow) =
            (middles(&mut tab, ".arrowhead")[0].take(), middles(&mut tab, ".arrow")[0].take());
        assert!((550..592).contains(&head[0].as_i64().unwrap()) && head[1] == 500, "{head}");
        assert!(arrow[0] == 800 && (500..592).contains(&arrow[1].as_i64().unwrap()), "{arrow}");

        let mut taken = edges(&mut tab, ".ring");
        assert!(taken[0][2] - taken[0][0] > 16.0 * 2_f64.sqrt(), "a ring goes around a small target");
        for caption in edges(&mut tab, ".caption") {
            assert!(!taken.iter().any(|other| overlap(&caption, other)), "{caption:?} at {width}");
            assert!(caption[0] > -1.0 && caption[1] > -1.0 && caption[2] < 1001.0, "{caption:?} at {width}");
            taken.push(caption);
        }
    }
    let labels = [
        "1. right double click",
        "2. press",
        "3. drag",
        "4. scroll up",
        "5. zoom",
        "6. ✕ middle triple click",
    ];
    assert_eq!(tab.texts(".caption"), labels);
    tab.shows(".failed .caption", "6.");
    assert_eq!(tab.texts(".card.failure .mark-number"), ["6"]);
    assert_eq!(tab.texts("figcaption b"), ["first", "Later in the turn: later"]);
    tab.shows(".page-text", "never saw\nThe first text");
    tab.wait_for("all('.card.action img')[0]?.src.endsWith('zoom.png')");

    // This turn answers the last screenshot of the one before, with numbers that make no sense.
    open_turn(&mut tab, 2);
    assert_eq!(tab.texts("figcaption b"), ["later"]);
    assert_eq!(tab.texts(".caption"), ["1. click (outside)", "2. drag", "3. zoom (outside)"]);
    assert_eq!(middles(&mut tab, ".mark"), json!([[1000, 0], [500, 400], [1000, 550]]));
    tab.assert_clean();
}
