//! What the observation makes of grids, pickers, chips and the like, built as widget libraries build them.

use serde_json::json;

use super::script::{case, pass, pass_with};

const GRID: &str =
    "<style>[role=row], .pinned{display:flex} [role$=cell], [role$=header]{width:90px;height:30px}</style>";

#[test]
fn cells_have_indexes_when_something_above_them_listens() {
    let month = "<table role=grid><tr><td data-date=05-31>31<td data-date=06-01>1<td>2
        <tr><td>30<td data-date=07-01>1<td style=height:99px><a href=#>Fair</a></table>";
    pass([
        case("deaf", month).sees(r"^31 \| 1 \| 2$").sees_no("<td"),
        case("calendar", format!("{month}<script>document.addEventListener('pointerup', (e) => say('At ' + e.target.textContent))</script>"))
            .sees(r#"^31 \| 1 \| 2\n.*<td>31\n.*<td data-date="06-01">1\n"#)
            .sees(r"<td>\n.*<a>Fair")
            .click("07-01")
            .sees("^At 1"),
        case(
            "grid",
            format!(
                "{GRID}<div role=grid onclick='event.target.focus()'><div role=row><div role=columnheader aria-sort=ascending>Part</div></div>
                <div role=row aria-selected=true><div class=pinned><div role=gridcell tabindex=-1>Cog</div>
                <span onmousedown=0 style=width:5px></span><div role=gridcell tabindex=-1>7</div></div></div></div>"
            ),
        )
        .sees(r"sorted ascending>Part\nCog \| 7 \(selected\)\n.*>Cog\n.*>7\z")
        .sees_no("focused")
        .click(">7")
        .sees("focused>7"),
        case("plain-month", "<div onclick=say(event.target.textContent)><table><tr><td><td>1<td>2<td>3<td>4<td>5<td>6</table></div>")
            .click("<td>5")
            .sees(r"\n5\z"),
        case("linked-row", format!("{GRID}<div role=row><a href=# class=pinned><div role=cell>Cog</div></a></div><form ondrop=0><input name=id></form>"))
            .sees("<a>Cog"),
        case("plain-head", "<table><tr><th>Part<th aria-sort=descending>Cost</table>").sees(r"^Part \| Cost \(sorted descending\)"),
        case("reused-rows", "<div><p style='position:absolute;top:160px'>Third</p><p style='position:absolute;top:100px'>First</p><p style='position:absolute;top:130px'>Second</p></div>")
            .sees("First\nSecond\nThird"),
        case(
            "days-off",
            "<style>.day{display:inline-block;padding:9px;cursor:pointer} .taken{cursor:not-allowed} .is-disabled{pointer-events:none;cursor:default}</style>
            <div onclick=0><b class=day>8</b><b class='day taken'>9</b><b class='day is-disabled'>10</b><b class='day sync-disabled'>11</b></div>",
        )
        .sees(r"<b>8\n.*<b disabled>9\n.*<b disabled>10\n.*<b>11")
        .click(">10")
        .refused("disabled"),
    ]);
}

#[test]
fn the_parts_of_a_widget_are_listed_and_told_apart() {
    pass([
        case(
            "chips",
            "<div role=combobox onclick=\"say('Hit ' + event.target.parentNode.textContent)\">
            <span>Oak<i>×</i></span> <span>Elm<i>×</i></span> <b style=cursor:pointer title=Clear>⌫</b></div>
            <button>Save <i style=cursor:pointer>★</i></button>",
        )
        .sees(r"⌫ Clear\n.*<button>Save ★\z")
        .click(r#"in="Elm">×"#)
        .sees("Hit Elm"),
        case(
            "clear-fields",
            "<div style='position:relative;width:99px'><b>- - -</b><input title=Code style='position:absolute;inset:0;opacity:0'></div>
            <div style='position:relative;height:40px'><input title=Trap style='position:absolute;opacity:0'></div>",
        )
        .sees_no("Trap")
        .fill("Code", "123")
        .sees(r#"value="123""#),
        case(
            "twins",
            "<button data-step=back>◆</button><button data-step=on>◆</button><button><i title=Flagged>⚑</i></button>
            <button aria-label=Language title=Welsh><svg width=9 height=9></svg></button>
            <p><button title='Copy link'>Copy</button><button title='Copy text'>Copy</button></p>
            <p><button data-correct=yes data-row-id=17>Pick</button><button data-correct=no data-row-id=18>Pick</button></p>",
        )
        .sees(r#"data-step="back".*>◆\n.*data-step="on".*>◆\n.*>⚑ Flagged\n.*title="Welsh">Language\n"#)
        .sees(r#"title="Copy link">Copy\n.*title="Copy text">Copy\n.*<button>Pick\n.*<button>Pick"#),
        case("face-down", "<button data-value=cat data-mine=1>?</button><button data-value=dog data-mine=0>?</button>").sees_no("cat|dog|mine"),
        case(
            "states-in-classes",
            "<style>.row:hover button{display:inline} .row button{display:none} i{display:inline-block;width:9px;height:9px}</style>
            <div class='switch on' style=cursor:pointer><i class=knob></i></div><p onclick=0><i class='box checked'></i>Insure</p>
            <ul><li class=active><a href=# style=display:block>Week</a></ul><p onclick=0 style=opacity:.3>Teal</p>
            <p class='row unread' onclick=0>Minutes <i title='Has attachment'></i><button>Archive</button></p>",
        )
        .sees(r"<div on .*\n.*<p checked>Insure\n.*<a active>Week\n.*<p dimmed>Teal\n.*<p unread more-on-hover>Minutes \(Has attachment\)"),
        case("tree", "<ul onclick=0><li><i class=expander style='display:inline-block;width:9px;height:9px'></i>Maps</ul>")
            .sees(r#"<li>Maps\n.*<i class="expander" in="Maps">"#),
        case("accordion", "<div onclick='event.target.nextSibling.hidden = false'><h3>Post</h3><p hidden>Free</p><h3>Returns</h3><p hidden>Never</p></div>")
            .click("<h3>Returns")
            .sees("Never"),
        case(
            "mail-row",
            "<div style='cursor:pointer;display:flex;gap:9px'><input type=checkbox title=Mark><div>Ines</div><div>Minutes</div></div>",
        )
        .sees(r"<div>Ines \| Minutes\n.*>Mark\z"),
        case(
            "thumb",
            "<span style='cursor:pointer;display:block;width:20px;height:20px'><input type=range aria-label=Zoom style='position:absolute;clip:rect(0,0,0,0)'></span>",
        )
        .fill(r#"<span type="range" value="50">Zoom"#, "70")
        .sees(r#"value="70""#),
        case(
            "sortable",
            "<div id=l><p class=job>Sand</p><p class=job>Paint</p></div><script>l.onpointerdown = l.ondragover = () => {}</script>",
        )
        .sees(r"<p draggable>Sand\n.*<p draggable>Paint"),
    ]);
}

#[test]
fn text_is_neither_run_together_nor_said_twice() {
    pass([
        case(
            "code",
            "<div style=display:flex><pre>1\n2\n3\n4</pre><pre><b>def</b> <i>f</i>():\n\t<b>if</b> x:\n\n        <b>pass</b>  # two</pre></div>",
        )
        .sees(r"\n\ndef f\(\):\n    if x:\n\n        pass  # two\z"),
        case("no-gutter", "<div style='display:flex;gap:9px;font-family:monospace'><b>4</b><b>5</b><b>6</b><button>Copy</button></div>").sees(r"4 \| 5 \| 6"),
        case(
            "noise",
            "<style>h2 a{visibility:hidden} h2:hover > a{visibility:visible}</style><h2>Usage<a href=#u>¶</a></h2>
            <div><img alt='Brass lamp' width=20 height=20><h3>Brass lamp</h3></div><div><img alt=Sketch width=20 height=20><p>Plan</p></div>
            <p>A\u{7}B\u{202e}C\u{2066}D</p>",
        )
        .sees(r"^Usage\nBrass lamp\n\(image: Sketch\)\nPlan\nABCD\z"),
    ]);
}

#[test]
fn right_and_double_clicks_are_asked_for_or_follow_from_the_element() {
    let page = "<p onclick=\"say('One')\" ondblclick=\"say('Two')\" oncontextmenu=\"say('Menu ' + event.button)\">Both</p>
        <ul oncontextmenu=\"say('Menu of ' + event.target.textContent)\"><li>Note<li>Memo</ul>
        <div oncontextmenu=\"say('Wrong')\"><div onmousedown=\"say('Pressed')\" style='height:2px'></div>Sheet</div>";
    pass([
        case("right", page)
            .act("click_element", json!({"index": "Both", "button": "right"}))
            .told("^Right")
            .sees("Menu 2"),
        case("triple", page).act("click_element", json!({"index": "Both", "count": 3})).refused("1 or 2"),
        case("double", page)
            .act("click_element", json!({"index": "Both", "count": 2}))
            .told("^Double")
            .sees("Two"),
    ]);
    pass_with(
        json!({"agent": {"extra_actions": false}}),
        [
            case("plain", page)
                .click("Both")
                .sees("One")
                .click("Sheet")
                .sees_no("Wrong")
                .click("Memo")
                .sees("Menu of Memo"),
            case("not-offered", page)
                .act("click_element", json!({"index": "Both", "count": 2}))
                .told("^Clicked")
                .sees_no("Two"),
        ],
    );
}
