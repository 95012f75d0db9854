//! Text files as editors and shells save them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use crate::types::BadInput;

/// The text of a UTF-8, UTF-16 or UTF-32 file, with no byte order mark and with `\n` for every line end.
/// `what` names the kind of file in errors.
pub fn read_text(path: &Path, what: &str, max_mib: u64) -> Result<String, BadInput> {
    let name = path.display();
    match read_at_most(path, max_mib << 20) {
        Ok(Some(bytes)) => decode(bytes).map_err(|cause| BadInput::new(format!("{name}, {cause}"))),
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

fn decode(bytes: Vec<u8>) -> Result<String, String> {
    // JSON and YAML begin with an ASCII character, whose zero bytes give away a wide encoding that has no mark.
    let text = match bytes.as_slice() {
        [0xFF, 0xFE, 0, 0, ..] | [_, 0, 0, 0, ..] => utf32(&bytes, u32::from_le_bytes),
        [0, 0, 0xFE, 0xFF, ..] | [0, 0, 0, _, ..] => utf32(&bytes, u32::from_be_bytes),
        [0xFF, 0xFE, ..] | [_, 0, ..] => utf16(&bytes, UTF_16LE),
        [0xFE, 0xFF, ..] | [0, _, ..] => utf16(&bytes, UTF_16BE),
        _ => String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            1 + valid.iter().filter(|&&byte| byte == b'\n').count()
        }),
    };
    // A legacy code page cannot be told from its bytes, and a wrong guess would change prompts and answers.
    let text = text.map_err(|line| {
        format!("line {line}: the encoding is not UTF-8 or UTF-16; save the file as UTF-8")
    })?;
    let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text };
    Ok(text.trim_start_matches('\u{feff}').into())
}

/// The error is the number of the first bad line.
fn utf16(bytes: &[u8], encoding: &'static Encoding) -> Result<String, usize> {
    match encoding.decode_without_bom_handling(bytes) {
        (text, false) => Ok(text.into_owned()),
        (text, true) => Err(text.lines().position(|line| line.contains('\u{fffd}')).unwrap_or(0) + 1),
    }
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Result<String, usize> {
    let mut text = String::new();
    for chunk in bytes.chunks(4) {
        let character = chunk.try_into().ok().map(unit).and_then(char::from_u32);
        text.push(character.ok_or_else(|| text.matches('\n').count() + 1)?);
    }
    Ok(text)
}
