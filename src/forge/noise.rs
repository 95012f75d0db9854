//! Which banners and pop-ups a site gets. They follow from its id, so that no agent can learn them once for all
//! sites. `shared/noise.js` shows them.

mod catalogue;

use fastrand::Rng;
use serde::Serialize;

use crate::types::{TaskId, digest};
use catalogue::{FONTS, KINDS, Kind, PALETTES};

const MOST_PIECES: usize = 3;
/// All are within the default of `browser.settle_timer_ms`, so every agent first sees a piece at the same step.
const DELAYS_MS: [u32; 6] = [0, 0, 250, 500, 900, 1400];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Shape {
    Bar,
    Strip,
    Card,
    Bubble,
    Modal,
    Drawer,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Edge {
    Top,
    Bottom,
}

/// A site has at most one piece in each, so that none hides the button of another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Zone {
    AboveAll,
    Along(Edge),
}

#[derive(Debug, Serialize)]
struct Look {
    paper: &'static str,
    ink: &'static str,
    accent: &'static str,
    font: &'static str,
    radius: u32,
}

/// The script's type `Piece` explains the fields.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NoisePiece {
    kind: &'static str,
    shape: Shape,
    edge: Edge,
    side: &'static str,
    title: &'static str,
    text: &'static str,
    accept: &'static str,
    dismiss: &'static str,
    is_dismiss_icon: bool,
    is_accept_first: bool,
    look: Look,
    view: u32,
    delay_ms: u32,
}

impl NoisePiece {
    fn draw(kind: &Kind, last_view: u32, dice: &mut Rng) -> Self {
        let shape = pick(kind.shapes, dice);
        let (title, text, accept) = pick(kind.messages, dice);
        let is_dismiss_icon = dice.u32(..5) < 2;
        let [paper, ink, accent] = pick(&PALETTES, dice);
        Self {
            kind: kind.name,
            shape,
            edge: if shape == Shape::Bubble || dice.bool() { Edge::Bottom } else { Edge::Top },
            side: pick(&["left", "right"], dice),
            title,
            text,
            accept,
            dismiss: pick(if is_dismiss_icon { kind.icon_names } else { kind.refusals }, dice),
            is_dismiss_icon,
            is_accept_first: dice.bool(),
            look: Look { paper, ink, accent, font: pick(&FONTS, dice), radius: pick(&[0, 6, 12, 20], dice) },
            view: dice.u32(1..=last_view),
            delay_ms: pick(&DELAYS_MS, dice),
        }
    }

    fn zone(&self) -> Zone {
        match self.shape {
            Shape::Modal | Shape::Drawer => Zone::AboveAll,
            Shape::Bar | Shape::Strip | Shape::Card | Shape::Bubble => Zone::Along(self.edge),
        }
    }
}

fn pick<T: Copy>(items: &[T], dice: &mut Rng) -> T {
    items[dice.usize(..items.len())]
}

/// From one to three, each of another kind.
pub fn pieces_for(id: &TaskId) -> Vec<NoisePiece> {
    let seed =
        u64::from_str_radix(&digest(format!("noise {id}"))[..16], 16).expect("a digest is hexadecimal");
    let mut dice = Rng::with_seed(seed);
    let mut kinds = KINDS.each_ref();
    dice.shuffle(&mut kinds);
    let mut pieces: Vec<NoisePiece> = Vec::new();
    for kind in &kinds[..dice.usize(2..=MOST_PIECES)] {
        // One comes early, so that a path of two pages meets noise too.
        let last_view = if pieces.is_empty() { 2 } else { 4 };
        let piece = NoisePiece::draw(kind, last_view.min(kind.last_view), &mut dice);
        if pieces.iter().all(|other| other.zone() != piece.zone()) {
            pieces.push(piece);
        }
    }
    pieces
}

/// The labels that close the pieces. That of a modal is first, since it blocks the others.
pub fn dismissals(pieces: &[NoisePiece]) -> Vec<&'static str> {
    let (modal, others): (Vec<_>, Vec<_>) = pieces.iter().partition(|piece| piece.zone() == Zone::AboveAll);
    modal.into_iter().chain(others).map(|piece| piece.dismiss).collect()
}

/// For the tag of `noise.js`.
pub fn script_attributes(id: &TaskId, pieces: &[NoisePiece]) -> String {
    let seed = format!("data-seed='{}'", escaped(id.as_str()));
    if pieces.is_empty() {
        return seed;
    }
    format!("{seed} data-pieces='{}'", escaped(&serde_json::json!(pieces).to_string()))
}

/// For single quotes, which leave JSON readable. It is ASCII, since a page may declare no encoding.
fn escaped(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii() && !"&'<>".contains(c);
    text.chars().map(|c| if is_plain(c) { c.to_string() } else { format!("&#{};", u32::from(c)) }).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use serde_json::{Map, Value, json};

    use super::*;

    fn many_sites() -> Vec<Vec<NoisePiece>> {
        (0..300).map(|number| pieces_for(&TaskId::new(format!("{number:016x}")))).collect()
    }

    #[test]
    fn sites_differ_in_their_noise() {
        let sites = many_sites();
        let variety = |trait_of: fn(&NoisePiece) -> String| {
            let traits = sites.iter().map(|pieces| pieces.iter().map(trait_of).collect::<BTreeSet<_>>());
            traits.collect::<BTreeSet<_>>().len()
        };
        assert_eq!(variety(|piece| format!("{piece:?}")), sites.len());
        assert!(variety(|piece| piece.kind.into()) > 25);
        assert!(variety(|piece| piece.dismiss.into()) > 150);
        assert!(variety(|piece| format!("{:?} {:?}", piece.shape, piece.edge)) > 40);
        assert!(variety(|piece| format!("{} {}", piece.view, piece.delay_ms)) > 100);
    }

    #[test]
    fn every_site_has_early_noise_and_a_label_for_each_piece() {
        for pieces in many_sites() {
            assert!(pieces.iter().any(|piece| piece.view <= 2), "{pieces:?}");
            assert_eq!(BTreeSet::from_iter(dismissals(&pieces)).len(), pieces.len(), "{pieces:?}");
        }
    }

    #[test]
    fn nothing_breaks_out_of_an_attribute() {
        assert_eq!(script_attributes(&TaskId::new("'><é&"), &[]), "data-seed='&#39;&#62;&#60;&#233;&#38;'");
    }

    /// `tests/demo/noise.rs` plays these in a browser.
    #[test]
    fn the_samples_are_what_their_ids_give_and_cover_every_kind_and_shape() {
        let samples: Map<String, Value> =
            serde_json::from_str(include_str!("../../tests/demo/noise-samples.json")).unwrap();
        let (mut drawn, mut all) = (Map::new(), Vec::new());
        for id in samples.keys().map(TaskId::new) {
            let pieces = pieces_for(&id);
            let sample =
                json!({"attributes": script_attributes(&id, &pieces), "dismiss": dismissals(&pieces)});
            drawn.insert(id.to_string(), sample);
            all.extend(pieces);
        }
        assert!(samples == drawn, "noise-samples.json should be:\n{:#}", Value::Object(drawn));
        for kind in &KINDS {
            assert!(all.iter().any(|piece| piece.kind == kind.name), "no sample has {}", kind.name);
            for shape in kind.shapes {
                assert!(all.iter().any(|piece| piece.shape == *shape), "no sample has {shape:?}");
            }
        }
    }
}
