//! Finds a code that was cut into pieces which lie apart, in one file or in several, in any order.
//!
//! Any word of any file may be a piece, and a minified library has nearly every short word. So pieces count only if
//! files with that many words would hardly hold them by chance.

use std::collections::{HashMap, HashSet};

use super::code::Code;
use super::encodings;
use crate::types::plain_name;

/// The most by which one way of cutting a random code may be found in files that have nothing to do with it.
const MOST_CHANCE: f64 = 1e-5;
const SHORTEST_PIECE: usize = 2;
/// A piece in hexadecimal is twice as long, and may have a separator between its groups.
const MOST_GROWTH: usize = 4;

#[derive(Debug, Clone, PartialEq)]
pub struct Piece {
    /// As it stands in the file.
    pub word: String,
    pub file: String,
    pub line: usize,
}

/// Words that are as likely as each other to be a given piece.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct WordKind {
    /// Without the code's prefix.
    length: usize,
    has_prefix: bool,
    /// It is in the code's letter case, which prose and most scripts are not.
    has_same_case: bool,
}

struct Candidate {
    piece: Piece,
    /// The part of the code that it gives.
    letters: String,
    kind: WordKind,
    /// How many words of that kind its file has.
    rivals: usize,
}

/// Is given a site's files one by one.
pub struct PieceSearch {
    /// The site's script has it by right, so it need not be found.
    prefix: String,
    /// The rest of the code, in lower case and without separators.
    body: String,
    is_upper_case: bool,
    candidates: Vec<Candidate>,
    /// For each file, how many different words it has of a kind.
    word_counts: HashMap<WordKind, Vec<usize>>,
}

impl PieceSearch {
    /// `None` for a code of words and numbers, which may rightly be put together from the visitor's choices.
    pub fn new(code: &Code) -> Option<Self> {
        let is_prefix = |(head, _): &(&str, &str)| head.chars().all(char::is_alphabetic);
        let is_long = |(_, rest): &(&str, &str)| Code::new(rest).is_some_and(|rest| rest.is_distinctive());
        let split = code.text.split_once(['-', '_']).filter(is_prefix).filter(is_long);
        let (prefix, body) = split.unwrap_or(("", &code.text));
        (code.looks_drawn() && code.text.is_ascii()).then(|| Self {
            prefix: plain_name(prefix),
            body: plain_name(body),
            is_upper_case: !body.contains(char::is_lowercase),
            candidates: Vec::new(),
            word_counts: HashMap::new(),
        })
    }

    pub fn add_file(&mut self, name: &str, text: &str) {
        let longest = MOST_GROWTH * (self.prefix.len() + self.body.len());
        let (mut seen, mut readings_of_kind) = (HashSet::new(), HashMap::<_, HashSet<_>>::new());
        let mut found = Vec::new();
        for (line, word) in words(text).filter(|(_, word)| word.len() <= longest && seen.insert(*word)) {
            for (letters, kind) in encodings::readings(word).filter_map(|reading| self.sort(&reading)) {
                let is_piece = match kind.has_prefix {
                    true => self.body.starts_with(&letters),
                    false => letters.len() >= SHORTEST_PIECE && self.body.contains(&letters),
                };
                if readings_of_kind.entry(kind).or_default().insert(letters.clone()) && is_piece {
                    found.push((Piece { word: word.into(), file: name.into(), line }, letters, kind));
                }
            }
        }
        for (piece, letters, kind) in found {
            let rivals = readings_of_kind.get(&kind).map_or(0, HashSet::len);
            self.candidates.push(Candidate { piece, letters, kind, rivals });
        }
        for (kind, readings) in readings_of_kind {
            self.word_counts.entry(kind).or_default().push(readings.len());
        }
    }

