//! Screenshots. The marks are drawn here rather than in the page, so that the page cannot see them.

mod canvas;
mod digits;
mod marks;
mod packing;
mod placement;
mod resize;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chromiumoxide::cdp::browser_protocol::page::{self, CaptureScreenshotFormat, CaptureScreenshotParams};

use super::cdp::Cdp;
use super::error::{SessionError, SessionResult};
use super::observation::{Element, Screenshot};
use crate::config::ImageSettings;
use crate::types::{Image, Rect, Viewport};
use canvas::{Canvas, PixelRect};
use marks::MarkPalette;

const QUALITY: u8 = 80;
/// Chromium draws nothing larger.
const LARGEST_SIDE: f64 = 16_000.0;
/// A page made for a viewport with no longer side has print so small that the marks would bury it.
const TINY_VIEWPORT: u32 = 400;
const TINY_VIEWPORT_SCALE: f64 = 1.5;

/// The pixels for each CSS pixel that the settings give a screenshot of an area of this size.
pub fn scale_by_settings(image: &ImageSettings, (width, height): (f64, f64), viewport: Viewport) -> f64 {
    let fit = |limit: u32, side: f64| if limit == 0 { LARGEST_SIDE / side } else { f64::from(limit) / side };
    let largest = if viewport.width.max(viewport.height) < TINY_VIEWPORT { TINY_VIEWPORT_SCALE } else { 1.0 };
    fit(image.resize_width, width).min(fit(image.max_height, height)).min(largest)
}

/// A JPEG of `area`, which is in the page's pixels, scaled as `wanted` or else the settings say.
pub(super) async fn capture(
    tab: &Cdp,
    area: Rect,
    wanted: Screenshot,
    image: &ImageSettings,
    viewport: Viewport,
) -> SessionResult<Vec<u8>> {
    let scale = match wanted {
        // Only the height is then left to correct, which is the quicker of the two.
        Screenshot::Sized { width, .. } => f64::from(width) / area.width,
        _ => scale_by_settings(image, (area.width, area.height), viewport),
    };
    capture_at(tab, area, scale, viewport).await
}

pub(super) async fn capture_at(
    tab: &Cdp,
    area: Rect,
    scale: f64,
    viewport: Viewport,
) -> SessionResult<Vec<u8>> {
    let Rect { x, y, width, height } = area;
    let params = CaptureScreenshotParams {
        format: Some(CaptureScreenshotFormat::Jpeg),
        quality: Some(QUALITY.into()),
        clip: Some(page::Viewport { x, y, width, height, scale }),
        capture_beyond_viewport: Some(height > viewport.height.into()),
        optimize_for_speed: Some(true),
        ..CaptureScreenshotParams::default()
    };
    let encoded: String = tab.call(params).await?.data.into();
    STANDARD
        .decode(encoded)
        .map_err(|error| SessionError::Infrastructure(format!("unreadable screenshot: {error}")))
}

pub(super) fn blank(area: Viewport, wanted: Screenshot) -> Option<Image> {
    let (width, height) = match wanted {
        Screenshot::Sized { width, height } => (width, height),
        _ => (area.width, area.height),
    };
    Canvas::blank(width as usize, height as usize).encode(QUALITY)
}

/// Draws the marks, if any are wanted, or gives it the exact size.
pub(super) async fn finish(
    jpeg: Vec<u8>,
    wanted: Screenshot,
    area: Viewport,
    elements: &[Element],
) -> SessionResult<Image> {
    let captured = Image::new(jpeg);
    let palette = match wanted {
        Screenshot::Marked if !elements.is_empty() => MarkPalette::Colours,
        Screenshot::MarkedInBlack if !elements.is_empty() => MarkPalette::Black,
        Screenshot::Sized { width, height } if captured.size() != Some((width, height)) => {
            return redraw(move || resize::resized(&captured, width as usize, height as usize, QUALITY))
                .await;
        }
        _ => return Ok(captured),
    };
    let marks = marks_of(elements);
    redraw(move || {
        let mut canvas = Canvas::decode(captured.bytes())?;
        let scale = canvas.scale_of(area);
        marks::draw(&mut canvas, &marks, scale, palette);
        canvas.encode(QUALITY)
    })
    .await
}

async fn redraw(work: impl FnOnce() -> Option<Image> + Send + 'static) -> SessionResult<Image> {
    tokio::task::spawn_blocking(work)
        .await
        .ok()
        .flatten()
        .ok_or_else(|| SessionError::Infrastructure("the screenshot cannot be decoded".into()))
}

/// A part of a screenshot, with the elements to mark in it.
pub struct ExcerptPart {
    pub area: Rect,
    pub elements: Vec<Element>,
}

/// The `parts` of a plain screenshot of `area`, packed closely. Whatever lies outside of `visible` is blanked.
pub fn excerpt(plain: &Image, area: Viewport, visible: &[Rect], parts: &[ExcerptPart]) -> Option<Image> {
    let whole = Canvas::decode(plain.bytes())?;
    let scale = whole.scale_of(area);
    let mut canvas =
        whole.keep_only(&Vec::from_iter(visible.iter().map(|&rect| whole.pixels_of(rect, scale))));
    let marks: Vec<_> = parts.iter().flat_map(|part| marks_of(&part.elements)).collect();
    let mut badges = marks::draw(&mut canvas, &marks, scale, MarkPalette::Colours).into_iter();
    let tiles = parts.iter().map(|part| {
        badges.by_ref().take(part.elements.len()).fold(whole.pixels_of(part.area, scale), PixelRect::union)
    });
    packing::pack(&canvas, tiles.filter(|tile| !tile.is_empty()).collect())?.encode(QUALITY)
}

fn marks_of(elements: &[Element]) -> Vec<(u32, Rect)> {
    elements.iter().map(|element| (element.index, element.rect)).collect()
}
