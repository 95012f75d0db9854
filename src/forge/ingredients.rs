//! What each candidate is given to start from. Candidates that are planned at once know nothing of each other, and
//! left alone a model plans the same shop with the same plain form every time.

const SPARKS: [&str; 16] = [
    "a harbour",
    "a music school",
    "a mountain hut",
    "a veterinary practice",
    "a night market",
    "a public library",
    "a film set",
    "a vineyard",
    "a repair workshop",
    "a research station",
    "a sports club",
    "a print shop",
    "a hospital ward",
    "a railway",
    "a housing co-operative",
    "a games studio",
];

/// Each takes a click or two, which is all that a task of level 1 can spare.
const SMALL_WIDGETS: [&str; 5] = [
    "tabs that switch between panels",
    "an accordion whose sections open on a click",
    "a modal dialog with the details of a record",
    "a row of chips, of which one is chosen",
    "a list that grows with a Show more button",
];
const LARGE_WIDGETS: [&str; 6] = [
    "a date picker with a month grid, which opens on a fixed month",
    "a stepper with minus and plus buttons",
    "a combobox that suggests matches as one types",
    "a form in several steps, with Back, Next and a summary",
    "a map of seats or places, each a button",
    "a list in several pages, with Previous and Next",
];
const LAYOUTS: [&str; 7] = [
    "a menu down the left side, and dense, full-width content",
    "a large illustrated banner, with a grid of cards below it",
    "a dark theme, with a toolbar and panels",
    "one narrow column, set like a magazine",
    "a top menu, breadcrumbs and a sidebar on the right",
    "an old-fashioned portal of three columns, with small type and borders",
    "a screen split in two halves, with bold blocks of colour",
];
const ONE_SIGN_IN_AMONG: usize = 3;

pub struct Ingredients {
    pub spark: &'static str,
    pub widget: &'static str,
    pub layout: &'static str,
    pub has_sign_in: bool,
}

impl Ingredients {
    /// No two lists' lengths have a common factor, so successive turns go through every combination.
    pub fn draw(turn: usize, level: u8) -> Self {
        let is_short = level == 1;
        let widgets = [&SMALL_WIDGETS[..], if is_short { &[] } else { &LARGE_WIDGETS }].concat();
        Self {
            spark: SPARKS[turn % SPARKS.len()],
            widget: widgets[turn % widgets.len()],
            layout: LAYOUTS[turn % LAYOUTS.len()],
            has_sign_in: !is_short && turn.is_multiple_of(ONE_SIGN_IN_AMONG),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_combination_comes_up_that_the_level_has_room_for() {
        let combinations = |level| {
            let drawn = (0..4000).map(|turn| Ingredients::draw(turn, level));
            drawn.map(|it| (it.spark, it.widget, it.layout, it.has_sign_in)).collect::<BTreeSet<_>>().len()
        };
        assert_eq!([1, 2].map(combinations), [16 * 5 * 7, 16 * 11 * 7 * 2]);
    }
}
