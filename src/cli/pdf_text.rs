use super::Exit;
use crate::agent;

/// Print the text of a PDF. The webvoyager agent runs this, so that a bad file cannot take a run down
#[derive(clap::Args)]
#[command(hide = true, after_help = "Example:\n  webforge pdf-text < paper.pdf")]
pub struct PdfTextArgs {}

pub fn run() -> anyhow::Result<Exit> {
    agent::print_pdf_text().map(|()| Exit::Done)
}
