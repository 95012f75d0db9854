//! The tables of how attempts ended and who judged them.

use std::collections::{BTreeMap, BTreeSet};

use super::{Cell, Table};
use crate::report::figures::RunFigures;
use crate::report::scored::release_names;
use crate::report::units::Unit;
use crate::scoring::Counts;
use crate::types::counted;

pub fn statuses(runs: &[RunFigures]) -> Table {
    let mut table = Table::new("runs", "Runs", &["Run"]);
    table.add_columns("", ["Folder", "Agent", "Release", "Tasks"]);
    table.add_columns("Attempts", ["Correct", "Wrong", "Error", "Unjudged", "Missing"]);
    for run in runs {
        let Counts { correct, wrong, error, unjudged, missing } = run.counts;
        let about = [Some(run.folder.clone()), run.agent.clone(), release_names(&run.releases)]
            .map(|text| text.map_or(Cell::Empty, Cell::Text));
        let counts = [run.tasks, correct, wrong, error, unjudged, missing].map(Cell::count);
        table.add_row(&[&run.name], about.into_iter().chain(counts));
        let judges: Vec<String> =
            run.judges.iter().map(|(judge, count)| format!("{count} by {judge}")).collect();
        if !judges.is_empty() {
            table.note(format!("Verdicts on {}: {}.", run.name, judges.join(", ")));
        }
        if run.spending.retried > 0 {
            let attempts = counted(run.spending.retried, "attempt");
            table.note(format!("{}: {attempts} needed a retry after a fault.", run.name));
        }
    }
    table
}

pub fn finish_reasons(runs: &[RunFigures]) -> Table {
    let table = Table::new("finish_reasons", "Finish reasons", &["Run"]);
    tallies(table, runs, |run| &run.finish_reasons, String::clone)
}

pub fn failures(runs: &[RunFigures]) -> Table {
    let table = Table::new("failures", "How the wrong attempts failed", &["Run"]);
    tallies(table, runs, |run| &run.failures, |failure| failure.as_str().into())
}

/// A column for each thing that any run has.
fn tallies<T: Ord>(
    mut table: Table,
    runs: &[RunFigures],
    counts: fn(&RunFigures) -> &BTreeMap<T, usize>,
    title: fn(&T) -> String,
) -> Table {
    let all: BTreeSet<&T> = runs.iter().flat_map(|run| counts(run).keys()).collect();
    table.add_columns("", all.iter().copied().map(title));
    for run in runs {
        let cells = all.iter().map(|&each| Cell::count(counts(run).get(each).copied().unwrap_or(0)));
        table.add_row(&[&run.name], cells);
    }
    table
}

pub fn agreement(runs: &[RunFigures]) -> Table {
    let mut table = Table::new("agreement", "Agreement between judges", &["Run", "Judge A", "Judge B"]);
    table.add_columns("", ["Agree (%)", "Kappa", "Only A passed", "Only B passed"]);
    for run in runs {
        for pair in &run.agreement {
            let cells = [
                Cell::Accuracy(pair.agree),
                Cell::number(pair.kappa, Unit::Kappa),
                Cell::count(pair.only_first_passed),
                Cell::count(pair.only_second_passed),
            ];
            table.add_row(&[&run.name, &pair.first, &pair.second], cells);
        }
    }
    table.note("On the attempts that both judged. Cohen's kappa is 1 for full agreement, and 0 for chance.");
    table
}
