//! On the virtual clock, nothing shows how long the model took or how busy the machine was.

use std::collections::BTreeSet;
use std::time::Duration;

use super::*;

const RESTLESS: &str = r#"<style>@keyframes spin{to{rotate:1turn}}
    #spinner{width:60px;height:60px;border:8px solid #ddd;border-top-color:red;border-radius:50%;animation:spin 1.3s linear infinite}
    button{transition:background 3s} button:hover{background:gold}</style>
    <div id=spinner></div><p id=clock></p><p id=log></p><canvas id=canvas></canvas><progress></progress>
    <svg width=200 height=30><rect width=20 height=20><animate attributeName=x from=0 to=180 dur=1.7s repeatCount=indefinite /></rect></svg>
    <form><input title=Name autofocus><input title=Needed required><button>Send</button></form>
    <button onclick="setTimeout(() => log.append(' ' + Math.random()), 700); worker.postMessage(0)">Roll</button>
    <a href=index.html target=_blank>Again</a><iframe sandbox=allow-scripts src=frame.html></iframe><script>
    setInterval(() => clock.textContent = new Date().toISOString() + ' ' + performance.now(), 70);
    const pen = canvas.getContext('2d'), worker = new Worker('worker.js');
    worker.onmessage = ({data}) => log.append(' ' + data);
    (function draw(time) { pen.fillStyle = `hsl(${Math.random() * 360} 80% 50%)`; pen.fillRect(time / 9 % 300, Math.random() * 150, 9, 9); requestAnimationFrame(draw) })(0);
    </script>"#;
const FRAME: &str = "<p id=p></p><script>setInterval(() => p.textContent = Date.now() + ' ' + crypto.randomUUID(), 250)</script>";
const WORKER: &str = "let ticks = 0; setInterval(() => ticks++, 30); onmessage = () => postMessage([ticks, Date.now(), Math.random()])";

#[test]
fn a_restless_page_gives_the_same_text_and_pictures_at_any_latency() {
    const TASKS: [(&str, u64); 4] = [("a", 0), ("b", 130), ("c", 570), ("d", 1100)];
    const STEPS: [&str; 6] = ["Roll", "Name=Ada", "Send", "2", "Again", "Roll"];
    let is_of = |request: &Request, id: &str| request.text().contains(&format!("task <{id}>"));
    let model = FakeModel::start(move |request| {
        let (_, latency) = TASKS.iter().find(|(id, _)| is_of(request, id)).unwrap();
        std::thread::sleep(Duration::from_millis(*latency));
        follow(&STEPS, request.turn(), request)
    });
    let workspace = virtual_workspace(&model);
    for (id, _) in TASKS {
        workspace.add_task(id, "done", RESTLESS);
        workspace.add_page(id, "frame.html", FRAME);
        workspace.write(&format!("websites/{id}/worker.js"), WORKER);
    }
    workspace.eval(&["--workers", "4"]).exits(0);

    let replayed = workspace.run(&["replay", "output", "--website-dir", "websites", "--task-id", "d"]);
    replayed.exits(0).prints("1 identical");

    let requests = model.requests();
    let seen = |id: &str| {
        let shown = |it: &Request| {
            (it.page().split_once("px below").unwrap().1.to_owned(), it.images().pop().unwrap())
        };
        requests.iter().filter(|it| is_of(it, id)).map(shown).unzip::<_, _, Vec<_>, Vec<_>>()
    };
    let (texts, pictures) = seen("a");
    assert_eq!(BTreeSet::from_iter(&texts).len(), STEPS.len() + 1, "{texts:#?}");
    assert!(texts[0].contains("2031-03-09T12:00:00."), "{}", texts[0]);
    for (id, _) in &TASKS[1..] {
        let (other_texts, other_pictures) = seen(id);
        assert_eq!(other_texts, texts);
        assert_eq!(pictures.iter().zip(other_pictures).position(|(one, other)| *one != other), None, "{id}");
    }
}

#[test]
fn waiting_takes_no_real_time() {
    // On the real clock, this would outlast the test's patience.
    let model = follower(&["120", "120", "120"]);
    let workspace = virtual_workspace(&model);
    let page =
        "<p id=p></p><script>let n = 0; setInterval(() => p.textContent = `Second ${++n}.`, 1000)</script>";
    workspace.add_task("a", "done", page);
    workspace.eval(&["--set", "browser.settle_max_ms=0"]).exits(0);
    assert_last_page_has(&model, "Second 360.");
}

#[test]
fn nothing_runs_while_the_model_thinks() {
    let model = FakeModel::start(|request| {
        std::thread::sleep(Duration::from_millis(if request.turn() == 0 { 3500 } else { 0 }));
        follow(&["Stay", "3"], request.turn(), request)
    });
    let workspace = virtual_workspace(&model);
    let page = "<meta http-equiv=refresh content=\"3 url=late.html?o'clock\"><button>Stay</button>";
    workspace.add_task("a", "done", page);
    workspace.add_page(
        "a",
        "late.html",
        "<script>document.write(new Date().toISOString() + location.search)</script>",
    );
    workspace.eval(&[]).exits(0);
    assert!(model.requests()[1].page().contains("Stay"));
    assert_last_page_has(&model, "12:00:03.000Z?o%27clock");
}
