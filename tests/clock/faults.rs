//! On the real clock, a provider's fault does not age the page.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::*;

/// Each way of keeping time tells how long the hold has lasted. That is longer than settling waits for.
const HOLD: &str = "<button onclick=hold()>Hold</button><button onclick=pay()>Pay</button><p id=p></p><script>
    const worker = new Worker(URL.createObjectURL(new Blob(['onmessage = () => setTimeout(postMessage, 6000, 0)'])));
    let date, time, fading, lapsed = '';
    worker.onmessage = () => lapsed += ' worker';
    function hold() {
      [date, time, fading] = [Date.now(), performance.now(), p.animate({opacity: [1, 1]}, 6000)];
      sessionStorage.since = date;
      document.cookie = 'held=1; max-age=6';
      setTimeout(() => lapsed += ' timer', 6000);
      worker.postMessage(0);
    }
    function pay() {
      const others = {date: Date.now() - date, time: performance.now() - time, animation: fading.currentTime};
      for (const name in others) if (others[name] >= 6000) lapsed += ' ' + name;
      if (!document.cookie) lapsed += ' cookie';
      p.innerHTML = `Lapsed:${lapsed}. <a href=next.html>Next</a>`;
      setTimeout(requestAnimationFrame, 50, (stamp) => stamp > performance.now() - 3000 && p.append(' Running again.'));
    }</script>";

/// `trouble` answers the first try of the turn after the hold, and the second takes `thinking`.
fn hold_and_pay(steps: &'static [&'static str], trouble: fn() -> Reply, thinking: Duration) -> Vec<String> {
    let tries = AtomicUsize::new(0);
    let model = FakeModel::start(move |request| {
        if request.turn() == 1 {
            if tries.fetch_add(1, Ordering::Relaxed) == 0 {
                return trouble();
            }
            std::thread::sleep(thinking);
        }
        follow(steps, request.turn(), request)
    });
    let workspace = Workspace::with_model(&model);
    workspace.configure(json!({"browser": {"settle_timer_ms": 100}}));
    workspace.add_task("a", "done", HOLD);
    let next = "<script>document.write(Date.now() - sessionStorage.since < 7000 ? 'Young' : 'Old')</script>";
    workspace.add_page("a", "next.html", next);
    workspace.eval(&[]).exits(0);
    model.requests().iter().map(Request::page).collect()
}

fn rate_limit() -> Reply {
    Reply::error(429, "rate_limit_exceeded", "Slow down.").header("retry-after", "7")
}

#[test]
fn a_hold_outlasts_a_rate_limit() {
    let pages = hold_and_pay(&["Hold", "Pay", "Next"], rate_limit, Duration::ZERO);
    assert!(pages[3].contains("Lapsed:.") && pages[3].contains("Running again."), "{}", pages[3]);
    assert!(pages[4].contains("Young"), "{}", pages[4]);
}

#[test]
fn the_models_own_time_still_counts_after_a_fault() {
    let outage = || Reply::error(500, "server_error", "Down.");
    let pages = hold_and_pay(&["Hold", "Pay"], outage, Duration::from_secs(9));
    for way in ["timer", "worker", "date", "time", "animation", "cookie"] {
        assert!(pages[3].contains(&format!(" {way}")), "{}", pages[3]);
    }
}
