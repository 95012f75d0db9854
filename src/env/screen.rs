//! The page as a model that answers with coordinates sees it: the size of its screenshots, and the way from a point
//! in them back to the page.

use std::collections::HashSet;

use parking_lot::Mutex;

use super::{Episode, Journal, Observation, Screenshot};
use crate::browser::scale_by_settings;
use crate::config::{Config, Coordinates, Dialect};
use crate::types::{Action, Fault, Image, Point, PointTally, Rect, Viewport};

/// The side of the squares into which Claude and the models built on Qwen2.5-VL cut an image.
const PATCH: u32 = 28;
/// Claude is shown a larger image shrunk, unless it is a recent model.
const CLAUDE_MOST_PATCHES: u32 = 1568;
const CLAUDE_LONGEST_SIDE: u32 = 1568;
/// The servers of the others resize an image to whole patches, and to a number of them in this range.
const QWEN_FEWEST_PATCHES: u32 = 100;
const QWEN_MOST_PATCHES: u32 = 16_384;
/// OpenAI's limits for an image at its original detail, in patches of 32 pixels.
const OPENAI_PATCH: u32 = 32;
const OPENAI_MOST_PATCHES: u32 = 10_000;
const OPENAI_LONGEST_SIDE: u32 = 6000;
const GRID: f64 = 1000.0;
/// More adds no detail.
const LARGEST_ZOOM: f64 = 8.0;

pub struct Screen {
    /// Of each screenshot, in its pixels.
    size: (u32, u32),
    coordinates: Coordinates,
    /// What the latest screenshot shows.
    area: Viewport,
    /// The controls in it.
    targets: Vec<Rect>,
    /// The points that would have hit in the other convention. A model that is stuck repeats one, which proves nothing.
    near_misses: Mutex<HashSet<[u64; 2]>>,
    /// In the page. It is the middle until an action puts it somewhere.
    pub pointer: Point,
    journal: Journal,
}

impl Screen {
    pub fn new(config: &Config, episode: &Episode) -> Self {
        Self::of_size(image_size(config, episode.viewport()), config.agent.coordinates_in_use(), episode)
    }

    fn of_size(size: (u32, u32), coordinates: Coordinates, episode: &Episode) -> Self {
        let area = episode.viewport();
        Self {
            size,
            coordinates,
            area,
            targets: Vec::new(),
            near_misses: Mutex::default(),
            pointer: Point { x: f64::from(area.width / 2), y: f64::from(area.height / 2) },
            journal: episode.journal().clone(),
        }
    }

    pub fn screenshot(&self) -> Screenshot {
        Screenshot::Sized { width: self.size.0, height: self.size.1 }
    }

    /// Looks at the page. Its text is traced, but is not for the model.
    pub async fn observe(&mut self, episode: &mut Episode) -> Result<Observation, Fault> {
        let page = episode.observe_pixels(self.screenshot()).await?;
        self.note(&page);
        Ok(page)
    }

    /// For an agent that also reads indexes: the screen as this observation shows it, at whatever size.
    pub fn showing(page: &Observation, coordinates: Coordinates, episode: &Episode) -> Self {
        let shown = page.screenshot.as_ref().and_then(Image::size);
        let mut screen =
            Self::of_size(shown.unwrap_or((page.area.width, page.area.height)), coordinates, episode);
        screen.note(page);
        screen
    }

    fn note(&mut self, page: &Observation) {
        self.area = page.area;
        // A point cannot miss something that fills much of the screen, so to hit that shows nothing.
        let largest = f64::from(page.area.width) * f64::from(page.area.height) / 4.0;
        self.targets = page.elements.iter().map(|it| it.rect).filter(|rect| rect.area() < largest).collect();
    }

    /// The screen's width and height in the model's coordinates.
    pub fn extent(&self) -> [f64; 2] {
        self.extent_in(self.coordinates)
    }

    fn extent_in(&self, coordinates: Coordinates) -> [f64; 2] {
        match coordinates {
            Coordinates::Pixels => [self.size.0.into(), self.size.1.into()],
            Coordinates::Grid => [GRID; 2],
        }
    }

