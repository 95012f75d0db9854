//! Other readings of the same pages that are just as fair: tied rows in another order, and a chart taken by eye.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::baseline::Baseline;
use super::conditions::Condition;
use crate::agent::{ReplayPlan, Substitute};
use crate::dataset::{SolutionAction, SolutionValues};
use crate::env::PageChart;
use crate::types::pattern;
use crate::validate::finding::{Check, step_name};
use crate::validate::trial::Trial;

/// Only those that make the solution do or answer something else, and so are worth a replay.
pub fn other_readings(baseline: &Baseline<'_>) -> Vec<Condition> {
    let as_read = script(baseline, None);
    let mut readings = [ties(baseline), misreadings(baseline)].concat();
    readings.retain(|reading| script(baseline, Some((reading.step, &reading.values))) != as_read);
    let condition = |Reading { step, values, check, circumstance, remedy }| {
        let trial = Trial::of(ReplayPlan {
            instead: Some((step, Substitute::Values(values))),
            ..ReplayPlan::default()
        });
        Condition { check, trial, circumstance, remedy, place: Some(step_name(step)) }
    };
    readings.into_iter().map(condition).collect()
}

/// Other values for a step to set.
#[derive(Clone)]
struct Reading {
    step: usize,
    values: SolutionValues,
    check: Check,
    circumstance: String,
    remedy: &'static str,
}

/// A list may run over several pages, so each is taken together with the earlier ones that have the same columns.
fn ties(baseline: &Baseline<'_>) -> Vec<Reading> {
    let columns = |rows: &[Value]| {
        rows.first().and_then(Value::as_object).map(|row| Vec::from_iter(row.keys().cloned()))
    };
    let (mut lists, mut readings) = (Vec::<(&String, &[Value])>::new(), Vec::new());
    for (step, values) in &baseline.replay.readings {
        let (SolutionAction::ReadAll { name, .. } | SolutionAction::ReadChart { name, .. }) =
            &baseline.step(*step).action
        else {
            continue;
        };
        let rows = values.get(name).and_then(Value::as_array).map(Vec::as_slice).unwrap_or_default();
        lists.retain(|(earlier, _)| *earlier != name);
        lists.push((name, rows));
        let parts: Vec<_> = lists.iter().filter(|(_, part)| columns(part) == columns(rows)).collect();
        let whole: Vec<_> = parts.iter().flat_map(|(_, part)| part.iter().cloned()).collect();
        for column in ranked_columns(baseline, rows) {
            let mut reversed = with_ties_reversed(&whole, column).into_iter();
            let values = parts
                .iter()
                .map(|(name, part)| ((*name).clone(), reversed.by_ref().take(part.len()).collect()));
            readings.push(Reading {
                step: *step,
                values: values.collect(),
                check: Check::Tie,
                circumstance: format!(
                    "a tie decides the answer: with the rows of equal `{column}` in reverse order"
                ),
                remedy: "Change the data so that one row wins",
            });
        }
    }
    readings
}

fn misreadings(baseline: &Baseline<'_>) -> Vec<Reading> {
    let both_ways = baseline.replay.charts.iter().flat_map(|chart| [(chart, 1.0), (chart, -1.0)]);
    let readings = both_ways.map(|((step, chart), sign)| Reading {
        step: *step,
        values: baseline
            .step(*step)
            .action
            .sets()
            .into_iter()
            .map(|name| (name, misread(chart, sign).into()))
            .collect(),
        check: Check::Picture,
        circumstance: format!(
            "the chart must be read more finely than the eye can: with its values off by {:.2}",
            chart.tolerance
        ),
        remedy: "Set the values further apart, put them on grid lines, or print them in the chart",
    });
    readings.collect()
}

/// What the solution would do and answer, if one step had read something else and the pages were the same.
fn script(baseline: &Baseline<'_>, instead: Option<(usize, &SolutionValues)>) -> Vec<String> {
    let (mut values, mut script) = (SolutionValues::new(), Vec::new());
    for (number, step) in (1..).zip(&baseline.solution.steps) {
        script.push(step.action.wording(&values));
        let readings = baseline.replay.readings.iter().map(|(number, read)| (*number, read));
        match (&step.action, instead.into_iter().chain(readings).find(|(at, _)| *at == number)) {
            (SolutionAction::Compute { name, value }, _) => {
                values.insert(name.clone(), value.evaluate(&values).unwrap_or_default());
            }
            (_, read) => values.extend(read.map(|(_, read)| read.clone()).unwrap_or_default()),
        }
    }
    script.extend(baseline.solution.answer.iter().filter_map(|answer| answer.render(&values).ok()));
    script
}

/// Those that an expression sorts by or takes an extreme of. Elsewhere the order of rows may itself be the rule, as
/// in "the newest comes first". `least` and `most` refuse a tie by themselves.
fn ranked_columns<'a>(baseline: &Baseline<'_>, rows: &'a [Value]) -> Vec<&'a String> {
    static RANKS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\|\s*(sort|min|max|groupby)\b|\{%-?\s*for\b"));
    let rankings: Vec<_> = baseline.solution.code().into_iter().filter(|code| RANKS.is_match(code)).collect();
    let words: Vec<_> =
        rankings.iter().flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && c != '_')).collect();
    let columns = rows.first().and_then(Value::as_object).into_iter().flat_map(|row| row.keys());
    columns.filter(|column| words.contains(&column.as_str())).collect()
}

fn with_ties_reversed(rows: &[Value], column: &str) -> Vec<Value> {
    // 41.5 and 41.50 are one value.
    let key = |row: &Value| {
        row[column].as_f64().map_or_else(|| row[column].to_string(), |number| number.to_string())
    };
    let mut tied = BTreeMap::<_, Vec<_>>::new();
    rows.iter().for_each(|row| tied.entry(key(row)).or_default().push(row));
    rows.iter().filter_map(|row| tied.get_mut(&key(row))?.pop().cloned()).collect()
}

/// Neighbours in size are misread in opposite directions, so one of the two signs swaps any pair that is too close.
fn misread(chart: &PageChart, sign: f64) -> Vec<Value> {
    let values: Vec<_> = chart.rows.iter().map(|row| row.value.as_f64().unwrap_or_default()).collect();
    let can_be_counted = chart.tolerance < 0.5 && values.iter().all(|value| value.fract() == 0.0);
    let rows = chart.rows.iter().zip(&values).map(|(row, &value)| {
        if can_be_counted || chart.tolerance == 0.0 || chart.ticks.contains(&value) {
            return json!(row);
        }
        let rank = chart
            .rows
            .iter()
            .zip(&values)
            .filter(|(other, it)| other.series == row.series && **it < value)
            .count();
        let direction = if rank % 2 == 0 { sign } else { -sign };
        json!({"label": row.label, "series": row.series, "value": value + direction * chart.tolerance})
    });
    rows.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_tied_rows_change_places() {
        let rows = [("a", json!(2)), ("b", json!(1)), ("c", json!(2.0)), ("d", json!(3))];
        let rows = rows.map(|(name, price)| json!({"name": name, "price": price}));
        let names = with_ties_reversed(&rows, "price").into_iter().map(|row| row["name"].clone());
        assert_eq!(Vec::from_iter(names), ["c", "b", "a", "d"]);
    }
}