    /// Its letters and digits after any prefix, and its kind. `None` if it cannot be a piece of a code this long.
    fn sort(&self, reading: &str) -> Option<(String, WordKind)> {
        if !reading.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_# ".contains(&byte)) {
            return None;
        }
        let mut letters = reading.to_ascii_lowercase();
        letters.retain(|letter| letter.is_ascii_alphanumeric());
        let has_prefix = !self.prefix.is_empty() && letters.starts_with(&self.prefix);
        let letters = letters.split_off(if has_prefix { self.prefix.len() } else { 0 });
        let other_case = if self.is_upper_case { u8::is_ascii_lowercase } else { u8::is_ascii_uppercase };
        let has_same_case = !reading.as_bytes().iter().any(other_case);
        let kind = WordKind { length: letters.len(), has_prefix, has_same_case };
        (1..=self.body.len()).contains(&kind.length).then_some((letters, kind))
    }

    /// Those that spell the code, in its order.
    pub fn pieces(&self) -> Option<Vec<Piece>> {
        // For each length, the least likely way to spell that much of the code.
        let mut spellings: Vec<Option<(f64, Vec<&Piece>)>> = vec![None; self.body.len() + 1];
        spellings[0] = Some((1.0, Vec::new()));
        for start in 0..self.body.len() {
            let Some((chance, pieces)) = spellings[start].clone() else { continue };
            let fits = |next: &&Candidate| {
                self.body[start..].starts_with(&next.letters) && (start == 0 || !next.kind.has_prefix)
            };
            for next in self.candidates.iter().filter(fits) {
                let (chance, best) = (chance * self.chance(next), &mut spellings[start + next.kind.length]);
                if best.as_ref().is_none_or(|(least, _)| chance < *least) {
                    *best = Some((chance, [&pieces[..], &[&next.piece]].concat()));
                }
            }
        }
        let (chance, pieces) = spellings.pop()??;
        (chance <= MOST_CHANCE).then(|| pieces.into_iter().cloned().collect())
    }

    /// That random letters stand in its file, or in any with fewer words. So a library does not drown out a small file.
    fn chance(&self, candidate: &Candidate) -> f64 {
        let counts = self.word_counts.get(&candidate.kind).into_iter().flatten();
        let words: usize = counts.filter(|&&count| count <= candidate.rivals).sum();
        let alphabet: f64 = if self.body.bytes().all(|byte| byte.is_ascii_hexdigit()) { 16.0 } else { 32.0 };
        (words as f64 / alphabet.powf(candidate.kind.length as f64)).min(1.0)
    }
}

/// Each with its line. Words that dashes join come both whole and one by one.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines()).flat_map(|(number, line)| {
        let joined = line.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').filter(|it| !it.is_empty());
        let with_parts = joined.flat_map(|whole| std::iter::once(whole).chain(whole.split('-')));
        with_parts.map(move |word| (number, word))
    })
}

#[cfg(test)]
mod tests {
    use base64::Engine;
    use base64::engine::general_purpose::STANDARD;

    use super::*;

    const CODE: &str = "ORD-7K2M-X9QD";

    fn find(code: &str, files: &[&str]) -> Option<Vec<String>> {
        let mut search = PieceSearch::new(&Code::new(code)?)?;
        files.iter().enumerate().for_each(|(number, text)| search.add_file(&number.to_string(), text));
        Some(search.pieces()?.into_iter().map(|piece| piece.file).collect())
    }

    fn random_word(random: &mut fastrand::Rng, length: usize) -> String {
        (0..length)
            .filter_map(|_| random.choice(b"23456789ABCDEFGHJKLMNPQRSTUVWXYZ"))
            .map(|&it| char::from(it))
            .collect()
    }

    #[test]
    fn pieces_are_found_wherever_and_however_they_stand() {
        let (base64, hex) = (format!("atob('{}')", STANDARD.encode("ORD-7K2M-")), hex::encode("X9QD"));
        let cases: [(&[&str], &str); _] = [
            (&["const head = 'ORD-7K2M';", r#"{"tail": "X9QD"}"#], "01"),
            (&["p::after { content: '-X9QD' }", "<!-- first 7K2M -->"], "10"),
            (&["<p hidden>ORD-7</p>", "<p data-part=K2M-X>", "// 9qd"], "012"),
            (&["'7K'", "'2M'", "'X9'", "'QD'"], "0123"),
            (&[&base64, &hex], "01"),
            (&["M2K7-DRO", "<i id=part-DQ9X>"], "01"),
            (&["{c: 'QD', a: 'ORD-7K', b: '2M-X9'}"], "000"),
        ];
        for (files, order) in cases {
            assert_eq!(find(CODE, files).map(|files| files.concat()).as_deref(), Some(order), "{files:?}");
            assert_eq!(find("ORD-7K2M-X9QE", files), None, "{files:?}");
        }
    }

    #[test]
    fn a_code_of_the_visitors_choices_is_not_looked_for() {
        assert_eq!(find("ORD-XL-BLUE", &["prefix = 'ORD'; size = 'XL'", "colour = 'BLUE'"]), None);
    }

    #[test]
    fn a_file_with_every_short_word_spells_nothing_and_hides_nothing() {
        let mut random = fastrand::Rng::with_seed(0);
        let library = Vec::from_iter((0..12_000).map(|n| random_word(&mut random, 2 + n % 3))).join(",");
        let library = format!("{library},7K,2M,X9,QD,7K2,MX9");
        assert_eq!(find(CODE, &[&library]), None);
        assert_eq!(find(CODE, &[&library, "'7K2'", "'MX9'", "'QD'"]).unwrap().concat(), "123");
    }
}
