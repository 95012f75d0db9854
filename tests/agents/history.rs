//! What a long conversation keeps.

use serde_json::{Value, json};

use crate::support::{FakeModel, Reply, Request, Workspace, terminate};

/// The requests of an attempt that clicks through `turns` numbered screens, noting each.
fn walk(turns: usize, settings: Value) -> Vec<Request> {
    let model = FakeModel::start(move |request| {
        if request.turn() + 1 == turns {
            return terminate("done");
        }
        let note = json!({"observation": format!("note-{}.", request.turn())});
        let click = json!({"action": "click_element", "index": request.index("Next")});
        Reply::calls(&[("record_step", note), ("browser_use", click)])
    });
    let workspace = Workspace::with_model(&model);
    workspace.configure(settings);
    workspace.add_task(
        "t",
        "",
        "<button onclick='out.textContent++'>Next</button><p>Screen <span id=out>0</span>.</p>",
    );
    workspace.eval(&["--agent", "full"]).exits(0);
    model.requests()
}

fn screens(request: &Request) -> Vec<usize> {
    (0..=request.turn()).filter(|screen| request.text().contains(&format!("Screen {screen}."))).collect()
}

/// The turns whose request does not simply extend the one before, and so misses the prompt cache.
fn rewrites(requests: &[Request]) -> Vec<usize> {
    (1..requests.len())
        .filter(|&turn| !requests[turn].messages().starts_with(requests[turn - 1].messages()))
        .collect()
}

#[test]
fn by_default_the_history_only_grows() {
    let requests = walk(7, json!({}));
    assert_eq!(screens(&requests[6]), [0, 1, 2, 3, 4, 5, 6]);
    assert_eq!(requests[6].images().len(), 7);
    assert!(rewrites(&requests).is_empty());
}

#[test]
fn a_compact_history_drops_pages_in_batches_and_keeps_every_note() {
    let requests = walk(11, json!({"agent": {"history": "compact"}}));
    assert_eq!(rewrites(&requests), [5, 9]);
    assert_eq!((screens(&requests[9]), requests[9].images().len()), (vec![8, 9], 2));
    let last = requests[10].body.to_string();
    assert!((0..10).all(|turn| last.contains(&format!("note-{turn}."))));
}

#[test]
fn an_image_limit_keeps_the_newest_images_and_all_text() {
    let requests = walk(4, json!({"image": {"max_images_per_turn": 2}}));
    let newest = |turn: usize| requests[turn].images().pop().unwrap();
    assert!(requests[3].images() == [newest(2), newest(3)]);
    assert_eq!(screens(&requests[3]), [0, 1, 2, 3]);
}