    pub fn has_grid(&self) -> bool {
        self.coordinates == Coordinates::Grid
    }

    /// In CSS pixels.
    pub fn area(&self) -> [f64; 2] {
        [self.area.width.into(), self.area.height.into()]
    }

    /// The place in the page of a point that the model gave, or the error to tell it. The point is counted, to show a
    /// wrong convention.
    pub fn point(&self, given: [f64; 2]) -> Result<Point, String> {
        let place = self.locate(given, self.coordinates);
        let other = if self.has_grid() { Coordinates::Pixels } else { Coordinates::Grid };
        let hits =
            |place: Option<Point>| place.is_some_and(|it| self.targets.iter().any(|rect| rect.contains(it)));
        let [width, height] = self.area();
        self.journal.count_point(PointTally {
            points: 1,
            outside: place.is_none().into(),
            in_corner: place.is_some_and(|Point { x, y }| x < width / 2.0 && y < height / 2.0).into(),
            on_target: hits(place).into(),
            on_target_otherwise: (hits(self.locate(given, other))
                && self.near_misses.lock().insert(given.map(f64::to_bits)))
            .into(),
        });
        place.ok_or_else(|| self.outside(&format!("The point ({}, {})", given[0], given[1])))
    }

    /// As [`Self::point`], or where the pointer is.
    pub fn point_or_pointer(&self, given: Option<[f64; 2]>) -> Result<Point, String> {
        given.map_or(Ok(self.pointer), |given| self.point(given))
    }

    fn locate(&self, [x, y]: [f64; 2], coordinates: Coordinates) -> Option<Point> {
        let ([across, down], [width, height]) = (self.extent_in(coordinates), self.area());
        // The grid's last line is part of it.
        let is_within =
            |at: f64, end: f64| (0.0..end).contains(&at) || (at == GRID && coordinates == Coordinates::Grid);
        (is_within(x, across) && is_within(y, down)).then(|| Point {
            x: tenths(x * width / across).min(width - 1.0),
            y: tenths(y * height / down).min(height - 1.0),
        })
    }

    fn outside(&self, what: &str) -> String {
        let [across, down] = self.extent().map(|end| if self.has_grid() { end } else { end - 1.0 });
        format!("{what} is outside the screenshot, where x runs from 0 to {across} and y from 0 to {down}.")
    }

    /// A distance across and down, from the model's coordinates into CSS pixels.
    pub fn distance(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let ([across, down], [width, height]) = (self.extent(), self.area());
        [tenths(x * width / across), tenths(y * height / down)]
    }

    /// Where the pointer is, in the model's coordinates.
    pub fn pointer_as_seen(&self) -> [f64; 2] {
        let ([across, down], [width, height]) = (self.extent(), self.area());
        [(self.pointer.x * across / width).round(), (self.pointer.y * down / height).round()]
    }

    /// A picture, no larger than a screenshot, of what lies between two corners in the model's coordinates.
    pub fn zoom(&self, [left, top, right, bottom]: [f64; 4]) -> Result<Action, String> {
        let [across, down] = self.extent();
        if left < 0.0 || top < 0.0 || right > across || bottom > down {
            return Err(self.outside("Some of the region"));
        }
        let ([x, y], [end_x, end_y]) =
            (self.distance([left, top]).map(f64::floor), self.distance([right, bottom]).map(f64::ceil));
        if right <= left || bottom <= top || end_x <= x || end_y <= y {
            return Err(
                "The region is empty. Give its top left corner first, then its bottom right one.".into()
            );
        }
        let region = Rect { x, y, width: end_x - x, height: end_y - y };
        // A pixel short, since Chromium may round up.
        let fit = |pixels: u32, side: f64| f64::from(pixels.max(2) - 1) / side;
        let scale = fit(self.size.0, region.width).min(fit(self.size.1, region.height)).min(LARGEST_ZOOM);
        Ok(Action::Zoom { region, scale })
    }
}

fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

