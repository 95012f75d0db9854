//! The scripts that every document and worker gets before its own.

use std::sync::LazyLock;

use serde::Serialize;
use serde_json::{Value, json};

use super::observation::LONGEST_CONTENT;
use crate::config::{BrowserSettings, Clock};

/// The name of our isolated world.
pub const WORLD: &str = "webforge";
/// No such name exists.
pub const DEAD_HOST: &str = "unreachable.invalid";

/// What documents and workers both need first.
const TIME: &str = concat!(
    include_str!("hooks/channel.js"),
    include_str!("hooks/tracking.js"),
    include_str!("hooks/clock.js"),
    include_str!("hooks/schedule.js"),
    include_str!("hooks/work.js"),
    include_str!("hooks/random.js"),
    include_str!("hooks/control.js"),
);

const DOCUMENT: &str = concat!(
    include_str!("hooks/listeners.js"),
    include_str!("hooks/clipboard.js"),
    include_str!("hooks/chooser.js"),
    include_str!("hooks/cookies.js"),
    include_str!("hooks/window.js"),
);

const VIRTUAL_TIME: &str = concat!(
    include_str!("hooks/underway.js"),
    include_str!("hooks/messages.js"),
    include_str!("hooks/advance.js"),
);

const VIRTUAL_SCENE: &str = include_str!("hooks/scene.js");

/// They come last, to wrap the methods as the page will see them.
const CAUSES: &str = concat!(
    include_str!("hooks/timers.js"),
    include_str!("hooks/requests.js"),
    include_str!("hooks/refresh.js"),
);

const PAGE: &str = concat!(
    include_str!("page/dom.js"),
    include_str!("page/identity.js"),
    include_str!("page/geometry.js"),
    include_str!("page/styles.js"),
    include_str!("page/controls.js"),
    include_str!("page/reasons.js"),
    include_str!("page/names.js"),
    include_str!("page/state.js"),
    include_str!("page/text.js"),
    include_str!("page/collect.js"),
    include_str!("page/rows.js"),
    include_str!("page/lines.js"),
    include_str!("page/aim.js"),
    include_str!("page/fields.js"),
    include_str!("page/typing.js"),
    include_str!("page/choices.js"),
    include_str!("page/files.js"),
    include_str!("page/scroll.js"),
    include_str!("page/wheel.js"),
    include_str!("page/pixels.js"),
    include_str!("page/pickers.js"),
    include_str!("page/dropdown.js"),
    include_str!("page/find.js"),
    include_str!("page/validity.js"),
    include_str!("page/watch.js"),
    include_str!("page/progress.js"),
    include_str!("page/passing.js"),
    include_str!("page/markdown.js"),
    include_str!("page/signs.js"),
    include_str!("page/api.js"),
);

/// Every document reads them before it can begin.
static COMPACTED: LazyLock<[String; 6]> =
    LazyLock::new(|| [TIME, DOCUMENT, VIRTUAL_TIME, VIRTUAL_SCENE, CAUSES, PAGE].map(without_comments));

/// Drops the lines that hold only a comment, and all indentation. No string in the scripts depends on either.
fn without_comments(code: &str) -> String {
    let is_comment = |line: &str| {
        let is_closed_early = line.find("*/").is_some_and(|end| end + 2 < line.len());
        ["//", "/**", "* ", "*/"].iter().any(|start| line.starts_with(start)) && !is_closed_early
            || line == "*"
    };
    code.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !is_comment(line))
        .collect::<Vec<_>>()
        .join("\n")
}

/// How far page time may part from the real one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ClockHooks {
    Untouched,
    Shifted,
    Stoppable,
    Virtual,
}

impl ClockHooks {
    pub fn can_stand(self) -> bool {
        matches!(self, Self::Stoppable | Self::Virtual)
    }
}

/// Makes a page's random numbers fall at one end of their range.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RandomPin {
    Low,
    High,
}

pub struct InitScripts {
    settings: Value,
    pub clock: ClockHooks,
    /// The name of `hooks/control.js` in the page's own world.
    pub control: String,
    /// Where a document asks how often its page has been loaded.
    pub load_counter: String,
    /// The name of the function through which a frame reports a copy, and of the event that tells all frames.
    pub clipboard_binding: String,
    /// The name of the one through which it reports when a cookie expires on the virtual clock.
    pub cookie_binding: String,
}

impl InitScripts {
    /// `may_stop` is whether the real clock is ever to be stopped.
    pub fn new(settings: &BrowserSettings, random_pin: Option<RandomPin>, may_stop: bool) -> Self {
        let clock = match settings.clock {
            Clock::Virtual => ClockHooks::Virtual,
            Clock::Real if may_stop => ClockHooks::Stoppable,
            Clock::Real if settings.start_time.is_some() => ClockHooks::Shifted,
            Clock::Real => ClockHooks::Untouched,
        };
        let secret = |prefix: &str| format!("{prefix}{:x}", fastrand::u64(..));
        let [channel, control, clipboard_binding, cookie_binding] =
            ["", "control", "clipboard", "cookie"].map(secret);
        let load_counter = format!("https://{DEAD_HOST}/{channel}");
        let settings = json!({
            "channel": channel,
            "loadCounter": load_counter,
            "clipboardBinding": clipboard_binding,
            "cookieBinding": cookie_binding,
            "timerMs": settings.settle_timer_ms,
            "maxMs": settings.settle_max_ms,
            "longestContent": LONGEST_CONTENT,
            "viewport": settings.viewport,
            "clock": clock,
            "seed": settings.seed.map(|seed| (seed ^ (seed >> 32)) as u32),
            "randomPin": random_pin,
        });
        Self { settings, clock, control, load_counter, clipboard_binding, cookie_binding }
    }

    /// For a document's own world.
    pub fn hooks(&self) -> String {
        let [time, document, virtual_time, scene, causes, _] = &*COMPACTED;
        let parts: &[&str] = match self.clock {
            ClockHooks::Virtual => &[time, document, scene, virtual_time, causes],
            _ => &[time, document, causes],
        };
        self.with_control(parts, &self.settings)
    }

    /// `name` tells the worker from the attempt's others.
    pub fn worker_hooks(&self, name: &str) -> String {
        let [time, _, virtual_time, ..] = &*COMPACTED;
        let parts: &[&str] = if self.clock == ClockHooks::Virtual { &[time, virtual_time] } else { &[time] };
        let mut settings = self.settings.clone();
        settings["worker"] = name.into();
        self.with_control(parts, &settings)
    }

    /// For the isolated world.
    pub fn page(&self) -> String {
        let [.., page] = &*COMPACTED;
        enclose(page, &self.settings)
    }

    /// A constant of the top level is no property of the window.
    fn with_control(&self, parts: &[&str], settings: &Value) -> String {
        let code = parts.join("\n") + "\nreturn CONTROL;";
        format!("const {} = {};", self.control, enclose(&code, settings))
    }
}

fn enclose(code: &str, settings: &Value) -> String {
    format!("((SETTINGS) => {{ \"use strict\";\n{code}}})({settings})")
}
