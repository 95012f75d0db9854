//! An attempt's timeline as an image file.

use minijinja::Environment;
use minijinja::value::Serde;

use super::timeline::Timeline;
use crate::store::Attempt;

pub const GANTT_FILE: &str = "gantt.svg";

pub fn gantt_svg(attempt: &Attempt) -> anyhow::Result<String> {
    let timeline = Timeline::of(&attempt.trace()?);
    // The name's ending is what makes the template escape its values.
    let svg =
        Environment::new().render_named_str("gantt.xml", include_str!("gantt.svg.jinja"), Serde(timeline))?;
    // XML has no way to write these, escaped or not.
    Ok(svg.replace(|c: char| (c.is_control() && c != '\n') || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
        + "\n")
}
