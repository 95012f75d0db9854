//! The overview's charts, as positions between 0 and 1 with their labels.

use serde::Serialize;

use crate::report::figures::{Effort, Estimate, Group, RunFigures};
use crate::report::keys::Label;
use crate::report::tables::{Cell, labels};
use crate::report::units::Unit;

#[derive(Serialize)]
pub struct Chart {
    title: &'static str,
    bands: Vec<Band>,
}

/// The runs on one group of tasks.
#[derive(Serialize)]
struct Band {
    label: String,
    marks: Vec<Mark>,
}

#[derive(Serialize)]
struct Mark {
    run: usize,
    /// The ends of a bar, which for a resolved accuracy is a point.
    span: [f64; 2],
    interval: Option<[f64; 2]>,
    /// The figure, and then what qualifies it.
    text: Vec<String>,
}

/// A band's label, and each run's group in it.
type Slice<'a> = (String, Vec<Option<&'a Group>>);

fn overall_and_levels(runs: &[RunFigures]) -> Vec<Slice<'_>> {
    let level = |label: Label| {
        let is_number = label.to_string().parse::<u32>().is_ok();
        let groups = runs.iter().map(|run| run.levels.get(&label)).collect();
        (if is_number { format!("Level {label}") } else { label.to_string() }, groups)
    };
    let overall = ("Overall".into(), runs.iter().map(|run| run.overall.as_ref()).collect());
    [overall].into_iter().chain(labels(runs, |run| Some(&run.levels)).into_iter().map(level)).collect()
}

fn domains(runs: &[RunFigures]) -> Vec<Slice<'_>> {
    let domain = |label: Label| {
        let key = label.to_string();
        let name = runs.iter().find_map(|run| run.domain_names.get(&key)).cloned();
        (name.unwrap_or(key), runs.iter().map(|run| run.domains.get(&label)).collect())
    };
    labels(runs, |run| Some(&run.domains)).into_iter().map(domain).collect()
}

fn bands(slices: &[Slice], mark: impl Fn(usize, &Group) -> Option<Mark>) -> Vec<Band> {
    let band = |(label, groups): &Slice| Band {
        label: label.clone(),
        marks: groups.iter().enumerate().filter_map(|(run, group)| mark(run, (*group)?)).collect(),
    };
    slices.iter().map(band).filter(|band| !band.marks.is_empty()).collect()
}

pub fn accuracy_charts(runs: &[RunFigures]) -> Vec<Chart> {
    let mark = |run: usize, group: &Group| {
        let Estimate { percent, percent_high, interval, .. } = group.accuracy;
        let (span, text) = ([percent.0, percent_high.0], Cell::Accuracy(group.accuracy).parts());
        Some(Mark { run, span, interval: Some(interval.map(|end| end.0)), text })
    };
    let charts = [("By level", overall_and_levels(runs)), ("By domain", domains(runs))];
    let charts = charts.into_iter().map(|(title, slices)| Chart { title, bands: bands(&slices, mark) });
    charts.filter(|chart| !chart.bands.is_empty()).collect()
}

/// Of each kind of cost that any run has.
pub fn cost_charts(runs: &[RunFigures]) -> Vec<Chart> {
    let slices = overall_and_levels(runs);
    let chart = |title, unit: Unit, of: fn(&Effort) -> Option<f64>| {
        let all = slices.iter().flat_map(|(_, groups)| groups).filter_map(|group| of(&(*group)?.effort));
        let most = all.reduce(f64::max).filter(|&most| most > 0.0)?;
        let mark = |run: usize, group: &Group| {
            let value = of(&group.effort)?;
            Some(Mark { run, span: [0.0, value / most], interval: None, text: vec![unit.show(value)] })
        };
        Some(Chart { title, bands: bands(&slices, mark) })
    };
    let charts = [
        chart("Money", Unit::Money, |mean| mean.cost),
        chart("Tokens", Unit::Tokens, |mean| Some(mean.prompt_tokens? + mean.completion_tokens?)),
        chart("Time", Unit::Seconds, |mean| mean.seconds),
    ];
    charts.into_iter().flatten().collect()
}
