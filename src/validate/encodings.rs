//! Finds a code in a file, plainly or under the encodings that people hide one in.
//!
//! Each stretch of text that looks encoded is decoded and searched in turn, so encodings may be stacked.

use std::borrow::Cow;
use std::sync::LazyLock;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use regex::{Captures, Regex};

use super::code::Code;
use crate::types::pattern;

const MOST_LAYERS: usize = 3;
/// Below this, a code's bytes are a shifted copy of other bytes by chance.
const SHORTEST_SHIFTED: usize = 8;

#[derive(Debug, PartialEq)]
pub struct CodeEncoding {
    /// `None` in a file that is not text.
    pub line: Option<usize>,
    /// Outermost first. There are none if it stands plainly.
    pub encodings: Vec<&'static str>,
}

struct Encoding {
    name: &'static str,
    stretch: Regex,
    decode: fn(&str) -> Option<String>,
}

const ESCAPE: &str = r"(?:%|\\x)([[:xdigit:]]{2})|(?:\\u|%u)([[:xdigit:]]{4})|\\u\{([[:xdigit:]]+)\}|&#[xX]([[:xdigit:]]+);?|\\([[:xdigit:]]{2,6}) ?|&#([0-9]+);?";
const LITERAL: &str = r#""[^"\n]{0,40}"|'[^'\n]{0,40}'|`[^`\n]{0,40}`"#;
const TAG: &str = r"</?[a-zA-Z][^<>]{0,200}>";
const NUMBER: &str = r"0[xX][[:xdigit:]]{1,4}|[0-9]{1,8}";
const BETWEEN_NUMBERS: &str = r"[,;|.\s-]+|\)\s*[+,]\s*String\.from(?:CharCode|CodePoint)\(";

static ENCODINGS: LazyLock<Vec<Encoding>> = LazyLock::new(|| {
    let encoding = |name, stretch: &str, decode| Encoding { name, stretch: pattern(stretch), decode };
    const BASE64: &str = "=*[A-Za-z0-9+/_-]{6,}";
    vec![
        encoding("Base64", BASE64, from_base64),
        encoding("reversed Base64", BASE64, |text| from_base64(&reversed(text))),
        encoding("hexadecimal", "(?:[[:xdigit:]]{2}[ ,:-]?){4,}", from_hex),
        encoding("escapes", &format!(r"(?:[A-Za-z0-9_+/=-]*(?:{ESCAPE}))+[A-Za-z0-9_+/=-]*"), unescaped),
        encoding(
            "character codes",
            &format!(r"(?:(?:{NUMBER})(?:{BETWEEN_NUMBERS})){{3,}}(?:{NUMBER})"),
            from_numbers,
        ),
        encoding("joined strings", &format!(r"(?:{LITERAL})(?:\s*[+,]\s*(?:{LITERAL}))+"), joined),
        encoding(
            "split by markup",
            &format!(r"[A-Za-z0-9-]+(?:\s*(?:(?:{TAG})\s*)+[A-Za-z0-9-]+)+"),
            untagged,
        ),
    ]
});

pub fn find(code: &Code, bytes: &[u8]) -> Option<CodeEncoding> {
    let Some(text) = as_text(bytes) else {
        let found = code.find(bytes).filter(|_| code.is_distinctive());
        return found.map(|_| CodeEncoding { line: None, encodings: Vec::new() });
    };
    let in_base64 = || Some((within_base64(code, &text)?, vec!["Base64"]));
    let (at, encodings) = search(code, &text, 0).or_else(in_base64)?;
    let line = 1 + text.bytes().take(at).filter(|&byte| byte == b'\n').count();
    Some(CodeEncoding { line: Some(line), encodings })
}

/// `None` for a file that is not text. Of UTF-16, only what a code can be made of is kept legible.
pub fn as_text(bytes: &[u8]) -> Option<Cow<'_, str>> {
    if !bytes.contains(&0) {
        return Some(String::from_utf8_lossy(bytes));
    }
    (bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff")).then(|| {
        let narrow: Vec<_> = bytes.iter().copied().filter(|&byte| byte != 0).collect();
        String::from_utf8_lossy(&narrow).into_owned().into()
    })
}

/// What a word may stand for: itself, or what it is in Base64 or hexadecimal, each also backwards.
pub fn readings(word: &str) -> impl Iterator<Item = String> {
    let all = [Some(word.into()), from_base64(word), from_base64(&reversed(word)), from_hex(word)];
    all.into_iter().flatten().flat_map(|reading| [reversed(&reading), reading])
}

