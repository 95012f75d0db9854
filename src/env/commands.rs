//! The programs that a task file names. Nothing runs one without [`TaskCommands`], which takes the user's consent.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use tokio::process::{Child, Command};
use url::Url;

use crate::config::variables_for_task_code;
use crate::jobs::ProcessGroup;
use crate::types::{
    BadInput, Task, TaskCommand, counted, digest, file_digest, pattern, printable, shell_word, shortened,
};

const MOST_SHOWN: usize = 20;
/// In characters. Linux refuses an argument of 128 KiB.
const LONGEST_ANSWER: usize = 30_000;

/// The permission to run the commands of one task file.
#[derive(Clone)]
pub struct TaskCommands {
    /// The task file's folder, with links resolved.
    pub(super) dir: PathBuf,
}

/// What stands for the placeholders of a command.
#[derive(Clone, Copy)]
pub(super) struct CommandValues<'a> {
    /// Any address on the site.
    pub site: &'a Url,
    pub seed: u64,
    pub answer: &'a str,
}

impl TaskCommands {
    /// `None` if these tasks have no commands. Where the user has not said that they are trusted, the error shows them.
    pub fn permit(tasks: &[Task], task_file: &Path, is_trusted: bool) -> Result<Option<Self>, BadInput> {
        let mut commands =
            Vec::from_iter(tasks.iter().flat_map(|task| task.code.commands()).map(|it| &it.command));
        commands.sort();
        commands.dedup();
        if commands.is_empty() {
            return Ok(None);
        }
        if !is_trusted {
            return Err(refusal(task_file, commands));
        }
        let folder =
            task_file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let dir = folder.canonicalize();
        let permitted =
            Self { dir: dir.map_err(|error| BadInput::new(format!("{}: {error}", folder.display())))? };
        commands.dedup_by_key(|words| words.first());
        let missing = commands.iter().filter_map(|words| permitted.locate(words.first()?).err());
        BadInput { problems: missing.map(|error| error.to_string()).collect() }.into_result()?;
        Ok(Some(permitted))
    }

    /// A hash of the scripts that the task's commands name. Other files may be state, which its server changes.
    pub fn scripts_hash(&self, task: &Task) -> Option<String> {
        const ENDINGS: &str = "bash cjs jar js mjs php pl py rb sh ts";
        let is_script = |name: &&str| {
            let has_ending = |ending| ENDINGS.split(' ').any(|script| ending == script);
            Path::new(name).extension().is_some_and(has_ending)
        };
        let names = task.code.commands().flat_map(TaskCommand::file_names).filter(is_script);
        let hashes: String = names.filter_map(|name| file_digest(&self.dir.join(name)).ok()).collect();
        (!hashes.is_empty()).then(|| digest(hashes))
    }

    fn locate(&self, program: &str) -> io::Result<PathBuf> {
        which::which_in(program, std::env::var_os("PATH"), &self.dir).map_err(|_| {
            io::Error::other(format!(
                "a task's command needs {program:?}, which is no program on PATH or under {}. Install it, or \
                 correct the command: it is a list of the program and its arguments, which no shell reads",
                self.dir.display()
            ))
        })
    }

    /// The program dies with the group, and so with us.
    pub(super) fn spawn(
        &self,
        it: &TaskCommand,
        values: CommandValues<'_>,
    ) -> io::Result<(ProcessGroup, Child)> {
        let (program, arguments) = it.command.split_first().ok_or(io::ErrorKind::NotFound)?;
        let mut command = Command::new(self.locate(program)?);
        command
            .args(arguments.iter().map(|argument| values.fill_in(argument)))
            .current_dir(&self.dir)
            .env_clear()
            // Python would order a set differently in each run, and so word a check's reason otherwise in a replay.
            .env("PYTHONHASHSEED", "0")
            .envs(variables_for_task_code())
            // Python would hold back what it prints to a pipe, and a server is killed without notice.
            .env("PYTHONUNBUFFERED", "1")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        ProcessGroup::spawn(command)
    }
}

impl CommandValues<'_> {
    /// In one pass, so that a placeholder in the answer stays text.
    fn fill_in(self, argument: &str) -> String {
        static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{(port|url|seed|answer)\}"));
        let value = |found: &Captures<'_>| match &found[1] {
            "port" => self.site.port_or_known_default().unwrap_or_default().to_string(),
            "url" => self.site.origin().ascii_serialization(),
            "seed" => self.seed.to_string(),
            // An answer that no argument can hold would otherwise turn a wrong attempt into an error.
            _ => shortened(self.answer, LONGEST_ANSWER).replace('\0', "\u{fffd}"),
        };
        PLACEHOLDER.replace_all(argument, value).into()
    }
}

/// Commands that differ only in their last words come last, so that a long list shows every kind.
fn refusal(task_file: &Path, mut commands: Vec<&Vec<String>>) -> BadInput {
    let mut alike_before = std::collections::HashMap::new();
    commands.sort_by_cached_key(|words| {
        let count: &mut usize = alike_before.entry(words[..words.len().min(3)].to_vec()).or_default();
        std::mem::replace(count, *count + 1)
    });
    let (shown, more) = commands.split_at(commands.len().min(MOST_SHOWN));
    let line = |words: &&Vec<String>| {
        Vec::from_iter(words.iter().map(|word| shell_word(&printable(word)))).join(" ")
    };
    let mut lines = Vec::from_iter(shown.iter().map(line));
    lines.sort();
    lines.extend((!more.is_empty()).then(|| format!("and {}", counted(more.len(), "other command"))));
    BadInput::new(format!(
        "{} names programs that would run on this machine, with your rights:\n  {}\n\
         If you trust the file, run the same command with --trust-task-code.",
        task_file.display(),
        lines.join("\n  ")
    ))
}
