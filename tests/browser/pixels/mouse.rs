//! Clicks, drags, the wheel and the zoom.

use serde_json::json;

use super::{A, B, C, NOWHERE, foreign_frame, staged};
use crate::browser::script::{TALL, pass_by_pixels};
use crate::support::Picture;
use crate::support::{Host, reply};

#[test]
fn clicks_and_the_wheel_land_where_they_are_aimed() {
    let outside = Host::start(|_, _| reply(200, "content-type: text/html", "Outside"));
    let links = format!(
        "<a class=a href=next.html>Next</a><a class=c href=next.html onclick=\"return false\">Own</a><a class=b href={}>Out</a>",
        outside.url()
    );
    let click = |(x, y), button, hold| json!({"x": x, "y": y, "button": button, "hold": hold});
    pass_by_pixels(json!({}), [
        staged("buttons", "<button class=a onclick=log(event.detail+':'+event.shiftKey) onauxclick=log('aux'+event.button)>Secret</button>
            <script>onkeydown = onkeyup = (event) => log(event.type + event.key)</script>")
            .call("click", json!({"x": A.0, "y": A.1, "count": 3})).sees("Log: 1:false 2:false 3:false$").not_told("Secret")
            .call("click", click(A, "left", "shift")).sees("keydownShift 1:true keyupShift$")
            .call("click", click(A, "right", "")).sees("aux2$").told("^The browser's own context menu")
            .call("click", click(A, "left", "hyperspace")).refused("names no key").sees("aux2$"),
        staged("links", &links).file("next.html", "<script>setTimeout(win, 100)</script>")
            .call("click", click(C, "left", "cmd")).not_told("tab")
            .call("click", click(A, "left", "cmd")).told("^A new tab opened").wins()
            .press("ctrl+w").told("^The tab closed")
            .call("click", click(A, "middle", "")).wins()
            .press("ctrl+Tab").told("^You are now in tab 0")
            .call("click", click(B, "middle", "")).refused("not opened").sees(">Next"),
        staged("form", "<form><label>Secret<input required></label><button class=a>Send</button></form>")
            .tap(A).told("^The form was not sent").not_told("Secret"),
        staged("wheel", &format!("{TALL}{}<div class=a style='overflow:auto;scroll-behavior:smooth' onscroll=log(scrollLeft)><p style=width:900px>Wide</div>",
            foreign_frame("<div style=height:500px></div>Deep")))
            .wheel(A, "right", 120).sees("Log:.* 120$")
            .wheel(NOWHERE, "up", 100).sees("Scroll: 0 px above").sees_no("Deep")
            .wheel(C, "down", 400).sees("Deep").sees("Scroll: 0 px above")
            .wheel(NOWHERE, "down", 700).sees("Scroll: 700 px above"),
    ]);
    assert_eq!(outside.seen(), [""; 0]);
}

#[test]
fn drags_serve_pages_that_follow_the_mouse_and_those_that_take_drops() {
    let drop = "<div class=a draggable=true ondragstart=\"event.dataTransfer.setData('text', 'card')\">Card</div>
        <div class=c ondragover=event.preventDefault() ondrop=\"log(event.dataTransfer.getData('text'))\">Bin</div>";
    pass_by_pixels(json!({}), [
        staged("drop", drop)
            .pull(A, C).sees("Log: card$")
            .at("mouse_down", A).at("move", B).at("move", C).sees("Log: card$").at("mouse_up", C).sees("Log: card card$"),
        staged("follow", "<input class=a type=range value=0><p class=c>Words</p><canvas class=b></canvas><script>let moves = 0;
            $('canvas').onpointermove = (event) => moves += event.buttons;
            $('canvas').onpointerup = () => log(moves > 4 ? 'line' : 'dot')</script>")
            .at("mouse_down", (105, 115)).at("move", (200, 200)).sees("value=\"50\"")
            .at("mouse_up", (400, 115)).sees("value=\"100\"")
            .at("move", A).sees("value=\"100\"")
            .pull(B, (280, 315)).sees("Log: line$")
            .at("mouse_down", B).tap(NOWHERE).sees("Log: line line$"),
        staged("select-text", "<p class=a>Some words</p><input class=b>")
            .pull((100, 110), (290, 110)).press("ctrl+c").in_the_same_turn()
            .tap(B).press("ctrl+v").in_the_same_turn().sees("value=\"Some words\""),
    ]);
}

#[test]
fn a_zoom_shows_what_a_screenshot_is_too_coarse_for_and_disturbs_nothing() {
    // Two lines, each a quarter of a pixel wide.
    let page = format!(
        "{TALL}<svg class=a style=top:1100px onmouseenter=log('in') onmouseleave=log('out')>
        <path d='M10 0v30M10.75 0v30' stroke=black stroke-width=0.25 transform='translate(0.125)'/></svg>
        <script>onresize = () => log('resized')</script>"
    );
    let zoom = json!({"left": 100, "top": 100, "right": 150, "bottom": 130});
    let zoomed = staged("zoom", &page).wheel(NOWHERE, "down", 1000).at("move", A).call("zoom", zoom);
    let model = pass_by_pixels(json!({}), [zoomed.sees("Log: in$").sees("Scroll: 1000 px")]);
    let images = model.requests().pop().unwrap().images();
    let picture = Picture::decode(&images[images.len() - 2]);
    assert_eq!(picture.size, (400, 240));
    assert_eq!([80, 83, 87].map(|x| picture.at(x, 100)[0] < 100), [true, false, true]);
}
