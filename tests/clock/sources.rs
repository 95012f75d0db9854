//! Every way in which a page can tell or await the time follows the virtual clock.

use super::*;
use crate::browser::script::{Case, case, pass_with};

/// A button whose click runs the script, which must then have taken that many milliseconds by both of a page's clocks.
fn takes(name: &'static str, milliseconds: u32, script: &str) -> Case {
    let page = format!(
        "<button>Go</button><div style='width:9px;height:9px;background:red'></div><script>
        const box = $('div'), sleep = (ms) => new Promise((done) => setTimeout(done, ms));
        const next = (target, type) => new Promise((done) => target.addEventListener(type, done));
        $('button').onclick = async (click) => {{
          await new Promise(requestAnimationFrame);
          const [date, time] = [Date.now(), performance.now()];
          {script};
          say(`Took ${{Date.now() - date}} ${{performance.now() - time}}`);
        }}</script>"
    );
    case(name, page).click("Go").wait(9).sees(&format!("^Took {milliseconds} {milliseconds}$"))
}

#[test]
fn timers_and_frames_take_exactly_their_time() {
    pass_with(
        virtual_clock(),
        [
            takes("timeout", 7003, "await sleep(3); await sleep(7000)"),
            takes(
                "interval",
                750,
                "let n = 0; await new Promise((done) => setInterval(() => ++n == 3 && done(), 250))",
            ),
            takes(
                "cleared",
                20,
                "await new Promise((done) => { clearTimeout(setTimeout(done, 10)); setTimeout(done, 20) })",
            ),
            takes("frames", 160, "for (let i = 0; i < 10; i++) await new Promise(requestAnimationFrame)"),
            takes(
                "idle",
                16,
                "const idle = await new Promise(requestIdleCallback); while (idle.timeRemaining());",
            ),
            takes("instant", 8, "for (let i = 0; i < 7; i++) await sleep(0)"),
            takes("signal", 3000, "await next(AbortSignal.timeout(3000), 'abort')"),
            takes("task", 2500, "await scheduler.postTask(() => {}, {delay: 2500})"),
            takes("spinning", 300, "while (Date.now() < date + 300);"),
            takes("borrowed", 400, "const later = box.appendChild(document.createElement('iframe')).contentWindow.setTimeout.bind(window);
                box.replaceChildren(); await new Promise((done) => { clearTimeout(later(done, 200)); later(done, 400) })"),
            takes("fed", 70, "await new Response(new ReadableStream({start: (it) => setTimeout(() => it.close(), 70)})).text()"),
            takes("broadcast", 0, "const ear = new BroadcastChannel('c'); new BroadcastChannel('c').postMessage(0); await next(ear, 'message')"),
            takes("stamp", 40, "await sleep(40); await sleep(new Event('x').timeStamp - performance.now())"),
        ],
    );
}

#[test]
fn animations_take_exactly_their_time() {
    let fade = "<style>@keyframes in{from{opacity:0}} p{animation:in .4s both}</style><p>Faded in</p>";
    pass_with(
        virtual_clock(),
        [
            takes(
                "transition",
                3100,
                "box.style.transition = 'width 3s .1s'; box.style.width = '99px'; await next(box, 'transitionend')",
            ),
            takes(
                "scripted",
                6000,
                "await box.animate({opacity: 0}, {duration: 2000, iterations: 3}).finished",
            ),
            takes(
                "reversed",
                600,
                "const a = box.animate({opacity: 0}, 1000); await sleep(300); a.reverse(); await next(a, 'finish')",
            ),
            takes("detached", 500, "await document.createElement('p').animate({opacity: 0}, 500).finished"),
            takes(
                "placed",
                700,
                "const a = box.animate({opacity: 0}, 900); a.startTime = performance.now() - 200; await a.finished",
            ),
            takes(
                "shadow",
                400,
                &format!(
                    "const root = box.attachShadow({{mode: 'closed'}}); root.innerHTML = `{fade}`; await next(root, 'animationend')"
                ),
            ),
            case("declared", format!("<div><template shadowrootmode=open>{fade}</template></div>"))
                .wait(1)
                .sees("Faded in"),
            case("closed", format!("<div><template shadowrootmode=closed>{fade}</template></div>")).wait(1).sees("Faded in"),
            takes("rounds", 3000, "box.innerHTML = '<style>@keyframes k{to{opacity:0}}</style>'; box.style.animation = 'k 1s infinite';
                for (let i = 0; i < 3; i++) await next(box, 'animationiteration')"),
            case("accordion", "<style>::details-content{height:0;overflow:hidden;transition:height .3s} [open]::details-content{height:50px}</style>
                <details><summary>More</summary><button onclick=win()>Pay</button></details>").click("More").click("Pay").wins(),
            case("no-scripts", "<iframe sandbox src=f.html></iframe>").file("f.html", fade).sees("Faded in"),
        ],
    );
}

#[test]
fn frames_tabs_and_workers_share_one_time() {
    let echo = "onmessage = ({data, source}) => setTimeout(() => (source ?? self).postMessage(0, source ? '*' : []), data)";
    let tell =
        "<script>document.write(`<p>At ${new Date().toISOString()} after ${performance.now()}`)</script>";
    let ask = |worker: &str| format!("const w = {worker}; w.postMessage(3000); await next(w, 'message')");
    pass_with(
        virtual_clock(),
        [
            takes("frame", 3000, "box.innerHTML = '<iframe sandbox=allow-scripts src=f.html></iframe>'; await next(box.firstChild, 'load');
                frames[0].postMessage(3000, '*'); await next(window, 'message')")
                .file("f.html", format!("<script>{echo}</script>")),
            takes("worker", 3000, &ask("new Worker('w.js')")).file("w.js", echo),
            takes("module", 3000, &ask("new Worker('w.js', {type: 'module'})")).file("w.js", "import './e.js'").file("e.js", echo),
            takes("blob", 3000, &ask(&format!("new Worker(URL.createObjectURL(new Blob([`{echo}`])))"))),
            takes("nested", 3000, &ask("new Worker('w.js')"))
                .file("w.js", "const w = new Worker('e.js'); onmessage = (e) => w.postMessage(e.data); w.onmessage = () => (postMessage(0), close())")
                .file("e.js", echo),
            takes("shared", 3000, "const {port} = new SharedWorker('w.js'); port.start(); await next(port, 'message')")
                .file("w.js", "onconnect = ({ports}) => setTimeout(() => ports[0].postMessage(0), 3000)"),
            takes("computing", 0, &ask("new Worker('w.js')")).file("w.js", "onmessage = () => { let n = 0; for (let i = 0; i < 3e8; i++) n += i; postMessage(n) }"),
            case("pages", format!("{tell}<a href=index.html>Link</a><a href=index.html target=_blank>Tab</a>
                <button onclick=\"setTimeout(() => window.open('index.html'), 250)\">Pop-up</button>"))
                .sees("^At 2031-03-09T12:00:00.000Z after 0$")
                .wait(60)
                .click("Link")
                .sees("12:01:00.100Z after 0$")
                .click("Tab")
                .sees("12:01:00.200Z after 0$")
                .click("Pop-up")
                .sees("12:01:00.550Z after 0$"),
            case("behind", "<a href=f.html target=_blank>Tab</a><script>setTimeout(() => localStorage.late = new Date().toISOString(), 5000)</script>")
                .file("f.html", "<button onclick=say(localStorage.late)>Look</button>")
                .click("Tab")
                .wait(5)
                .click("Look")
                .sees("12:00:05.000Z"),
        ],
    );
}

#[test]
fn cookies_expire_by_page_time() {
    let page = "<a href=index.html>Again</a><button onclick=\"document.cookie = 'brief=1; max-age=50';
        document.cookie = 'dated=1; expires=' + new Date(Date.now() + 90000).toUTCString();
        document.cookie = 'renewed=1; max-age=50'; document.cookie = 'renewed=1';
        document.cookie = 'odd=1; expires=0'; document.cookie = 'gone=1'; document.cookie = 'gone=; expires=Thu, 01 Jan 1970 00:00:00 GMT'\">Set</button>
        <p id=p></p><script>setInterval(() => p.textContent = `Jar: ${document.cookie}.`, 50)</script>";
    let walk = case("jar", page)
        .click("Set")
        .click("Again")
        .wait(45)
        .sees("Jar: brief=1; dated=1; renewed=1; odd=1.");
    pass_with(
        virtual_clock(),
        [walk.wait(10).sees("Jar: dated=1; renewed=1; odd=1.").wait(40).sees("Jar: renewed=1; odd=1.")],
    );
}

#[test]
fn a_tasks_own_scripts_may_wait_for_the_page() {
    let model = follower(&[]);
    let workspace = virtual_workspace(&model);
    let pause = "await fetch('index.html'); await new Promise((done) => setTimeout(done, 20000));";
    workspace.add_row(json!({
        "id": "a",
        "setup": {"page": format!("window.began = Date.now(); {pause} return `It took ${{Date.now() - began}}.`")},
        "check": {"page": format!("{pause} return Date.now() - began > 40000")},
    }));
    workspace.add_page("a", "index.html", "Nothing");
    workspace.eval(&[]).exits(0);
    let result = workspace.result("a");
    assert_eq!((&result["task_prompt"], &result["reward"]), (&json!("It took 20016."), &json!(1.0)));
}