fn search(code: &Code, text: &str, layer: usize) -> Option<(usize, Vec<&'static str>)> {
    if let Some(at) = code.find(text.as_bytes()) {
        return Some((at, Vec::new()));
    }
    if let Some((at, name)) = scrambled(code, text.as_bytes(), layer > 0) {
        return Some((at, vec![name]));
    }
    ENCODINGS.iter().filter(|_| layer < MOST_LAYERS).find_map(|encoding| {
        encoding.stretch.find_iter(text).find_map(|stretch| {
            let (_, mut names) = search(code, &(encoding.decode)(stretch.as_str())?, layer + 1)?;
            names.insert(0, encoding.name);
            Some((stretch.start(), names))
        })
    })
}

/// Base64 that cannot be decoded as a stretch: it is wrapped, runs on from other letters, or holds more than text.
fn within_base64(code: &Code, text: &str) -> Option<usize> {
    let encoded_after = |lead: usize| {
        let known = code.text.bytes().flat_map(|byte| (0..8).rev().map(move |bit| Some(byte >> bit & 1)));
        // The letters at either end also depend on the code's neighbours.
        let bits: Vec<_> = std::iter::repeat_n(None, lead * 8 % 6).chain(known).collect();
        bits.chunks(6).map(base64_letters).collect::<Vec<_>>().join(r"(?:\s|\\[rn])*")
    };
    let pattern = code.is_distinctive().then(|| [0, 1, 2].map(encoded_after).join("|"))?;
    Some(Regex::new(&pattern).ok()?.find(text)?.start())
}

/// A pattern for the letters whose six bits start with these, where they are known.
fn base64_letters(bits: &[Option<u8>]) -> String {
    let fits =
        |value: u8| (0..6).rev().zip(bits).all(|(at, bit)| bit.is_none_or(|bit| value >> at & 1 == bit));
    let letters = (0..).zip(STANDARD.as_str().chars()).filter(|(value, _)| fits(*value));
    format!("[{}]", letters.map(|(_, letter)| letter).collect::<String>())
}

/// The encodings that leave no mark by which to know a stretch.
fn scrambled(code: &Code, text: &[u8], was_decoded: bool) -> Option<(usize, &'static str)> {
    if !code.is_distinctive() || text.len() < code.text.len() / 2 {
        return None;
    }
    let backwards: Vec<_> = text.iter().rev().copied().collect();
    if let Some(at) = code.find(&backwards) {
        return Some((text.len() - 1 - at, "reversed"));
    }
    if let Some(at) = code.find(&text.iter().map(rot13).collect::<Vec<_>>()) {
        return Some((at, "ROT13"));
    }
    let plain = code.text.as_bytes();
    let differs_evenly = |window: &[u8], difference: fn(u8, u8) -> u8| {
        let mut differences = window.iter().zip(plain).map(|(&one, &other)| difference(one, other));
        differences.next().is_some_and(|first| first != 0 && differences.all(|other| other == first))
    };
    let is_shifted =
        |window| differs_evenly(window, u8::wrapping_sub) || differs_evenly(window, |a, b| a ^ b);
    let may_be_shifted = was_decoded && plain.len() >= SHORTEST_SHIFTED;
    may_be_shifted.then(|| text.windows(plain.len()).position(is_shifted))?.map(|at| (at, "a one-byte key"))
}

fn rot13(byte: &u8) -> u8 {
    match byte.to_ascii_lowercase() {
        b'a'..=b'm' => byte + 13,
        b'n'..=b'z' => byte - 13,
        _ => *byte,
    }
}

fn reversed(text: &str) -> String {
    text.chars().rev().collect()
}

fn from_base64(text: &str) -> Option<String> {
    const LENIENT: GeneralPurpose =
        GeneralPurpose::new(&STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));
    let standard = text.trim_matches('=').replace('-', "+").replace('_', "/");
    String::from_utf8(LENIENT.decode(standard).ok()?).ok()
}

fn from_hex(text: &str) -> Option<String> {
    String::from_utf8(hex::decode(text.replace([' ', ',', ':', '-'], "")).ok()?).ok()
}

fn unescaped(text: &str) -> Option<String> {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| pattern(ESCAPE));
    let character = |escape: &Captures| {
        let is_decimal = escape[0].starts_with("&#") && !escape[0].contains(['x', 'X']);
        let digits = escape.iter().skip(1).flatten().next()?.as_str();
        char::from_u32(u32::from_str_radix(digits, if is_decimal { 10 } else { 16 }).ok()?)
    };
    Some(ESCAPES.replace_all(text, |escape: &Captures| character(escape).unwrap_or(' ').to_string()).into())
}

fn from_numbers(text: &str) -> Option<String> {
    const BITS: usize = 8;
    let character = |number: &str| {
        let (digits, radix) = match number.split_once(['x', 'X']) {
            Some((_, digits)) => (digits, 16),
            None => (number, if number.len() == BITS { 2 } else { 10 }),
        };
        u32::from_str_radix(digits, radix).ok().and_then(char::from_u32).unwrap_or(' ')
    };
    Some(
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|word| word.starts_with(char::is_numeric))
            .map(character)
            .collect(),
    )
}

