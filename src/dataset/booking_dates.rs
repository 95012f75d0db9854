//! Moves the days of WebVoyager's booking tasks into the future, as its users are told to do by hand.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::Date;
use regex::{Captures, Regex};

use super::dates::{DAY, FORMS, MONTH, RANGE_END, readings, readings_in};
use crate::config::BrowserSettings;
use crate::types::{Benchmark, Task, TaskId, counted, pattern, plain_name};

/// As in the first half of "February 28 to March 2, 2024".
static YEARLESS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [format!(r"{MONTH}\s+{DAY}"), format!(r"{DAY}{RANGE_END}\s+(?:of\s+)?{MONTH}")]
        .map(|form| pattern(&format!(r"(?i-u)\b{form}\b")))
});
/// Each spelling of the leap day, with the day that follows the 28th in other years.
static LEAP_DAYS: LazyLock<[(Regex, &str); 6]> = LazyLock::new(|| {
    [
        (r"(feb(?:ruary|\.)?\s+\d{1,2}(?:st|nd|rd|th)?)\s*(?:-|–|to)\s*29(?:th)?", "$1 to March 1"),
        (r"feb(?:ruary|\.)?\s+29(?:th)?", "March 1"),
        (r"29(?:th)?\s+(?:of\s+)?feb(?:ruary)?", "1 March"),
        (r"29([-/.])0?2([-/.]\d{4})", "01${1}03$2"),
        (r"0?2([-/.])29([-/.]\d{4})", "03${1}01$2"),
        (r"(\d{4}[-/])0?2([-/])29", "${1}03${2}01"),
    ]
    .map(|(form, next)| (pattern(&format!(r"(?i)\b{form}\b")), next))
});

/// A task among the `recorded` ones keeps the prompt that it has there, so that a run stays one measurement. Those
/// are read only if there is a booking task.
pub fn move_booking_dates(
    tasks: &mut [Task],
    recorded: impl FnOnce() -> HashMap<TaskId, Task>,
    browser: &BrowserSettings,
) {
    let recorded = LazyCell::new(recorded);
    let (today, mut count) = (browser.day_of(Timestamp::now()), 0);
    for task in tasks.iter_mut().filter(|task| is_for_booking(task)) {
        let earlier =
            recorded.get(&task.id).filter(|it| [&it.prompt, it.original_prompt()].contains(&&*task.prompt));
        let prompt = earlier.map(|it| it.prompt.clone()).or_else(|| moved(&task.prompt, today));
        if let Some(prompt) = prompt.filter(|prompt| *prompt != task.prompt) {
            let original = std::mem::replace(&mut task.prompt, prompt);
            task.metadata.insert(Task::ORIGINAL_PROMPT.into(), original.into());
            count += 1;
        }
    }
    if count > 0 {
        let tasks = counted(count, "booking task");
        tracing::warn!(
            "the days of {tasks} have passed, and are moved on by whole years. The run records both prompts"
        );
    }
}

/// Elsewhere a date is one to ask about, as of a game or a paper.
fn is_for_booking(task: &Task) -> bool {
    let site = task.field("web_name").map(|name| plain_name(&name)).unwrap_or_default();
    let is_named = ["booking", "googleflights"].contains(&site.as_str());
    let place =
        task.live_url().map(|url| format!("{}{}", url.authority().trim_start_matches("www."), url.path()));
    let is_there = place
        .is_some_and(|place| ["booking.com/", "google.com/travel"].iter().any(|it| place.starts_with(it)));
    task.benchmark == Benchmark::Webvoyager && (is_named || is_there)
}

/// With all its years raised alike, by as few as put its first day after `today`. `None` if no day has passed.
fn moved(prompt: &str, today: Date) -> Option<String> {
    let by_place_of_year = |found: Captures<'_>| Some((found.name("year")?.start(), readings(&found)));
    let dated = FORMS.iter().flat_map(|form| form.captures_iter(prompt)).filter_map(by_place_of_year);
    let dated: BTreeMap<usize, Vec<Date>> = dated.filter(|(_, readings)| !readings.is_empty()).collect();
    let (&first_year_at, first_dated) = dated.first_key_value()?;
    let next = *first_dated.iter().min()?;
    // A day without a year is the last of its name before the one that has a year.
    let leading =
        YEARLESS.iter().flat_map(|form| form.captures_iter(&prompt[..first_year_at])).filter_map(|found| {
            [0, 1]
                .into_iter()
                .flat_map(|back| readings_in(next.year() - back, &found))
                .find(|day| *day <= next)
        });
    let days: Vec<Vec<Date>> = leading.map(|day| vec![day]).chain(dated.values().cloned()).collect();
    days.iter().find(|readings| readings.iter().all(|day| *day < today))?;

    let (first, last) = (days.iter().flatten().min()?, days.iter().flatten().max()?);
    // No trip is that long, so one of the days is no day to book.
    if last.year() - first.year() > 1 {
        return None;
    }
    let is_still_to_come = (first.month(), first.day()) > (today.month(), today.day());
    let years = today.year() - first.year() + i16::from(!is_still_to_come);
    let (mut text, mut last_year) = (prompt.to_owned(), 0);
    for (&at, readings) in &dated {
        last_year = readings[0].year() + years;
        text.replace_range(at..at + 4, &last_year.to_string());
    }
    let spellings = LEAP_DAYS.iter().filter(|_| Date::new(last_year, 2, 29).is_err());
    Some(spellings.fold(text, |text, (leap_day, next)| leap_day.replace_all(&text, *next).into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TODAY: Date = jiff::civil::date(2026, 3, 1);

    #[test]
    fn all_years_move_alike_until_the_first_day_is_to_come() {
        for (was, is) in [
            ("on March 14, 2024.", "on March 14, 2026."),
            ("on 1 March 2024", "on 1 March 2027"),
            ("February 28 to March 2, 2024", "February 28 to March 2, 2027"),
            ("March 2-5, 2024, under $2024", "March 2-5, 2026, under $2024"),
            ("1-5 March 2024", "1-5 March 2027"),
            ("December 25, 2023, back January 5, 2024", "December 25, 2026, back January 5, 2027"),
            ("Dec 28 to Jan 3, 2024", "Dec 28 to Jan 3, 2027"),
            ("20/12/2023 - 21/12/2023", "20/12/2026 - 21/12/2026"),
            ("02/04/2024", "02/04/2027"),
            ("February 22 to February 29, 2024", "February 22 to March 1, 2027"),
            ("Feb 27-29, 2024", "Feb 27 to March 1, 2027"),
            ("2024-02-29", "2027-03-01"),
        ] {
            assert_eq!(moved(was, TODAY).as_deref(), Some(is));
        }
        assert_eq!(moved("February 29, 2024", jiff::civil::date(2027, 6, 1)).unwrap(), "February 29, 2028");
    }

    #[test]
    fn a_day_that_may_still_come_stays() {
        for prompt in [
            "from Jan 22 to 25",
            "on March 1, 2026",
            "on 02/04/2026",
            "opened in 2019",
            "reviewed since May 1, 2020, free on March 3, 2027",
        ] {
            assert_eq!(moved(prompt, TODAY), None, "{prompt}");
        }
    }
}
