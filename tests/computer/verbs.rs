//! Each dialect's verbs, and the actions that they come to.

use serde_json::{Value, json};

use super::replies::{claude_calls, earlier_claude_calls, finish, gpt_calls, qwen_calls};
use super::{actions, play};
use crate::support::{Reply, Workspace};

pub const FIELD: &str = "<input autofocus style='margin-top:400px'>";

/// Each action on one line, as its values alone.
pub fn done(workspace: &Workspace) -> Vec<String> {
    fn words(value: &Value) -> String {
        let joined = |values: Vec<&Value>| Vec::from_iter(values.into_iter().map(words)).join(" ");
        match value {
            Value::Object(fields) => joined(fields.values().collect()),
            Value::Array(items) => joined(items.iter().collect()),
            Value::String(text) => text.clone(),
            number => (number.as_f64().unwrap() + 0.0).to_string(),
        }
    }
    actions(workspace, "one").iter().map(words).collect()
}

/// The actions of one reply.
fn once(agent: Value, reply: impl Fn() -> Reply + Send + Sync + 'static) -> Vec<String> {
    let dialect = agent["dialect"].as_str().unwrap().to_owned();
    done(&play(agent, FIELD, move |turn| if turn == 0 { reply() } else { finish(&dialect, "done") }).0)
}

#[test]
fn generic() {
    let calls = [
        ("click", json!({"x": "10", "y": 20.5, "button": "middle", "count": 0, "hold": ""})),
        ("click", json!({"x": 10, "y": 20, "count": 3, "hold": "ctrl+shift"})),
        ("move", json!({"x": 1, "y": 2})),
        ("mouse_down", json!({"x": 3, "y": 4})),
        ("mouse_up", json!({"x": 5, "y": 6})),
        ("key", json!({"keys": "shift+Tab", "times": 2})),
        ("type", json!({"text": 19.9})),
        ("scroll", json!({"x": 7, "y": 8, "direction": "left", "distance": 50})),
        ("wait", json!({"seconds": 1})),
        ("navigate", json!({"url": "?next"})),
        ("navigate", json!({"url": "back"})),
        ("navigate", json!({"url": "forward"})),
        ("navigate", json!({"url": "reload"})),
    ];
    let expected = [
        "mouse_click 10 20.5 middle 1",
        "mouse_click 10 20 left 3 ctrl shift",
        "mouse_move 1 2",
        "mouse_down 3 4 left",
        "mouse_up 5 6 left",
        "press_keys shift Tab 2",
        "type_text 19.9",
        "mouse_wheel 7 8 -50 0",
        "wait 1",
        "go_to_url ?next",
        "go_back",
        "go_forward",
        "reload",
    ];
    assert_eq!(once(json!({"dialect": "generic"}), move || Reply::calls(&calls)), expected);
}

pub fn every_member_of_claude_s_toolset() -> Reply {
    claude_calls(&[
        ("mouse_move", json!({"coordinate": [30, 40]})),
        ("left_mouse_down", json!({})),
        ("left_mouse_up", json!({})),
        ("left_click", json!({"text": "ctrl+shift"})),
        ("right_click", json!({"coordinate": [1, 2]})),
        ("middle_click", json!({"coordinate": [3, 4]})),
        ("double_click", json!({"coordinate": [5, 6]})),
        ("triple_click", json!({"coordinate": [7, 8]})),
        ("cursor_position", json!({})),
        ("left_click_drag", json!({"start_coordinate": [1, 2], "coordinate": [9, 9], "text": "alt"})),
        ("scroll", json!({"scroll_direction": "right", "scroll_amount": 3})),
        ("key", json!({"text": "Tab super+Home", "repeat": 2})),
        ("hold_key", json!({"text": "shift", "duration": 1})),
        ("screenshot", json!({})),
        ("type", json!({"text": "a b"})),
        ("wait", json!({"duration": 1})),
        ("zoom", json!({"region": [10, 20, 30, 40]})),
        ("screenshot", json!({})),
    ])
}

