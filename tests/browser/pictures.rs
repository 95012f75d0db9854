//! Screenshots, and the `image.*` settings.

use serde_json::{Value, json};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;

use super::script::{Case, TALL, case, pass_with};

struct Picture {
    size: (usize, usize),
    rgb: Vec<u8>,
}

impl Picture {
    fn at(&self, x: usize, y: usize) -> [u8; 3] {
        self.rgb[(y * self.size.0 + x) * 3..][..3].try_into().unwrap()
    }

    fn is_white_at(&self, x: usize, y: usize) -> bool {
        self.at(x, y).iter().all(|&channel| channel > 230)
    }
}

fn last_picture(image: Value, case: Case) -> Picture {
    let jpeg = pass_with(json!({"image": image}), [case]).requests().last().unwrap().images().pop().unwrap();
    let mut decoder = JpegDecoder::new(ZCursor::new(&jpeg));
    let rgb = decoder.decode().unwrap();
    Picture { size: decoder.dimensions().unwrap(), rgb }
}

#[test]
fn marks_are_on_the_picture_and_the_page_sees_no_trace_of_them() {
    let page = format!(
        "{TALL}<div style='position:absolute;top:1500px;left:0;width:100px;height:100px;background:#00f'></div>
        <a href=# style='position:fixed;top:500px;left:500px;width:300px;height:200px' aria-label=Report
        onclick=\"event.preventDefault(); say('Seen: ' + (seen.join() || 'nothing'))\"></a><script>const seen = [];
        const names = Object.keys(window).length;
        onload = () => {{
          new MutationObserver(() => seen.push('mutation')).observe(document, {{subtree: true, childList: true, attributes: true}});
          for (const type of ['resize', 'blur', 'visibilitychange']) addEventListener(type, () => seen.push(type));
          addEventListener('mousedown', () => Object.keys(window).length == names || seen.push('global'));
        }}</script>"
    );
    let picture =
        last_picture(json!({}), case("marks", page).scroll(1000).click("Report").sees("Seen: nothing"));
    assert_eq!(picture.size, (1024, 880));
    assert!(matches!(picture.at(40, 440), [0..40, 0..40, 200..=255]), "the picture is of the scrolled page");
    assert!((398..402).any(|x| !picture.is_white_at(x, 480)), "the link is outlined");
    assert!(picture.is_white_at(500, 480));
}

#[test]
fn the_observed_area_and_the_scale_follow_the_settings() {
    let page = "<p style='position:absolute;top:1200px'>Near</p>
        <button style='position:absolute;top:3900px;height:100px' onclick=win()>Far</button>";
    let near = case("near", page).sees("Near").sees_no("Far");
    assert_eq!(last_picture(json!({"viewport_expansion": 300, "resize_width": 0}), near).size, (1280, 1400));
    let whole = case("whole", page).sees("Near").click("Far").wins();
    assert_eq!(last_picture(json!({"viewport_expansion": -1, "max_height": 1000}), whole).size, (320, 1000));
}
