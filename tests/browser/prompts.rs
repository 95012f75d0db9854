//! A `prompt` dialog waits for the agent.

use serde_json::json;

use super::script::{case, pass};
use crate::support::{FakeModel, Workspace, act, terminate};

const ASK: &str = "<button onclick=\"say('Got ' + prompt('Name?', 'Ann'))\">Ask</button><button onclick=win()>Other</button>";

#[test]
fn keys_answer_a_prompt_and_any_other_action_dismisses_it() {
    let asked = |name| {
        case(name, ASK)
            .click("Ask")
            .told("prompt dialog is open.*Name.*Ann")
            .sees("Note: A prompt")
            .sees(">Other")
    };
    pass([
        asked("default").keys("Enter").sees("Got Ann$").sees_no("prompt"),
        asked("typed").keys("Home").keys(" work").keys("Backspace").sees("holds \"Home wor\"").keys("enter").sees("Got Home wor$"),
        asked("escape").keys("Bo").keys("Escape").sees("Got null"),
        asked("other").click("Other").told("was dismissed").wins(),
        case("one-turn", ASK).click("Ask").keys("Bo Enter").in_the_same_turn().sees("Got Bo$"),
        case("on-load", "<body><script>say('Got ' + prompt('First?') + prompt('Second?'))</script>")
            .sees("asks \"First")
            .keys("a\n")
            .sees("asks \"Second")
            .keys("b\n")
            .sees("Got ab"),
        case("late-in-a-frame", "<iframe src=f.html></iframe>")
            .file("f.html", "<button onclick=\"setTimeout(() => prompt('Code?') == 7 && setTimeout(top.win, 200), 200)\">Ask</button>")
            .click("Ask")
            .keys("7")
            .keys("Enter")
            .wins(),
        case("insists", "<button onclick=\"while (!prompt('Name?')); win()\">Ask</button>")
            .click("Ask")
            .just("scroll_down")
            .refused("asks again")
            .keys("Bo\n")
            .wins(),
    ]);
}

#[test]
fn an_attempt_that_ends_on_a_prompt_is_still_checked() {
    let model = FakeModel::start(|request| match request.turn() {
        0 => act(json!({"action": "click_element", "index": request.index("Ask")})),
        _ => terminate(""),
    });
    let workspace = Workspace::with_model(&model);
    let (check, done) = (json!({"page": "return window.got === null"}), json!({"page": "return false"}));
    workspace.add_row(json!({"id": "a", "task_prompt": "Ask.", "check": check, "done": done}));
    workspace.add_page(
        "a",
        "index.html",
        "<button onclick=\"while (!(window.got = prompt('Name?')));\">Ask</button>",
    );
    workspace.eval(&[]).exits(0);
    let last = model.requests().pop().unwrap();
    assert!(last.page().contains("prompt dialog is open") && last.images().len() == 2, "{}", last.page());
    assert_eq!(workspace.result("a")["check"]["correct"], true);
}
