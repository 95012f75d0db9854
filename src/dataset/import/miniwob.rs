//! MiniWoB++, under BrowserGym's protocol. `docs/benchmarks.md` lists where the two differ.

use std::path::Path;

use anyhow::{Context, ensure};
use rand_mt::Mt;
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use url::Url;

use super::download::download;
use super::source::{below, read_source};
use super::{ImportedSet, WEBSITE_DIR};
use crate::types::{BadInput, file_digest, pattern};

const WHEEL: &str = "miniwob-1.1.0-py3-none-any.whl";
const WHEEL_SHA256: &str = "297006e84219d56ad037e843527ed773a4a82509dc43b6031ec4a3ad3e3e61d9";
const SITE: &str = "miniwob";
/// They need a reaction in real time, so BrowserGym leaves them out.
const LEFT_OUT: [&str; 5] = ["button-delay", "chase-circle", "hover-shape", "moving-items", "simon-says"];
const SETUP: &str = include_str!("miniwob_setup.js");
const OUTCOME: &str = include_str!("miniwob_outcome.js");

const TASKS: usize = 125;
const BROWSERGYM_SEED: u32 = 42;
const SEEDS_PER_TASK: usize = 5;
/// BrowserGym writes `2 ^ 32`, which in Python is 34.
const TASK_SEEDS: u32 = 34;
const PROBLEMS: u32 = 1_000_000;

/// From the package index that pip would use.
pub async fn download_wheel() -> anyhow::Result<NamedTempFile> {
    let index = std::env::var("PIP_INDEX_URL").ok().filter(|index| !index.trim().is_empty());
    let index = index.as_deref().unwrap_or("https://pypi.org/simple").trim_end_matches('/');
    let project =
        Url::parse(&format!("{index}/miniwob/")).map_err(|_| BadInput::new("PIP_INDEX_URL is no URL"))?;
    let (listing, answered_by) = download(&project).await?;
    let listing = std::fs::read_to_string(listing)?;
    let link = pattern(&format!(r#"href="([^"]*{})"#, regex::escape(WHEEL))).captures(&listing);
    let link =
        link.with_context(|| format!("the package index does not list {WHEEL}. Name a copy with --from."))?;
    let (wheel, _) = download(&answered_by.join(&link[1])?).await?;
    let is_intact = file_digest(wheel.path())? == WHEEL_SHA256;
    ensure!(is_intact, "the download of {WHEEL} has the wrong hash. Try again, or name a copy with --from.");
    Ok(wheel)
}

/// `source` is the wheel, or any folder or archive that holds its `html` folder.
pub fn import(source: &Path) -> Result<ImportedSet, BadInput> {
    let site = Path::new(WEBSITE_DIR).join(SITE);
    let files = read_source(source, &|path| Some(site.join(below(path, "html")?)))?;
    let pages = files.keys().filter(|path| path.parent() == Some(&site.join(SITE)));
    let names = pages.filter_map(|page| page.file_name()?.to_str()?.strip_suffix(".html"));
    let mut names: Vec<_> = names.filter(|name| !LEFT_OUT.contains(name)).collect();
    if names.is_empty() || !files.contains_key(&site.join("core/core.js")) {
        return Err(BadInput::new(format!(
            "{} is not MiniWoB++: it lacks html/core/core.js or the pages in html/miniwob. Name the wheel that \
             `pip download --no-deps miniwob` brings, or leave --from out.",
            source.display()
        )));
    }
    if names.len() != TASKS {
        tracing::warn!(
            "this copy has {} tasks and not BrowserGym's {TASKS}, so they get other problems",
            names.len()
        );
    }
    names.sort_unstable();
    let mut seeds = Mt::new(BROWSERGYM_SEED);
    Ok(ImportedSet {
        rows: names.into_iter().map(|name| row(name, &next_problems(&mut seeds))).collect(),
        files,
    })
}

fn row(name: &str, problems: &[u32]) -> Value {
    let start = format!("return startEpisode({problems:?}[seed] ?? {PROBLEMS} + seed);");
    json!({
        "id": name,
        "task_prompt": format!("MiniWoB++ {name}. The page words the goal for each seed."),
        "url": format!("/{SITE}/{SITE}/{name}.html"),
        "max_steps": 10,
        "viewport": {"width": 332, "height": 214},
        "setup": {"page": format!("{SETUP}{start}")},
        "done": {"page": format!("{OUTCOME}return outcome().isOver;")},
        "check": {"page": format!("{OUTCOME}return outcome();")},
    })
}

/// The five problems that BrowserGym draws for the next task. It may draw one twice; the repeat then comes last,
/// so that a run with fewer attempts gets a new problem in each.
fn next_problems(seeds: &mut Mt) -> Vec<u32> {
    let (mut problems, mut repeats) = (Vec::new(), Vec::new());
    for _ in 0..SEEDS_PER_TASK {
        let problem = draw_below(&mut Mt::new(draw_below(seeds, TASK_SEEDS)), PROBLEMS);
        if problems.contains(&problem) { &mut repeats } else { &mut problems }.push(problem);
    }
    [problems, repeats].concat()
}

/// As NumPy's `RandomState.randint(0, bound)` does.
fn draw_below(generator: &mut Mt, bound: u32) -> u32 {
    loop {
        let drawn = generator.next_u32() & (bound.next_power_of_two() - 1);
        if drawn < bound {
            return drawn;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_draws_are_numpy_s() {
        let mut seeds = Mt::new(BROWSERGYM_SEED);
        assert_eq!([(); 5].map(|()| draw_below(&mut seeds, TASK_SEEDS)), [28, 14, 7, 20, 18]);
        assert_eq!([0, 1].map(|seed| draw_below(&mut Mt::new(seed), PROBLEMS)), [985_772, 128_037]);
    }

    #[test]
    fn each_of_the_125_tasks_begins_with_three_different_problems() {
        let mut seeds = Mt::new(BROWSERGYM_SEED);
        for _ in 0..TASKS {
            let [a, b, c, _, _] = next_problems(&mut seeds)[..] else { panic!("there are not five") };
            assert!(a != b && b != c && a != c);
        }
    }
}
