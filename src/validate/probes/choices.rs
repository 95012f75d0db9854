//! The steps of a replay that type, choose or tick a value, and what else each might have given.

use super::baseline::Baseline;
use super::control::Control;
use super::other_text::other_texts;
use super::shown::names_as_a_thing;
use crate::env::Observation;
use crate::types::{Action, plain_name};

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
    /// Other values, each with its action.
    pub others: Vec<(String, Action)>,
}

pub fn choices(baseline: &Baseline<'_>) -> Vec<Choice> {
    baseline.first_actions().filter_map(|(step, action)| choice(baseline, step, action)).collect()
}

fn choice(baseline: &Baseline<'_>, step: usize, action: &Action) -> Option<Choice> {
    let page = baseline.replay.page_before(step)?;
    let control = Control::at(page, action.index()?)?;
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
    Some(Choice {
        step,
        is_typed: matches!(action, Action::InputText { .. }),
        is_for_finding: !is_click && control.is_for_finding(),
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
    let comes_back =
        baseline.replay.observations.iter().any(|(last, later)| *last > step && later.url == page.url);
    // Such a link is followed to look something up.
    if control.attribute("href").is_some() && baseline.navigates(step) && comes_back {
        return None;
    }
    let name = landmark.map_or_else(|| control.0.label.clone(), ToString::to_string);
    let is_named = !deed.is_literal() || names_as_a_thing(&baseline.replay.prompt, &name);
    let after = baseline.replay.page_after(step).filter(|_| !baseline.navigates(step));
    (after.is_some_and(|after| sets_a_value(control, page, after)) || (is_named && !rivals.is_empty()))
        .then_some(rivals)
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
