//! Where each element's badge goes: plainly on that element, and off all text.
//!
//! Every place along the element's edges, inside and out, gets a cost, and the cheapest wins.

use super::canvas::{Canvas, PixelRect};
use super::digits::{DigitFont, FONTS};

/// On each side of a badge's digits.
pub const PADDING: usize = 1;

/// For each pixel of another badge that it hides.
const ON_BADGE: usize = 200;
/// For each pixel of a letter or an icon.
const ON_INK: usize = 40;
/// For each pixel that lies on another element, which it might then be taken to name.
const ON_OTHER: usize = 4;
/// For each pixel that sticks out of the element, where that lies next to another of about its size.
const NEAR_OTHER: usize = 2;
/// For each pixel of an element so small that the badge would hide it, such as an empty checkbox.
const ON_SMALL_OWN: usize = 3;
const OUTSIDE: usize = 45;
const SMALL_FONT: usize = 40;
/// The most places that are tried along one edge.
const STOPS: usize = 12;

#[derive(Clone, Copy)]
pub struct Badge {
    pub area: PixelRect,
    pub font: &'static DigitFont,
}

/// A badge for each box, in the same order.
pub fn place(canvas: &Canvas, indexes: &[u32], boxes: &[PixelRect]) -> Vec<Badge> {
    // Small elements have the fewest places to choose from, so they choose first.
    let mut order: Vec<_> = (0..boxes.len()).collect();
    order.sort_by_key(|&at| boxes[at].area());
    let mut placed: Vec<(usize, Badge)> = Vec::new();
    for at in order {
        let (own, digits) = (boxes[at], indexes[at].to_string().len());
        let reach = own.grown((digits + 1) * FONTS[0].width, 2 * FONTS[0].height);
        // A row or a panel around the element is no rival for its badge.
        let is_rival =
            |other: &PixelRect| other.overlap(reach) > 0 && 10 * other.overlap(own) < 9 * own.area().max(1);
        let rivals: Vec<_> = boxes.iter().copied().filter(is_rival).collect();
        let taken: Vec<_> =
            placed.iter().map(|(_, badge)| badge.area).filter(|it| it.overlap(reach) > 0).collect();
        placed.push((at, Surroundings { canvas, own, rivals, taken }.cheapest(digits)));
    }
    placed.sort_by_key(|&(at, _)| at);
    placed.into_iter().map(|(_, badge)| badge).collect()
}

struct Surroundings<'a> {
    canvas: &'a Canvas,
    own: PixelRect,
    rivals: Vec<PixelRect>,
    taken: Vec<PixelRect>,
}

impl Surroundings<'_> {
    fn cheapest(&self, digits: usize) -> Badge {
        let mut best = (usize::MAX, Badge { area: self.own, font: &FONTS[0] });
        for (font, least) in FONTS.iter().zip([0, SMALL_FONT]) {
            for area in self.places(digits * font.width + 2 * PADDING, font.height) {
                if best.0 <= least {
                    break;
                }
                let cost = least + self.cost(area, best.0 - least);
                if cost < best.0 {
                    best = (cost, Badge { area, font });
                }
            }
        }
        best.1
    }

    /// All touch the element. Its top left corner comes first, so that badges stand alike where they can.
    fn places(&self, width: usize, height: usize) -> impl Iterator<Item = PixelRect> {
        let own = self.own;
        let (lefts, tops) = (stops(own.left, own.right, width), stops(own.top, own.bottom, height));
        let (last_left, last_top) =
            (self.canvas.width.saturating_sub(width), self.canvas.height.saturating_sub(height));
        let corners: Vec<_> =
            tops.iter().flat_map(|&top| lefts.iter().map(move |&left| (left, top))).collect();
        corners.into_iter().filter_map(move |(left, top)| {
            let (left, top) = (left.min(last_left), top.min(last_top));
            let area = PixelRect { left, top, right: left + width, bottom: top + height };
            let is_at_an_edge =
                left <= own.left || top <= own.top || area.right >= own.right || area.bottom >= own.bottom;
            let only_meets_a_corner = area.overlap(own.grown(1, 0)) + area.overlap(own.grown(0, 1)) == 0;
            (is_at_an_edge && !only_meets_a_corner).then_some(area)
        })
    }

    /// It may stop adding at `limit`.
    fn cost(&self, area: PixelRect, limit: usize) -> usize {
        let outside = area.area() - area.overlap(self.own);
        let on =
            |others: &[PixelRect], area: PixelRect| others.iter().map(|it| it.overlap(area)).sum::<usize>();
        // Two badges that touch would read as one number.
        let mut cost = ON_BADGE * on(&self.taken, area)
            + ON_OTHER * (on(&self.taken, area.grown(2, 0)) + on(&self.rivals, area));
        if self.own.area() < 3 * area.area() {
            cost += ON_SMALL_OWN * area.overlap(self.own);
        }
        if outside > 0 {
            let peers = self.rivals.iter().filter(|rival| rival.area() < 8 * self.own.area());
            let near_peers: usize = peers.map(|peer| peer.overlap(area.grown(4, 4))).sum();
            cost += OUTSIDE + outside / 16 + NEAR_OTHER * near_peers.min(outside);
        }
        if cost >= limit {
            return cost;
        }
        cost + ON_INK * self.canvas.ink_in(area.grown(1, 0), (limit - cost) / ON_INK + 1)
    }
}

/// Where a badge of this length may start along one axis: inside the span, and then across each of its ends.
fn stops(start: usize, end: usize, length: usize) -> Vec<usize> {
    let last = end.saturating_sub(length).max(start);
    let between = (start..last).step_by(((last - start) / STOPS).max(2)).skip(1);
    let across = [length, 3 * length / 4, length / 2, length / 4]
        .into_iter()
        .flat_map(|out| [start.saturating_sub(out), (end + out).saturating_sub(length)]);
    let mut stops = vec![start, last];
    stops.dedup();
    stops.into_iter().chain(between).chain(across).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_a_grid_each_badge_lies_in_its_own_cell_and_off_its_text() {
        let mut canvas = Canvas::blank(300, 300);
        let square = |left, top, side| PixelRect { left, top, right: left + side, bottom: top + side };
        let cells: Vec<_> = (0..42).map(|day| square(20 + day % 7 * 30, 20 + day / 7 * 30, 30)).collect();
        let texts: Vec<_> = cells.iter().map(|cell| square(cell.left + 10, cell.top + 10, 10)).collect();
        for (text, dot) in texts.iter().flat_map(|text| (0..100).step_by(3).map(move |dot| (text, dot))) {
            canvas.fill(square(text.left + dot % 10, text.top + dot / 10, 1), [0; 3]);
        }
        let badges = place(&canvas, &Vec::from_iter(80..122), &cells);
        for ((Badge { area, .. }, cell), text) in badges.into_iter().zip(cells).zip(texts) {
            assert_eq!((area.overlap(cell), area.overlap(text)), (area.area(), 0), "{area:?} for {cell:?}");
        }
    }
}
