//! Set-of-marks: draws a box around each element, with its index on a badge.

use super::canvas::{Canvas, PixelRect, Rgb};
use super::digits;
use crate::types::Rect;

/// All dark enough for white digits. Neighbours differ, which ties each badge to its box.
const COLOURS: [Rgb; 6] =
    [[200, 20, 30], [0, 90, 210], [0, 120, 50], [150, 30, 170], [180, 80, 0], [0, 110, 125]];
const PADDING: usize = 1;
/// Fewer sharp edges than this under a badge are a border or noise, not a letter.
const LETTER_EDGES: usize = 16;

#[derive(Clone, Copy)]
pub enum MarkPalette {
    Colours,
    Black,
}

/// Gives the places of the badges.
pub fn draw(canvas: &mut Canvas, marks: &[(u32, Rect)], scale: f64, palette: MarkPalette) -> Vec<PixelRect> {
    let colour = |index: u32| match palette {
        MarkPalette::Colours => COLOURS[index as usize % COLOURS.len()],
        MarkPalette::Black => [0; 3],
    };
    let boxes: Vec<_> = marks.iter().map(|&(_, rect)| canvas.pixels_of(rect, scale)).collect();
    let mut badges = Vec::new();
    for (&(index, _), &area) in marks.iter().zip(&boxes) {
        let width = digits::glyphs(index).len() * digits::WIDTH + 2 * PADDING;
        badges.push(place(canvas, area, width, &boxes, &badges));
    }
    for (&(index, _), &area) in marks.iter().zip(&boxes) {
        outline(canvas, area, colour(index));
    }
    // After all the outlines, so that none strikes through a number.
    for (&(index, _), &badge) in marks.iter().zip(&badges) {
        canvas.fill(badge, colour(index));
        for (position, glyph) in digits::glyphs(index).iter().enumerate() {
            for (y, row) in glyph.iter().enumerate() {
                for (x, &cover) in row.iter().enumerate() {
                    canvas.lighten(badge.left + PADDING + position * digits::WIDTH + x, badge.top + y, cover);
                }
            }
        }
    }
    badges
}

fn outline(canvas: &mut Canvas, area: PixelRect, colour: Rgb) {
    let (left, top) = (area.left.saturating_sub(1), area.top.saturating_sub(1));
    let outer = PixelRect { left, top, right: area.right + 1, bottom: area.bottom + 1 };
    canvas.fill(PixelRect { bottom: top + 1, ..outer }, colour);
    canvas.fill(PixelRect { top: area.bottom, ..outer }, colour);
    canvas.fill(PixelRect { right: left + 1, ..outer }, colour);
    canvas.fill(PixelRect { left: area.right, ..outer }, colour);
}

/// A corner of the box where the badge hides no other badge, lies on no neighbour, and covers the least.
fn place(
    canvas: &Canvas,
    area: PixelRect,
    width: usize,
    boxes: &[PixelRect],
    badges: &[PixelRect],
) -> PixelRect {
    let at = |left: usize, top: usize| {
        let left = left.min(canvas.width.saturating_sub(width));
        let top = top.min(canvas.height.saturating_sub(digits::HEIGHT));
        PixelRect { left, top, right: left + width, bottom: top + digits::HEIGHT }
    };
    let (inner_right, above) = (area.right.saturating_sub(width), area.top.saturating_sub(digits::HEIGHT));
    let corners = [
        at(inner_right, area.top),
        at(inner_right, above),
        at(area.right, area.top),
        at(area.left, above),
        at(inner_right, area.bottom),
        at(area.left.saturating_sub(width), area.top),
    ];
    // A small element would vanish under its own badge.
    let is_roomy =
        area.right.saturating_sub(area.left) > 2 * width && area.top + digits::HEIGHT <= area.bottom;
    let harm = |spot: &PixelRect| {
        let hides_badge = badges.iter().any(|badge| badge.overlaps(*spot));
        let is_on_neighbour = boxes.iter().any(|other| other.overlaps(*spot) && !other.overlaps(area));
        (hides_badge, is_on_neighbour, canvas.edges_in(*spot) / LETTER_EDGES)
    };
    corners.into_iter().skip(usize::from(!is_roomy)).min_by_key(harm).unwrap_or(corners[0])
}
