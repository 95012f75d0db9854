//! The progress notes, which are the agent's only memory, and the two roles that keep them.

use super::plan::PlanFindings;
use super::replies;
use super::roles::{Extraction, Refinement, RoleCaller};
use crate::env::Observation;
use crate::types::Fault;

/// The notes are refined once they have grown by more than this many.
const GROWTH: usize = 5;

#[derive(Default)]
pub struct Notes {
    lines: Vec<String>,
    /// How many the last refinement left.
    refined: usize,
}

impl Notes {
    pub fn lines(&self) -> &[String] {
        &self.lines
    }

    /// The notes after a plan: with its progress, refined if that is due, and then with the page's facts.
    pub async fn updated(
        &self,
        team: &RoleCaller<'_>,
        findings: &PlanFindings,
        page: &Observation,
    ) -> Result<Self, Fault> {
        let grown = Self { lines: [self.lines(), &findings.progress].concat(), refined: self.refined };
        let (mut notes, facts) = tokio::try_join!(grown.refined(team), extract(team, findings, page))?;
        notes.lines.extend(facts);
        Ok(notes)
    }

    async fn refined(self, team: &RoleCaller<'_>) -> Result<Self, Fault> {
        if self.lines.len() <= self.refined + GROWTH {
            return Ok(self);
        }
        let reply = team.ask(&Refinement { notes: &self.lines }, &[]).await?;
        let shorter = replies::list(&reply.text);
        // Half a rewrite would lose facts for good.
        let lines = if shorter.is_empty() || reply.truncated { self.lines } else { shorter };
        Ok(Self { refined: lines.len(), lines })
    }
}

async fn extract(
    team: &RoleCaller<'_>,
    findings: &PlanFindings,
    page: &Observation,
) -> Result<Vec<String>, Fault> {
    let Some(wanted) = &findings.data else { return Ok(Vec::new()) };
    let reply = team.ask(&Extraction { wanted, page: &page.text }, page.screenshot.as_slice()).await?;
    let mut facts = replies::list(&reply.text);
    if reply.truncated {
        facts.pop();
        facts.push("(The facts above are not all: the extraction was cut off.)".into());
    }
    Ok(facts)
}
