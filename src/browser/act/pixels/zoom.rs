//! A part of the viewport, drawn anew at a larger scale.

use serde_json::json;

use crate::browser::act::Acted;
use crate::browser::error::{SessionError, SessionResult, refuse};
use crate::browser::observe::Place;
use crate::browser::screenshot;
use crate::browser::session::Session;
use crate::types::{Image, Rect, Viewport};

/// In pixels of the picture. A larger scale is cut down to it.
const LONGEST_SIDE: f64 = 4096.0;
const LARGEST_SCALE: f64 = 16.0;

impl Session {
    pub(in crate::browser::act) async fn zoom(&mut self, region: Rect, scale: f64) -> SessionResult<Acted> {
        let taken = self.context.clone().unless_prompted(self.enlarge(region, scale)).await;
        let why = match taken {
            Some(Ok(image)) => return Ok(Acted { image: Some(image), ..Acted::done("Zoomed.") }),
            Some(Err(SessionError::Refused(why))) => why,
            Some(Err(SessionError::Lost(_))) => self.page_changed(),
            Some(Err(error)) => return Err(error),
            None => "The page cannot be drawn while a prompt dialog is open. Answer that first.".into(),
        };
        Ok(Acted::failed(format!("Error: {why}")))
    }

    async fn enlarge(&mut self, region: Rect, scale: f64) -> SessionResult<Image> {
        let viewport = self.context.setup.settings.viewport;
        let (region, scale) = bounded(region, scale, viewport)?;
        let main = self.main_world().await?;
        let view = main.call::<Place>("place", json!([0])).await?.on_page();
        let on_page = Rect { x: region.x + view.x, y: region.y + view.y, ..region };
        let jpeg = screenshot::capture_at(&main.tab, on_page, scale, viewport).await?;
        self.context.shrink_surface(&main.tab);
        Ok(Image::new(jpeg))
    }
}

/// Chromium never answers if the picture would have no pixels.
fn bounded(region: Rect, scale: f64, viewport: Viewport) -> SessionResult<(Rect, f64)> {
    let Rect { x, y, width, height } = region;
    let span = |start: f64, length: f64, side: u32| {
        let (from, to) = (start.floor(), (start + length).ceil().min(side.into()));
        // A region that ends at the edge may have been rounded past it.
        let is_inside = from >= 0.0 && length > 0.0 && from < to && start + length <= f64::from(side) + 1.0;
        is_inside.then_some((from, to - from))
    };
    let (Some((x, width)), Some((y, height))) =
        (span(x, width, viewport.width), span(y, height, viewport.height))
    else {
        return refuse("The region is empty or reaches outside the page. Give one inside the screenshot.");
    };
    let scale = scale.clamp(0.0, LARGEST_SCALE.min(LONGEST_SIDE / width.max(height)));
    match width.min(height) * scale >= 1.0 {
        true => Ok((Rect { x, y, width, height }, scale)),
        false => refuse("At that scale the picture would be empty. Give a larger scale, or a wider region."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_picture_is_empty_or_huge() {
        let scale = |x, width, scale| {
            let region = Rect { x, y: 0.0, width, height: 10.0 };
            bounded(region, scale, Viewport { width: 1024, height: 100 }).ok().map(|(_, scale)| scale)
        };
        assert_eq!(scale(0.0, 1024.0, f64::INFINITY), Some(4.0));
        assert_eq!(scale(0.5, 0.1, 1e9), Some(LARGEST_SCALE));
        for bad in [0.0, -1.0, f64::NAN] {
            assert_eq!([scale(0.0, 10.0, bad), scale(0.0, bad, 1.0), scale(bad - 1.0, 10.0, 1.0)], [None; 3]);
        }
        assert_eq!([scale(1000.0, 100.0, 1.0), scale(0.0, 10.0, 0.01)], [None; 2]);
    }
}
