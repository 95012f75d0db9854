//! The ten digits as strokes, so that marks need no font.

use std::sync::LazyLock;

pub const WIDTH: usize = 8;
pub const HEIGHT: usize = 13;

/// How much of each pixel a digit covers, out of 255.
type Glyph = [[u8; WIDTH]; HEIGHT];

/// In tenths of a pixel.
type Stroke = &'static [(i16, i16)];

const PEN_RADIUS: f32 = 0.8;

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

static GLYPHS: LazyLock<[Glyph; 10]> = LazyLock::new(|| STROKES.map(rasterise));

pub fn glyphs(number: u32) -> Vec<&'static Glyph> {
    number.to_string().bytes().map(|digit| &GLYPHS[usize::from(digit - b'0')]).collect()
}

fn rasterise(stroke: Stroke) -> Glyph {
    let corners: Vec<_> = stroke.iter().map(|&(x, y)| (f32::from(x) / 10.0, f32::from(y) / 10.0)).collect();
    std::array::from_fn(|y| {
        std::array::from_fn(|x| {
            let centre = (x as f32 + 0.5, y as f32 + 0.5);
            let nearest =
                corners.windows(2).map(|ends| distance(centre, ends[0], ends[1])).fold(f32::MAX, f32::min);
            ((PEN_RADIUS + 0.5 - nearest).clamp(0.0, 1.0) * 255.0) as u8
        })
    })
}

/// From a point to the segment between `from` and `to`.
fn distance(point: (f32, f32), from: (f32, f32), to: (f32, f32)) -> f32 {
    let (along, offset) = ((to.0 - from.0, to.1 - from.1), (point.0 - from.0, point.1 - from.1));
    let share =
        ((offset.0 * along.0 + offset.1 * along.1) / (along.0 * along.0 + along.1 * along.1)).clamp(0.0, 1.0);
    (offset.0 - share * along.0).hypot(offset.1 - share * along.1)
}
