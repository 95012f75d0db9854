//! `webforge validate`: are these tasks sound?

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use futures::{StreamExt, stream};
use serde_json::{Value, json};

use super::flags::{ConfigFlags, SelectionFlags, workers_or_cores};
use super::{Exit, print};
use crate::config::{Config, NetworkMode};
use crate::dataset::{self, Solution};
use crate::env::{Env, Screenshot, TaskCommands};
use crate::jobs::Signals;
use crate::site;
use crate::types::{BadInput, Task, counted, printable};
use crate::validate::{SeedTally, Seeds, Severity, Soundness, Validation, Validator};

const JSON_VERSION: u32 = 1;

/// Check that tasks and their sites are sound, with no model
#[derive(clap::Args)]
#[command(after_help = "Examples:
  webforge validate --task-file tasks.jsonl --website-dir websites
  webforge validate --task-file tasks.jsonl --website-dir websites --filter level=3 --format json
  webforge validate --task-file tasks.jsonl --website-dir websites --seeds 0..199")]
pub struct ValidateArgs {
    /// The tasks. Their solutions are in the folder `solutions` beside this file
    #[arg(long, value_name = "FILE")]
    task_file: PathBuf,
    /// The folder that holds a site for each task
    #[arg(long, value_name = "DIR")]
    website_dir: Option<PathBuf>,
    /// How many tasks are checked at once [default: one for each core, up to 8]
    #[arg(long, value_name = "N")]
    workers: Option<NonZeroUsize>,
    /// Run the servers and checks that the task file names. They are programs with your rights
    #[arg(long)]
    trust_task_code: bool,
    /// The seeds on which a seeded task is proved, with both ends included
    #[arg(long, value_name = "A..B", default_value_t)]
    seeds: Seeds,
    /// How the findings are printed
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    config: ConfigFlags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

struct Inputs {
    config: Config,
    tasks: Vec<Task>,
    commands: Option<TaskCommands>,
    /// What is wrong with each row that could not be read.
    malformed: Vec<String>,
}

pub async fn run(args: ValidateArgs) -> anyhow::Result<Exit> {
    let Inputs { mut config, tasks, commands, malformed } = args.inputs()?;
    // A proof should not rest on what an outside host serves today.
    config.browser.network.get_or_insert(NetworkMode::Offline);
    let signals = Signals::listen()?;
    let env = Env::launch(&config).await?.with_commands(commands);
    let validator = Validator { env: &env, screenshot: Screenshot::None, seeds: args.seeds };
    let checked = tokio::select! {
        checked = args.check_all(validator, &tasks) => Ok(checked),
        signal = signals.wait() => Err(signal),
    };
    env.close().await;
    let validations = match checked {
        Ok(validations) => validations?,
        Err(signal) => {
            tracing::warn!("interrupted before every task was checked");
            return Ok(signal.into());
        }
    };

    let counts = Counts::new(&validations, malformed.len());
    match args.format {
        Format::Text => {
            malformed
                .iter()
                .try_for_each(|problem| print::line(printable(&format!("malformed  {problem}"))))?;
            print::line(format_args!("\n{}", counts.sentence()))?;
        }
        Format::Json => {
            let tasks: Vec<_> = validations.iter().map(as_json).collect();
            let all =
                json!({"version": JSON_VERSION, "summary": counts, "malformed": malformed, "tasks": tasks});
            print::line(format_args!("{all:#}"))?;
        }
    }
    Ok(if counts.unsound + counts.malformed == 0 { Exit::Done } else { Exit::Fault })
}

impl ValidateArgs {
    fn inputs(&self) -> Result<Inputs, BadInput> {
        let mut bad = BadInput::default();
        let config = bad.gather(self.config.load([]));
        let (rows, malformed) = dataset::read_sound_tasks(&self.task_file);
        let tasks = if rows.is_empty() { None } else { bad.gather(self.selection.selection().apply(rows)) };
        // One missing site is a finding; a missing folder of sites is a slip in the command.
        if let Some(tasks) = tasks.as_ref().filter(|_| !self.website_dir.as_deref().is_some_and(Path::is_dir))
        {
            bad.gather(site::check(self.website_dir.as_deref(), tasks));
        }
        let permit = |tasks| TaskCommands::permit(tasks, &self.task_file, self.trust_task_code);
        let commands = tasks.as_deref().and_then(|tasks| bad.gather(permit(tasks))).flatten();
        match (config, tasks) {
            (Some(config), Some(tasks)) if bad.is_empty() => {
                Ok(Inputs { config, tasks, commands, malformed: malformed.problems })
            }
            _ => Err(BadInput { problems: [malformed.problems, bad.problems].concat() }),
        }
    }

