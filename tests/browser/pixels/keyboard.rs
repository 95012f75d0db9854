//! Typing, keys, and the browser's own shortcuts and dialogs.

use serde_json::json;

use super::{A, B, C, foreign_frame, staged};
use crate::browser::script::pass_by_pixels;

#[test]
fn text_arrives_at_the_focus() {
    let form = "<form onsubmit=\"event.preventDefault(); log('sent ' + one.value + '/' + two.value)\">
        <input id=one class=a value=x><input id=two class=b><button>Send</button></form>";
    let chat = "<textarea class=a onkeydown=\"event.key == 'Enter' && (event.preventDefault(), log(JSON.stringify(value.slice(0, 9)) + value.length))\"></textarea>";
    pass_by_pixels(
        json!({}),
        [
            staged("form", form)
                .write("lost")
                .told("^No text field")
                .write_at((280, 115), "Añ🙂\tb c\n")
                .sees("sent xAñ🙂/b c$")
                .not_told("No text field")
                .call("key", json!({"keys": "BackSpace", "times": 2}))
                .press("A")
                .in_the_same_turn()
                .press("shift+1")
                .in_the_same_turn()
                .press("KP_Enter")
                .in_the_same_turn()
                .sees("/ba!$"),
            staged("lines", chat)
                .write_at(A, &format!("a\r\n\tb\n{}\n", "c".repeat(5000)))
                .sees(r#"Log: "a\\n\\tb\\ncccc"5005$"#),
            staged("frame", &foreign_frame("<textarea style=height:40px></textarea>"))
                .write_at(C, "a\nb")
                .sees("value=\"a.+b\"")
                .not_told("No text"),
            staged("prompt", "<button class=a onmousedown=\"log(prompt('Name?', 'Ann'))\">Ask</button>")
                .tap(A)
                .told("^A prompt dialog is open")
                .not_told("send_keys")
                .sees_no("send_keys")
                .write("Bob")
                .press("BackSpace")
                .in_the_same_turn()
                .told("^The prompt's field now holds \"Bo\"")
                .press("Return")
                .sees("Log: Bo$"),
            staged("upload", "<input class=a type=file onchange=log(files[0].name)>")
                .tap(A)
                .told("^A file chooser opened")
                .not_told("send_keys")
                .call("wait", json!({"seconds": 0}))
                .write("cv.pdf\n")
                .sees("Log: cv.pdf$"),
        ],
    );
}

#[test]
fn the_shortcuts_of_a_desktop_browser_work_unless_the_page_takes_them() {
    let counter =
        "<script>log('load' + (sessionStorage.loads = Number(sessionStorage.loads ?? 0) + 1))</script>";
    pass_by_pixels(json!({}), [
        staged("history", counter).file("next.html", "Second")
            .press("alt+Left").refused("no earlier page").not_told("go_to_url")
            .press("F5").sees("Log: load2")
            .press("ctrl+l").told("^The address bar.*history")
            .write("next.html").press("Return").in_the_same_turn().sees("Second")
            .press("alt+Left").sees("Log: load3")
            .call("navigate", json!({"url": "forward"})).sees("Second")
            .press("ctrl+t").told("^A new tab").write("cheap lamps\n").refused("does not search")
            .press("ctrl+shift+Tab").sees("Second"),
        staged("taken", "<input class=b><script>addEventListener('keydown', (event) => event.ctrlKey && event.key == 'l' && (event.preventDefault(), log('mine')))</script>")
            .tap(B).press("ctrl+f").in_the_same_turn().write("lamp").in_the_same_turn().refused("no find bar").sees_no("lamp")
            .press("ctrl+l").write("a").in_the_same_turn().sees("Log: mine").sees("value=\"a\"")
            .press("F6").write_at(B, "b").sees("value=\"ab\""),
    ]);
}
