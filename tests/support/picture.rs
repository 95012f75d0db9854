//! The pixels of a screenshot.

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;

pub struct Picture {
    pub size: (usize, usize),
    pub rgb: Vec<u8>,
}

impl Picture {
    pub fn decode(jpeg: &[u8]) -> Self {
        let mut decoder = JpegDecoder::new(ZCursor::new(jpeg));
        let rgb = decoder.decode().unwrap();
        Self { size: decoder.dimensions().unwrap(), rgb }
    }

    pub fn at(&self, x: usize, y: usize) -> [u8; 3] {
        self.rgb[(y * self.size.0 + x) * 3..][..3].try_into().unwrap()
    }

    pub fn is_white_at(&self, x: usize, y: usize) -> bool {
        self.at(x, y).iter().all(|&channel| channel > 230)
    }

    /// The middle of all that has a pure colour such as `f0f`, as shares of the width and the height.
    pub fn find(&self, colour: &str) -> [f64; 2] {
        let (width, height) = self.size;
        let [red, green, blue] =
            [0, 1, 2].map(|channel| if colour.as_bytes()[channel] == b'f' { 255 } else { 0 });
        let (mut sum, mut count) = ([0.0; 2], 0.0);
        // Every third pixel is enough, and a test's own code is not optimised.
        for (y, row) in self.rgb.chunks(width * 3).enumerate().step_by(3) {
            let mut x = 0;
            while x < width {
                let at = x * 3;
                if row[at].abs_diff(red) < 70
                    && row[at + 1].abs_diff(green) < 70
                    && row[at + 2].abs_diff(blue) < 70
                {
                    (sum, count) = ([sum[0] + x as f64 + 0.5, sum[1] + y as f64 + 0.5], count + 1.0);
                }
                x += 3;
            }
        }
        assert!(count >= 4.0, "nothing in the image has the colour #{colour}");
        [sum[0] / count / width as f64, sum[1] / count / height as f64]
    }
}
