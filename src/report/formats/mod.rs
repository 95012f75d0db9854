//! The tables as text of each kind. Names and values come from users and models, and stay text in all.

mod csv;
mod latex;
pub(super) mod markdown;
mod terminal;

use super::figures::Figures;
use super::tables::Table;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum ReportFormat {
    /// Aligned text for a terminal
    #[default]
    Table,
    /// GitHub's Markdown
    Markdown,
    /// A line for each figure
    Csv,
    /// Every figure, by name
    Json,
    /// A file that compiles alone, and that \input takes into a paper
    Latex,
}

impl ReportFormat {
    /// Whether it can show paragraphs, as the formats for programs cannot.
    pub fn has_prose(self) -> bool {
        !matches!(self, Self::Csv | Self::Json)
    }

    pub(super) fn render(
        self,
        figures: &Figures,
        tables: &[Table],
        paragraphs: &[String],
    ) -> anyhow::Result<String> {
        let warnings = &figures.warnings;
        Ok(match self {
            Self::Table => terminal::render(tables, paragraphs, warnings),
            Self::Markdown => markdown::render(tables, paragraphs, warnings),
            Self::Csv => csv::render(tables, warnings)?,
            Self::Json => serde_json::to_string_pretty(figures)?,
            Self::Latex => latex::render(tables, paragraphs, warnings),
        })
    }
}
