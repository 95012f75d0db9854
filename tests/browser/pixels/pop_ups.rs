//! Controls for which the browser opens a window of its own.

use serde_json::json;

use super::{A, B, C, NOWHERE, foreign_frame, staged};
use crate::browser::script::pass_by_pixels;
use crate::support::Picture;

/// So the options of `a` begin at 130 and follow each other by 30.
const ROWS: &str = "<style>option {height:30px; box-sizing:border-box}</style>";
const OPTIONS: &str = "<option>One<option>Two<option style=background:red>New York";
const LISTENING: &str = "<script>for (const type of ['input', 'change', 'blur', 'keydown'])
    addEventListener(type, (event) => log(type + (event.isTrusted ? '' : '?')), true)</script>";

#[test]
fn a_select_is_seen_and_used_by_pointer() {
    let select = |class: &str, options: &str| format!("<select class={class}>{options}</select>");
    let many: String = (0..100).map(|number| format!("<option>Item {number}")).collect();
    let in_line = format!("<p style='position:absolute;left:100px;top:100px;margin:0'><select>{OPTIONS}</select> <b>after</b>
        <select style='font-size:22px;padding:6px;position:relative'>{OPTIONS}</select><br><i>below</i></p><script>
        const layout = () => JSON.stringify([...document.querySelectorAll('select, b, i')].map((it) => it.getBoundingClientRect()));
        const first = layout(); setInterval(() => layout() == first || log('shifted'), 50)</script>");
    let in_panel = |name, state: &str| {
        staged(name, &format!("{ROWS}<style>.a div {{display:none}} .a:{state} div {{display:block}}</style>
        <nav class=a tabindex=0><p style=height:30px;margin:0>Menu</p><div><select style=height:30px onchange=log(value)>{OPTIONS}</select></div></nav>"))
    };
    let model = pass_by_pixels(json!({}), [
        staged("plain", &format!("{ROWS}{}{}{LISTENING}", select("a", OPTIONS), select("c", OPTIONS)))
            .tap(A).not_told("list").call("zoom", json!({"left": 0, "top": 0, "right": 400, "bottom": 300}))
            .tap((120, 175)).sees("value=\"Two\"").sees("Log: input change$").not_told("went away")
            .tap(A).tap(C).sees("Log: input change blur$").write("new y\n").sees("value=\"New York\"")
            .press("space").press("Up").press("Tab").sees_no("value=\"New York\"").sees_no("value=\"One\""),
        staged("long", &format!("{ROWS}{}", select("a", &format!("<optgroup label=All>{many}</optgroup>"))))
            .tap(A).told("^The list has more options")
            .wheel(B, "down", 5000).tap((120, 585)).sees("value=\"Item 99\""),
        staged("strict", &format!("{ROWS}<dialog class=a style=padding:0;border:0></dialog><meta http-equiv=Content-Security-Policy content=\"style-src 'none'\">
            <script>document.head.append($('[http-equiv]')); const host = $('dialog').appendChild(document.createElement('div'));
            host.attachShadow({{mode: 'closed'}}).innerHTML = '<select><option>One<option>Two</select>'; $('dialog').showModal()</script>"))
            .tap((120, 110)).press("Escape").tap((120, 110)).tap((120, 153)).sees("value=\"Two\""),
        staged("frame", &foreign_frame(&format!("{ROWS}<select style=height:30px>{OPTIONS}</select>")))
            .tap(C).tap(NOWHERE).tap((520, 205)).sees("value=\"One\"").tap(C).tap((520, 175)).sees("value=\"Two\""),
        staged("in-line", &in_line).tap((120, 120)).tap((280, 120)).write("Two\n").sees("value=\"Two\"").sees("Log:$"),
        in_panel("hovered", "hover").at("move", A).tap((120, 145)).tap((120, 205)).sees("Log: Two$"),
        in_panel("focused", "focus-within").tap(A).tap((120, 145)).tap((120, 205)).sees("Log: Two$").sees("value=\"Two\""),
        staged("list-box", &format!("{ROWS}<select class=a multiple style=height:100px>{OPTIONS}</select>"))
            .tap(A).call("click", json!({"x": 120, "y": 175, "hold": "ctrl"})).sees("value=\"One.+New York\""),
    ]);
    let opened = model.requests().into_iter().find(|it| it.turn() == 1 && it.text().contains("task <plain>"));
    let picture = Picture::decode(&opened.unwrap().images().pop().unwrap());
    assert!(matches!(picture.at(280, 205), [200..=255, 0..60, 0..60]), "the third option is drawn");
}

#[test]
fn fields_with_a_picker_take_typed_values() {
    let fields =
        |a, b, c| format!("<input class=a type={a}><input class=b type={b}><input class=c type={c}>");
    pass_by_pixels(
        json!({}),
        [
            staged("dates", &fields("date", "time", "color"))
                .tap((288, 115))
                .told("^The field's picker cannot be used.*YYYY-MM-DD")
                .write("01")
                .write("02")
                .in_the_same_turn()
                .write("2026")
                .in_the_same_turn()
                .sees("value=\"2026-01-02\"")
                .write("March 9, 2027")
                .sees("value=\"2027-03-09\"")
                .write_at((170, 115), "12252028")
                .sees("value=\"2028-12-25\"")
                .write("4.5.2029")
                .sees("value=\"2029-05-04\"")
                .write("2027-02-30")
                .refused("YYYY-MM-DD")
                .write_at(B, "0230P")
                .sees("value=\"14:30\"")
                .tap(C)
                .told("#3366ff")
                .write("teal")
                .sees("value=\"#008080\"")
                .write_at(B, "9:05 am")
                .sees("value=\"09:05\"")
                .not_told("picker")
                .write("PM")
                .sees("value=\"21:05\""),
            staged("more-dates", &fields("datetime-local", "month", "week"))
                .write_at(A, "3/9/2027\t2:30 PM")
                .sees("value=\"2027-03-09T14:30\"")
                .write_at(B, "03/2027")
                .sees("value=\"2027-03\"")
                .write_at(C, "2027-W10")
                .sees("value=\"2027-W10\""),
            staged(
                "suggestions",
                "<input class=a list=towns><datalist id=towns><option>Lisbon<option>Porto</datalist>",
            )
            .tap(A)
            .told("^The field suggests \"Lisbon\", \"Porto\"")
            .write("po")
            .told("suggests \"Porto\"\\."),
        ],
    );
}
