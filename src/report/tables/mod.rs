//! The figures laid out as tables, once for every format.

mod accuracy;
mod comparison;
mod contamination;
mod coverage;
mod effort;
mod runs;
mod table;

use std::collections::BTreeSet;

pub use effort::roles_of_attempt;
pub use table::{Cell, Row, Table};

use super::figures::{Figures, Group, Groups, RunFigures};
use super::keys::Label;
use crate::types::BadInput;

/// Those that have something to show, in reading order.
pub fn tables(figures: &Figures) -> Vec<Table> {
    let runs = &figures.runs;
    let mut all = vec![
        accuracy::by_level_and_domain(figures),
        coverage::solved_of_evaluated(runs),
        coverage::site_errors(runs),
        accuracy::rewards(runs),
        effort::by_level(runs),
        effort::by_model_size(runs),
        accuracy::by_dimension(runs),
    ];
    all.extend(accuracy::by_keys(runs));
    all.extend([
        accuracy::repeats(runs),
        contamination::published_and_fresh(&figures.contamination),
        comparison::differences(figures),
        comparison::settings(figures),
        effort::time_and_cost(runs),
        effort::time_of_a_turn(runs),
        effort::by_role(runs),
        effort::by_model(runs),
        runs::finish_reasons(runs),
        runs::failures(runs),
        runs::agreement(runs),
        runs::statuses(runs),
    ]);
    all.retain(|table| !table.rows.is_empty() && !table.columns.is_empty());
    all
}

/// The one table, with a label.
pub fn named(figures: &Figures, id: &str) -> Result<Table, BadInput> {
    let all = tables(figures);
    let found = all.iter().find(|table| table.id == id).cloned().ok_or_else(|| {
        let ids: Vec<&str> = all.iter().map(|table| table.id.as_str()).collect();
        BadInput::new(format!("--table: this report has no table {id:?}; its tables are {}", ids.join(", ")))
    })?;
    Ok(Table { has_label: true, ..found })
}

/// The groups that any run has, in order.
pub fn labels<'a>(
    runs: &'a [RunFigures],
    groups: impl Fn(&'a RunFigures) -> Option<&'a Groups>,
) -> Vec<Label> {
    let all: BTreeSet<&Label> = runs.iter().filter_map(groups).flat_map(Groups::keys).collect();
    all.into_iter().cloned().collect()
}

/// Each run's levels with their titles, and then the whole of it.
fn groups_by_level(runs: &[RunFigures]) -> impl Iterator<Item = (&RunFigures, String, &Group)> {
    runs.iter().flat_map(|run| {
        let levels = run.levels.iter().map(|(level, group)| (level_title(level), group));
        levels
            .chain(run.overall.iter().map(|all| ("All".into(), all)))
            .map(move |(title, group)| (run, title, group))
    })
}

/// `L2` for level 2, as in the paper.
fn level_title(level: &Label) -> String {
    match level {
        Label::Value(number) if number.parse::<u32>().is_ok() => format!("L{number}"),
        other => other.to_string(),
    }
}
