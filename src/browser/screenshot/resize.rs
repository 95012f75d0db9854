//! Gives a JPEG an exact size, which Chromium cannot: it scales both sides alike.

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use libjpeg_turbo_rs::{Subsampling, compress_raw, decompress_raw};

use crate::types::Image;

/// Bicubic, as the models' own image processors resize. It works on the JPEG's own planes, which are half the bytes
/// of its pixels and need no conversion.
pub fn resized(jpeg: &Image, width: usize, height: usize, quality: u8) -> Option<Image> {
    let old = decompress_raw(jpeg.bytes()).ok()?;
    let [widths, heights] = [width, height].map(|side| [side, side.div_ceil(2), side.div_ceil(2)]);
    let bicubic = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom));
    let mut resizer = Resizer::new();
    let mut resize = |plane: usize| {
        let samples = old.planes.get(plane)?;
        let (across, down) = (old.plane_widths[plane], old.plane_heights[plane]);
        let source = TypedImageRef::<U8>::from_buffer(across as u32, down as u32, samples).ok()?;
        // A plane is padded to whole blocks, and one of colour may have fewer samples than there are pixels.
        let shown_width = (old.width * across) as f64 / old.plane_widths[0] as f64;
        let shown_height = (old.height * down) as f64 / old.plane_heights[0] as f64;
        let mut resized = vec![0; widths[plane] * heights[plane]];
        let mut target =
            TypedImage::from_buffer(widths[plane] as u32, heights[plane] as u32, &mut resized).ok()?;
        resizer
            .resize_typed(&source, &mut target, &bicubic.crop(0.0, 0.0, shown_width, shown_height))
            .ok()?;
        Some(resized)
    };
    let planes: [&[u8]; 3] = [&resize(0)?, &resize(1)?, &resize(2)?];
    compress_raw(&planes, &widths, &heights, width, height, quality, Subsampling::S420).ok().map(Image::new)
}

#[cfg(test)]
mod tests {
    use super::super::canvas::Canvas;
    use super::*;

    #[test]
    fn any_size_is_met_exactly() {
        for ((old_width, old_height), (width, height)) in
            [((101, 57), (112, 56)), ((64, 64), (63, 65)), ((1, 1), (28, 1))]
        {
            let jpeg = Canvas::blank(old_width, old_height).encode(80).unwrap();
            let resized = resized(&jpeg, width, height, 80).unwrap();
            let decoded = Canvas::decode(resized.bytes()).unwrap();
            assert_eq!((decoded.width, decoded.height), (width, height));
        }
    }
}
