//! Dates in prompts. Nobody can book a flight for last year, so such a task fails whatever the agent does.

use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::Date;
use regex::{Captures, Regex};

use crate::config::Config;
use crate::types::{Task, pattern};

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

pub(super) const MONTH: &str = r"(?<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?";
pub(super) const DAY: &str = r"(?<day>\d{1,2})(?:st|nd|rd|th)?";
pub(super) const RANGE_END: &str = r"(?:\s*(?:-|(?u:–)|to|and)\s*\d{1,2}(?:st|nd|rd|th)?)?";

/// Each names a day with its year; without a year, a date may be the next one to come.
pub(super) static FORMS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    let (month, day, range_end, year) = (MONTH, DAY, RANGE_END, r"(?<year>(?:19|20)\d\d)");
    [
        format!(r"{month}\s+{day}{range_end}(?:,\s*|\s+){year}"),
        format!(r"{day}\s+(?:of\s+)?{month},?\s+{year}"),
        format!(r"{year}[-/](?<month>\d{{1,2}})[-/]{day}"),
        format!(r"{day}[-/.](?<day_or_month>\d{{1,2}})[-/.]{year}"),
    ]
    .map(|form| pattern(&format!(r"(?i-u)\b{form}\b")))
});

/// Logs one warning for all tasks that name a day before the one that their pages will see.
pub fn warn_of_passed_dates(tasks: &[Task], config: &Config) {
    const MAX_NAMED: usize = 3;
    let now = Timestamp::now();
    // A check goes by the site's own data, whose dates do not pass.
    let passed = tasks.iter().filter(|task| task.code.check.is_none()).filter_map(|task| {
        // A live site's server keeps its own clock.
        let clock = config.start_time_for(task).filter(|_| task.live_url().is_none()).unwrap_or(now);
        let date = passed_date(&task.prompt, config.browser.day_of(clock))?;
        Some(format!("{:?} ({date})", task.id.as_str()))
    });
    let mut named: Vec<_> = passed.collect();
    let who = match named.len() {
        0 => return,
        1 => "1 task names".into(),
        count => format!("{count} tasks name"),
    };
    if named.len() > MAX_NAMED {
        named.splice(MAX_NAMED.., ["…".into()]);
    }
    tracing::warn!(
        "{who} a date that has passed: {}. Where that is a date to book, no agent can succeed: \
         update the prompt or, for a served site, set browser.start_time",
        named.join(", ")
    );
}

/// A spreadsheet rewrites dates in its own way, and the task would then run on the real clock unnoticed.
pub fn warn_of_unread_start_times(tasks: &[Task], config: &Config) {
    let unread = tasks.iter().filter(|task| config.start_time_for(task).is_none());
    let mut given = unread.filter_map(|task| Some((&task.id, task.field("start_time")?)));
    if let Some((id, text)) = given.find(|(_, text)| !text.trim().is_empty()) {
        tracing::warn!(
            "`start_time` sets no clock, and is kept as metadata, first in task {:?}: {text:?}. To set one, the \
             key must be spelt so, and its value as in 2025-03-01 or 2025-03-01T09:30:00Z",
            id.as_str()
        );
    }
}

/// A date before `today`, as the prompt spells it.
fn passed_date(prompt: &str, today: Date) -> Option<&str> {
    let mut found = FORMS.iter().flat_map(|form| form.captures_iter(prompt));
    // 03/04/2026 has passed only once both March and April have.
    found
        .find(|date| readings(date).into_iter().max().is_some_and(|date| date < today))
        .map(|date| date.get_match().as_str())
}

/// The days that a match of [`FORMS`] may mean.
pub(super) fn readings(found: &Captures) -> Vec<Date> {
    found["year"].parse().map(|year| readings_in(year, found)).unwrap_or_default()
}

pub(super) fn readings_in(year: i16, found: &Captures) -> Vec<Date> {
    let number = |name| found.name(name)?.as_str().parse::<i8>().ok();
    let name = found.name("month").map(|name| name.as_str().to_lowercase()).unwrap_or_default();
    let by_name = (1..).zip(MONTHS).find_map(|(month, start)| name.starts_with(start).then_some(month));
    let (day, other) = (number("day"), number("day_or_month"));
    let meant = [(by_name.or(number("month")), day), (other, day), (day, other)];
    meant.into_iter().filter_map(|(month, day)| Date::new(year, month?, day?).ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TODAY: Date = jiff::civil::date(2026, 3, 20);

    #[test]
    fn finds_a_passed_date_however_it_is_written() {
        for date in [
            "March 19, 2026",
            "Jan. 5th 2024",
            "March 3-5, 2024",
            "March 3–5, 2024",
            "8 March 2024",
            "21st of february, 2024",
            "2025-03-12",
            "20/12/2023",
            "12/20/2023",
        ] {
            assert_eq!(passed_date(&format!("Book a room for {date}."), TODAY), Some(date));
        }
    }

    #[test]
    fn leaves_what_is_no_date_or_may_still_come() {
        for text in
            ["March 20, 2026", "March 3", "a 2022 Tesla", "03/04/2026", "February 30, 2024", "market 5 2024"]
        {
            assert_eq!(passed_date(text, TODAY), None, "{text}");
        }
    }
}
