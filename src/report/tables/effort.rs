//! The tables of turns, tokens, time and money.

use super::{Cell, Table, groups_by_level, labels, level_title};
use crate::report::figures::{Effort, RoleFigures, RunFigures};
use crate::report::units::Unit;
use crate::types::{RoleUsage, counted};

type Measure = (&'static str, Unit, fn(&Effort) -> Option<f64>);

const MEASURES: [Measure; 4] = [
    ("Turns", Unit::Mean, |effort| effort.turns),
    ("Browser actions", Unit::Mean, |effort| effort.actions),
    ("Prompt tokens", Unit::Tokens, |effort| effort.prompt_tokens),
    ("Completion tokens", Unit::Tokens, |effort| effort.completion_tokens),
];

/// The paper's table 2.
pub fn by_level(runs: &[RunFigures]) -> Table {
    let levels = labels(runs, |run| Some(&run.levels));
    let mut table = Table::new("effort", "Turns, actions and tokens a task, by level", &["Run"]);
    for (title, ..) in MEASURES {
        table.add_columns(title, levels.iter().map(level_title).chain(["All".into()]));
    }
    for run in runs {
        let groups = || levels.iter().map(|level| run.levels.get(level)).chain([run.overall.as_ref()]);
        let cells = MEASURES.iter().flat_map(|&(_, unit, of)| {
            groups().map(move |group| Cell::number(group.and_then(|group| of(&group.effort)), unit))
        });
        table.add_row(&[&run.name], cells);
    }
    table.note("Means over the attempts that have a result, right or wrong.");
    for run in runs {
        let Effort { uncounted, finished, .. } = run.mean();
        if uncounted > 0 {
            let (name, attempts) = (&run.name, counted(finished, "attempt"));
            table.note(format!(
                "{name}: tokens are not known for {uncounted} of {attempts}, nor for a mean over those."
            ));
        }
    }
    table
}

/// NaviDOM's table of tokens.
pub fn by_model_size(runs: &[RunFigures]) -> Table {
    let mut table = Table::new("model_sizes", "Tokens a task, by level and size of model", &["Run", "Level"]);
    table.add_columns("Large models", ["Prompt", "Completion"]);
    table.add_columns("Small models", ["Prompt", "Completion"]);
    for (run, level, group) in groups_by_level(runs) {
        let Some(sizes) = group.effort.by_size else { continue };
        let means = [sizes.large, sizes.small].map(|size| [size.prompt_tokens, size.completion_tokens]);
        table.add_row(
            &[&run.name, &level],
            means.into_iter().flatten().map(|mean| Cell::number(mean, Unit::Tokens)),
        );
    }
    table.note("The small models are those of secondary_llm and secondary_text_llm.");
    table
}

pub fn time_of_a_turn(runs: &[RunFigures]) -> Table {
    let mut table = Table::new("turn_time", "Time of a turn", &["Run"]);
    table.add_columns("", ["Mean", "Model", "Browser"]);
    for (run, time) in runs.iter().filter_map(|run| Some((run, run.mean().turn_seconds?))) {
        table.add_row(
            &[&run.name],
            [time.total, time.model, time.browser].map(|it| Cell::Number(it, Unit::Seconds)),
        );
    }
    table.note("Without retries and the start page. Time in which both work counts as the browser's.");
    table
}

pub fn time_and_cost(runs: &[RunFigures]) -> Table {
    let mut table = Table::new("time_and_cost", "Time and cost", &["Run"]);
    table.add_columns("Time", ["Mean", "Median", "Total"]);
    table.add_columns("Cost", ["Mean", "Total", "Per solved task", "Billed"]);
    for run @ RunFigures { name, spending, counts, .. } in runs {
        let mean = run.mean();
        let times = [mean.seconds, spending.median_seconds, spending.total_seconds];
        let costs = [mean.cost, spending.total_cost, spending.cost_per_solved, spending.billed_cost];
        let times = times.map(|time| Cell::number(time, Unit::Seconds));
        table.add_row(&[name], times.into_iter().chain(costs.map(|cost| Cell::number(cost, Unit::Money))));
        if spending.total_cost.is_none() && mean.prompt_tokens.is_some() {
            table.note(format!("{name}: the cost is not known. `eval` records it where llm.price is set."));
        } else if spending.cost_per_solved.is_some() && counts.unjudged > 0 {
            table.note(format!("{name}: the cost of a solved task may fall once every attempt is judged."));
        }
    }
    table.note(
        "Of the attempts that have a result. Billed is all that `eval` spent in the folder, on failed and \
         unfinished attempts too.",
    );
    table
}

/// Where any agent has several roles.
pub fn by_role(runs: &[RunFigures]) -> Table {
    let table = Table::new("roles", "Tokens, time and cost by role", &["Run", "Role", "Model"]);
    usage_table(table, runs, |run| &run.spending.by_role, |used| vec![&used.role, &used.model])
}

pub fn by_model(runs: &[RunFigures]) -> Table {
    let table = Table::new("models", "Tokens, time and cost by model", &["Run", "Model"]);
    usage_table(table, runs, |run| &run.spending.by_model, |used| vec![&used.model])
}

fn usage_table(
    mut table: Table,
    runs: &[RunFigures],
    parts: fn(&RunFigures) -> &[RoleFigures],
    labels: fn(&RoleFigures) -> Vec<&str>,
) -> Table {
    // With one role in every run, the other tables have said it all.
    if runs.iter().all(|run| run.spending.by_role.len() <= 1) {
        return table;
    }
    table.add_columns("", USAGE_COLUMNS);
    for run in runs {
        for used in parts(run) {
            let cells = usage_cells(used, run.mean().finished.max(1), Unit::Mean);
            table.add_row(&[vec![run.name.as_str()], labels(used)].concat(), cells);
        }
    }
    table.note(
        "Means over the attempts that have a result. Prompt tokens include the cached ones. Calls that \
         overlap each count their own time.",
    );
    table
}

pub fn roles_of_attempt(by_role: &[RoleUsage]) -> Table {
    let mut table = Table::new("roles", "", &["Role", "Model"]);
    table.add_columns("", USAGE_COLUMNS);
    for used in by_role {
        table.add_row(&[&used.role, &used.model], usage_cells(&RoleFigures::sum(&[used]), 1, Unit::Count));
    }
    table
}

const USAGE_COLUMNS: [&str; 6] = ["Calls", "Prompt", "Cached", "Completion", "Time", "Cost"];

fn usage_cells(
    RoleFigures { calls, seconds, usage, .. }: &RoleFigures,
    attempts: usize,
    calls_as: Unit,
) -> [Cell; 6] {
    let mean = |total: f64, unit| Cell::Number(total / attempts as f64, unit);
    let tokens = |total: Option<u64>| total.map_or(Cell::Empty, |total| mean(total as f64, Unit::Tokens));
    [
        mean(f64::from(*calls), calls_as),
        tokens(usage.prompt_tokens),
        tokens(usage.cached_tokens),
        tokens(usage.completion_tokens),
        mean(*seconds, Unit::Seconds),
        usage.cost.map_or(Cell::Empty, |cost| mean(cost, Unit::Money)),
    ]
}
