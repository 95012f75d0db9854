//! The tables of accuracy.

use std::collections::{BTreeMap, BTreeSet};

use super::{Cell, Table, labels, level_title};
use crate::report::figures::{Figures, Groups, RunFigures};
use crate::report::keys::Label;
use crate::report::published::Published;
use crate::report::units::Unit;
use crate::types::{Dimension, Domain, counted};

fn cell(groups: Option<&Groups>, label: &Label) -> Cell {
    Cell::accuracy(groups.and_then(|groups| groups.get(label)).map(|group| group.accuracy))
}

/// The paper's table 1.
pub fn by_level_and_domain(figures: &Figures) -> Table {
    let runs = &figures.runs;
    let published = figures.published.as_ref();
    let (mut levels, mut domains) =
        (labels(runs, |run| Some(&run.levels)), labels(runs, |run| Some(&run.domains)));
    if let Some(row) = published.and_then(|published| published.rows.first()) {
        for (ours, theirs) in [(&mut levels, &row.levels), (&mut domains, &row.domains)] {
            ours.extend(theirs.keys().map(|&key| Label::Value(key.into())));
            ours.sort();
            ours.dedup();
        }
    }

    let mut table = Table::new("accuracy", "Accuracy (%) by level and domain", &["Run"]);
    table.add_columns("Level", levels.iter().map(level_title));
    let bests: BTreeSet<&String> =
        runs.iter().flat_map(|run| &run.best_with_reruns).map(|it| &it.title).collect();
    table.add_columns("", ["Overall"]);
    table.add_columns("", bests.iter().copied());
    table.add_columns("Domain", domains.iter().map(domain_title));
    table.is_stacked = table.columns.len() > 2;
    for run in runs {
        let cells = (levels.iter().map(|level| cell(Some(&run.levels), level)))
            .chain([Cell::accuracy(run.accuracy())])
            .chain(bests.iter().map(|&title| {
                Cell::accuracy(
                    run.best_with_reruns.as_ref().filter(|it| it.title == *title).map(|it| it.accuracy),
                )
            }))
            .chain(domains.iter().map(|domain| cell(Some(&run.domains), domain)));
        table.add_row(&[&run.name], cells);
    }
    table.note(how_to_read(runs));
    table.notes.extend(legend(&domains, runs));
    if let Some(published) = published {
        add_published(&mut table, published, &levels, bests.len(), &domains);
    }
    table
}

fn how_to_read(runs: &[RunFigures]) -> String {
    let mut note = String::from("Each accuracy comes with its count and its 95% interval (Wilson");
    note += if runs.iter().any(|run| run.repeats.attempts > 1) { ", clustered by task)." } else { ")." };
    if runs.iter().any(|run| run.counts.unresolved() > 0) {
        note += " A range runs from every unresolved attempt wrong to every one right.";
    }
    note
}

/// `D4` for `domain_4`, as in the paper.
fn domain_title(domain: &Label) -> String {
    let title = domain.to_string();
    if Domain::named(&title).is_some() { title.replace("domain_", "D") } else { title }
}

fn legend(domains: &[Label], runs: &[RunFigures]) -> Option<String> {
    let entry = |domain: &Label| {
        let key = domain.to_string();
        let own = runs.iter().find_map(|run| run.domain_names.get(&key)).map(String::as_str);
        Some(format!("{} {}", domain_title(domain), own.or_else(|| Some(Domain::named(&key)?.name))?))
    };
    let entries: Vec<String> = domains.iter().filter_map(entry).collect();
    (!entries.is_empty()).then(|| format!("Domains: {}.", entries.join(", ")))
}

fn add_published(
    table: &mut Table,
    published: &Published,
    levels: &[Label],
    bests: usize,
    domains: &[Label],
) {
    let figure = |figures: &BTreeMap<&str, f64>, label: &Label| {
        Cell::number(figures.get(label.to_string().as_str()).copied(), Unit::Percent)
    };
    for row in &published.rows {
        let cells = (levels.iter().map(|level| figure(&row.levels, level)))
            .chain([Cell::Number(row.overall, Unit::Percent)])
            .chain(vec![Cell::Empty; bests])
            .chain(domains.iter().map(|domain| figure(&row.domains, domain)));
        table.add_row(&[&format!("{} ({}) †", row.model, row.mode)], cells);
    }
    table.note(format!("† Published figures: {}. {}", published.source, published.note));
}

