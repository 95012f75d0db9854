//! An attempt's story as a Markdown page.

use super::turns::{Card, CardImage, CardKind, Page, Turn};
use super::{GANTT_FILE, Story, gantt_svg};
use crate::report::formats::markdown::{grid, text};
use crate::report::links::Links;
use crate::report::scored::ScoredAttempt;
use crate::report::tables::roles_of_attempt;
use crate::scoring::Scoring;
use crate::store::{Attempt, Run, check_replaceable, write_sealed};
use crate::types::Task;

pub const MARKDOWN_FILE: &str = "report.md";

/// Writes the page, and its Gantt chart, into the run's folder.
pub fn write_attempt_page(run: &Run, task: &Task, attempt: &Attempt) -> anyhow::Result<()> {
    write_sealed(&run.root.join(GANTT_FILE), &gantt_svg(attempt)?)?;
    write_sealed(&run.root.join(MARKDOWN_FILE), &(attempt_markdown(run, task, attempt)? + "\n"))
}

/// Brings the verdict on the page up to date, where a run of one attempt has one that its user has not changed.
pub fn update_attempt_page(run: &Run) -> anyhow::Result<()> {
    let page = run.root.join(MARKDOWN_FILE);
    let mut attempts =
        run.tasks.iter().flat_map(|it| it.attempts.iter().map(|first| (&it.task, it.latest(first))));
    let is_ours = page.is_file() && check_replaceable(&page, |_| false).is_ok() && !run.is_subset;
    match (attempts.next(), attempts.next()) {
        (Some((task, attempt)), None) if is_ours => {
            write_sealed(&page, &(attempt_markdown(run, task, attempt)? + "\n"))
        }
        _ => Ok(()),
    }
}

fn attempt_markdown(run: &Run, task: &Task, attempt: &Attempt) -> anyhow::Result<String> {
    let links = Links::from(&run.root)?;
    let scored = ScoredAttempt::new(run, task, attempt, &Scoring::of(run));
    let story = Story::of(&scored, &mut |name| links.to(&attempt.image_path(name)?));

    let mut blocks = vec!["# Task".into(), verbatim(&story.prompt), "## Answer".into()];
    blocks.push(match story.answer.as_deref() {
        None => text(&story.reason),
        Some("") => "The agent gave none.".into(),
        Some(answer) => verbatim(answer),
    });
    blocks.extend(["## Verdict".into(), text(&story.facts.join(" · "))]);
    blocks.push(text(&match (&story.judge, &story.answer) {
        (Some(judge), _) => format!("Judged {} by {judge}: {}", story.status.as_str(), story.reason),
        (None, Some(_)) => {
            "Not judged yet. Run webforge judge on this folder, which adds its verdict here.".into()
        }
        (None, None) => "None, since the attempt has no result.".into(),
    }));
    let lost =
        story.lost_resources.iter().map(|lost| format!("A page went without {}: {}", lost.url, lost.reason));
    blocks.extend(lost.map(|line| text(&line)));
    blocks.extend(["## Time and tokens".into(), format!("![Where the time went]({GANTT_FILE})")]);
    let roles = scored.result().filter(|result| !result.usage_by_role.is_empty());
    blocks.extend(roles.map(|result| grid(&roles_of_attempt(&result.usage_by_role))));
    blocks.extend(story.gap.as_deref().map(text));
    blocks.extend(story.turns.iter().flat_map(turn));
    Ok(blocks.join("\n\n") + "\n")
}

/// Without the models' input, which is long, and which the viewer shows.
fn turn(turn: &Turn) -> Vec<String> {
    let pages = |is_final, after_cards| {
        turn.pages
            .iter()
            .filter(move |page| (page.is_final, page.after_cards) == (is_final, after_cards))
            .flat_map(page)
    };
    let mut blocks = vec![format!("## Turn {}", turn.number)];
    blocks.extend(pages(false, None));
    for (each, so_far) in turn.cards.iter().zip(1..) {
        if each.kind != CardKind::Input {
            blocks.extend(card(each));
        }
        blocks.extend(pages(false, Some(so_far)));
    }
    blocks.extend(pages(true, None));
    blocks
}

fn page(page: &Page) -> impl Iterator<Item = String> {
    let label = match page {
        Page { is_final: true, .. } => "Page at the end",
        Page { after_cards: Some(_), .. } => "Page later in the turn",
        _ => "Page",
    };
    let place = text(&format!("{label}: {} ({})", page.title, page.url));
    [place].into_iter().chain(page.image.iter().map(|url| format!("![Screenshot]({url})")))
}

fn card(card: &Card) -> impl Iterator<Item = String> {
    let heading =
        format!("### {}{}", text(&card.title), if card.kind == CardKind::Failure { " (failed)" } else { "" });
    let fields = card.fields.iter().flat_map(|field| [text(&field.label), verbatim(&field.text)]);
    let images =
        card.images.iter().map(|CardImage { caption, url }| format!("{caption}:\n\n![{caption}]({url})"));
    [heading, text(&card.facts.join(" · "))]
        .into_iter()
        .chain(fields)
        .chain(images)
        .filter(|block| !block.is_empty())
}

/// In a fence that nothing inside can close.
fn verbatim(raw: &str) -> String {
    let longest = raw.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    let body = raw.trim_end().replace(|c: char| c.is_control() && !"\n\t".contains(c), " ");
    format!("{fence}text\n{body}\n{fence}")
}

#[cfg(test)]
mod tests {
    use super::verbatim;

    #[test]
    fn text_cannot_close_its_fence() {
        assert_eq!(verbatim("a\n```\n<b>\n"), "````text\na\n```\n<b>\n````");
    }
}
