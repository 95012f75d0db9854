//! A paragraph for a paper, on how a run was made and scored. It says nothing that the run does not record.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::figures::{RunFigures, clock_name, recorded_settings};
use super::scored::{ScoredAttempt, ScoredRun, release_names};
use crate::config::LlmSection;
use crate::scoring::ErrorPolicy;
use crate::store::Invocation;
use crate::types::{as_text, counted};

type Settings = BTreeMap<String, Value>;

const SAMPLING: [&str; 4] = ["temperature", "max_tokens", "reasoning_effort", "seed"];

/// `selection` has the flags that chose the tasks.
pub fn paragraph(run: &ScoredRun, figures: &RunFigures, selection: &str) -> String {
    let settings = recorded_settings(run.run).unwrap_or_default();
    let corrections = match figures.corrections.sentences.join(" ") {
        none if none.is_empty() => "The run records no label, exclusion, rerun or other correction.".into(),
        sentences => sentences,
    };
    let sentences = [
        Some(subject(run, figures, &settings)),
        (run.all_tasks > figures.tasks)
            .then(|| format!("They were selected from the run's {} by {selection}.", run.all_tasks)),
        other_harness(run),
        limits(run, &settings),
        (clock_name(run.run) == "virtual")
            .then(|| "Pages ran on a virtual clock, which moved only inside the agent's actions.".into()),
        versions_and_dates(run, figures),
        judges(figures),
        score(run, figures),
        Some(corrections),
    ];
    Vec::from_iter(sentences.into_iter().flatten()).join(" ")
}

/// `a`, `a and b`, `a, b and c`.
fn listed(items: impl IntoIterator<Item = String>) -> Option<String> {
    let mut items = Vec::from_iter(items);
    let last = items.pop()?;
    Some(if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) })
}

fn span<T: Ord + ToString>(values: BTreeSet<T>) -> Option<String> {
    let (least, most) = (values.first()?, values.last()?);
    Some(if least == most {
        least.to_string()
    } else {
        format!("{} to {}", least.to_string(), most.to_string())
    })
}

fn subject(run: &ScoredRun, figures: &RunFigures, settings: &Settings) -> String {
    let sections = [LlmSection::Main, LlmSection::Text, LlmSection::Secondary, LlmSection::SecondaryText];
    let models = listed(sections.into_iter().filter_map(|section| model(run, section, settings)));
    let who = match (models, &figures.agent) {
        (Some(models), Some(agent)) => format!("{models} with the {agent} agent"),
        (_, Some(agent)) => format!("the {agent} agent"),
        (_, None) => format!("the run in {}, which records no model or agent,", figures.folder),
    };
    let attempts = match span(run.tasks.iter().map(|task| task.attempts.len()).collect()).as_deref() {
        Some("1") | None => "one attempt".into(),
        Some(count) => format!("{count} attempts"),
    };
    format!("We evaluated {who} on {}, with {attempts} at each.", counted(figures.tasks, "task"))
}

fn other_harness(run: &ScoredRun) -> Option<String> {
    let foreign =
        run.attempts().filter(|each| each.result().is_some() && each.attempt.release().is_none()).count();
    (foreign > 0 && run.run.record.is_some()).then(|| {
        format!(
            "Another harness made {foreign} of the results, perhaps with another model and other settings."
        )
    })
}

fn model(run: &ScoredRun, section: LlmSection, settings: &Settings) -> Option<String> {
    let setting = |key: &str| settings.get(&format!("{}.{key}", section.key())).map(as_text);
    let name = setting("model")?;
    let replied = run.run.record.as_ref()?.reply_models.get(section.key()).into_iter().flatten();
    let details: Vec<String> =
        ((section != LlmSection::Main).then(|| format!("as {}", section.key())).into_iter())
            .chain(replied.filter(|reply| **reply != name).map(|reply| format!("served as {reply}")))
            .chain(SAMPLING.iter().filter_map(|key| Some(format!("{key} {}", setting(key)?))))
            .collect();
    Some(if details.is_empty() { name } else { format!("{name} ({})", details.join(", ")) })
}

/// From the results, since a row may have its own limit and viewport.
fn limits(run: &ScoredRun, settings: &Settings) -> Option<String> {
    let results = || run.attempts().filter_map(ScoredAttempt::result);
    let steps = span(results().map(|result| result.max_steps).filter(|&steps| steps > 0).collect());
    let time = settings.get("agent.task_timeout_seconds").and_then(Value::as_f64);
    let viewports: BTreeSet<_> =
        results().filter_map(|it| it.viewport).map(|it| (it.width, it.height)).collect();
    let parts = [
        steps.map(|steps| format!("at most {steps} steps")),
        time.map(|seconds| format!("a time limit of {seconds} s")).or(run
            .run
            .record
            .as_ref()
            .map(|_| "no time limit".into())),
        listed(viewports.iter().map(|(width, height)| format!("{width}x{height}")))
            .map(|it| format!("a viewport of {it} pixels")),
    ];
    Some(format!("An attempt had {}.", listed(parts.into_iter().flatten())?))
}

fn versions_and_dates(run: &ScoredRun, figures: &RunFigures) -> Option<String> {
    let commands = || run.run.invocations.iter().filter(|each| !each.produced_nothing);
    let distinct =
        |values: fn(&Invocation) -> Vec<String>| commands().flat_map(values).collect::<BTreeSet<_>>();
    let dates = span(distinct(|each| vec![each.started.strftime("%F").to_string()]))?;
    let browsers = listed(distinct(|each| Vec::from_iter(each.chromium_version.clone())));
    let browser = browsers.map(|versions| format!(" and {versions}")).unwrap_or_default();
    let adapted = listed(distinct(|each| each.adaptations.clone()));
    let adapted =
        adapted.map(|ways| format!(" Requests were adapted to the server: {}.", ways.trim_end_matches('.')));
    let release = release_names(&figures.releases)?;
    Some(format!(
        "The run used webforge {release}{browser}, and dates from {dates} (UTC).{}",
        adapted.unwrap_or_default()
    ))
}

fn judges(figures: &RunFigures) -> Option<String> {
    let judges = listed(figures.judges.iter().map(|(judge, count)| format!("{count} by {judge}")))?;
    Some(format!("Verdicts were given {judges}."))
}

fn score(run: &ScoredRun, figures: &RunFigures) -> Option<String> {
    let accuracy = figures.accuracy()?;
    let [low, high] = accuracy.interval;
    let errors = if run.scoring.errors == ErrorPolicy::Wrong {
        ", with infrastructure errors counted as wrong"
    } else {
        ""
    };
    let figure = match figures.counts.unresolved() {
        0 => format!("{}%", accuracy.percent),
        open => format!(
            "{}% to {}%, as {} unresolved",
            accuracy.percent,
            accuracy.percent_high,
            match open {
                1 => "1 attempt is".into(),
                _ => format!("{open} attempts are"),
            }
        ),
    };
    Some(format!("Accuracy was {figure} (95% Wilson interval {low} to {high}){errors}."))
}
