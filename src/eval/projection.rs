//! What the whole task file would take, going by the results of a part of it.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{DecimalBytes, HumanCount};
use walkdir::WalkDir;

use super::EvalRequest;
use crate::config::Price;
use crate::jobs::clock;
use crate::llm::priced;
use crate::store::{self, Run, RunTask};
use crate::types::{TaskId, Usage, counted, shortened};

/// The task file of which a command runs a part.
pub struct WholeFile {
    /// Of each task.
    levels: HashMap<TaskId, Option<String>>,
    output_dir: PathBuf,
    repeats: usize,
    workers: usize,
    price: Option<Price>,
}

/// Two lines of the summary.
#[derive(Debug, Clone, Default)]
pub struct Projection {
    pub needs: String,
    pub basis: String,
}

/// What some results took together.
#[derive(Clone, Copy, Default)]
struct Measured {
    results: usize,
    usage: Usage,
    seconds: f64,
    bytes: u64,
}

impl WholeFile {
    /// `None` unless the request leaves tasks out.
    pub fn of(request: &EvalRequest) -> Option<Self> {
        if request.rerun.is_some() || request.tasks.len() >= request.all_tasks.len() {
            return None;
        }
        let excluded = store::exclusions(&request.output_dir).unwrap_or_default();
        let tasks = request.all_tasks.iter().filter(|task| !excluded.contains_key(&task.id));
        Some(Self {
            levels: tasks.map(|task| (task.id.clone(), task.field("level"))).collect(),
            output_dir: request.output_dir.clone(),
            repeats: request.config.pipeline.repeats as usize,
            workers: request.config.pipeline.max_workers,
            price: request.config.llm.as_ref().and_then(|llm| llm.price),
        })
    }

    /// From every result in the folder, whichever command made it. `None` if there is none, or nothing is left.
    pub fn project(&self) -> Option<Projection> {
        let (mut all, mut by_level) = (Measured::default(), BTreeMap::<_, (usize, Measured)>::new());
        self.levels.values().for_each(|level| by_level.entry(level).or_default().0 += self.repeats);
        for entry in &Run::load(&self.output_dir, None).ok()?.tasks {
            let Some(level) = self.levels.get(&entry.task.id) else { continue };
            let measured = Measured::of(entry, self.price);
            all.add(measured);
            by_level.entry(level).or_default().1.add(measured);
        }
        let attempts = self.levels.len() * self.repeats;
        if !(1..attempts).contains(&all.results) {
            return None;
        }
        // Harder tasks take longer, and the top of a file is often its easiest level.
        let total = |part: &dyn Fn(&Measured) -> f64| -> f64 {
            let of_level = |(attempts, own): &(usize, Measured)| {
                let measured = if own.results > 0 { own } else { &all };
                part(measured) / measured.results as f64 * *attempts as f64
            };
            by_level.values().map(of_level).sum()
        };
        let spending = match all.usage.cost {
            Some(_) => format!("cost {}, ", amount(total(&|it| it.usage.cost.unwrap_or_default()))),
            None if all.usage.is_counted() => {
                format!("{} tokens, ", HumanCount(total(&|it| it.usage.total_tokens() as f64).round() as u64))
            }
            None => String::new(),
        };
        let workers = self.workers.min(attempts);
        let time = Duration::try_from_secs_f64(total(&|it| it.seconds) / workers as f64).ok()?;
        let unseen = by_level.iter().filter(|(_, (_, own))| own.results == 0);
        let unseen: Vec<_> = unseen.filter_map(|(level, _)| level.as_deref()).collect();
        let weighting = match by_level.len() {
            1 => String::new(),
            _ if unseen.is_empty() => ", level by level".into(),
            _ => format!(", of which none is at level {}", shortened(&unseen.join(" or "), 40)),
        };
        Some(Projection {
            needs: format!(
                "{} would take roughly: {spending}{} with {}, {} on disk",
                counted(attempts, "attempt"),
                clock(time),
                counted(workers, "worker"),
                DecimalBytes(total(&|it| it.bytes as f64) as u64),
            ),
            basis: format!(
                "the mean of {}{weighting}; failed attempts and the judge come on top",
                counted(all.results, "result")
            ),
        })
    }
}

impl Measured {
    /// Another harness's results say nothing of what ours take.
    fn of(entry: &RunTask, price: Option<Price>) -> Self {
        let results = entry.attempts.iter().filter_map(|attempt| attempt.result());
        let mut measured = Self::default();
        for result in results.filter(|result| !result.is_imported()) {
            let usage = priced(result.usage.unwrap_or_default(), price);
            measured.add(Self { results: 1, usage, seconds: result.elapsed_time_seconds, bytes: 0 });
        }
        // The first attempt's folder holds the others'.
        let first = entry.attempts.first().filter(|_| measured.results > 0);
        Self { bytes: first.map_or(0, |attempt| size_of_folder(&attempt.dir)), ..measured }
    }

    fn add(&mut self, other: Self) {
        self.results += other.results;
        self.usage += other.usage;
        self.seconds += other.seconds;
        self.bytes += other.bytes;
    }
}

fn size_of_folder(dir: &Path) -> u64 {
    let entries = WalkDir::new(dir).into_iter().filter_map(|entry| entry.ok()?.metadata().ok());
    entries.filter(|about| about.is_file()).map(|about| about.len()).sum()
}

fn amount(cost: f64) -> String {
    if cost < 1.0 { format!("{cost:.4}") } else { format!("{cost:.2}") }
}
