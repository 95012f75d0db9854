//! Writing a run, beside any other commands that write to the same folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use parking_lot::Mutex;

use super::history::History;
use super::layout::{ERROR, INVOCATIONS, LOCKS, RUN, part_namesakes};
use super::ledger::{Ledger, TotalsReader, invocation_files, ledger_of, remove_orphan_ledgers, settle};
use super::membership::RunMembership;
use super::read::{read_invocations, read_record};
use super::records::TIME_LIMIT;
use super::resume::{has_results, refuse};
use super::{
    Attempt, AttemptClaim, AttemptOutcome, Invocation, InvocationTotals, Measurement, RELEASE, RunRecord,
    selections,
};
use crate::config::redacted_json;
use crate::files::{NamedLock, NamedLocks, remove, remove_partials, write_json};
use crate::types::{TaskId, Usage};

/// Held while `run.json` or an invocation's file is written.
const RECORDS_LOCK: &str = "records";

/// One `eval` command's hold on its output folder.
pub struct RunWriter {
    /// That of the run's virtual clock, which another command may have chosen on another day.
    pub start_time: Option<jiff::Timestamp>,
    run: Arc<RunMembership>,
    locks: NamedLocks,
    ledger: Ledger,
    totals: Mutex<InvocationTotals>,
    /// The sections and names that `run.json` is known to have.
    reply_models: Mutex<HashSet<(String, String)>>,
    others: Mutex<TotalsReader>,
    /// Tells other commands that this one still runs.
    _alive: NamedLock,
}

/// What an invocation's file says beyond what is measured.
pub struct InvocationDetails {
    pub chromium_version: Option<String>,
    pub shard: Option<String>,
    pub repeats: u32,
    pub is_open_ended: bool,
}

impl RunWriter {
    /// Records the command in the folder, and clears up after those that were killed.
    pub fn join(root: &Path, mut measurement: Measurement, how: InvocationDetails) -> anyhow::Result<Self> {
        let locks = NamedLocks::open(root, LOCKS)?;
        let _records = locks.take(RECORDS_LOCK)?;
        let is_shared = settle_killed(root, &locks, how.shard.as_deref())?;
        // Some cluster disks lock within each machine only, so a shard cannot tell stale files from another's.
        if how.shard.is_none() {
            remove_stale_records(root)?;
        }
        write_record(root, &measurement, is_shared)?;
        let earlier = read_invocations(root)?;
        let rows = earlier.iter().flat_map(|invocation| &invocation.tasks).chain(&measurement.tasks);
        part_namesakes(root, rows.map(|row| &row.task.id))?;

        let started = jiff::Timestamp::now();
        let name = format!("{}-{:08x}.json", started.strftime("%Y%m%dT%H%M%SZ"), fastrand::u32(..));
        let path = root.join(INVOCATIONS).join(name);
        let alive = locks.take(&alive_lock(&path))?;
        let totals = InvocationTotals {
            shard: how.shard.clone(),
            produced_nothing: true,
            ..InvocationTotals::default()
        };
        let ledger = Ledger::begin(&path, &totals)?;
        let invocation = Invocation {
            started,
            webforge_version: RELEASE.into(),
            chromium_version: how.chromium_version,
            shard: how.shard,
            repeats: how.repeats,
            is_open_ended: how.is_open_ended,
            spending: Usage::default(),
            known_cost: None,
            adaptations: Vec::new(),
            produced_nothing: true,
            has_ended: false,
            tasks: std::mem::take(&mut measurement.tasks),
            other_keys: Default::default(),
        };
        write_json(&path, &redacted_json(&invocation)?).inspect_err(|_| drop(remove(&ledger_of(&path))))?;
        Ok(Self {
            start_time: read_record(root)?.and_then(|record| record.start_time),
            run: Arc::new(RunMembership { root: root.into(), invocation: path, measurement }),
            locks,
            ledger,
            totals: Mutex::new(totals),
            reply_models: Mutex::default(),
            others: Mutex::default(),
            _alive: alive,
        })
    }

    /// How an attempt stands at this moment.
    pub fn attempt(&self, id: &TaskId, number: u32) -> Attempt {
        let mut attempt = Attempt::of(&self.run.root, id, number);
        History::of(&self.run.root, id, number).adopt(&mut attempt);
        attempt
    }

    /// That of [`Self::attempt`], after clearing up what a killed command left of it.
    pub fn outcome(&self, id: &TaskId, number: u32) -> AttemptOutcome {
        let attempt = self.attempt(id, number);
        attempt.keep_if_uncopied();
        let Attempt { dir, outcome, .. } = attempt;
        if matches!(outcome, AttemptOutcome::Result(_)) {
            // Left if a command was killed just after it wrote the result. Readers ignore it.
            let _ = remove(&dir.join(ERROR));
        }
        outcome
    }

    /// `None` while another command runs the attempt.
    pub fn claim(&self, id: &TaskId, number: u32) -> anyhow::Result<Option<AttemptClaim>> {
        let lock = self.locks.try_take(&format!("attempt {number} {id}"));
        lock.map(|lock| AttemptClaim::new(Arc::clone(&self.run), id, number, lock)).transpose()
    }

    /// The highest number among the task's attempts that have left anything.
    pub fn attempts_begun(&self, id: &TaskId) -> u32 {
        selections::attempts_begun(&self.run.root, id)
    }

