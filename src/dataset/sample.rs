//! `--sample`: a few tasks that stand for all.
//!
//! Tasks are drawn one at a time, by nothing but their own keys. So the order of the file does not matter, and a
//! larger sample begins with the smaller one, whose results it can keep.

use std::collections::{BTreeMap, HashSet};

use crate::types::{Domain, Task, TaskId, digest, site_host};

/// How many tasks a level or a site has, and how many of them are drawn.
#[derive(Default)]
struct Share {
    size: usize,
    drawn: usize,
}

impl Share {
    /// How far into the whole draw its next task is due, from 0 to 1. `offset` places its first, also from 0 to 1.
    fn due(&self, offset: f64) -> f64 {
        (self.drawn as f64 + offset) / self.size as f64
    }
}

/// The tasks of one level on one site.
struct Cell<'a> {
    /// Its place among the sites.
    site: usize,
    share: Share,
    ids: Vec<&'a TaskId>,
}

/// `count` of the tasks, in their own order, with each level and each site in proportion.
pub fn sample(mut tasks: Vec<Task>, count: usize) -> Vec<Task> {
    if count < tasks.len() {
        let drawn: HashSet<TaskId> = draw(&tasks).take(count).cloned().collect();
        tasks.retain(|task| drawn.contains(&task.id));
    }
    tasks
}

fn draw(tasks: &[Task]) -> impl Iterator<Item = &TaskId> {
    let mut by_site = BTreeMap::<String, BTreeMap<Option<String>, Vec<&TaskId>>>::new();
    for task in tasks {
        by_site.entry(site_of(task)).or_default().entry(task.field("level")).or_default().push(&task.id);
    }
    let (mut sites, mut levels) = (Vec::new(), BTreeMap::<_, (Share, Vec<Cell>)>::new());
    for (site, (name, by_level)) in by_site.into_iter().enumerate() {
        let size = by_level.values().map(Vec::len).sum();
        // With one offset for all, a small sample would hold only the largest sites.
        sites.push((Share { size, drawn: 0 }, fraction_of(&name)));
        for (level, mut ids) in by_level {
            // Shards are dealt by the plain hash.
            ids.sort_by_cached_key(|id| digest(format!("sample {id}")));
            let (share, cells) = levels.entry(level).or_default();
            share.size += ids.len();
            cells.push(Cell { site, share: Share { size: ids.len(), drawn: 0 }, ids });
        }
    }
    std::iter::from_fn(move || {
        let (level, cells) = least(levels.values_mut(), |(level, _)| level.due(0.5))?;
        let open = cells.iter_mut().filter(|cell| !cell.ids.is_empty());
        // A cell that is ahead of its site waits, or a level would always meet the same site.
        let cell = least(open, |cell| {
            let (site, offset) = &sites[cell.site];
            site.due(*offset) + (cell.share.due(0.0) - site.due(0.0)) / 2.0
        })?;
        for share in [level, &mut sites[cell.site].0, &mut cell.share] {
            share.drawn += 1;
        }
        cell.ids.pop()
    })
}

fn least<T>(items: impl Iterator<Item = T>, key: impl Fn(&T) -> f64) -> Option<T> {
    items.min_by(|one, other| key(one).total_cmp(&key(other)))
}

/// Its domain where it has one, and else its site.
fn site_of(task: &Task) -> String {
    let host = || task.live_url().as_ref().map(site_host);
    let server = || task.code.server.as_ref().map(|server| server.command.join(" "));
    let folder = || task.url.split('/').find(|part| !part.is_empty()).unwrap_or_default().into();
    Domain::key_of(task).or_else(host).or_else(server).unwrap_or_else(folder)
}

/// From 0 to 1, and always the same for a name.
fn fraction_of(name: &str) -> f64 {
    let number = u32::from_str_radix(&digest(name)[..8], 16).unwrap_or_default();
    f64::from(number) / f64::from(u32::MAX)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Levels of 140, 70 and 70 tasks, each spread evenly over seven domains.
    fn benchmark() -> Vec<Task> {
        let task = |n: usize| {
            let metadata = json!({"level": (n / 70).max(1), "domain": format!("domain_{}", n / 10 % 7 + 1)});
            json!({"id": format!("t{n}"), "prompt": "p", "url": "/", "metadata": metadata})
        };
        serde_json::from_value((0..280).map(task).collect()).unwrap()
    }

    fn ids(tasks: Vec<Task>, count: usize) -> HashSet<TaskId> {
        sample(tasks, count).into_iter().map(|task| task.id).collect()
    }

    #[test]
    fn levels_and_domains_are_in_proportion() {
        let counts = |count, keys: &[&str]| {
            let mut counts = BTreeMap::<Vec<_>, usize>::new();
            for task in sample(benchmark(), count) {
                *counts.entry(keys.iter().map(|key| task.field(key)).collect()).or_default() += 1;
            }
            Vec::from_iter(counts.into_values())
        };
        assert_eq!(counts(8, &["level"]), [4, 2, 2]);
        assert_eq!(counts(7, &["domain"]), [1; 7]);
        assert_eq!(counts(28, &["level", "domain"]), [[2; 7], [1; 7], [1; 7]].concat());
    }

    #[test]
    fn one_large_site_among_many_small_ones_gets_its_share() {
        for (small, levels) in [(1, 1), (5, 1), (1, 3), (5, 3)] {
            let task = |n: usize| {
                let metadata = json!({"level": n % levels, "domain": n.checked_sub(500).map(|n| n / small)});
                json!({"id": format!("t{n}"), "prompt": "p", "url": "/", "metadata": metadata})
            };
            let drawn = sample(serde_json::from_value((0..1000).map(task).collect()).unwrap(), 100);
            let large = drawn.iter().filter(|task| task.field("domain").is_none()).count();
            assert!((45..=55).contains(&large), "{large} with sites of {small} and {levels} levels");
        }
    }

    #[test]
    fn a_sample_holds_each_smaller_one_whatever_the_order_of_the_file() {
        let mut smaller = HashSet::new();
        for count in (1..40).chain([279, 280]) {
            let drawn = ids(benchmark(), count);
            assert!(drawn.len() == count && drawn.is_superset(&smaller), "{count}");
            assert_eq!(ids(benchmark().into_iter().rev().collect(), count), drawn);
            smaller = drawn;
        }
    }

    /// Otherwise the command that began a pilot would add other tasks to it after an upgrade.
    #[test]
    fn the_draw_never_changes() {
        let drawn: Vec<_> = draw(&benchmark()).take(4).map(TaskId::to_string).collect();
        assert_eq!(drawn, ["t19", "t179", "t212", "t128"]);
    }
}
