//! Pixels to draw on.

use jpeg_encoder::{ColorType, Encoder};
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

    pub fn overlaps(self, other: Self) -> bool {
        self.left < other.right
            && other.left < self.right
            && self.top < other.bottom
            && other.top < self.bottom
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
    pub fn decode(jpeg: &[u8]) -> Option<Self> {
        let mut decoder = JpegDecoder::new(ZCursor::new(jpeg));
        let rgb = decoder.decode().ok()?;
        let (width, height) = decoder.dimensions()?;
        (width > 0 && rgb.len() == width * height * 3).then_some(Self { width, height, rgb })
    }

    pub fn encode(&self, quality: u8) -> Option<Image> {
        let mut jpeg = Vec::new();
        let (width, height) = (self.width.try_into().ok()?, self.height.try_into().ok()?);
        Encoder::new(&mut jpeg, quality).encode(&self.rgb, width, height, ColorType::Rgb).ok()?;
        Some(Image::new(jpeg))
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

    /// How often brightness jumps from one pixel to the next, as it does in text.
    pub fn edges_in(&self, area: PixelRect) -> usize {
        const JUMP: u8 = 40;
        let jumps =
            |row: &[[u8; 3]]| row.windows(2).filter(|pair| pair[0][1].abs_diff(pair[1][1]) > JUMP).count();
        self.spans(area).map(|span| jumps(self.rgb[span].as_chunks().0)).sum()
    }

    pub fn keep_only(&self, regions: &[PixelRect]) -> Self {
        let mut rgb = BLANK.repeat(self.width * self.height);
        for span in regions.iter().flat_map(|&region| self.spans(region)) {
            rgb[span.clone()].copy_from_slice(&self.rgb[span]);
        }
        Self { rgb, ..*self }
    }

    pub fn crop(&self, area: PixelRect) -> Self {
        let rows: Vec<_> = self.spans(area).map(|span| &self.rgb[span]).collect();
        Self { width: rows.first().map_or(0, |row| row.len() / 3), height: rows.len(), rgb: rows.concat() }
    }

    /// The bytes of each row of the area, as far as it lies on the canvas.
    fn spans(&self, area: PixelRect) -> impl Iterator<Item = std::ops::Range<usize>> + use<> {
        let (width, right) = (self.width, area.right.min(self.width));
        let left = area.left.min(right);
        (area.top..area.bottom.min(self.height)).map(move |y| (y * width + left) * 3..(y * width + right) * 3)
    }
}
