//! The files that a site serves, and whether one of them gives the operation code away.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use walkdir::WalkDir;

use super::code::{self, Code};
use super::encodings;
use super::finding::{Check, Findings};
use crate::site::SiteFolder;
use crate::types::Task;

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

pub fn is_page(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ["html", "htm"].iter().any(|html| ending.eq_ignore_ascii_case(html)))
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
    let (mut secret, mut given_away) = (Vec::new(), Vec::new());
    for code in &candidates {
        let (wanted, files) = (code.clone(), files.to_vec());
        let search = move || files.iter().filter_map(|file| leak(&wanted, file)).collect::<Vec<_>>();
        let mut leaks = tokio::task::spawn_blocking(search).await.unwrap_or_else(|error| {
            vec![("site".into(), format!("its files could not be searched: {error}"))]
        });
        if code.is_in(&task.prompt) {
            leaks.push((
                "task_prompt".into(),
                format!("the operation code {} stands in the prompt", code.text),
            ));
        }
        secret.extend(leaks.is_empty().then(|| code.clone()));
        given_away.extend(leaks);
    }
    // Beside its code, a mixed truth may name something that the site rightly shows, such as an article's number.
    if !secret.is_empty() && !task.is_operation_code() {
        return secret;
    }
    for (place, message) in given_away {
        findings.error(Check::CodeInFile, &place, message);
    }
    candidates
}

/// The place and the message.
fn leak(code: &Code, file: &ServedFile) -> Option<(String, String)> {
    let name = file.name.clone();
    if code.is_distinctive() && code.is_in(&name) {
        return Some((name, format!("the operation code {} stands in this file's name", code.text)));
    }
    let hiding = match std::fs::read(&file.path) {
        Ok(bytes) => encodings::find(code, &bytes)?,
        Err(error) => return Some((name, format!("it cannot be searched for the operation code: {error}"))),
    };
    let how = match hiding.encodings.as_slice() {
        [] => "plainly".into(),
        encodings => format!("encoded ({})", encodings.join(", then ")),
    };
    Some((
        hiding.line.map_or_else(|| name.clone(), |line| format!("{name}:{line}")),
        format!(
            "the operation code {} stands in this served file, {how}. Derive it from the visitor's state instead",
            code.text
        ),
    ))
}
