//! Text files as editors and shells save them.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use anyhow::Context;
use encoding_rs::UTF_8;
use serde::de::DeserializeOwned;

use super::not_text::refuse_other_formats;
use crate::types::BadInput;

/// The text of a file in UTF-8, or in UTF-16 with a byte order mark. It comes without the mark, and with `\n` for
/// every line end. `what` names the kind of file in errors. A workbook, an archive or the like is refused by name.
pub fn read_text(path: &Path, what: &str, max_mib: u64) -> Result<String, BadInput> {
    let name = path.display();
    match read_at_most(path, max_mib << 20) {
        Ok(Some(bytes)) => {
            refuse_other_formats(&bytes).map_err(|cause| BadInput::new(format!("{name} {cause}")))?;
            decode(&bytes).map_err(|cause| BadInput::new(format!("{name}, {cause}")))
        }
        Ok(None) => Err(BadInput::new(format!(
            "{name} is too large: the size limit for a {what} is {max_mib} MiB. Is it the right file?"
        ))),
        Err(error) => Err(BadInput::new(match error.kind() {
            io::ErrorKind::NotFound => format!("the {what} {name} does not exist; check the path"),
            io::ErrorKind::IsADirectory => format!("{name} is a folder; name the {what} itself"),
            _ => format!("cannot read the {what} {name}: {error}"),
        })),
    }
}

/// `None` if there is no such file.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> anyhow::Result<Option<T>> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        read => read.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let value = decode(&bytes).and_then(|text| Ok(serde_json::from_str(&text)?));
    value.map(Some).with_context(|| format!("{} is damaged", path.display()))
}

fn read_at_most(path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let file = File::open(path)?;
    if file.metadata()?.len() > limit {
        return Ok(None);
    }
    // A pipe has no length to ask for.
    let mut bytes = Vec::new();
    file.take(limit + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= limit).then_some(bytes))
}

/// Nothing is guessed, since a wrong guess would change prompts and answers.
fn decode(bytes: &[u8]) -> anyhow::Result<String> {
    let (text, _, is_malformed) = UTF_8.decode(bytes);
    // UTF-16 without a mark can pass for UTF-8, but for its zero bytes.
    let fault = if is_malformed { text.find(['\0', '\u{fffd}']) } else { text.find('\0') };
    if let Some(position) = fault {
        let line = 1 + text[..position].matches('\n').count();
        anyhow::bail!(
            "line {line}: the encoding is neither UTF-8 nor UTF-16 with a byte order mark; save the file as UTF-8"
        );
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() })
}