    /// The first attempt after number `last` that no command has begun, and its number.
    pub fn claim_new(&self, id: &TaskId, mut last: u32) -> anyhow::Result<(AttemptClaim, u32)> {
        loop {
            let number = last.checked_add(1).with_context(|| format!("{id} has too many attempts"))?;
            // Asked after the claim, since another command may end that attempt until then.
            match (self.claim(id, number)?, self.attempts_begun(id)) {
                (Some(claim), begun) if begun < number => return Ok((claim, number)),
                (_, begun) => last = begun.max(number),
            }
        }
    }

    /// Cheap enough to call after every reply.
    pub fn update_totals(&self, update: impl FnOnce(&mut InvocationTotals)) -> anyhow::Result<()> {
        let mut totals = self.totals.lock();
        update(&mut totals);
        self.ledger.append(&totals)
    }

    /// Records the name that a reply gave for the model of `section`. It is an error if the run has had another.
    pub fn note_reply_model(&self, section: &str, name: &str) -> anyhow::Result<()> {
        // Held throughout, since a file lock does not keep this process's own threads apart.
        let mut known = self.reply_models.lock();
        let entry = (section.to_owned(), name.to_owned());
        if !known.contains(&entry) {
            let (root, _records) = (&self.run.root, self.locks.take(RECORDS_LOCK)?);
            self.run.confirm()?;
            let mut record = read_record(root)?.unwrap_or_else(|| self.run.measurement.record.clone());
            refuse(root, record.add_reply_model(section, name).err().as_slice())?;
            write_json(&root.join(RUN), &redacted_json(&record)?)?;
            known.insert(entry);
        }
        Ok(())
    }

    /// The totals of every other invocation, whether it has ended, was killed or still runs.
    pub fn totals_of_others(&self) -> anyhow::Result<Vec<InvocationTotals>> {
        let mut reader = self.others.lock();
        let files = invocation_files(&self.run.root)?;
        files.iter().filter(|path| **path != self.run.invocation).map(|path| reader.read(path)).collect()
    }

    pub fn finish(&self) -> anyhow::Result<()> {
        let _records = self.locks.take(RECORDS_LOCK)?;
        settle(&self.run.invocation)?;
        let is_idle = self.totals.lock().produced_nothing;
        if is_idle { selections::drop_repeated_rows(&self.run.root) } else { Ok(()) }
    }
}

/// Whether an `eval` is at work in the folder, as far as its locks show on this machine. Never ask in a process
/// that writes to the run, which would lose its own locks.
pub fn is_running(root: &Path) -> bool {
    let unended = |path: &&PathBuf| ledger_of(path).exists();
    let files = invocation_files(root).unwrap_or_default();
    files.iter().filter(unended).any(|path| NamedLocks::is_held(&root.join(LOCKS), &alive_lock(path)))
}

fn alive_lock(invocation: &Path) -> String {
    format!("invocation {}", invocation.file_name().unwrap_or_default().display())
}

/// Settles the ledgers of commands that have died, and says whether any other may still run.
fn settle_killed(root: &Path, locks: &NamedLocks, shard: Option<&str>) -> anyhow::Result<bool> {
    let mut any_alive = false;
    for path in invocation_files(root)?.iter().filter(|path| ledger_of(path).exists()) {
        if !locks.is_free(&alive_lock(path)) {
            any_alive = true;
        } else if shard.is_none() || TotalsReader::default().read(path)?.shard.as_deref() == shard {
            // Not another shard's, which may hold its lock where this machine cannot see it.
            settle(path)?;
        }
    }
    Ok(any_alive)
}

/// Removes what a command left that was killed while it joined or left the run.
fn remove_stale_records(root: &Path) -> anyhow::Result<()> {
    // Later on, a file that is being written there is another subcommand's.
    if !root.join(RUN).exists() {
        remove_partials(root)?;
    }
    remove_partials(&root.join(INVOCATIONS))?;
    remove_orphan_ledgers(root)
}

/// Checks once more under the lock, since another command may have begun the run meanwhile.
fn write_record(root: &Path, measurement: &Measurement, is_shared: bool) -> anyhow::Result<()> {
    let (path, differences) = (root.join(RUN), measurement.differences(root)?);
    let has_results = has_results(root);
    if has_results || is_shared {
        refuse(root, &differences)?;
        if let Some(mut stored) = read_record(root)? {
            if let Some(limit) = measurement.raised_time_limit(&stored)
                && !stored.raised_time_limits.contains(&limit)
            {
                stored.raised_time_limits.push(limit);
                write_json(&path, &redacted_json(&stored)?)?;
            }
            return complete_record(&path, stored, &measurement.record);
        }
    }
    if has_results {
        tracing::warn!(
            "{} has results but no {RUN}, as when the Python harness began it. They are kept, but nothing shows \
             that they came from this model and these settings. For a clean run, give another --output-dir.",
            root.display()
        );
    }
    write_json(&path, &redacted_json(&measurement.record)?)
}

/// Adds what release 0.1.0 did not record, so that it is held to from now on, and takes out the keys that it did.
fn complete_record(path: &Path, stored: RunRecord, ours: &RunRecord) -> anyhow::Result<()> {
    if stored.webforge_version.is_none() {
        let RunRecord { mut settings, expanded, agent_files, .. } = ours.clone();
        if !stored.raised_time_limits.is_empty() {
            settings["agent"][TIME_LIMIT] = stored.time_limit().into();
        }
        let agent_files =
            if stored.agent_files.is_empty() { agent_files } else { stored.agent_files.clone() };
        write_json(path, &redacted_json(&RunRecord { settings, expanded, agent_files, ..stored })?)?;
    }
    Ok(())
}
