//! The scripts that every document gets before its own.

use std::sync::LazyLock;

use serde_json::json;

use super::observation::LONGEST_CONTENT;
use crate::config::BrowserSettings;

/// The name of our isolated world.
pub const WORLD: &str = "webforge";
/// No such name exists.
pub const DEAD_HOST: &str = "unreachable.invalid";

const HOOKS: &str = concat!(
    include_str!("hooks/channel.js"),
    include_str!("hooks/listeners.js"),
    include_str!("hooks/clipboard.js"),
    include_str!("hooks/chooser.js"),
    include_str!("hooks/work.js"),
    include_str!("hooks/timers.js"),
    include_str!("hooks/requests.js"),
    include_str!("hooks/repeatable.js"),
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
    include_str!("page/find.js"),
    include_str!("page/watch.js"),
    include_str!("page/progress.js"),
    include_str!("page/passing.js"),
    include_str!("page/markdown.js"),
    include_str!("page/signs.js"),
    include_str!("page/api.js"),
);

/// Every document is sent both, and reads them before it can begin.
static COMPACTED: LazyLock<[String; 2]> = LazyLock::new(|| [HOOKS, PAGE].map(without_comments));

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

pub struct InitScripts {
    /// For the page's own world.
    pub hooks: String,
    /// For the isolated world.
    pub page: String,
    /// Where a document asks how often its page has been loaded.
    pub load_counter: String,
    /// The name of the function through which a frame reports a copy, and of the event that tells all frames.
    pub clipboard_binding: String,
}

impl InitScripts {
    /// The page's clock starts now, and runs on across its documents.
    pub fn new(settings: &BrowserSettings) -> Self {
        let now = jiff::Timestamp::now().as_millisecond();
        let channel = format!("{:x}", fastrand::u64(..));
        let load_counter = format!("https://{DEAD_HOST}/{channel}");
        let clipboard_binding = format!("clipboard{:x}", fastrand::u64(..));
        let settings = json!({
            "channel": channel,
            "loadCounter": load_counter,
            "clipboardBinding": clipboard_binding,
            "timerMs": settings.settle_timer_ms,
            "maxMs": settings.settle_max_ms,
            "longestContent": LONGEST_CONTENT,
            "clockOffsetMs": settings.start_time.map(|start| start.as_millisecond() - now),
            "seed": settings.seed.map(|seed| (seed ^ (seed >> 32)) as u32),
        });
        let enclose = |code| format!("((SETTINGS) => {{ \"use strict\";\n{code}}})({settings})");
        let [hooks, page] = COMPACTED.each_ref().map(enclose);
        Self { hooks, page, load_counter, clipboard_binding }
    }
}
