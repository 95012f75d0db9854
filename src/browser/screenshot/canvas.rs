//! Pixels to draw on.

use libjpeg_turbo_rs::{PixelFormat, Subsampling, compress};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;

use crate::types::{Image, Rect, Viewport};

pub type Rgb = [u8; 3];

const BLANK: Rgb = [232; 3];

/// A box of whole pixels; `right` and `bottom` lie just outside it.
#[derive(Debug, Clone, Copy)]
pub struct PixelRect {
    pub left: usize,
    pub top: usize,
    pub right: usize,
    pub bottom: usize,
}

impl PixelRect {
    pub fn is_empty(self) -> bool {
        self.left >= self.right || self.top >= self.bottom
    }

    pub fn width(self) -> usize {
        self.right.saturating_sub(self.left)
    }

    pub fn height(self) -> usize {
        self.bottom.saturating_sub(self.top)
    }

    pub fn area(self) -> usize {
        self.width() * self.height()
    }

    /// The number of pixels that lie in both.
    pub fn overlap(self, other: Self) -> usize {
        self.right.min(other.right).saturating_sub(self.left.max(other.left))
            * self.bottom.min(other.bottom).saturating_sub(self.top.max(other.top))
    }

    pub fn grown(self, across: usize, down: usize) -> Self {
        let (left, top) = (self.left.saturating_sub(across), self.top.saturating_sub(down));
        Self { left, top, right: self.right + across, bottom: self.bottom + down }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }
}

pub struct Canvas {
    pub width: usize,
    pub height: usize,
    rgb: Vec<u8>,
}

impl Canvas {
    pub fn blank(width: usize, height: usize) -> Self {
        Self { width, height, rgb: BLANK.repeat(width * height) }
    }

    pub fn decode(jpeg: &[u8]) -> Option<Self> {
        let mut decoder = JpegDecoder::new(ZCursor::new(jpeg));
        let rgb = decoder.decode().ok()?;
        let (width, height) = decoder.dimensions()?;
        (width > 0 && rgb.len() == width * height * 3).then_some(Self { width, height, rgb })
    }

    pub fn encode(&self, quality: u8) -> Option<Image> {
        compress(&self.rgb, self.width, self.height, PixelFormat::Rgb, quality, Subsampling::S420)
            .ok()
            .map(Image::new)
    }

    /// Pixels for each CSS pixel, if it shows `area`.
    pub fn scale_of(&self, area: Viewport) -> f64 {
        self.width as f64 / f64::from(area.width.max(1))
    }

    /// As much of the box as lies on the canvas.
    pub fn pixels_of(&self, rect: Rect, scale: f64) -> PixelRect {
        let place = |css: f64, limit: usize| ((css * scale).round() as usize).min(limit);
        PixelRect {
            left: place(rect.x, self.width),
            top: place(rect.y, self.height),
            right: place(rect.x + rect.width, self.width),
            bottom: place(rect.y + rect.height, self.height),
        }
    }

    pub fn fill(&mut self, area: PixelRect, colour: Rgb) {
        for span in self.spans(area) {
            self.rgb[span].as_chunks_mut().0.fill(colour);
        }
    }

    /// Moves a pixel `amount` of the way, out of 255, towards white.
    pub fn lighten(&mut self, x: usize, y: usize, amount: u8) {
        if x < self.width && y < self.height {
            for channel in &mut self.rgb[(y * self.width + x) * 3..][..3] {
                *channel += (u16::from(u8::MAX - *channel) * u16::from(amount) / 255) as u8;
            }
        }
    }

    /// The pixels at which brightness jumps both across and down, as it does in letters and icons but not along a
    /// border. It stops counting once there are `enough`.
    pub fn ink_in(&self, area: PixelRect, enough: usize) -> usize {
        const JUMP: u8 = 22;
        let (row, mut ink) = (self.width * 3, 0);
        for span in self.spans(PixelRect { left: area.left.max(1), top: area.top.max(1), ..area }) {
            let mut green = span.start + 1;
            while green < span.end {
                let here = self.rgb[green];
                ink += usize::from(
                    here.abs_diff(self.rgb[green - 3]) > JUMP && here.abs_diff(self.rgb[green - row]) > JUMP,
                );
                green += 3;
            }
            if ink >= enough {
                break;
            }
        }
        ink
    }

    pub fn keep_only(&self, regions: &[PixelRect]) -> Self {
        let mut kept = Self::blank(self.width, self.height);
        for span in regions.iter().flat_map(|&region| self.spans(region)) {
            kept.rgb[span.clone()].copy_from_slice(&self.rgb[span]);
        }
        kept
    }

    /// Copies an area of `source` to where its top left corner is at `left` and `top`. It must fit there.
    pub fn paste(&mut self, source: &Self, area: PixelRect, left: usize, top: usize) {
        for (row, span) in (top..).zip(source.spans(area)) {
            self.rgb[(row * self.width + left) * 3..][..span.len()].copy_from_slice(&source.rgb[span]);
        }
    }

    /// The bytes of each row of the area, as far as it lies on the canvas.
    fn spans(&self, area: PixelRect) -> impl Iterator<Item = std::ops::Range<usize>> + use<> {
        let (width, right) = (self.width, area.right.min(self.width));
        let left = area.left.min(right);
        (area.top..area.bottom.min(self.height)).map(move |y| (y * width + left) * 3..(y * width + right) * 3)
    }
}
