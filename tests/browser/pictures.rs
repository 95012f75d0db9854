//! Screenshots, and the `image.*` settings.

use serde_json::{Value, json};

use super::script::{Case, TALL, case, pass, pass_with};
use crate::support::{FakeModel, Picture, Workspace, terminate};

fn last_picture(image: Value, case: Case) -> Picture {
    let jpeg = pass_with(json!({"image": image}), [case]).requests().last().unwrap().images().pop().unwrap();
    Picture::decode(&jpeg)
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
fn a_large_picture_is_in_the_first_screenshot_after_it_has_loaded() {
    let page = "<button onclick=show()>Show</button><script>function show() {
          const canvas = Object.assign(document.createElement('canvas'), {width: 3000, height: 2400});
          Object.assign(canvas.getContext('2d'), {fillStyle: '#00f'}).fillRect(0, 0, 3000, 2400);
          const picture = Object.assign(new Image(700), {decoding: 'async', src: canvas.toDataURL()});
          picture.onload = () => { document.body.append(picture); win() };
          setTimeout(() => {}, 1000);
        }</script>";
    let picture = last_picture(json!({}), case("large", page).click("Show").wins());
    assert!(matches!(picture.at(300, 300), [0..40, 0..40, 200..=255]));
}

#[test]
fn a_page_has_the_whole_viewport_from_its_first_script_on() {
    let page = format!(
        "<script>const sizes = new Set();
        const note = () => sizes.add(`${{innerWidth}}x${{innerHeight}} ${{visualViewport.width}}x${{visualViewport.height}}`);
        note(); onresize = visualViewport.onresize = () => sizes.add('resized');
        (function everyFrame() {{ note(); requestAnimationFrame(everyFrame) }})()</script>{TALL}
        <button style='position:fixed;right:9px;bottom:9px' onclick=\"say(`Sizes: ${{[...sizes]}}.`)\">Report</button>"
    );
    let sizes = case("sizes", page).scroll(300).sees("300 px above").click("Report");
    pass([sizes.sees(r"Sizes: 1280x1100 1280x1100\.")]);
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

#[test]
fn a_mark_is_not_drawn_across_a_pop_up() {
    let page = "<a href=# aria-label=Wide style='position:absolute;top:200px;left:100px;width:600px;height:100px'></a>
        <div style='position:absolute;top:0;left:0;width:400px;height:500px;background:#fff'>Menu</div>";
    let picture = last_picture(json!({}), case("covered", page).sees("Wide"));
    let has_top_edge_at = |x| (158..163).any(|y| !picture.is_white_at(x, y));
    assert_eq!((has_top_edge_at(200), has_top_edge_at(450)), (false, true));
}

/// Of the dark pixels of a page that has nothing dark but its text, the share that the marks change.
fn share_of_text_under_marks(body: &str) -> f64 {
    let model = FakeModel::start(|_| terminate("seen"));
    let workspace = Workspace::with_model(&model);
    workspace.add_task(
        "a",
        "seen",
        &format!("<style>body{{font:14px sans-serif}} a{{color:#000;text-decoration:none}}</style>{body}"),
    );
    workspace.eval(&[]).exits(0);
    let last = workspace.trace("a").into_iter().find(|event| event["final"] == true).unwrap();
    let files =
        walkdir::WalkDir::new(workspace.path("output/a")).into_iter().map(|it| it.unwrap().into_path());
    let plain = files
        .filter(|path| path.ends_with(last["screenshot"].as_str().unwrap()))
        .flat_map(std::fs::read)
        .next();
    let (plain, marked) =
        (Picture::decode(&plain.unwrap()), Picture::decode(&model.requests()[0].images()[0]));
    let pixels = plain.rgb.chunks(3).zip(marked.rgb.chunks(3));
    let text: Vec<_> = pixels.filter(|(plain, _)| plain[1] < 128).collect();
    let is_changed =
        |(plain, marked): &&(&[u8], &[u8])| plain.iter().zip(*marked).any(|(a, b)| a.abs_diff(*b) > 48);
    assert!(text.len() > 300 && plain.rgb != marked.rgb);
    text.iter().filter(is_changed).count() as f64 / text.len() as f64
}

#[test]
fn marks_leave_the_text_free() {
    let days = (1..=31).map(|day| {
        format!("<a href=# style='float:left;width:38px;line-height:38px;text-align:center'>{day}</a>")
    });
    let mail = "<div style='cursor:pointer;display:flex;gap:6px;padding:10px'><a href=#>☆</a><a href=#>▷</a><b>Ines Marchetti</b> Minutes of the meeting</div>";
    let prose = "The ferry leaves from <a href=#>the old quay</a> on weekdays, and calls at <a href=#>Skerry</a> when the tide allows. ";
    let pages = [
        ("date picker", format!("<div style='width:266px'>{}</div>", String::from_iter(days))),
        ("mail list", mail.repeat(28)),
        ("linked prose", format!("<p style='line-height:1.5'>{}</p>", prose.repeat(30))),
    ];
    let shares = pages.map(|(name, body)| (name, share_of_text_under_marks(&body)));
    for (name, share) in shares {
        println!("{name}: marks cover {:.2}% of the text", 100.0 * share);
    }
    assert!(shares.iter().all(|&(_, share)| share < 0.01));
}
