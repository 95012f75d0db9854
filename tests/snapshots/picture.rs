//! What can be said of a screenshot on any machine.

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;

/// How much of a run's pages is the same with any fonts.
#[derive(Clone, Copy, PartialEq)]
pub enum Pages {
    /// Their boxes have fixed places, and all is pale grey, so anything dark or coloured is a mark.
    Plain,
    /// Fonts decide where things are, and marks cannot be told from the page.
    Styled,
}

/// The format and the size, and on plain pages the kind of marks.
pub fn describe(image: &[u8], pages: Pages) -> String {
    let mut decoder = JpegDecoder::new(ZCursor::new(image));
    decoder.decode_headers().expect("a screenshot is a JPEG");
    let (width, height) = decoder.dimensions().unwrap();
    match pages {
        Pages::Plain => format!("<JPEG {width}x{height}, {}>", marks(&decoder.decode().unwrap())),
        Pages::Styled => format!("<JPEG {width}x{height}>"),
    }
}

fn marks(rgb: &[u8]) -> &'static str {
    let mut marks = "no marks";
    for &[red, green, blue] in rgb.as_chunks().0 {
        let (least, most) = (red.min(green).min(blue), red.max(green).max(blue));
        if most - least > 80 {
            return "coloured marks";
        }
        if most < 60 {
            marks = "black marks";
        }
    }
    marks
}
