//! Tables, comparisons and the viewer. Nothing here calls a model or changes a result.
//!
//! Runs are `scored` by the same function that `judge` uses. `figures` measures them with
//! `statistics`, `tables` lays the figures out, and `formats` and the `viewer` show the tables. An attempt's
//! `story` is read from its trace events alone, so no agent needs code of its own here.

mod figures;
mod flat_csv;
mod formats;
mod gates;
mod keys;
mod links;
mod methods;
mod names;
mod published;
mod scored;
mod statistics;
mod story;
mod tables;
mod trajectories;
mod units;
mod viewer;
mod warnings;

pub use formats::ReportFormat;
pub use gates::Gates;
pub use scored::SelectedRun;
pub use story::{GANTT_FILE, MARKDOWN_FILE, update_attempt_page, write_attempt_page};
pub use viewer::{VIEWER_FILE, ViewerEdition};

use crate::scoring::ErrorPolicy;
use crate::types::{BadInput, Method};
use figures::{Figures, RunFigures};
use published::Published;
use scored::ScoredRun;

/// Of `--format json`.
const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Default)]
pub struct ReportOptions {
    /// Count this method's verdicts, and not those of each run's own scoring.
    pub method: Option<Method>,
    pub errors: ErrorPolicy,
    /// Further keys to group by.
    pub by: Vec<String>,
    /// Whether to add the paper's figures.
    pub published: bool,
    /// The seed of the instances that a model may have seen. It is 0 unless one is named.
    pub published_seed: Option<u64>,
}

/// The part of a report that is printed. By default, every table.
#[derive(Debug, Default)]
pub struct Excerpt {
    /// The id of the only table.
    pub table: Option<String>,
    /// A paragraph on how each run was made, and no table unless one is named.
    pub methods: bool,
    /// The flags that chose the tasks, for that paragraph.
    pub selection: String,
}

pub struct Report<'a> {
    runs: Vec<ScoredRun<'a>>,
    figures: Figures,
}

impl<'a> Report<'a> {
    pub fn new(runs: &'a [SelectedRun], options: &ReportOptions) -> anyhow::Result<Self> {
        let runs = scored::score(runs, options);
        let problems = options.by.iter().filter_map(|key| keys::problem_with(key, &runs)).collect();
        BadInput { problems }.into_result()?;

        let comparisons = figures::compare(&runs);
        let contamination = figures::contamination(&runs, options.published_seed.unwrap_or(0));
        let mut warnings = warnings::warnings(&runs, &comparisons, options);
        warnings
            .extend(options.published_seed.filter(|_| contamination.is_empty()).map(warnings::unused_seed));
        let figures = Figures {
            format_version: FORMAT_VERSION,
            warnings,
            runs: runs.iter().map(|run| RunFigures::of(run, &options.by)).collect(),
            comparisons,
            contamination,
            differing_settings: figures::differing_settings(&runs),
            published: options.published.then(Published::read).transpose()?,
        };
        Ok(Self { runs, figures })
    }

    pub fn render(&self, format: ReportFormat, excerpt: &Excerpt) -> anyhow::Result<String> {
        let mut tables = match &excerpt.table {
            Some(id) => vec![tables::named(&self.figures, id)?],
            None if excerpt.methods => Vec::new(),
            None => tables::tables(&self.figures),
        };
        // Under the table, they go wherever it is pasted.
        tables.iter_mut().take(1).for_each(|first| first.notes.extend(self.corrections()));
        let runs = self.runs.iter().zip(&self.figures.runs).filter(|_| excerpt.methods);
        format.render(
            &self.figures,
            &tables,
            &Vec::from_iter(runs.map(|(run, figures)| methods::paragraph(run, figures, &excerpt.selection))),
        )
    }

    pub fn corrections(&self) -> Vec<String> {
        self.figures.corrections()
    }

    pub fn warnings(&self) -> &[String] {
        &self.figures.warnings
    }
}
