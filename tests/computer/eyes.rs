//! What a model sees: the images of a request in any API, and where a colour is in one.

use base64::Engine;
use serde_json::Value;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;

/// Every JPEG in it, oldest first.
pub fn images(body: &Value) -> Vec<Vec<u8>> {
    match body {
        Value::Array(items) => items.iter().flat_map(images).collect(),
        Value::Object(fields) => fields.values().flat_map(images).collect(),
        Value::String(text) => {
            let data = Some(text.trim_start_matches("data:image/jpeg;base64,"))
                .filter(|data| data.starts_with("/9j/"));
            Vec::from_iter(data.map(|data| base64::engine::general_purpose::STANDARD.decode(data).unwrap()))
        }
        _ => Vec::new(),
    }
}

pub struct Picture {
    pub size: [usize; 2],
    rgb: Vec<u8>,
}

impl Picture {
    pub fn of(jpeg: &[u8]) -> Self {
        let mut decoder = JpegDecoder::new(ZCursor::new(jpeg));
        let rgb = decoder.decode().unwrap();
        Self { size: decoder.dimensions().unwrap().into(), rgb }
    }

    /// The middle of all that has a pure colour such as `f0f`, as shares of the width and the height.
    pub fn find(&self, colour: &str) -> [f64; 2] {
        let [width, height] = self.size;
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
