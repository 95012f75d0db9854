//! Logs on standard error: with no secret at any level, and around any progress bar.

use std::fmt;
use std::fs::File;
use std::io::{self, Write};
use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::registry::LookupSpan;

use crate::config::redact;
use crate::jobs::ProgressDisplay;
use crate::types::{MASK, pattern};

static COPY: OnceLock<File> = OnceLock::new();

pub fn init(verbose: u8) {
    let default = match verbose {
        0 => "warn",
        1 => "warn,webforge=info",
        2 => "warn,webforge=debug",
        _ => "info,webforge=trace",
    };
    // Added to the default, so that a RUST_LOG meant for another program hides no warning.
    let wanted = std::env::var(EnvFilter::DEFAULT_ENV).unwrap_or_default();
    let directives = if wanted.trim().is_empty() { default.into() } else { format!("{default},{wanted}") };
    let filter = EnvFilter::builder().parse_lossy(directives);
    let is_detailed = filter.max_level_hint().is_none_or(|level| level > Level::WARN);
    let logger =
        tracing_subscriber::fmt().with_env_filter(filter).with_ansi(false).with_writer(Entry::default);
    if is_detailed { logger.init() } else { logger.event_format(Brief).init() }
}

/// From now on the log also goes to this file.
pub fn copy_to(file: File) {
    let _ = COPY.set(file);
}

/// Adds a line to the log, whatever its level.
pub fn say(text: &str) {
    drop(Entry(format!("{text}\n").into_bytes()));
}

/// Text as it may be shown: no secret, and no control character that a terminal would obey.
pub fn presentable(text: &str) -> String {
    // An address that is refused has taught us no password, and is quoted.
    static LOGIN: LazyLock<Regex> = LazyLock::new(|| pattern(r"(://[^/\s:@]*:)[^/\s]+@"));
    inert(&LOGIN.replace_all(&redact(text), format!("${{1}}{MASK}@")))
}

pub fn inert(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), " ")
}

/// One entry of the log. It is gathered whole, so that no secret is split between two writes.
#[derive(Default)]
struct Entry(Vec<u8>);

impl Write for Entry {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        let text = presentable(&String::from_utf8_lossy(&self.0));
        ProgressDisplay::write_around(text.as_bytes());
        if let Some(mut file) = COPY.get() {
            let _ = file.write_all(text.as_bytes());
        }
    }
}

/// `warning: …`, with no time or module.
struct Brief;

impl<S, N> FormatEvent<S, N> for Brief
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut out: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        out.write_str(if *event.metadata().level() == Level::ERROR { "error: " } else { "warning: " })?;
        context.format_fields(out.by_ref(), event)?;
        writeln!(out)
    }
}
