//! A task that is rated visual must need its picture, and one that is not must do without.

use std::collections::HashSet;

use super::baseline::Baseline;
use super::shown::words;
use crate::env::PageChart;
use crate::types::Dimension;
use crate::validate::finding::{Check, Findings, step_name};

pub fn check(baseline: &Baseline<'_>, findings: &mut Findings) {
    let Some(rating) = Dimension::VisualComplexity.of(baseline.site.task) else { return };
    let steps = baseline.needed.iter().map(|(step, _)| *step);
    let pictured: Vec<_> = steps.filter(|step| baseline.step(*step).action.sees_picture()).collect();
    let is_in_text = |step: usize| {
        let mut charts = baseline.replay.charts.iter().filter(|(number, _)| *number == step);
        charts.any(|(_, chart)| baseline.replay.texts().any(|(_, page)| spells_out(page, chart)))
    };
    let message = match (rating, pictured.iter().find(|step| !is_in_text(**step)), pictured.first()) {
        (1, Some(step), _) => format!("it is 1, but {} needs a picture", step_name(*step)),
        (2.., None, None) => format!(
            "it is {rating}, but the solution gets by with the pages' text. Put a fact that the answer needs into a \
             chart alone, and get it with read_chart"
        ),
        (2.., None, Some(step)) => {
            format!(
                "it is {rating}, but the values of the chart in {} also stand in a page's text",
                step_name(*step)
            )
        }
        _ => return,
    };
    findings.warning(Check::Picture, Dimension::VisualComplexity.key(), message);
}

fn spells_out(page: &str, chart: &PageChart) -> bool {
    let shown: HashSet<_> = words(page).into_iter().collect();
    chart
        .rows
        .iter()
        .flat_map(|row| words(&format!("{} {}", row.label, row.value)))
        .all(|word| shown.contains(&word))
}
