//! Waiting for what an action set off, and for nothing else.

use serde_json::json;

use super::script::{Case, case, pass, pass_with};

/// A button whose click leads to a win in its own time.
fn delayed(name: &'static str, script: &str) -> Case {
    let page = format!(
        "<button>Go</button><div style='width:9px;height:9px;background:red'></div><script>
        const box = $('div'), sleep = (ms) => new Promise((done) => setTimeout(done, ms));
        $('button').onclick = async () => {{ {script} }}</script>"
    );
    case(name, page).file("data.json", "{}").click("Go").wins()
}

#[test]
fn what_an_action_set_off_is_awaited() {
    pass([
        delayed(
            "awaits",
            "for (let i = 0; i < 3; i++) { await sleep(200); await (await fetch('data.json')).json() } win()",
        ),
        delayed(
            "xhr",
            "const r = new XMLHttpRequest; r.open('GET', 'data.json'); r.onload = () => setTimeout(win, 300); r.send()",
        ),
        delayed(
            "progress",
            "let n = 0; const t = setInterval(() => { if (++n == 8) { clearInterval(t); win() } }, 80)",
        ),
        delayed(
            "retries",
            "let n = 0; (function ask() { fetch('data.json').then(() => ++n < 4 ? setTimeout(ask, 150) : win()) })()",
        ),
        delayed(
            "frames",
            "const end = performance.now() + 500; (function step() { performance.now() < end ? requestAnimationFrame(step) : win() })()",
        ),
        delayed(
            "transition",
            "box.style.transition = 'width .4s .1s'; box.ontransitionend = () => setTimeout(win, 200); box.style.width = '99px'",
        ),
        delayed("animation", "await box.animate({opacity: 0}, 400).finished; win()"),
        delayed("long-animation", "await box.animate({opacity: 0}, 2600).finished; win()"),
        delayed("import", "await import('./late.js')").file("late.js", "setTimeout(win, 200)"),
        delayed("worker", "const w = new Worker('w.js'); w.onmessage = win; w.postMessage(0)")
            .file("w.js", "onmessage = () => setTimeout(() => postMessage(0), 200)"),
        delayed("redirects", "await sleep(200); location = 'a.html'")
            .file("a.html", "<meta http-equiv=refresh content='1;b.html'>")
            .file("b.html", "<script>onload = () => setTimeout(win, 200)</script>"),
        delayed("chain-on-load", "location = 'a.html'").file(
            "a.html",
            "<script>(function step(n) { n ? setTimeout(() => step(n - 1), 520) : win() })(2)</script>",
        ),
        delayed(
            "scheduler",
            "const c = new MessageChannel; c.port1.onmessage = () => setTimeout(win, 200); setTimeout(() => c.port2.postMessage(0), 200)",
        ),
        delayed("clipboard", "await navigator.clipboard.writeText('x'); win()"),
        delayed("observer-on-load", "location = 'a.html'").file(
            "a.html",
            "<p>x</p><script>new IntersectionObserver(() => setTimeout(win, 200)).observe($('p'))</script>",
        ),
        delayed("form", "box.innerHTML = '<form action=a.html></form>'; $('form').submit()")
            .file("a.html", "<script>win()</script>"),
        delayed("frame", "box.innerHTML = '<iframe src=a.html></iframe>'")
            .file("a.html", "<script>setTimeout(parent.win, 300)</script>"),
    ]);
}

#[test]
fn what_was_running_anyway_is_not_awaited() {
    // Were any of it awaited, the run would outlast the test's patience.
    let settings = json!({"browser": {"settle_max_ms": 3_600_000, "settle_timer_ms": 500}});
    let busy = "<p id=c></p><button onclick='setTimeout(say, 3e6); setTimeout(win, 200)'>Go</button>
        <style>@keyframes s{to{rotate:1turn}} p{animation:s 1s infinite;position:fixed;inset:300px auto auto 300px}</style><script>
        setInterval(() => c.textContent = 'At ' + Date.now(), 30);
        (function draw() { requestAnimationFrame(draw) })();
        (function poll() { fetch('index.html').then((r) => r.text()).then(() => setTimeout(poll, 50)) })();
        const scheduler = new MessageChannel; scheduler.port2.postMessage(0);
        scheduler.port1.onmessage = () => setTimeout(() => scheduler.port2.postMessage(0), 60);
        (async () => { for (;;) await new Promise((done) => setTimeout(done, 40)) })()</script>";
    pass_with(settings, [case("busy", busy).click("Go").wins().not_told("appeared")]);
}

