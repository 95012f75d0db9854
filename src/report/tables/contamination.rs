//! The table that sets the published seed against fresh ones.

use super::comparison::paired_cells;
use super::{Cell, Table};
use crate::report::figures::{Contamination, Percent};
use crate::types::{counted, some_of};

pub fn published_and_fresh(agents: &[Contamination]) -> Table {
    let mut table = Table::new("contamination", "Contamination: the published seed and fresh ones", &["Run"]);
    let Some(Contamination { published_seed, .. }) = agents.first() else { return table };
    table.is_stacked = true;
    table.add_columns("", ["Tasks", "Published (%)", "Fresh (%)", "Fresh − published", "Test", "p"]);
    table.add_columns("", (agents.len() > 1).then_some("Holm's p"));
    let paired_columns = table.columns.len();
    table.add_columns("Published answer", ["Recited", "Of attempts", "Unknown for tasks"]);
    for agent in agents {
        let name = agent.runs.join(" + ");
        let mut cells = agent.paired.as_ref().map_or(vec![Cell::count(0)], |it| paired_cells(it, []));
        cells.resize(paired_columns, Cell::Empty);
        cells.extend(
            [agent.recited_attempts, agent.fresh_attempts, agent.unknown_answer_tasks].map(Cell::count),
        );
        table.add_row(&[&name], cells);
        table.note(format!("{name}: {}", in_words(agent)));
    }
    table.note(format!(
        "The published seed is {published_seed}. The difference is in percentage points, with its 95% interval. An \
         attempt recites if it is on a fresh seed, is wrong, and gives the published seed's answer."
    ));
    table
}

fn in_words(agent: &Contamination) -> String {
    let gap = agent.paired.as_ref().map(|paired| {
        let Percent(difference) = paired.difference;
        if paired.is_even() {
            return "Accuracy is the same on the published seed and on fresh ones.".into();
        }
        format!(
            "Accuracy is {} points {} on fresh seeds, which {}.",
            Percent(difference.abs()),
            if difference < 0.0 { "lower" } else { "higher" },
            if paired.could_be_noise { "could be noise" } else { "is unlikely to be chance" },
        )
    });
    let recited = (agent.recited_attempts > 0).then(|| {
        let attempts = counted(agent.recited_attempts, "attempt");
        format!("{attempts} gave the published answer on another seed, in {}.", some_of(&agent.recited_tasks))
    });
    let never = (agent.recited_attempts == 0 && agent.fresh_attempts > 0)
        .then(|| "No wrong attempt gave the published answer on another seed.".into());
    let unknown = (agent.unknown_answer_tasks > 0).then(|| {
        format!("The published answer is unknown for {}.", counted(agent.unknown_answer_tasks, "task"))
    });
    let left_out = (agent.left_out_tasks > 0).then(|| {
        let tasks = counted(agent.left_out_tasks, "task");
        format!(
            "Left out of the accuracies: {tasks} with an unresolved attempt, or none on the published seed."
        )
    });
    Vec::from_iter([gap, recited, never, unknown, left_out].into_iter().flatten()).join(" ")
}
