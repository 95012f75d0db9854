//! Playing over OpenEnv: actions, limits, places and bad messages.

use async_tungstenite::tungstenite::Message;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::clients::{Server, assert_says};
use super::{CODE, statuses, workspace};
use crate::support::{Host, PATIENCE, Picture, Workspace, reply};

#[test]
fn episodes_are_rewarded_and_stored_as_a_run_that_replays() {
    let workspace = workspace();
    let server = Server::start(&workspace, &[]);
    let mut trainer = server.trainer();

    let first = trainer.send("reset", json!({}));
    assert_eq!([&first["reward"], &first["done"]], [&Value::Null, &json!(false)]);
    assert_eq!(first["observation"]["prompt"], "Buy it.");
    assert!(!first.to_string().contains(CODE));
    assert_says(&trainer.click(&first, "Buy")["observation"]["text"], CODE);
    assert_says(&trainer.step(json!({"action": "extract_content"}))["observation"]["result"], CODE);
    let last = trainer.answer(CODE);
    assert_eq!([&last["reward"], &last["done"]], [&json!(1.0), &json!(true)]);
    assert_eq!(trainer.send("state", Value::Null)["step_count"], 3);
    assert_eq!(trainer.answer(CODE)["code"], "SESSION_ERROR");

    let first = trainer.send("reset", json!({}));
    assert_eq!(first["observation"]["prompt"], "Switch on lamp 0.");
    let last = trainer.click(&first, "On");
    assert_eq!([&last["reward"], &last["observation"]["finish_reason"]], [&json!(1.0), &json!("done")]);
    assert_says(&last["observation"]["text"], "Lit");

    // An odd seed chooses the second task.
    let first = trainer.send("reset", json!({"seed": 41}));
    assert_eq!(first["observation"]["prompt"], "Switch on lamp 41.");
    trainer.click(&first, "Half");
    let last = trainer.step(json!({"action": "terminate"}));
    assert_eq!([&last["reward"], &last["observation"]["correct"]], [&json!(0.5), &json!(false)]);
    assert!(!last.to_string().contains("HIDDEN-REASON"));

    trainer.reset("shop");
    assert_eq!(trainer.answer("No idea")["reward"], 0.0);
    server.stop().logs("4 completed episodes and 0 errors");

    assert_eq!(statuses(&workspace), "shop 1 correct, shop 2 wrong, switch 1 correct, switch 2 wrong");
    assert_eq!(workspace.result("switch/attempt-2")["seed"], 41);
    workspace.run(&["report"]).exits(0).prints("50.0");
    workspace.run(&["replay", "output", "--website-dir", "websites"]).exits(0).prints("4 identical");
}

#[test]
fn points_are_those_of_the_screenshot_or_of_a_grid() {
    let workspace = Workspace::new();
    workspace.add_row(json!({"id": "pad", "task_prompt": "Go.", "check": {"page": "return true"}}));
    workspace.add_page(
        "pad",
        "index.html",
        "<input style='position:absolute; left:900px; top:700px; width:16px; height:16px; border:0; background:#f0f'
           oninput='out.innerText = `typed ${value}.`' onclick='out.innerText = `clicked ${++n}.`'>
         <p id=out style='position:absolute; top:400px'></p><div style='height:9000px'></div>
         <script>n = 0; onscroll = () => out.innerText = `at ${scrollY}.`</script>",
    );
    for (coordinates, extent, scrolled) in
        [("pixels", [1024.0, 880.0], "at 125."), ("grid", [1000.0; 2], "at 110.")]
    {
        let (output, setting) = (["--output-dir", coordinates], format!("agent.coordinates={coordinates}"));
        let settings =
            ["--set", &setting, "--set", "image.set_of_marks=false", "--set", "browser.clock=virtual"];
        let server = Server::start(&workspace, &[&output[..], &settings].concat());
        let mut trainer = server.trainer();
        let jpeg =
            STANDARD.decode(trainer.reset("pad")["observation"]["screenshot"].as_str().unwrap()).unwrap();
        let [across, down] = Picture::decode(&jpeg).find("f0f");
        let (x, y) = (across * extent[0], down * extent[1]);
        for (action, shown) in [
            (json!({"action": "click_at", "x": x, "y": y}), "clicked 1."),
            (json!({"action": "mouse_click", "x": x, "y": y}), "clicked 2."),
            (json!({"action": "mouse_down", "x": x, "y": y}), "clicked 2."),
            (json!({"action": "mouse_up", "x": x, "y": y}), "clicked 3."),
            (json!({"action": "type_text", "text": "ab"}), "typed ab."),
            (json!({"action": "press_keys", "keys": "ctrl+a"}), "typed ab."),
            (json!({"action": "type_text", "text": "c"}), "typed c."),
        ] {
            let seen = &trainer.step(action.clone())["observation"];
            assert_eq!(seen["ok"], true, "{action}: {}", seen["result"]);
            assert_says(&seen["text"], shown);
        }
        let outside = trainer.step(json!({"action": "mouse_drag", "x": 1, "y": 1, "to_x": 1100, "to_y": 1}));
        assert_says(&outside["observation"]["result"], "outside the screenshot");
        let wheel = json!({"action": "mouse_wheel", "x": 50, "y": 50, "down": 100});
        assert_says(&trainer.step(wheel)["observation"]["text"], scrolled);
        trainer.answer("");
        server.stop();
        workspace.run(&["replay", coordinates, "--website-dir", "websites"]).exits(0).prints("1 identical");
    }
}