#[test]
fn anthropic() {
    let expected = [
        "mouse_move 30 40",
        "mouse_down 30 40 left",
        "mouse_up 30 40 left",
        "mouse_click 30 40 left 1 ctrl shift",
        "mouse_click 1 2 right 1",
        "mouse_click 3 4 middle 1",
        "mouse_click 5 6 left 2",
        "mouse_click 7 8 left 3",
        "mouse_drag 1 2 9 9 alt",
        "mouse_wheel 9 9 300 0",
        "press_keys Tab 2",
        "press_keys super Home 2",
        "press_keys shift 1 1",
        "type_text a b",
        "wait 1",
        "zoom 10 20 20 20 8",
    ];
    assert_eq!(once(json!({"dialect": "anthropic"}), every_member_of_claude_s_toolset), expected);
    let earlier = || earlier_claude_calls(json!({"action": "left_click", "coordinate": [1, 2]}));
    assert_eq!(
        once(json!({"dialect": "anthropic", "variant": "computer_20250124"}), earlier),
        ["mouse_click 1 2 left 1"]
    );
}

pub fn every_action_of_gpt() -> Reply {
    gpt_calls(json!({"actions": [
        {"type": "click", "button": "wheel", "x": 1, "y": 2, "keys": ["SHIFT"]},
        {"type": "click", "button": "right", "x": 3, "y": 4},
        {"type": "double_click", "x": 5, "y": 6, "keys": null},
        {"type": "move", "x": 7, "y": 8},
        {"type": "drag", "path": [{"x": 1, "y": 2}, {"x": 3, "y": 4}, {"x": 5, "y": 6}]},
        {"type": "scroll", "x": 1, "y": 2, "scroll_x": 30, "scroll_y": -40},
        {"type": "screenshot"},
        {"type": "keypress", "keys": ["CTRL", "L"]},
        {"type": "type", "text": "./?next\n"},
        {"type": "click", "button": "back", "x": 0, "y": 0},
        {"type": "click", "button": "forward", "x": 0, "y": 0},
        {"type": "keypress", "keys": ["TAB", "TAB"]},
        {"type": "wait"},
    ]}))
}

#[test]
fn openai() {
    let expected = [
        "mouse_click 1 2 middle 1 SHIFT",
        "mouse_click 3 4 right 1",
        "mouse_click 5 6 left 2",
        "mouse_move 7 8",
        "mouse_drag 1 2 3 4 5 6",
        "mouse_wheel 1 2 30 -40",
        "press_keys CTRL L 1",
        "type_text ./?next\n",
        "go_back",
        "go_forward",
        "press_keys TAB 2",
        "wait 2",
    ];
    assert_eq!(once(json!({"dialect": "openai"}), every_action_of_gpt), expected);
}

#[test]
fn qwen_on_its_grid_in_json_and_in_tags() {
    let tagged = "<tool_call>\n<function=computer_use>\n<parameter=action>\ntype\n</parameter>\n<parameter=text>\n007\n\
        </parameter>\n</function>\n</tool_call>\n<tool_call><function=computer_use><parameter=action>triple_click</parameter>\
        <parameter=coordinate>[500, 250]</parameter></function></tool_call>";
    let calls = [
        json!({"action": "right_click", "coordinate": [1000, 1000]}),
        json!({"action": "scroll", "pixels": 500}),
        json!({"action": "scroll", "pixels": -5, "coordinate": [100, 100]}),
        json!({"action": "hscroll", "pixels": 250}),
        json!({"action": "key", "keys": ["ctrl", "a"]}),
        json!({"action": "type", "text": "a", "coordinate": [100, 100]}),
        json!({"action": "wait", "time": 1}),
    ];
    let expected = [
        "type_text 007",
        "mouse_click 420 140 left 3",
        "mouse_click 839 559 right 1",
        "mouse_wheel 839 559 0 -280",
        "mouse_wheel 84 56 0 500",
        "mouse_wheel 84 56 210 0",
        "press_keys ctrl a 1",
        "mouse_click 84 56 left 1",
        "type_text a",
        "wait 1",
    ];
    assert_eq!(
        once(json!({"dialect": "qwen", "variant": "qwen3.5"}), move || qwen_calls(tagged, &calls)),
        expected
    );
}

