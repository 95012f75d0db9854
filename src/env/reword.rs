//! For agents that show a page in words of their own.

use super::Observation;

/// The observation with `content` in place of the page's lines. URL, title, tabs and scroll position stay.
pub fn with_content(page: &Observation, content: &str) -> String {
    let heading = page.text.rsplit_once(&page.content).map_or("", |(heading, _)| heading);
    format!("{}\n{content}", heading.trim_end()).trim().into()
}
