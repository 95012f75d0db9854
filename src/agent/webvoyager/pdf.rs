//! Turns a downloaded PDF into words for the agent: its text if that is short, else what a model finds in it.

use std::collections::HashSet;

use serde_json::json;

use super::pdf_text::{self, PdfText};
use crate::env::{Download, Journal};
use crate::llm::{Model, Prompts, Request, without_thinking};
use crate::types::{BadInput, ErrorCause, Fault, FinishReason, Message, digest};

pub const PROMPT: &str = "webvoyager_pdf";
const ROLE: &str = "pdf";

/// Text of up to this many bytes goes into the conversation as it is.
const SHORT: usize = 8_000;
/// Longer text is read in parts of at most this size.
const PART: usize = 100_000;
/// A bound on what one download may cost: some 600 pages.
const MOST_READ: usize = 20 * PART;

pub fn question(prompts: &Prompts, task: &str, name: &str, text: &str) -> Result<String, BadInput> {
    prompts.render(PROMPT, json!({ "task": task, "name": name, "text": text }))
}

pub struct PdfReader<'a> {
    model: &'a Model,
    prompts: &'a Prompts,
    journal: &'a Journal,
    task: &'a str,
    /// The hashes of the files that were read.
    seen: HashSet<String>,
}

impl<'a> PdfReader<'a> {
    pub fn new(model: &'a Model, prompts: &'a Prompts, journal: &'a Journal, task: &'a str) -> Self {
        Self { model, prompts, journal, task, seen: HashSet::new() }
    }

    /// What to tell the agent of a download. `None` if it is no PDF.
    pub async fn read(&mut self, download: Download) -> Result<Option<String>, Fault> {
        if !is_pdf(&download) {
            return Ok(None);
        }
        let Download { name, bytes } = download;
        if !self.seen.insert(digest(&bytes)) {
            return Ok(Some(format!("The PDF {name} was read before: see above.")));
        }
        let PdfText { text, complete } = pdf_text::extract(&bytes).await.map_err(|error| {
            let message = format!("cannot run the reader for the downloaded PDF {name}: {error}");
            Fault::infrastructure(ErrorCause::Browser, message)
        })?;
        let gap = if complete && text.len() <= MOST_READ { "" } else { " Only a part of it could be read." };
        Ok(Some(if text.is_empty() {
            format!("The PDF {name} has no text that can be read. It may be scanned, locked or damaged.")
        } else if text.len() <= SHORT {
            format!("You downloaded the PDF {name}.{gap} Its text:\n<pdf>\n{text}\n</pdf>")
        } else {
            let findings = self.findings(&name, &text[..text.floor_char_boundary(MOST_READ)]).await?;
            format!("You downloaded the PDF {name}.{gap} A reader went through it for your task:\n{findings}")
        }))
    }

    /// The model's word on each part of the text. The parts shrink until they fit its context.
    async fn findings(&self, name: &str, mut rest: &str) -> Result<String, Fault> {
        let (mut size, mut findings) = (PART, Vec::new());
        while !rest.is_empty() {
            let part = first_part(rest, size);
            let question = Message::user(question(self.prompts, self.task, name, part)?);
            self.journal.said(ROLE, &question);
            let request = Request { messages: &[question], ..Request::default() };
            match self.journal.ask(ROLE, self.model, request).await {
                Ok(reply) => findings.push(without_thinking(&reply.message.text).trim().to_owned()),
                Err(Fault::Limit { reason: FinishReason::ContextOverflow, .. }) if part.len() > SHORT => {
                    size = part.len() / 2;
                    continue;
                }
                // The agent's own conversation is unharmed, so it can continue another way.
                Err(error @ Fault::Limit { .. }) => {
                    findings.push(format!("(One part could not be read: {error})"));
                }
                Err(fault) => return Err(fault),
            }
            rest = &rest[part.len()..];
        }
        Ok(findings.join("\n\n"))
    }
}

/// By its name, or by the signature, which readers accept anywhere in the first kilobyte.
fn is_pdf(download: &Download) -> bool {
    download.name.to_lowercase().ends_with(".pdf")
        || download.bytes.windows(5).take(1024).any(|window| window == b"%PDF-")
}

/// At most `size` bytes, ending with a whole line where there is one.
fn first_part(text: &str, size: usize) -> &str {
    let most = &text[..text.floor_char_boundary(size)];
    match most.rfind('\n') {
        Some(end) if most.len() < text.len() => &most[..=end],
        _ => most,
    }
}