#[test]
fn fara_types_into_a_point_scrolls_by_pages_and_answers_in_prose() {
    let calls = [
        json!({"action": "type", "text": "a", "coordinate": [10, 20], "delete_existing_text": true}),
        json!({"action": "type", "text": "b", "coordinate": [10, 20], "press_enter": false}),
        json!({"action": "pause_and_memorize_fact", "fact": "It is b."}),
        json!({"action": "scroll", "pixels": -3}),
        json!({"action": "visit_url", "url": "?next"}),
        json!({"action": "history_back"}),
        json!({"action": "web_search", "query": "tea"}),
    ];
    let (workspace, requests) =
        play(json!({"dialect": "qwen", "variant": "fara-7b"}), FIELD, move |turn| match turn {
            0 => qwen_calls("Typing.", &calls),
            _ => qwen_calls("done\n", &[json!({"action": "terminate", "status": "failure"})]),
        });
    let expected = [
        "mouse_click 10 20 left 1",
        "press_keys Control a 1",
        "press_keys Backspace 1",
        "type_text a",
        "press_keys Enter 1",
        "mouse_click 10 20 left 1",
        "type_text b",
        "mouse_wheel 10 20 0 373",
        "go_to_url ?next",
        "go_back",
    ];
    assert_eq!(done(&workspace), expected);
    assert_eq!(workspace.result("one")["success"], false);
    assert!(!requests[0].text().contains("web_search") && requests[1].page().contains("no search engine"));
}

/// With all the ways of writing a point.
pub const UI_TARS_REPLIES: [&str; 4] = [
    "Thought: An Action: click(point='<point>1 1</point>') would miss.\nAction: click(point='<point>40 90</point>')\n\n\
     left_double(start_box='(10,20)')\n\nright_single(start_box='(10,20,30,60)')[EOS]",
    "Reflection: No.\nAction_Summary: Drag.\nAction: drag(start_point='<point>1 2</point>', end_point='<point>3 4</point>')\n\n\
     drag(start_box='(5,6)', end_box='(7,8)')\n\nhover(point='<point>9 9</point>')",
    "Thought: Keys.\nAction: hotkey(key='ctrl shift a')\n\ntype(content='It\\'s \\\"é\\\", C:\\\\ (1)\\n')\n\ntype(content=' O'Neil')",
    "Thought: Down.\nAction: scroll(point='<point>50 60</point>', direction='down')\n\nscroll(direction='left')",
];

#[test]
fn ui_tars() {
    let boxed =
        "<think>Action: wait()</think>Action: click(start_box='<|box_start|>(11,12)<|box_end|>')\nwait()";
    let (workspace, _) = play(json!({"dialect": "ui-tars"}), FIELD, move |turn| {
        UI_TARS_REPLIES
            .iter()
            .chain([&boxed])
            .nth(turn)
            .map_or_else(|| finish("ui-tars", "done"), |text| Reply::text(text))
    });
    let expected = [
        "mouse_click 40 90 left 1",
        "mouse_click 10 20 left 2",
        "mouse_click 20 40 right 1",
        "mouse_drag 1 2 3 4",
        "mouse_drag 5 6 7 8",
        "mouse_move 9 9",
        "press_keys ctrl shift a 1",
        "type_text It's \"é\", C:\\ (1)\n",
        "type_text O'Neil",
        "mouse_wheel 50 60 0 373",
        "mouse_wheel 50 60 -560 0",
        "mouse_click 11 12 left 1",
        "wait 5",
    ];
    assert_eq!(done(&workspace), expected);
}
