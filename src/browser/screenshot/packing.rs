//! Puts a few parts of a picture beside and below each other, so that little room is left between them.

use super::canvas::{Canvas, PixelRect};

/// Between two tiles, so that they do not read as one.
const GAP: usize = 6;
/// Every arrangement is tried, which takes too long for many more.
const MOST_TILES: usize = 6;

/// Tiles, each with the place of its top left corner.
#[derive(Clone)]
struct Layout {
    width: usize,
    height: usize,
    tiles: Vec<(PixelRect, usize, usize)>,
}

impl Layout {
    fn of(tile: PixelRect) -> Self {
        Self { width: tile.width(), height: tile.height(), tiles: vec![(tile, 0, 0)] }
    }

    fn with(&self, other: &Self, left: usize, top: usize) -> Self {
        let moved = other.tiles.iter().map(|&(tile, x, y)| (tile, left + x, top + y));
        Self {
            width: self.width.max(left + other.width),
            height: self.height.max(top + other.height),
            tiles: self.tiles.iter().copied().chain(moved).collect(),
        }
    }
}

/// The smallest picture that is no wider or taller than `source`, with the tiles in their order. `None` of no tiles.
pub fn pack(source: &Canvas, tiles: Vec<PixelRect>) -> Option<Canvas> {
    let best = smallest(&tiles, source.width, source.height)?;
    let mut packed = Canvas::blank(best.width, best.height);
    best.tiles.into_iter().for_each(|(tile, left, top)| packed.paste(source, tile, left, top));
    Some(packed)
}

fn smallest(tiles: &[PixelRect], width: usize, height: usize) -> Option<Layout> {
    let all = layouts(tiles).into_iter().filter(|layout| layout.width <= width && layout.height <= height);
    let as_they_lie = Layout::of(tiles.iter().copied().reduce(PixelRect::union)?);
    std::iter::once(as_they_lie).chain(all).min_by_key(|layout| layout.width * layout.height)
}

/// Neighbours may also stay as they lie, with what is between them.
fn layouts(tiles: &[PixelRect]) -> Vec<Layout> {
    let mut all = Vec::from_iter(tiles.iter().copied().reduce(PixelRect::union).map(Layout::of));
    for cut in (1..tiles.len()).filter(|_| tiles.len() <= MOST_TILES) {
        let seconds = layouts(&tiles[cut..]);
        for first in layouts(&tiles[..cut]) {
            for second in &seconds {
                all.extend([
                    first.with(second, first.width + GAP, 0),
                    first.with(second, 0, first.height + GAP),
                ]);
            }
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    fn size(tiles: &[[usize; 4]]) -> (usize, usize) {
        let tile = |&[left, top, width, height]: &[usize; 4]| PixelRect {
            left,
            top,
            right: left + width,
            bottom: top + height,
        };
        smallest(&Vec::from_iter(tiles.iter().map(tile)), 1000, 800)
            .map(|best| (best.width, best.height))
            .unwrap()
    }

    #[test]
    fn far_tiles_come_together_and_overlapping_ones_stay_one() {
        assert_eq!(size(&[[0, 0, 900, 50], [100, 700, 900, 100]]), (900, 150 + GAP));
        assert_eq!(size(&[[0, 0, 100, 700], [800, 100, 200, 700]]), (300 + GAP, 700));
        assert_eq!(size(&[[0, 0, 300, 300], [50, 50, 300, 300], [650, 700, 350, 100]]), (350, 450 + GAP));
    }
}
