//! `--shard I/N`: a part of the selection that every machine works out alike, with no coordinator.

use std::collections::HashSet;
use std::fmt;
use std::str::FromStr;

use crate::types::{Task, digest};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    pub fn count(self) -> u32 {
        self.count
    }

    /// Its tasks, in their own order.
    ///
    /// They are dealt out in the order of their ids' hashes: parts differ by one task at most, do not depend on
    /// the order of the rows, and are alike in difficulty however the file is sorted.
    pub fn part(self, tasks: &[Task]) -> Vec<Task> {
        let mut ids: Vec<_> = tasks.iter().map(|task| &task.id).collect();
        ids.sort_by_cached_key(|id| digest(id.as_str()));
        let ours: HashSet<_> =
            ids.into_iter().skip(self.index as usize).step_by(self.count as usize).collect();
        tasks.iter().filter(|task| ours.contains(&task.id)).cloned().collect()
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').map(|(index, count)| (index.trim().parse(), count.trim().parse()));
        match numbers {
            Some((Ok(index), Ok(count))) if index < count => Ok(Self { index, count }),
            Some((Ok(_), Ok(count @ 1..))) => {
                Err(format!("shards count from 0, so the last of {count} is {}/{count}", count - 1))
            }
            _ => Err("write it as I/N, as in 0/4 for the first of four shards".into()),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
