//! The files that a site serves, and whether they give the operation code away.

use std::path::PathBuf;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use walkdir::WalkDir;

use super::code::{self, Code};
use super::encodings;
use super::finding::{Check, Findings};
use super::pieces::PieceSearch;
use crate::site::SiteFolder;
use crate::types::Task;

const DERIVE_IT: &str = "Derive it from the visitor's state instead";

#[derive(Clone)]
pub struct ServedFile {
    /// Its path inside the site.
    pub name: String,
    pub path: PathBuf,
}

impl ServedFile {
    pub fn url_path(&self) -> String {
        const ESCAPED: &AsciiSet = &CONTROLS.add(b'%').add(b'#').add(b'?').add(b'\\').add(b':').add(b' ');
        utf8_percent_encode(&self.name, ESCAPED).to_string()
    }
}

/// Links are not followed: what one leads to is served only if it lies in the folder anyway.
pub fn served(folder: &SiteFolder) -> Vec<ServedFile> {
    let entries = WalkDir::new(&folder.root).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file()).filter_map(|entry| {
        let name = entry.path().strip_prefix(&folder.root).ok()?.to_string_lossy().into_owned();
        Some(ServedFile { name, path: entry.into_path() })
    });
    files.filter(|file| folder.find(&file.url_path()).is_some()).collect()
}

/// The task's operation codes. Where they can be had without doing the task, that is reported.
pub async fn secret_codes(task: &Task, files: &[ServedFile], findings: &mut Findings) -> Vec<Code> {
    let candidates = Code::candidates(task);
    if candidates.is_empty() && code::has_code(task) && task.ground_truth.is_some() {
        let message = "no part of it looks like an operation code, so none was searched for";
        findings.warning(Check::Row, "ground_truth", message);
    }
    let mut searched = Vec::new();
    for code in candidates {
        let leaks = leaks(&code, task, files).await;
        searched.push((code, leaks));
    }
    // Beside its code, a mixed truth may name something that the site rightly shows, such as an article's number.
    let secret = || searched.iter().filter(|(_, leaks)| leaks.is_empty());
    if let Some(is_drawn) = secret().map(|(code, _)| code.looks_drawn()).max()
        && !task.is_operation_code()
    {
        searched.retain(|(code, leaks)| leaks.is_empty() || (code.looks_drawn() && !is_drawn));
    }
    for Leak { place, message, may_be_chance } in searched.iter().flat_map(|(_, leaks)| leaks) {
        let report = if *may_be_chance { Findings::warning } else { Findings::error };
        report(findings, Check::CodeInFile, place, message);
    }
    searched.into_iter().map(|(code, _)| code).collect()
}

struct Leak {
    place: String,
    message: String,
    may_be_chance: bool,
}

impl Leak {
    fn certain(place: &str, message: String) -> Self {
        Self { place: place.into(), message, may_be_chance: false }
    }
}

async fn leaks(code: &Code, task: &Task, files: &[ServedFile]) -> Vec<Leak> {
    let (wanted, files) = (code.clone(), files.to_vec());
    let search = move || {
        let whole: Vec<_> = files.iter().filter_map(|file| leak(&wanted, file)).collect();
        if whole.is_empty() { Vec::from_iter(leak_in_pieces(&wanted, &files)) } else { whole }
    };
    let mut leaks: Vec<_> = tokio::task::spawn_blocking(search).await.unwrap_or_else(|error| {
        vec![Leak::certain("site", format!("its files could not be searched: {error}"))]
    });
    if code.is_in(&task.prompt) {
        leaks.push(Leak::certain(
            "task_prompt",
            format!("the operation code {} stands in the prompt", code.text),
        ));
    }
    leaks
}

fn leak_in_pieces(code: &Code, files: &[ServedFile]) -> Option<Leak> {
    let mut search = PieceSearch::new(code)?;
    for file in files {
        let bytes = std::fs::read(&file.path).unwrap_or_default();
        search.add_file(&file.name, &encodings::as_text(&bytes).unwrap_or_default());
    }
    let pieces = search.pieces()?;
    let listed = Vec::from_iter(pieces.iter().map(|it| format!("{} in {}:{}", it.word, it.file, it.line)));
    let message = format!(
        "the operation code {} stands in served files, in pieces: {}. {DERIVE_IT}",
        code.text,
        listed.join(", ")
    );
    pieces.first().map(|first| Leak::certain(&format!("{}:{}", first.file, first.line), message))
}

fn leak(code: &Code, ServedFile { name, path }: &ServedFile) -> Option<Leak> {
    let stands = format!("the operation code {} stands in", code.text);
    if code.is_distinctive() && code.is_in(name) {
        return Some(Leak::certain(name, format!("{stands} this file's name")));
    }
    let bytes = match std::fs::read(path) {
        Ok(bytes) => bytes,
        Err(error) => {
            return Some(Leak::certain(
                name,
                format!("it cannot be searched for the operation code: {error}"),
            ));
        }
    };
    let hiding = encodings::find(code, &bytes)?;
    let how = match hiding.encodings.as_slice() {
        [] => "plainly".into(),
        encodings => format!("encoded ({})", encodings.join(", then ")),
    };
    let is_whole_string = || {
        let text = String::from_utf8_lossy(&bytes);
        ['"', '\'', '`'].iter().any(|quote| text.contains(&format!("{quote}{}{quote}", code.text)))
    };
    let may_be_chance = !code.is_distinctive() && hiding.encodings.is_empty() && !is_whole_string();
    let advice =
        if may_be_chance { "It is so short that this may be chance; use a longer one" } else { DERIVE_IT };
    Some(Leak {
        place: hiding.line.map_or_else(|| name.clone(), |line| format!("{name}:{line}")),
        message: format!("{stands} this served file, {how}. {advice}"),
        may_be_chance,
    })
}
