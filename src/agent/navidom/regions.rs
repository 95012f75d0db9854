//! The parts of the screenshot that Act may see.

use super::cluster::ElementCluster;
use crate::env::ExcerptPart;
use crate::types::{Rect, Viewport};

/// Around a cluster, in CSS pixels: room for the headings, labels and pictures that explain its elements.
const MARGIN: f64 = 120.0;
/// Around a dropped element, for its border and for rounding.
const BLEED: f64 = 2.0;

/// The parts to pack into its picture, and what may show in them: all but the dropped elements.
pub fn shown(
    kept: &[ElementCluster<'_>],
    dropped: &[ElementCluster<'_>],
    area: Viewport,
) -> (Vec<ExcerptPart>, Vec<Rect>) {
    let whole = Rect { x: 0.0, y: 0.0, width: area.width.into(), height: area.height.into() };
    let elements =
        |clusters: &[ElementCluster<'_>]| clusters.iter().flat_map(|it| it.elements().cloned()).collect();
    if dropped.is_empty() {
        return (vec![ExcerptPart { area: whole, elements: elements(kept) }], vec![whole]);
    }
    let holes: Vec<_> =
        dropped.iter().flat_map(ElementCluster::elements).map(|element| grown(element.rect, BLEED)).collect();
    let part = |cluster: &ElementCluster<'_>| ExcerptPart {
        area: with_margin(cluster.bounds, &holes),
        elements: elements(std::slice::from_ref(cluster)),
    };
    // A dropped backdrop or card must not blank the kept elements that lie on it.
    let on_top = kept.iter().flat_map(ElementCluster::elements).flat_map(|element| {
        without(element.rect, holes.iter().filter(|hole| !outside(element.rect, **hole).is_empty()))
    });
    (kept.iter().map(part).collect(), without(whole, holes.iter()).into_iter().chain(on_top).collect())
}

/// The margin ends where a hole begins, since more of it would only be grey.
fn with_margin(bounds: Rect, holes: &[Rect]) -> Rect {
    let size = |rect: &Rect| rect.width * rect.height;
    holes.iter().fold(grown(bounds, MARGIN), |area, &hole| {
        let beside = outside(transposed(area), transposed(hole)).into_iter().map(transposed);
        let holding =
            outside(area, hole).into_iter().chain(beside).filter(|side| outside(bounds, *side).is_empty());
        holding.max_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or(area)
    })
}

fn transposed(rect: Rect) -> Rect {
    Rect { x: rect.y, y: rect.x, width: rect.height, height: rect.width }
}

fn grown(rect: Rect, by: f64) -> Rect {
    Rect { x: rect.x - by, y: rect.y - by, width: rect.width + 2.0 * by, height: rect.height + 2.0 * by }
}

fn without<'a>(rect: Rect, holes: impl Iterator<Item = &'a Rect>) -> Vec<Rect> {
    holes
        .fold(vec![rect], |pieces, hole| pieces.into_iter().flat_map(|piece| outside(piece, *hole)).collect())
}

/// The pieces of `rect` above, below, left and right of `hole`.
fn outside(rect: Rect, hole: Rect) -> Vec<Rect> {
    let (right, bottom) = (rect.x + rect.width, rect.y + rect.height);
    let (hole_left, hole_right) = (hole.x.max(rect.x), (hole.x + hole.width).min(right));
    let (hole_top, hole_bottom) = (hole.y.max(rect.y), (hole.y + hole.height).min(bottom));
    if hole_left >= hole_right || hole_top >= hole_bottom {
        return vec![rect];
    }
    let between =
        |x: f64, y: f64, right: f64, bottom: f64| Rect { x, y, width: right - x, height: bottom - y };
    let pieces = [
        between(rect.x, rect.y, right, hole_top),
        between(rect.x, hole_bottom, right, bottom),
        between(rect.x, hole_top, hole_left, hole_bottom),
        between(hole_right, hole_top, right, hole_bottom),
    ];
    pieces.into_iter().filter(|piece| piece.width > 0.0 && piece.height > 0.0).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn rect() -> impl Strategy<Value = Rect> {
        [0..20u8, 0..20, 1..20, 1..20].prop_map(|sides| {
            let [x, y, width, height] = sides.map(f64::from);
            Rect { x, y, width, height }
        })
    }

    proptest! {
        #[test]
        fn a_point_is_shown_only_outside_every_hole(
            whole in rect(), holes in prop::collection::vec(rect(), 0..5), point in [0..30u8, 0..30]
        ) {
            let [x, y] = point.map(|at| f64::from(at) + 0.5);
            let covers = |r: &Rect| (r.x..r.x + r.width).contains(&x) && (r.y..r.y + r.height).contains(&y);
            let is_shown = without(whole, holes.iter()).iter().any(covers);
            prop_assert_eq!(is_shown, covers(&whole) && !holes.iter().any(covers));
        }
    }
}
