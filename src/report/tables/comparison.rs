//! The tables that set runs against each other.

use serde_json::Value;

use super::{Cell, Table};
use crate::report::figures::{Comparison, Figures, Paired, Percent};
use crate::report::units::Unit;
use crate::types::{TaskId, counted, shortened};

const MOST_FLIPS_LISTED: usize = 30;
const LONGEST_SETTING: usize = 60;

pub fn differences(figures: &Figures) -> Table {
    let comparisons = &figures.comparisons;
    let mut table = Table::new("comparison", "Comparison on shared tasks", &["A", "B"]);
    table.is_stacked = true;
    let are_many = comparisons.len() > 1;
    table.add_columns("", ["Tasks", "A (%)", "B (%)", "B − A", "A better", "B better", "Test", "p"]);
    table.add_columns("", are_many.then_some("Holm's p"));
    for comparison in comparisons {
        let mut cells = comparison.paired.as_ref().map_or(vec![Cell::count(0)], |paired| {
            let flips = [&comparison.better_in_first, &comparison.better_in_second];
            paired_cells(paired, flips.map(|ids| Cell::count(ids.len())))
        });
        cells.resize(table.columns.len(), Cell::Empty);
        table.add_row(&[&comparison.first, &comparison.second], cells);
        table.note(in_words(comparison));
        let Comparison { first, second, better_in_first, better_in_second, .. } = comparison;
        table.task_lists.extend(flips(first, second, better_in_first));
        table.task_lists.extend(flips(second, first, better_in_second));
    }
    table.note("B − A is in percentage points, with its 95% interval.");
    let unrecorded: Vec<_> =
        figures.runs.iter().filter(|run| run.agent.is_none()).map(|run| &*run.name).collect();
    if !unrecorded.is_empty() {
        table.note(format!("No settings are recorded for {}, so they may differ.", unrecorded.join(", ")));
    } else if figures.differing_settings.is_empty() {
        table.note("No recorded setting differs.");
    }
    table
}

/// The tasks, both accuracies and their difference, then `further` cells, and the test with its two p-values.
pub fn paired_cells(paired: &Paired, further: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
    let figures = [
        Cell::count(paired.tasks),
        Cell::Number(paired.first_percent.rounded(), Unit::Percent),
        Cell::Number(paired.second_percent.rounded(), Unit::Percent),
        Cell::Difference {
            points: paired.difference.rounded(),
            interval: paired.interval.map(Percent::rounded),
        },
    ];
    let test = [
        Cell::Text(paired.test.into()),
        Cell::Number(paired.p_value, Unit::PValue),
        Cell::Number(paired.adjusted_p_value, Unit::PValue),
    ];
    figures.into_iter().chain(further).chain(test).collect()
}

fn in_words(comparison: &Comparison) -> String {
    let mut sentences = vec![comparison.conclusion.clone()];
    for (count, why) in [
        (comparison.left_out_tasks, "with an unresolved attempt"),
        (comparison.unshared_tasks, "that only one run has"),
        (comparison.other_prompt_tasks.len(), "with another prompt in each run"),
    ] {
        sentences.extend((count > 0).then(|| format!("Left out: {} {why}.", counted(count, "task"))));
    }
    sentences.join(" ")
}

fn flips(run: &str, other: &str, ids: &[TaskId]) -> Option<String> {
    let listed: Vec<&str> = ids.iter().take(MOST_FLIPS_LISTED).map(TaskId::as_str).collect();
    let rest = match ids.len() - listed.len() {
        0 => String::new(),
        more => format!(" and {more} more, which the viewer and --format json list"),
    };
    (!ids.is_empty()).then(|| format!("{run} did better than {other} on: {}{rest}.", listed.join(", ")))
}

pub fn settings(figures: &Figures) -> Table {
    let mut table = Table::new("settings", "Settings that differ", &["Setting"]);
    table.add_columns("", figures.runs.iter().map(|run| &run.name));
    let cell = |value: &Value| match value {
        Value::Null => Cell::Empty,
        Value::String(text) => Cell::Text(shortened(text, LONGEST_SETTING)),
        other => Cell::Text(shortened(&other.to_string(), LONGEST_SETTING)),
    };
    for setting in &figures.differing_settings {
        table.add_row(&[&setting.key], setting.values.iter().map(cell));
    }
    table
}