#[test]
fn a_loop_is_followed_while_it_shows_progress() {
    let every = |period: u32, each: &str| {
        format!(
            "let n = 0; const t = setInterval(() => {{ {each}; if (++n * {period} >= 2000) {{ clearInterval(t); win() }} }}, {period})"
        )
    };
    pass([
        delayed("percent", &every(200, "box.textContent = n + '%'")),
        delayed("bar", &every(200, "box.style.width = n + '%'")),
        delayed("in-words", &format!("box.textContent = 'Checking stock…'; {}", every(1000, ""))),
        delayed("spinner", &format!("box.animate({{rotate: '1turn'}}, {{duration: 900, iterations: Infinity}}); {}", every(1000, ""))),
        delayed("stages", "for (const stage of ['Packed', 'Weighed', 'Stamped', 'Sent']) { box.textContent = stage; await sleep(800) } win()"),
        delayed("scaled-bar", &every(200, "box.style.cssText = `transform:scaleX(${n / 10})`")),
        delayed(
            "mock-calls",
            "const api = (ms) => new Promise((done) => setTimeout(() => done(ms), ms));
            await api(200); await api(200); await api(200); await api(1000); win()",
        ),
        delayed("steps", "await sleep(800); await sleep(800); await sleep(800); win()"),
        case(
            "one-loop-for-all",
            "<button onclick='goal = 20'>Go</button><p>Sliding</p><script>let at = 0, goal = 0;
            setInterval(() => { if (at < goal) { $('p').style.marginLeft = ++at + 'px'; at == goal && win() } }, 10)</script>",
        )
        .click("Go")
        .wins(),
    ]);
}

#[test]
fn carets_polls_countdowns_and_ornaments_are_not_awaited() {
    // Were any of them awaited, the run would outlast the test's patience.
    let settings = json!({"browser": {"settle_max_ms": 3_600_000, "settle_timer_ms": 1_000_000}});
    let with = |name, script: &str| delayed(name, &format!("{script}; win()"));
    let fade = "document.head.innerHTML += '<style>@keyframes f{to{opacity:0}} @keyframes c{to{background:tan}}</style>'";
    pass_with(
        settings,
        [
            with("caret", "setInterval(() => box.style.visibility = box.style.visibility ? '' : 'hidden', 300)"),
            with("poll", "(function ask() { fetch('data.json').then(() => box.id || setTimeout(ask, 100)) })()"),
            with("sleeping-poll", "(async () => { for (;;) await sleep(100) })()"),
            with("countdown", "let n = 9999; setInterval(() => { if (n) box.textContent = `Resend in ${n--}` }, 1000)"),
            with("stopwatch", "setInterval(() => { if (box) box.textContent = new Date().toISOString().slice(11, 23) }, 50)"),
            with("ornament", &format!("{fade}; box.style.animation = 'f 900s'")),
            with("highlight", &format!("{fade}; $('button').style.animation = 'c 900s'")),
            with(
                "ripple",
                &format!(
                    "{fade}; $('button').append(box); box.style.cssText += 'pointer-events:none;animation:f 900s';
                    box.onanimationend = () => box.remove(); setTimeout(box.onanimationend, 9e5)"
                ),
            ),
            case("tooltip", "<button onmouseenter='setTimeout(say, 9e5)' onclick=win()>Go</button>").click("Go").wins(),
        ],
    );
    pass([case("asked-for", "<button onmouseenter='setTimeout(win, 900)'>Go</button>").hover("Go").wins()]);
}

#[test]
fn a_key_cannot_overtake_the_start_of_its_action() {
    // While the page is held up, Chromium queues both, and would hand over the key first.
    let page = "<p></p><script>let n = 0; onkeydown = () => setTimeout(() => $('p').textContent = 'Key ' + ++n, 200);
        setInterval(() => { for (const end = Date.now() + 30; Date.now() < end; ); }, 40)</script>";
    pass([(1..=6).fold(case("keys", page), |case, n| case.keys("Enter").sees(&format!("Key {n}")))]);
}