fn joined(text: &str) -> Option<String> {
    static LITERALS: LazyLock<Regex> = LazyLock::new(|| pattern(LITERAL));
    Some(LITERALS.find_iter(text).map(|literal| literal.as_str().trim_matches(['"', '\'', '`'])).collect())
}

fn untagged(text: &str) -> Option<String> {
    static TAGS: LazyLock<Regex> = LazyLock::new(|| pattern(TAG));
    Some(TAGS.replace_all(text, "").split_whitespace().collect())
}

#[cfg(test)]
mod tests {
    use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};

    use super::*;

    const CODE: &str = "ORD-7K2M-X9QD";

    fn each(encode: impl Fn(u8) -> String, separator: &str) -> String {
        CODE.bytes().map(encode).collect::<Vec<_>>().join(separator)
    }

    #[test]
    fn each_encoding_is_seen_through_and_named() {
        let base64 = STANDARD.encode(CODE);
        let cases: [(String, &[&str]); _] = [
            (CODE.to_lowercase(), &[]),
            (format!("atob('{base64}')"), &["Base64"]),
            (URL_SAFE_NO_PAD.encode(format!("{{\"q\": \"???>>\", \"code\": \"{CODE}\"}}")), &["Base64"]),
            (STANDARD.encode(&base64), &["Base64", "Base64"]),
            (reversed(&base64), &["reversed Base64"]),
            (STANDARD.encode(reversed(CODE)), &["Base64", "reversed"]),
            (STANDARD.encode(each(|byte| char::from(byte ^ 42).into(), "")), &["Base64", "a one-byte key"]),
            (hex::encode(CODE), &["hexadecimal"]),
            (each(|byte| format!("{byte:X}"), " "), &["hexadecimal"]),
            (reversed(CODE), &["reversed"]),
            ("BEQ-7X2Z-K9DQ".into(), &["ROT13"]),
            ("ORD%2D7K2M%2DX9QD".into(), &["escapes"]),
            (each(|byte| format!("&#{byte};"), ""), &["escapes"]),
            (each(|byte| format!("&#x{byte:x};"), ""), &["escapes"]),
            (each(|byte| format!("\\x{byte:x}"), ""), &["escapes"]),
            (each(|byte| format!("\\u{byte:04x}"), ""), &["escapes"]),
            (each(|byte| byte.to_string(), ",\n  "), &["character codes"]),
            (each(|byte| format!("{byte:#x}"), ", "), &["character codes"]),
            (each(|byte| format!("{byte:08b}"), " "), &["character codes"]),
            (each(|byte| (byte + 3).to_string(), ","), &["character codes", "a one-byte key"]),
            ("'ORD-7K' +\n \"2M-X\" + `9QD`".into(), &["joined strings"]),
            ("['ORD', '7K2M', 'X9QD'].join('-')".into(), &["joined strings"]),
            (format!("#k/{base64}"), &["Base64"]),
            (format!("{}\n{}", &base64[..7], &base64[7..]), &["Base64"]),
            (STANDARD.encode([b"\xff", CODE.as_bytes()].concat()), &["Base64"]),
            (STANDARD.encode([b"\xff\xff", CODE.as_bytes(), b"\xff"].concat()), &["Base64"]),
            (each(|byte| format!("{byte:x}"), ","), &["hexadecimal"]),
            (each(|byte| byte.to_string(), "-"), &["character codes"]),
            (each(|byte| format!("String.fromCharCode({byte})"), " + "), &["character codes"]),
            (each(|byte| format!("<i>{}</i>", char::from(byte)), "\n  "), &["split by markup"]),
            ("ORD-<b>7K2M</b><i>-X9QD</i>".into(), &["split by markup"]),
        ];
        let (code, decoy) = (Code::new(CODE).unwrap(), Code::new("ORD-7K2M-X9QE").unwrap());
        for (hidden, encodings) in cases {
            let file = format!("// é\nconst secret = ({hidden});\n");
            let expected = CodeEncoding { line: Some(2), encodings: encodings.into() };
            assert_eq!(find(&code, file.as_bytes()), Some(expected), "{hidden}");
            assert_eq!(find(&decoy, file.as_bytes()), None, "{hidden}");
        }
    }

    #[test]
    fn files_that_are_not_utf8_are_searched_too() {
        let code = Code::new(CODE).unwrap();
        let wide: Vec<_> = format!("\u{feff}a\n{CODE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(find(&code, &wide).unwrap().line, Some(2));
        assert_eq!(find(&code, &[b"\x89PNG\0tEXt\0", CODE.as_bytes()].concat()).unwrap().line, None);
        assert_eq!(find(&Code::new("A1").unwrap(), b"\x89PNG\0A1\0"), None);
    }
}
