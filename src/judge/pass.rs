//! One `judge` command: it stores the verdicts that are due, and then decides whether they become the run's score.

use futures::{StreamExt, TryStreamExt};

use crate::jobs::{ProgressDisplay, Signals, StopReason};
use crate::scoring::{AttemptStatus, ErrorPolicy, Evidence, NoScore, Scorer, Scoring, valid_verdicts};
use crate::store::{Attempt, Run, RunTask, ScoringSettings};
use crate::types::{Method, MethodChoice, Status, Task, Verdict};

pub struct JudgePass<'a> {
    pub scorer: Scorer<'a>,
    pub errors: ErrorPolicy,
}

/// The lists are in the order of [`Run::attempts`].
pub struct PassOutcome {
    /// What the command shows. It is what `report` counts, unless the command is a trial.
    pub statuses: Vec<AttemptStatus>,
    /// Why the scorer gave no verdict, where it was asked and gave none.
    pub gaps: Vec<Option<NoScore>>,
    /// Whether the judge left a result unjudged that does not count, and so is in neither list.
    pub has_rerun_gaps: bool,
    pub effect: PassEffect,
    /// The `--method` with which `report` counts the same method as `statuses`. It takes no other judge.
    pub report_method: Option<Method>,
    pub stop_reason: Option<StopReason>,
}

/// What a command's own scoring settings did to the run's score.
pub enum PassEffect {
    /// Their verdicts are the ones that count.
    Counts,
    /// They have taken the place of another method or judge, under which these were the statuses.
    Replaced(Vec<AttemptStatus>),
    /// They were only tried, and `statuses` are theirs. These are the ones that count.
    Trial(Vec<AttemptStatus>),
    /// The judge left verdicts open, so `statuses` are still those of the run's earlier scoring.
    Unfinished,
}

struct Case<'a> {
    task: &'a Task,
    attempt: &'a mut Attempt,
    gap: &'a mut Option<NoScore>,
}

impl JudgePass<'_> {
    /// However it ends, the verdicts so far are stored and every attempt has a status.
    pub async fn run(&self, run: &mut Run, signals: &Signals) -> PassOutcome {
        let settings = self.settings(run);
        let own = Scoring { settings: Some(settings.clone()), only: None, errors: self.errors };
        let mut gaps: Vec<_> = run.tasks.iter().flat_map(RunTask::results).map(|_| None).collect();
        let mut stop_reason = tokio::select! {
            biased;
            signal = signals.wait() => Some(StopReason::Signal(signal)),
            judged = self.judge_all(run, &own, &mut gaps) => judged.err().map(StopReason::Fatal),
        };

        let rerun_gaps = gaps.split_off(run.attempts().count());
        let has_rerun_gaps = rerun_gaps.iter().flatten().any(|gap| self.is_unfinished(gap));
        let (own, before) =
            (statuses(run, &own), statuses(run, &Scoring { errors: self.errors, ..Scoring::of(run) }));
        let had_settings = run.scoring.is_some();
        if stop_reason.is_none() && !run.is_subset && sets_the_score(&settings, &own, &before, &gaps) {
            match record_scoring(run, settings) {
                Ok(()) => {}
                // A read-only folder that holds every verdict has the right score without the file.
                Err(error) if same_verdicts(&own, &before) => {
                    tracing::warn!("the scoring settings were not recorded: {error:#}");
                }
                Err(error) => stop_reason = Some(StopReason::Fatal(error)),
            }
        }
        // In a folder with no settings, `report --method` is what tells one method's verdicts from another's.
        let only = self.scorer.method.only().filter(|_| run.scoring.is_none());
        let counted = statuses(run, &Scoring { only, errors: self.errors, ..Scoring::of(run) });
        let is_unfinished = stop_reason.is_some() || gaps.iter().flatten().any(|gap| self.is_unfinished(gap));
        let (statuses, effect) = if same_verdicts(&own, &counted) {
            let is_replaced = |(new, old): (&AttemptStatus, &AttemptStatus)| {
                had_settings && old.verdict.is_some() && old.verdict != new.verdict
            };
            let has_changed = own.iter().zip(&before).any(is_replaced);
            (counted, if has_changed { PassEffect::Replaced(before) } else { PassEffect::Counts })
        } else if is_unfinished {
            (counted, PassEffect::Unfinished)
        } else {
            (own, PassEffect::Trial(counted))
        };
        let report_method =
            if matches!(effect, PassEffect::Unfinished) { only } else { self.scorer.method.only() };
        let statuses = with_reasons(statuses, &gaps);
        PassOutcome { statuses, gaps, has_rerun_gaps, effect, report_method, stop_reason }
    }

    fn settings(&self, run: &Run) -> ScoringSettings {
        // A command with no judge model reads the verdicts of the run's own.
        let judge = self.scorer.judge.map(|judge| judge.settings()).or(run.scoring.as_ref());
        let python_verdicts_count = match &run.scoring {
            Some(recorded) => recorded.keeps_python_verdicts,
            None => statuses(run, &Scoring::of(run))
                .iter()
                .any(|it| it.verdict.as_ref().is_some_and(Verdict::is_from_python_harness)),
        };
        ScoringSettings {
            method: self.scorer.method,
            keeps_python_verdicts: python_verdicts_count && !self.scorer.force,
            ..judge.cloned().unwrap_or_default()
        }
    }

    /// What is free comes first, and each verdict is stored as it comes.
    async fn judge_all(
        &self,
        run: &mut Run,
        own: &Scoring,
        gaps: &mut [Option<NoScore>],
    ) -> anyhow::Result<()> {
        run.save_truths()?;
        let (counted, mut due) = (Scoring::of(run), Vec::new());
        for ((task, attempt), gap) in run.results_mut().zip(gaps) {
            let Some(evidence) = Evidence::of(attempt) else { continue };
            attempt.keep_if_uncopied();
            let (reusable, asks_model) =
                (self.reusable(task, attempt, own), self.scorer.asks_model(task, evidence));
            let mut case = Case { task, attempt, gap };
            match reusable {
                Some(verdict) => case.store(Some(verdict), &counted)?,
                None if asks_model => {
                    case.store(None, &counted)?;
                    *case.gap = Some(NoScore::Failed("judging stopped before this attempt".into()));
                    due.push(case);
                }
                None => drop(case.score(&self.scorer, &counted).await?),
            }
            // A signal is heard only at an await, where no file is half written.
            tokio::task::yield_now().await;
        }
        let Some(judge) = self.scorer.judge.filter(|_| !due.is_empty()) else { return Ok(()) };
        let progress = ProgressDisplay::new(due.len());
        let calls = due.into_iter().map(async |mut case| {
            let status = case.score(&self.scorer, &counted).await?;
            progress.advance(&format!("{}: {}", case.task.id, status.as_str()));
            anyhow::Ok(())
        });
        futures::stream::iter(calls).buffer_unordered(judge.max_concurrent()).try_collect().await
    }

    /// A model's stored verdict that is what asking now would be paid for.
    fn reusable(&self, task: &Task, attempt: &Attempt, own: &Scoring) -> Option<Verdict> {
        own.unlabelled_status(task, attempt)
            .verdict
            .filter(|verdict| verdict.method.asks_model() && !self.scorer.force)
    }

    /// Whether the command failed to get a verdict that it was asked for.
    fn is_unfinished(&self, gap: &NoScore) -> bool {
        match gap {
            NoScore::Abstained(_) => false,
            NoScore::NeedsModel => self.scorer.method != MethodChoice::Only(Method::Rules),
            NoScore::Failed(_) | NoScore::Fatal(_) => true,
        }
    }
}

