//! Groups a page's elements by how near they are on the screen and in the document.
//!
//! Each element starts alone, and the two nearest neighbours in reading order are joined until few are left.

use super::compress::PageItem;
use crate::env::Element;
use crate::types::{Rect, Viewport};

const MOST_CLUSTERS: usize = 5;
/// Neighbours this near are joined however few are left, so that a field keeps its button.
const INSEPARABLE: f64 = 0.15;

/// A run of items in reading order.
pub struct ElementCluster<'a> {
    items: &'a [PageItem<'a>],
    /// The box around all of its elements.
    pub bounds: Rect,
    /// The ancestors that all of them have.
    path: &'a [u32],
}

impl ElementCluster<'_> {
    pub fn elements(&self) -> impl Iterator<Item = &Element> {
        self.items.iter().map(|item| item.element)
    }

    pub fn text(&self) -> String {
        self.items.iter().map(|item| item.text.as_str()).collect::<Vec<_>>().join("\n")
    }
}

pub fn clusters<'a>(items: &'a [PageItem<'a>], area: Viewport) -> Vec<ElementCluster<'a>> {
    let alone = |run: &'a [PageItem<'a>]| ElementCluster {
        items: run,
        bounds: run[0].element.rect,
        path: &run[0].element.path,
    };
    let mut clusters: Vec<_> = items.chunks(1).map(alone).collect();
    let scale = Scale::new(&clusters, area);
    let mut gaps: Vec<_> = clusters.windows(2).map(|pair| scale.distance(&pair[0], &pair[1])).collect();

    while let Some((left, &gap)) = gaps.iter().enumerate().min_by(|a, b| a.1.total_cmp(b.1)) {
        if clusters.len() <= MOST_CLUSTERS && gap > INSEPARABLE {
            break;
        }
        let start: usize = clusters[..left].iter().map(|cluster| cluster.items.len()).sum();
        let right = clusters.remove(left + 1);
        let joined = &mut clusters[left];
        joined.items = &items[start..start + joined.items.len() + right.items.len()];
        joined.bounds = union(joined.bounds, right.bounds);
        joined.path = shared(joined.path, right.path);
        gaps.remove(left);
        for changed in left.saturating_sub(1)..gaps.len().min(left + 1) {
            gaps[changed] = scale.distance(&clusters[changed], &clusters[changed + 1]);
        }
    }
    clusters
}

/// What makes the two kinds of distance comparable: each runs from 0 to 1 on any page.
struct Scale {
    diagonal: f64,
    /// How many ancestors all elements have in common, which say nothing of any two.
    wrappers: usize,
}

impl Scale {
    fn new(clusters: &[ElementCluster<'_>], area: Viewport) -> Self {
        let wrappers = clusters.iter().map(|cluster| cluster.path).reduce(shared).map_or(0, <[_]>::len);
        Self { diagonal: f64::from(area.width).hypot(f64::from(area.height)).max(1.0), wrappers }
    }

    fn distance(&self, a: &ElementCluster<'_>, b: &ElementCluster<'_>) -> f64 {
        let centre = |rect: Rect| (rect.x + rect.width / 2.0, rect.y + rect.height / 2.0);
        let ((ax, ay), (bx, by)) = (centre(a.bounds), centre(b.bounds));
        let on_screen = (ax - bx).hypot(ay - by) / self.diagonal;
        // The share of their ancestry that they do not have in common.
        let own = a.path.len() + b.path.len() - 2 * self.wrappers;
        let common = 2 * (shared(a.path, b.path).len() - self.wrappers);
        on_screen + (own - common) as f64 / own.max(1) as f64
    }
}

fn shared<'a>(a: &'a [u32], b: &[u32]) -> &'a [u32] {
    &a[..a.iter().zip(b).take_while(|(a, b)| a == b).count()]
}

fn union(a: Rect, b: Rect) -> Rect {
    let (x, y) = (a.x.min(b.x), a.y.min(b.y));
    let (right, bottom) = ((a.x + a.width).max(b.x + b.width), (a.y + a.height).max(b.y + b.height));
    Rect { x, y, width: right - x, height: bottom - y }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The indexes in each cluster, of elements given by position and ancestors.
    fn grouped(places: &[(f64, f64, Vec<u32>)]) -> Vec<Vec<u32>> {
        let elements: Vec<_> = (0..)
            .zip(places)
            .map(|(index, (x, y, path))| Element {
                index,
                tag: String::new(),
                label: String::new(),
                line: String::new(),
                rect: Rect { x: *x, y: *y, width: 60.0, height: 20.0 },
                path: path.clone(),
            })
            .collect();
        let items: Vec<_> =
            elements.iter().map(|element| PageItem { element, text: String::new() }).collect();
        let clusters = clusters(&items, Viewport { width: 1280, height: 1100 });
        clusters.iter().map(|cluster| cluster.elements().map(|element| element.index).collect()).collect()
    }

    #[test]
    fn both_position_and_ancestry_part_elements() {
        let row = |y, parent| (0..3).map(move |n| (f64::from(n) * 70.0, y, vec![0, parent]));
        let side_by_side: Vec<_> = row(0.0, 1).chain(row(25.0, 2)).collect();
        let far_apart: Vec<_> = row(0.0, 1).chain(row(900.0, 1)).collect();
        for places in [side_by_side, far_apart] {
            assert_eq!(grouped(&places), [[0, 1, 2], [3, 4, 5]]);
        }
    }

    proptest! {
        #[test]
        fn every_element_is_in_one_of_at_most_five(
            places in prop::collection::vec((0.0..1280.0, 0.0..1100.0, prop::collection::vec(0..3u32, 0..5)), 0..40)
        ) {
            let groups = grouped(&places);
            prop_assert!(groups.len() <= 5);
            prop_assert_eq!(groups.concat(), (0..places.len() as u32).collect::<Vec<_>>());
        }
    }
}
