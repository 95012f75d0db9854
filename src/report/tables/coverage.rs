//! The tables of what could be evaluated.

use std::cmp::Reverse;

use super::{Cell, Table, groups_by_level};
use crate::report::figures::RunFigures;
use crate::report::units::Unit;
use crate::types::shortened;

const LONGEST_EXAMPLE: usize = 120;
const MOST_SITES: usize = 30;

/// NaviDOM's table. For a finished run on served sites, it would only repeat the accuracy.
pub fn solved_of_evaluated(runs: &[RunFigures]) -> Table {
    let mut table = Table::new("coverage", "Solved of those evaluated, with coverage", &["Run", "Level"]);
    if runs.iter().all(|run| {
        !run.has_live_tasks && run.overall.iter().all(|all| all.evaluated.attempts == all.evaluated.of)
    }) {
        return table;
    }
    table.add_columns("", ["Solved of evaluated (%)", "Evaluated", "Coverage (%)", "Of all (%)"]);
    for (run, level, group) in groups_by_level(runs) {
        let evaluated = group.evaluated;
        let cells = [
            Cell::accuracy(evaluated.solved),
            Cell::Text(format!("{}/{}", evaluated.attempts, evaluated.of)),
            Cell::Number(evaluated.coverage.rounded(), Unit::Percent),
            Cell::Accuracy(group.accuracy),
        ];
        table.add_row(&[&run.name, &level], cells);
    }
    table.note(
        "An attempt is evaluated once it has a verdict. The others need not be like those, so quote the first \
         figure only with its coverage.",
    );
    table
}

pub fn site_errors(runs: &[RunFigures]) -> Table {
    let mut table = Table::new("site_errors", "Site errors by site", &["Run", "Site"]);
    table.add_columns("", ["Errors", "Attempts", "For example"]);
    for run in runs {
        let mut sites = Vec::from_iter(&run.site_errors);
        sites.sort_by_key(|(_, site)| Reverse(site.errors));
        for (name, site) in sites.iter().take(MOST_SITES) {
            let example = Cell::Text(shortened(&site.example, LONGEST_EXAMPLE));
            table
                .add_row(&[&run.name, name], [Cell::count(site.errors), Cell::count(site.attempts), example]);
        }
        if sites.len() > MOST_SITES {
            table.note(format!("{}: --format json has all {} sites.", run.name, sites.len()));
        }
    }
    table
}