/// Whether the settings of a command on the whole run become the run's. They never cost an attempt its verdict,
/// and their judge must have answered, unless nothing was left to ask.
fn sets_the_score(
    settings: &ScoringSettings,
    own: &[AttemptStatus],
    counted: &[AttemptStatus],
    gaps: &[Option<NoScore>],
) -> bool {
    let keeps_every_verdict = own.iter().zip(counted).zip(gaps).all(|((new, old), gap)| {
        old.verdict.is_none() || new.verdict == old.verdict || (new.verdict.is_some() && gap.is_none())
    });
    let is_complete = gaps.iter().flatten().all(|gap| matches!(gap, NoScore::Abstained(_)));
    let mut verdicts = own.iter().filter_map(|status| status.verdict.as_ref());
    keeps_every_verdict
        && verdicts.any(|verdict| is_complete || (verdict.model.is_some() && verdict.model == settings.model))
}

fn statuses(run: &Run, scoring: &Scoring) -> Vec<AttemptStatus> {
    run.attempts().map(|(task, attempt)| scoring.status(task, attempt)).collect()
}

fn same_verdicts(one: &[AttemptStatus], other: &[AttemptStatus]) -> bool {
    one.iter().map(|it| &it.verdict).eq(other.iter().map(|it| &it.verdict))
}

/// The scorer knows better than the stored files why an attempt is unjudged.
fn with_reasons(mut statuses: Vec<AttemptStatus>, gaps: &[Option<NoScore>]) -> Vec<AttemptStatus> {
    for (status, gap) in statuses.iter_mut().zip(gaps) {
        if let Some(gap) = gap.as_ref().filter(|_| status.status == Status::Unjudged) {
            status.reason = gap.to_string();
        }
    }
    statuses
}

fn record_scoring(run: &mut Run, settings: ScoringSettings) -> anyhow::Result<()> {
    run.save_scoring(settings)?;
    let scoring = Scoring::of(run);
    run.results_mut()
        .try_for_each(|(task, attempt)| attempt.mirror(scoring.status(task, attempt).verdict.as_ref()))
}

impl Case<'_> {
    async fn score(&mut self, scorer: &Scorer<'_>, counted: &Scoring) -> anyhow::Result<Status> {
        let Some(evidence) = Evidence::of(self.attempt) else { return Ok(Status::Missing) };
        let (verdict, gap) = match scorer.score(self.task, evidence).await {
            Ok(verdict) => (Some(verdict), None),
            Err(NoScore::Fatal(error)) => return Err(error),
            // A label needs no second opinion.
            Err(NoScore::NeedsModel) if self.attempt.label(self.task).is_some() => (None, None),
            Err(gap) => (None, Some(gap)),
        };
        let status = verdict.as_ref().map_or(Status::Unjudged, Verdict::status);
        self.store(verdict, counted)?;
        *self.gap = gap;
        Ok(status)
    }

    /// `result.json` gets a copy of the verdict that is `counted`, which need not be this one.
    fn store(&mut self, verdict: Option<Verdict>, counted: &Scoring) -> anyhow::Result<()> {
        match verdict {
            Some(verdict) => self.attempt.record_verdict(verdict)?,
            None => {
                // A corrected `answer_type`, or a later release, can leave the rules less certain than they were.
                let rules_hold = valid_verdicts(self.task, self.attempt).any(|it| it.method == Method::Rules);
                self.attempt.withdraw_verdicts(|verdict| verdict.method == Method::Rules && !rules_hold)?;
            }
        }
        self.attempt.mirror(counted.status(self.task, self.attempt).verdict.as_ref())
    }
}