#[test]
fn a_page_that_stands_still_gives_the_same_screenshot_again() {
    let workspace = Workspace::new();
    workspace.add_row(json!({"id": "pad", "task_prompt": "Go.", "check": {"page": "return true"}}));
    // A field with the caret is a layer of its own, whose edge falls between the pixels of a scaled screenshot.
    workspace.add_page(
        "pad",
        "index.html",
        "<input autofocus style='position:absolute; left:900px; top:700px; width:16px; height:16px; border:0;
           background:#f0f'><div style='height:9000px'></div>",
    );
    let settings = ["--set", "image.set_of_marks=false", "--set", "browser.clock=virtual", "--no-store"];
    let server = Server::start(&workspace, &settings);
    let mut trainer = server.trainer();
    trainer.reset("pad");
    for down in [100, -100].repeat(6) {
        let scrolled = trainer.step(json!({"action": "mouse_wheel", "x": 50, "y": 50, "down": down}));
        let unchanged = trainer.step(json!({"action": "fly"}));
        let [first, second] =
            [&scrolled, &unchanged].map(|it| it["observation"]["screenshot"].as_str().unwrap());
        assert!(first == second, "the screenshots differ");
    }
}

#[test]
fn a_bad_message_ends_only_itself_and_a_bad_action_costs_a_step() {
    let workspace = workspace();
    let server = Server::start(&workspace, &["--set", "agent.max_steps=3", "--no-store"]);
    let mut trainer = server.trainer();
    let first = trainer.reset("shop");
    let huge = json!({"type": "step", "data": {"action": "terminate", "answer": "x".repeat(3 << 20)}});
    for (message, code) in [
        (Message::text("{"), "INVALID_JSON"),
        (Message::binary(vec![0xff, 0]), "INVALID_JSON"),
        (Message::text("[".repeat(100_000)), "INVALID_JSON"),
        (Message::text("[1]"), "UNKNOWN_TYPE"),
        (Message::text(r#"{"type": "fly"}"#), "UNKNOWN_TYPE"),
        (Message::text(r#"{"type": "step", "data": 3}"#), "VALIDATION_ERROR"),
        (Message::text(r#"{"type": "reset", "data": {"task_id": "other"}}"#), "VALIDATION_ERROR"),
        (Message::text(r#"{"type": "reset", "data": {"seed": -1}}"#), "VALIDATION_ERROR"),
        (Message::text(huge.to_string()), "VALIDATION_ERROR"),
    ] {
        assert_eq!(trainer.exchange(message)["code"], code);
    }
    let failed = &trainer.step(json!({"action": "fly"}))["observation"];
    assert_eq!([&failed["ok"], &failed["steps_left"]], [&json!(false), &json!(2)]);
    assert_says(&failed["result"], "mouse_click");
    trainer.click(&first, "Buy");
    assert_eq!(trainer.answer(CODE)["reward"], 1.0);

    trainer.reset("shop");
    let ends = [(); 3].map(|()| trainer.click(&first, "Buy"));
    assert_eq!(ends.each_ref().map(|end| end["done"] == true), [false, false, true]);
    assert_eq!(
        [&ends[2]["reward"], &ends[2]["observation"]["finish_reason"]],
        [&json!(0.0), &json!("max_steps")]
    );
    server.stop();
    assert!(!workspace.exists("output"));
}

#[test]
fn places_are_bounded_and_no_way_of_leaving_drops_an_attempt() {
    let workspace = workspace();
    let server = Server::start(&workspace, &["--task-id", "switch"]);
    let (mut one, mut other) = (server.trainer(), server.trainer());
    let first = one.reset("switch");
    let refused = other.reset("switch");
    assert_eq!(refused["code"], "CAPACITY_REACHED");
    assert_says(&refused["message"], "pipeline.max_workers");
    assert_eq!(server.tool(&[], "reset", json!({}))["isError"], true);

    one.click(&first, "Half");
    assert_eq!(one.reset("switch")["observation"]["seed"], 1);
    drop(one);
    assert_eq!(other.reset_when_free("switch")["done"], false);
    server.stop();

    assert_eq!(statuses(&workspace), "switch 1 wrong, switch 2 error, switch 3 error");
    let abandoned = workspace.result("switch");
    assert_eq!([&abandoned["finish_reason"], &abandoned["reward"]], [&json!("abandoned"), &json!(0.0)]);
    assert_says(&workspace.json("output/switch/attempt-2/error.json")["message"], "the client left");
    assert_says(&workspace.json("output/switch/attempt-3/error.json")["message"], "the server stopped");
}

#[test]
fn a_silent_client_loses_its_place_to_the_time_limit_or_the_idle_limit() {
    let workspace = workspace();
    let late_answer = |setting: &str| {
        let server = Server::start(&workspace, &["--no-store", "--set", setting]);
        let mut silent = server.trainer();
        silent.reset("shop");
        assert_eq!(server.trainer().reset_when_free("shop")["done"], false);
        let late = silent.answer(CODE);
        server.stop();
        late
    };
    let timed_out = late_answer("agent.task_timeout_seconds=0.5");
    assert_eq!(
        [&timed_out["reward"], &timed_out["observation"]["finish_reason"]],
        [&json!(0.0), &json!("timeout")]
    );
    let idle = late_answer("pipeline.idle_timeout_seconds=0.5");
    assert_eq!(idle["code"], "EXECUTION_ERROR");
    assert_says(&idle["message"], "pipeline.idle_timeout_seconds");
}

#[test]
fn pings_are_answered_during_a_step() {
    let (release, released) = std::sync::mpsc::channel::<()>();
    let released = parking_lot::Mutex::new(released);
    let slow = Host::start(move |_, _| {
        let _ = released.lock().recv();
        reply(200, "Content-Type: text/html", "Arrived")
    });
    let workspace = workspace();
    workspace.configure(json!({"browser": {"allow": [slow.url()]}}));
    let server = Server::start(&workspace, &["--no-store"]);
    let mut trainer = server.trainer();
    trainer.reset("shop");
    let step = json!({"type": "step", "data": {"action": "go_to_url", "url": slow.url()}});
    trainer.0.send(Message::text(step.to_string())).unwrap();
    trainer.0.send(Message::Ping("there?".into())).unwrap();
    assert_eq!(trainer.0.read().unwrap(), Message::Pong("there?".into()));
    drop(release);
    assert!(trainer.0.read().unwrap().to_text().unwrap().contains("Arrived"));
    server.stop();
}

#[test]
fn an_announced_episode_loads_early_and_is_the_same_as_any_other() {
    let (loaded, loads) = std::sync::mpsc::channel();
    let beacon = Host::start(move |request, _| {
        let _ = loaded.send(request.to_owned());
        reply(200, "Access-Control-Allow-Origin: *", "")
    });
    let workspace = workspace();
    let setup = format!("await fetch(`{}/seed-${{seed}}`); return `Draw ${{Math.random()}}.`", beacon.url());
    workspace.add_row(json!({"id": "dice", "setup": {"page": setup}, "check": {"page": "return true"}}));
    let clock = "<p id=out></p><script>setInterval(() => out.innerText = performance.now(), 10)</script>";
    workspace.add_page("dice", "index.html", clock);
    workspace.configure(json!({"browser": {"clock": "virtual", "allow": [beacon.url()]}}));
    let server = Server::start(&workspace, &["--task-id", "dice"]);
    let mut trainer = server.trainer();
    let mut play = |reset: Value| [trainer.send("reset", reset), trainer.answer("")];

    let plain = play(json!({"seed": 5, "upcoming": [{"seed": 5}, {"seed": 6}, {"seed": 7}]}));
    let mut seeds = [(); 3].map(|()| loads.recv_timeout(PATIENCE).unwrap().contains("seed-5"));
    seeds.sort();
    assert_eq!(seeds, [false, true, true]);
    assert_eq!(play(json!({"seed": 5})), plain);
    assert_eq!(trainer.send("reset", json!({"upcoming": [{}]}))["code"], "VALIDATION_ERROR");
    server.stop();

    assert_eq!(loads.try_iter().count(), 0);
    assert_eq!(statuses(&workspace), "dice 1 correct, dice 2 correct");
    assert_eq!(workspace.trace("dice/attempt-2")[0]["type"], "navigation");
}