/// The size nearest to the settings' that the dialect's servers pass on to the model unchanged.
fn image_size(config: &Config, viewport: Viewport) -> (u32, u32) {
    let (width, height) = (f64::from(viewport.width), f64::from(viewport.height));
    let scale = scale_by_settings(&config.image, (width, height), viewport);
    let at_width = |across: u32| (across, ((f64::from(across) * height / width).round() as u32).max(1));
    let wanted = at_width(((width * scale).round() as u32).max(1));
    let shrunk_to = |patch: u32, most: u32, longest: u32| {
        let fits = |&(across, down): &(u32, u32)| {
            across.div_ceil(patch) * down.div_ceil(patch) <= most && across.max(down) <= longest
        };
        (1..=wanted.0).rev().map(at_width).find(fits).unwrap_or((1, longest))
    };
    match (config.agent.dialect.unwrap_or_default(), config.agent.coordinates_in_use()) {
        (Dialect::Anthropic, _) => shrunk_to(PATCH, CLAUDE_MOST_PATCHES, CLAUDE_LONGEST_SIDE),
        (Dialect::Openai, _) => shrunk_to(OPENAI_PATCH, OPENAI_MOST_PATCHES, OPENAI_LONGEST_SIDE),
        (Dialect::Qwen | Dialect::UiTars, Coordinates::Pixels) => {
            in_whole_patches(shrunk_to(PATCH, QWEN_MOST_PATCHES, u32::MAX))
        }
        // A point on the grid means the same at any size.
        (Dialect::Generic, _) | (_, Coordinates::Grid) => wanted,
    }
}

fn in_whole_patches((width, height): (u32, u32)) -> (u32, u32) {
    let patches = [width, height].map(|side| f64::from(side) / f64::from(PATCH));
    let mut whole = patches.map(|side| side.round_ties_even().max(1.0));
    if whole[0] * whole[1] < QWEN_FEWEST_PATCHES.into() {
        let growth = (f64::from(QWEN_FEWEST_PATCHES) / (patches[0] * patches[1])).sqrt();
        whole = patches.map(|side| (side * growth).ceil());
    }
    (whole[0] as u32 * PATCH, whole[1] as u32 * PATCH)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{ConfigSources, load};

    fn size(settings: &str, width: u32, height: u32) -> (u32, u32) {
        let settings = settings.split(' ').map(|setting| format!("agent.{setting}"));
        let overrides = settings.chain(["agent.type=computer".into()]).collect();
        image_size(
            &load(&ConfigSources { overrides, ..ConfigSources::default() }).unwrap(),
            Viewport { width, height },
        )
    }

    #[test]
    fn each_dialect_gets_the_size_that_its_models_really_see() {
        assert_eq!(size("dialect=generic", 1280, 1100), (894, 768));
        assert_eq!(size("dialect=generic", 1920, 1080), (1365, 768));
        assert_eq!(size("dialect=anthropic", 1280, 1100), (1176, 1011));
        assert_eq!(size("dialect=anthropic", 1280, 800), (1280, 800));
        assert_eq!(size("dialect=anthropic", 3000, 200), (1568, 105));
        assert_eq!(size("dialect=openai", 1920, 1080), (1920, 1080));
        assert_eq!(size("dialect=openai variant=computer_use_preview", 1280, 1100), (894, 768));
        assert_eq!(size("dialect=qwen", 1440, 900), (1440, 900));
        assert_eq!(size("dialect=qwen variant=fara-7b", 1440, 900), (1428, 896));
        assert_eq!(size("dialect=ui-tars", 1920, 1080), (1932, 1092));
        assert_eq!(size("dialect=ui-tars", 160, 210), (252, 336));
    }

    #[test]
    fn no_viewport_gives_an_empty_image_or_one_that_a_server_would_resize() {
        let sides = [1, 27, 333, 1366, 4000, Viewport::LONGEST_SIDE];
        for (width, height) in sides.into_iter().flat_map(|width| sides.map(|height| (width, height))) {
            let (across, down) = size("dialect=anthropic", width, height);
            assert!(
                (1..=1568).contains(&(across.div_ceil(28) * down.div_ceil(28))) && across.max(down) <= 1568
            );
            let (across, down) = size("dialect=ui-tars", width, height);
            assert!(across % 28 + down % 28 == 0 && (100..=16_384).contains(&(across / 28 * (down / 28))));
        }
    }
}
