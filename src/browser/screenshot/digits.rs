//! The ten digits as strokes, so that marks need no font.

use std::sync::LazyLock;

/// The box in which the strokes are given, in pixels.
const DRAWN_SIZE: (f32, f32) = (8.0, 11.4);
const DRAWN_TOP: f32 = 0.8;

/// In tenths of a pixel.
type Stroke = &'static [(i16, i16)];

#[rustfmt::skip]
const STROKES: [Stroke; 10] = [
    &[(40, 20), (22, 28), (15, 50), (15, 80), (22, 102), (40, 110), (58, 102), (65, 80), (65, 50), (58, 28), (40, 20)],
    &[(20, 38), (42, 20), (42, 110), (18, 110), (66, 110)],
    &[(16, 36), (26, 23), (42, 20), (58, 26), (63, 42), (56, 60), (16, 110), (66, 110)],
    &[(16, 28), (38, 20), (57, 26), (61, 42), (52, 58), (34, 62), (55, 67), (64, 85), (57, 104), (38, 110), (14, 102)],
    &[(54, 110), (54, 20), (11, 84), (70, 84)],
    &[(62, 20), (21, 20), (18, 60), (40, 55), (58, 63), (64, 83), (57, 103), (38, 110), (15, 103)],
    &[(59, 23), (40, 20), (23, 32), (15, 60), (16, 90), (26, 106), (42, 110), (58, 103), (65, 84), (58, 64), (41, 57), (16, 70)],
    &[(14, 20), (66, 20), (32, 110)],
    &[(40, 62), (22, 53), (18, 38), (25, 24), (40, 20), (55, 24), (62, 38), (58, 53), (40, 62), (20, 71), (15, 88), (23, 105), (40, 110), (57, 105), (65, 88), (60, 71), (40, 62)],
    &[(21, 107), (40, 110), (57, 98), (65, 70), (64, 40), (54, 24), (38, 20), (22, 27), (15, 46), (22, 66), (39, 73), (64, 60)],
];

/// The digits in one size.
pub struct DigitFont {
    pub width: usize,
    pub height: usize,
    /// How much of each pixel a digit covers, out of 255, row by row.
    glyphs: [Vec<u8>; 10],
}

/// The usual size, then one for tight places, which is still as large as a page's small print.
pub static FONTS: LazyLock<[DigitFont; 2]> =
    LazyLock::new(|| [DigitFont::new(8, 12, 0.8), DigitFont::new(6, 9, 0.62)]);

impl DigitFont {
    fn new(width: usize, height: usize, pen_radius: f32) -> Self {
        let (across, down) = (width as f32 / DRAWN_SIZE.0, height as f32 / DRAWN_SIZE.1);
        let rasterise = |stroke: Stroke| {
            let scaled = |&(x, y): &(i16, i16)| {
                (f32::from(x) / 10.0 * across, (f32::from(y) / 10.0 - DRAWN_TOP) * down)
            };
            let corners: Vec<_> = stroke.iter().map(scaled).collect();
            let cover = |pixel: usize| {
                let centre = ((pixel % width) as f32 + 0.5, (pixel / width) as f32 + 0.5);
                let nearest = corners
                    .windows(2)
                    .map(|ends| distance(centre, ends[0], ends[1]))
                    .fold(f32::MAX, f32::min);
                ((pen_radius + 0.5 - nearest).clamp(0.0, 1.0) * 255.0) as u8
            };
            (0..width * height).map(cover).collect()
        };
        Self { width, height, glyphs: STROKES.map(rasterise) }
    }

    pub fn glyphs(&self, number: u32) -> Vec<&[u8]> {
        number.to_string().bytes().map(|digit| &self.glyphs[usize::from(digit - b'0')][..]).collect()
    }
}

/// From a point to the segment between `from` and `to`.
fn distance(point: (f32, f32), from: (f32, f32), to: (f32, f32)) -> f32 {
    let (along, offset) = ((to.0 - from.0, to.1 - from.1), (point.0 - from.0, point.1 - from.1));
    let share =
        ((offset.0 * along.0 + offset.1 * along.1) / (along.0 * along.0 + along.1 * along.1)).clamp(0.0, 1.0);
    (offset.0 - share * along.0).hypot(offset.1 - share * along.1)
}