    /// Text is printed as it comes, but always in the file's order.
    async fn check_all(&self, validator: Validator<'_>, tasks: &[Task]) -> anyhow::Result<Vec<Validation>> {
        let website_dir = self.website_dir.as_deref().unwrap_or(Path::new("."));
        let check = async |(position, task): (usize, &Task)| {
            (position, validator.check(task, website_dir, Solution::load(&self.task_file, &task.id)).await)
        };
        let workers = workers_or_cores(self.workers);
        let mut checks = stream::iter(tasks.iter().enumerate().map(check)).buffer_unordered(workers);
        let (mut waiting, mut done) = (BTreeMap::new(), Vec::new());
        while let Some((position, validation)) = checks.next().await {
            waiting.insert(position, validation?);
            while let Some(validation) = waiting.remove(&done.len()) {
                if self.format == Format::Text {
                    print_text(&validation)?;
                }
                done.push(validation);
            }
        }
        Ok(done)
    }
}

fn print_text(validation: &Validation) -> anyhow::Result<()> {
    let soundness = match validation.soundness {
        Soundness::Sound => "sound",
        Soundness::Unproven => "unproven",
        Soundness::Unsound => "unsound",
    };
    let tally = |SeedTally { solved, answers }| {
        format!("; {}, {}", counted(solved, "seed"), counted(answers, "different answer"))
    };
    let path =
        validation.replay.as_ref().filter(|_| validation.soundness == Soundness::Sound).map(|replay| {
            format!(
                "  ({}, {}{})",
                counted(replay.observations.len(), "step"),
                counted(replay.pages().len(), "page"),
                validation.seeds.map(tally).unwrap_or_default()
            )
        });
    print::line(printable(&format!("{soundness:<11}{}{}", validation.id, path.unwrap_or_default())))?;
    validation.findings.iter().try_for_each(|finding| print::line(printable(&format!("  {finding}"))))
}

fn as_json(validation: &Validation) -> Value {
    let replay = validation.replay.as_ref().map(|replay| {
        json!({
            "answer": replay.answer.as_ref().ok(),
            "steps": replay.observations.len(),
            "pages": replay.pages().len(),
            "actions": replay.actions.len(),
        })
    });
    json!({
        "id": validation.id,
        "standing": validation.soundness,
        "findings": validation.findings,
        "replay": replay,
        "difficulty": validation.difficulty,
        "seeds": validation.seeds,
    })
}

#[derive(serde::Serialize)]
struct Counts {
    sound: usize,
    unproven: usize,
    unsound: usize,
    malformed: usize,
    errors: usize,
    warnings: usize,
}

impl Counts {
    fn new(validations: &[Validation], malformed: usize) -> Self {
        let tasks = |soundness| validations.iter().filter(|task| task.soundness == soundness).count();
        let findings = |severity| {
            validations
                .iter()
                .flat_map(|task| &task.findings)
                .filter(|found| found.severity == severity)
                .count()
        };
        Self {
            sound: tasks(Soundness::Sound),
            unproven: tasks(Soundness::Unproven),
            unsound: tasks(Soundness::Unsound),
            malformed,
            errors: findings(Severity::Error) + malformed,
            warnings: findings(Severity::Warning),
        }
    }

    fn sentence(&self) -> String {
        let Self { sound, unproven, unsound, malformed, errors, warnings } = *self;
        let rows =
            if malformed == 0 { String::new() } else { format!("; {}", counted(malformed, "malformed row")) };
        format!(
            "{}: {sound} sound, {unproven} unproven, {unsound} unsound{rows}. {}, {}.",
            counted(sound + unproven + unsound, "task"),
            counted(errors, "error"),
            counted(warnings, "warning")
        )
    }
}
