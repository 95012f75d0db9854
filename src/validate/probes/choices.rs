//! The steps of a replay that type, choose or tick a value, and what else each might have given.

use super::baseline::Baseline;
use super::control::Control;
use super::other_text::other_texts;
use super::shown::names_as_a_thing;
use crate::env::Observation;
use crate::types::{Action, plain_name};
use crate::validate::site::file_of;

/// The next is tried only where the site refuses one, or may rightly treat it alike.
const MOST_OTHERS: usize = 3;

pub struct Choice {
    pub step: usize,
    /// What was typed, or the label of what was picked.
    pub value: String,
    pub is_typed: bool,
    /// A search, filter or sort order, on which the answer need not depend.
    pub is_for_finding: bool,
    /// The field had this value before.
    pub is_default: bool,
    /// It picks the suggestion that has just been typed in full, and so adds nothing.
    pub is_echo: bool,
    /// Other values, each with its action.
    pub others: Vec<(String, Action)>,
}

pub fn choices(baseline: &Baseline<'_>) -> Vec<Choice> {
    baseline.first_actions().filter_map(|(step, action)| choice(baseline, step, action)).collect()
}

fn choice(baseline: &Baseline<'_>, step: usize, action: &Action) -> Option<Choice> {
    let (control, page) = baseline.target(step)?;
    let (index, held) = (control.0.index, control.attribute("value").unwrap_or_default());
    let (value, mut others) = match action {
        Action::InputText { text, .. } => {
            let typing = |text: String| (text.clone(), Action::InputText { index, text });
            (text.clone(), other_texts(text).into_iter().map(typing).collect())
        }
        Action::SelectDropdownOption { text, .. } => {
            let options = control.attribute("options").unwrap_or_default();
            // Leaving the step out tries the option that is selected at first.
            let is_other = |option: &&str| {
                [text, &held].iter().all(|known| plain_name(known) != plain_name(option))
                    && !option.contains('…')
                    && !option.ends_with("(disabled)")
            };
            let selecting =
                |text: &str| (text.into(), Action::SelectDropdownOption { index, text: text.into() });
            (text.clone(), options.rsplit(" | ").filter(is_other).map(selecting).collect())
        }
        _ => {
            let rivals = rivals_of_pick(baseline, step, control, page)?;
            let clicking = |rival: Control<'_>| (rival.0.label.clone(), Action::click(rival.0.index));
            (control.0.label.clone(), rivals.into_iter().map(clicking).collect::<Vec<_>>())
        }
    };
    others.truncate(MOST_OTHERS);
    let is_click = matches!(action, Action::ClickElement { .. });
    let last_typed = match baseline.first_actions().take_while(|(number, _)| *number < step).last() {
        Some((_, Action::InputText { text, .. })) if control.kind() != "checkbox" => {
            Some(text).filter(|it| it.len() > 2)
        }
        _ => None,
    };
    Some(Choice {
        step,
        is_typed: matches!(action, Action::InputText { .. }),
        is_for_finding: (!is_click && control.is_for_finding()) || narrows_a_list(baseline, step, page),
        is_echo: is_click && last_typed.is_some_and(|text| plain_name(&value).contains(&plain_name(text))),
        is_default: if is_click {
            control.is_on() && !others.is_empty()
        } else {
            held.eq_ignore_ascii_case(&value)
        },
        value,
        others,
    })
}

/// `None` if the click picks nothing, as when it sends a form or opens a menu.
fn rivals_of_pick<'a>(
    baseline: &Baseline<'_>,
    step: usize,
    control: Control<'a>,
    page: &'a Observation,
) -> Option<Vec<Control<'a>>> {
    let mut rivals = control.rivals(page);
    let deed = &baseline.step(step).action;
    let target = deed.target()?;
    let landmark = target.after.as_ref().or(target.before.as_ref());
    let label = plain_name(&control.0.label);
    // "Save" and "Save and close" are no choice.
    rivals.retain(|rival| {
        let other = plain_name(&rival.0.label);
        if landmark.is_some() {
            other == label
        } else {
            !rival.is_on() && !other.contains(&label) && !label.contains(&other)
        }
    });
    match &*control.kind() {
        "checkbox" | "switch" | "menuitemcheckbox" if landmark.is_none() => return Some(Vec::new()),
        "checkbox" | "switch" | "radio" | "option" | "menuitemradio" => return Some(rivals),
        "tab" => return None,
        _ => {}
    }
    if control.is_link() && baseline.navigates(step) && is_a_visit(baseline, step, page) {
        return None;
    }
    let name = landmark.unwrap_or(&target.label).to_string();
    let is_named = !deed.is_literal() || names_as_a_thing(&baseline.replay.prompt, &name);
    let after = baseline.replay.page_after(step).filter(|_| !baseline.navigates(step));
    (after.is_some_and(|after| sets_a_value(control, page, after)) || (is_named && !rivals.is_empty()))
        .then_some(rivals)
}

/// Whether a link is followed only to look something up: the solution comes back, or goes on by the site's menu.
fn is_a_visit(baseline: &Baseline<'_>, step: usize, from: &Observation) -> bool {
    let comes_back =
        baseline.replay.observations.iter().any(|(last, later)| *last > step && later.url == from.url);
    let is_in_menu = |next: Control<'_>| {
        next.is_link() && Control::all(from).any(|it| it.attribute("href") == next.attribute("href"))
    };
    comes_back || baseline.targets_after(step).next().is_some_and(|(_, next, _)| is_in_menu(next))
}

/// Whether the step thins out or reorders the list from which the solution picks next, perhaps after an "Apply".
fn narrows_a_list(baseline: &Baseline<'_>, step: usize, before: &Observation) -> bool {
    baseline.targets_after(step).take(2).any(|(number, picked, later)| {
        let target = baseline.step(number).action.target();
        let is_in_a_row = target.is_some_and(|it| it.after.is_some() || it.before.is_some());
        let list = |page| Vec::from_iter(picked.likes(page).map(|it| (&it.0.label, it.attribute("href"))));
        let (long, short) = (list(before), list(later));
        let is_same_page = file_of(&before.url) == file_of(&later.url);
        let has_changed = long != short && short.len() <= long.len() && before.above == later.above;
        (picked.is_link() || is_in_a_row)
            && is_same_page
            && has_changed
            && short.iter().all(|it| long.contains(it))
    })
}

/// As a chip does that lights up, or a day of a date picker.
fn sets_a_value(clicked: Control<'_>, before: &Observation, after: &Observation) -> bool {
    let now =
        |control: Control<'_>| Control::at(after, control.0.index).filter(|now| now.0.tag == control.0.tag);
    let has_new_value = |field: Control<'_>| {
        now(field)
            .and_then(|now| now.attribute("value"))
            .is_some_and(|value| Some(value) != field.attribute("value"))
    };
    (!clicked.is_on() && now(clicked).is_some_and(Control::is_on)) || Control::all(before).any(has_new_value)
}