#[test]
fn the_wait_is_capped() {
    let settings = json!({"browser": {"settle_max_ms": 500, "settle_timer_ms": 3_600_000}});
    pass_with(
        settings,
        [case("slow", "<button onclick='setTimeout(win, 3e6)'>Go</button>").click("Go").sees("Go")],
    );
}

#[test]
fn text_that_came_and_went_is_reported() {
    let toast = "const t = Object.assign(document.createElement('p'), {innerHTML: 'Card <b>declined</b>'}); document.body.append(t);";
    pass([
        case(
            "removed",
            format!("<button onclick=\"{toast} setTimeout(() => t.remove(), 1500)\">Pay</button>"),
        )
        .click("Pay")
        .told("went away.*\"Card declined\"")
        .sees_no("declined"),
        case(
            "left-behind",
            format!("<button onclick=\"{toast} setTimeout(() => location = 'b.html', 1500)\">Pay</button>"),
        )
        .file("b.html", "Home")
        .click("Pay")
        .told("Card declined"),
        case(
            "faded",
            "<style>p{opacity:0} .on{animation:f 1.8s} @keyframes f{5%,95%{opacity:1}}</style>
            <button onclick=\"$('p').className = 'on'\">Copy</button><p>Copied to clipboard</p>",
        )
        .click("Copy")
        .told("Copied to clipboard"),
        case("animated", "<button onclick='p.animate({opacity: [0, 1, 1, 1, 0]}, 1800)'>Copy</button><p id=p style=opacity:0>Copied</p>")
            .click("Copy")
            .told("went away.*Copied"),
        case("again", "<button onclick='p.hidden = false; setTimeout(() => p.hidden = true, 1500)'>Pay</button><p id=p>Try later</p>")
            .click("Pay")
            .click("Pay")
            .told("Try later"),
        case("countdown", "<button onclick=\"p.textContent = '8 s left'; setTimeout(() => p.textContent = '-', 400)\">Go</button><p id=p>9 s left</p>")
            .click("Go")
            .not_told("appeared"),
        case(
            "counter",
            "<button onclick=\"p.innerHTML = `<b>${['One item', 'Two things', '3 rows', '4 rows'][n++]}</b>`\">Add</button><p id=p></p><script>let n = 0</script>",
        )
        .click("Add")
        .click("Add")
        .in_the_same_turn()
        .click("Add")
        .in_the_same_turn()
        .not_told("appeared"),
        case("browser-bubble", "<form><input required title=Mail><button>Send</button></form>")
            .click("Send")
            .told("not sent.*Mail.*fill out")
            .fill("Mail", "a")
            .not_told("not sent"),
        case("old-labels", "<form><label>Name <input></label></form><button onclick=\"$('form').className = 'busy'; setTimeout(() => location = 'b.html', 300)\">Send</button>")
            .file("b.html", "Sent")
            .click("Send")
            .not_told("appeared"),
        case("stays", format!("<button onclick=\"{toast}\">Pay</button>"))
            .click("Pay")
            .not_told("declined")
            .sees("Card declined"),
        case("on-load", format!("<script>{toast} setTimeout(() => t.remove(), 1500)</script>"))
            .sees("Note: .*Card declined"),
    ]);
}

#[test]
fn the_page_hears_of_an_animations_end_before_it_counts_as_quiet() {
    // Each frame takes so long that an animation's time runs out after one, and its event comes with the next.
    let page = |duration| {
        format!(
            "<button>Go</button><p></p><div style='width:9px;height:9px;transition:width {duration}'></div><script>
            let n = 0; $('button').onclick = () => $('div').style.width = 50 * ++n + 'px';
            $('div').ontransitionend = () => setTimeout(() => $('p').textContent = 'End ' + n, 200);
            new ResizeObserver(() => {{ for (const end = Date.now() + 60; Date.now() < end; ); }}).observe($('div'))
            </script>"
        )
    };
    let clicks = |case: Case| (1..=6).fold(case, |case, n| case.click("Go").sees(&format!("End {n}")));
    pass([
        clicks(case("long", page(".3s"))),
        clicks(case("short", page(".1s"))),
        clicks(case("framed", "<iframe src=a.html></iframe>").file("a.html", page(".3s"))),
    ]);
}