pub fn rewards(runs: &[RunFigures]) -> Table {
    let mut table = Table::new("rewards", "Rewards", &["Run"]);
    table.add_columns("", ["Mean reward", "Attempts"]);
    for (run, reward) in runs.iter().filter_map(|run| Some((run, run.reward()?))) {
        table.add_row(&[&run.name], [Cell::Number(reward.mean, Unit::Reward), Cell::count(reward.attempts)]);
    }
    table.note("From 0 to 1, over the attempts that a task's check has scored. Every task weighs alike.");
    table
}

/// The paper's table 3.
pub fn by_dimension(runs: &[RunFigures]) -> Table {
    let is_rated =
        |dimension: &Dimension| runs.iter().any(|run| run.dimensions.contains_key(dimension.key()));
    let dimensions: Vec<Dimension> = Dimension::ALL.into_iter().filter(is_rated).collect();
    let ratings = ["1", "2", "3"].map(|rating| Label::Value(rating.into()));

    let mut table = Table::new("dimensions", "Accuracy (%) by dimension of difficulty", &["Run"]);
    table.is_stacked = true;
    dimensions
        .iter()
        .for_each(|dimension| table.add_columns(dimension.name(), ratings.iter().map(level_title)));
    for run in runs {
        let rated = dimensions.iter().map(|dimension| run.dimensions.get(dimension.key()));
        table.add_row(&[&run.name], rated.flat_map(|groups| ratings.iter().map(move |at| cell(groups, at))));
    }
    let mut all_groups = runs.iter().flat_map(|run| run.dimensions.values());
    if all_groups.any(|groups| groups.contains_key(&Label::None)) {
        table.note("A task whose row does not rate a dimension is left out of its columns.");
    }
    table
}

/// One for each key of `--by`.
pub fn by_keys(runs: &[RunFigures]) -> impl Iterator<Item = Table> {
    let keys: BTreeSet<&String> = runs.iter().flat_map(|run| run.by.keys()).collect();
    keys.into_iter().map(move |key| {
        let mut table = Table::new(format!("by_{key}"), format!("By {key}"), &["Run", key]);
        table.add_columns("", ["Accuracy (%)", "Mean turns", "Mean time", "Mean cost"]);
        for label in labels(runs, |run| run.by.get(key)) {
            for run in runs {
                let Some(group) = run.by.get(key).and_then(|groups| groups.get(&label)) else { continue };
                let cells = [
                    Cell::Accuracy(group.accuracy),
                    Cell::number(group.effort.turns, Unit::Mean),
                    Cell::number(group.effort.seconds, Unit::Seconds),
                    Cell::number(group.effort.cost, Unit::Money),
                ];
                table.add_row(&[&run.name, &label.to_string()], cells);
            }
        }
        table
    })
}

pub fn repeats(runs: &[RunFigures]) -> Table {
    let mut table = Table::new("repeats", "Repeats (%)", &["Run"]);
    if runs.iter().all(|run| run.repeats.attempts == 1) {
        return table;
    }
    table.is_stacked = true;
    let ks: BTreeSet<usize> = runs.iter().flat_map(|run| run.repeats.pass_at.keys().copied()).collect();
    table.add_columns("", ["Repeats", "Mean accuracy"]);
    table.add_columns("", ks.iter().map(|k| format!("pass@{k}")));
    table.add_columns("", ["Solved every time", "Tasks left out"]);
    table.note("pass@k is the chance that k attempts include a correct one, by the unbiased estimator.");
    for run @ RunFigures { name, repeats, .. } in runs {
        let cells = [Cell::count(repeats.attempts), Cell::accuracy(run.accuracy())]
            .into_iter()
            .chain(ks.iter().map(|k| Cell::accuracy(repeats.pass_at.get(k).copied())))
            .chain([Cell::accuracy(repeats.solved_every_time), Cell::count(repeats.left_out_tasks)]);
        table.add_row(&[name], cells);
        if repeats.left_out_tasks > 0 {
            let tasks = counted(repeats.left_out_tasks, "task");
            table.note(format!(
                "{name}: pass@k and \"every time\" leave out {tasks} with an unresolved attempt."
            ));
        }
    }
    table
}
