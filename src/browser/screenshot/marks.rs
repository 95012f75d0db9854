//! Set-of-marks: draws a box around each element, with its index on a badge.

use super::canvas::{Canvas, PixelRect, Rgb};
use super::placement::{self, Badge, PADDING};
use crate::types::Rect;

/// All dark enough for white digits. Neighbours differ, which ties each badge to its box.
const COLOURS: [Rgb; 6] =
    [[200, 20, 30], [0, 90, 210], [0, 120, 50], [150, 30, 170], [180, 80, 0], [0, 110, 125]];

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
    let indexes: Vec<_> = marks.iter().map(|&(index, _)| index).collect();
    let badges = placement::place(canvas, &indexes, &boxes);
    for (&(index, _), &area) in marks.iter().zip(&boxes) {
        outline(canvas, area, colour(index));
    }
    // After all the outlines, so that none strikes through a number.
    for (&index, &Badge { area, font }) in indexes.iter().zip(&badges) {
        canvas.fill(area, colour(index));
        for (position, glyph) in font.glyphs(index).iter().enumerate() {
            let left = area.left + PADDING + position * font.width;
            for (pixel, &cover) in glyph.iter().enumerate() {
                canvas.lighten(left + pixel % font.width, area.top + pixel / font.width, cover);
            }
        }
    }
    badges.iter().map(|badge| badge.area).collect()
}

/// Just outside a small box, to keep clear of its text. A cell's lies within it, apart from its neighbour's.
fn outline(canvas: &mut Canvas, area: PixelRect, colour: Rgb) {
    const ROOMY: usize = 24;
    let outer = if area.width().min(area.height()) < ROOMY { area.grown(1, 1) } else { area };
    canvas.fill(PixelRect { bottom: outer.top + 1, ..outer }, colour);
    canvas.fill(PixelRect { top: outer.bottom - 1, ..outer }, colour);
    canvas.fill(PixelRect { right: outer.left + 1, ..outer }, colour);
    canvas.fill(PixelRect { left: outer.right - 1, ..outer }, colour);
}
