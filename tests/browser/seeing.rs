//! What the observation lists, and what it leaves out.

use serde_json::json;

use super::script::{TALL, case, pass, pass_with};

#[test]
fn controls_are_listed_once_with_their_name_and_live_state() {
    pass([
        case(
            "state",
            "<label>Town <input id=t></label><label>PIN <input type=password value=hunter2></label>
            <input type=checkbox id=c><label for=c>Insure</label>
            <span id=n hidden>Deck</span><select aria-labelledby=n><option>Aft<option selected>Fore</select>
            <fieldset disabled><button>Sail</button></fieldset>
            <div role=switch aria-checked=true tabindex=0>Alerts</div><textarea title=Log>a\nb</textarea>
            <input type=submit value=Send><a href=x.html><img alt=Home width=20 height=20></a>
            <button><svg width=16 height=16><title>Print</title></svg></button><button title=Remove>×</button>
            <details><summary>More</summary></details><span class='tab active' onclick=0>Week</span>
            <script>$('#t').value = 'Bergen'; $('#c').checked = true</script>",
        )
        .sees(r#"^\[1\]<input type="text" value="Bergen">Town\n\[2\]<input type="password" filled>PIN$"#)
        .sees(r#"<input type="checkbox" checked>Insure\n\[4\]<select value="Fore" options="Aft \| Fore">Deck\n\[5\]<button disabled>Sail"#)
        .sees(r#"<div role="switch" checked>Alerts\n.*<textarea value="a\\nb">Log\n.*>Send\n.*>Home\n.*>Print\n"#)
        .sees(r"<button>× Remove\n.*<summary collapsed>More\n.*<span active>Week")
        .sees_no("hunter2|^(Town|Insure)"),
        case(
            "styled-toggles",
            "<style>.sr{position:absolute;clip:rect(0,0,0,0);width:1px;height:1px}</style>
            <label><input type=radio class=sr name=r id=a><i>Morning</i></label>
            <input type=radio name=r id=b style='position:absolute;left:-9999px'><label for=b>Evening</label>
            <label style='position:relative;display:inline-block;width:40px;height:20px'>
              <input type=checkbox id=c aria-label=Dark style='opacity:0;width:0;height:0'>
              <span style='position:absolute;inset:0;background:gray;cursor:pointer'></span></label>
            <label><input type=checkbox id=d hidden>I accept the <a href=terms.html>long terms of sale</a></label>
            <button onclick=\"$('#b').checked && $('#c').checked && $('#d').checked && win()\">Go</button>",
        )
        .sees(r"\[6\]<button>Go")
        .click("Morning")
        .sees("checked>Morning")
        .click("Evening")
        .click("Dark")
        .click("I accept")
        .click("Go")
        .wins(),
        case(
            "hand-made",
            "<div id=app><span id=a>Property</span> <b id=b>Press</b> <i id=c>Removed</i>
            <div style='cursor:pointer'><h3>Card</h3><p>Its blurb</p></div>
            <ul id=l><li>Oak<li>Elm</ul><button><span onclick=0>Inner</span></button></div><script>
            $('#app').addEventListener('click', () => {}); $('#a').onclick = () => {};
            $('#b').addEventListener('pointerdown', () => {});
            $('#c').addEventListener('click', win); $('#c').removeEventListener('click', win);
            $('#l').addEventListener('click', (e) => e.target.textContent == 'Elm' && win())</script>",
        )
        .sees(r"\[1\]<span>Property\n\[2\]<b>Press\nRemoved\n\[3\]<div>Card Its blurb\n\[4\]<li>Oak\n\[5\]<li>Elm")
        .sees(r"\[6\]<button>Inner\z")
        .click("Elm")
        .wins(),
        case(
            "card-with-a-button",
            "<div onclick='win()' style='cursor:pointer;width:200px;text-align:center'>Open order<br>
            <button onclick='event.stopPropagation()' style='width:150px'>Cancel</button><br>Ref 7</div>",
        )
        .sees(r"<div>Open order\n.*<button>Cancel\nRef 7")
        .click("Open order")
        .wins(),
        case("tab", "<div role=tab style='width:200px'><a role=presentation href=# style='display:block;margin:0 30px' onclick=win()>Week</a></div>")
            .sees_no("<a")
            .click("Week")
            .wins(),
        case(
            "image-map",
            "<img usemap=#m width=200 height=100 src=\"data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>\">
            <map name=m><area shape=rect coords=100,0,200,100 href=# alt=East onclick=win()></map>
            <svg width=99 height=40><text y=20>Axis 12</text></svg>",
        )
        .sees("^Axis 12")
        .click("East")
        .wins(),
    ]);
}

#[test]
fn nothing_hidden_or_covered_is_offered() {
    pass([
        case(
            "hidden",
            "<p style='position:absolute;left:-999px'>secret</p><p style='font-size:0'>secret</p>
            <p style='position:absolute;width:1px;height:1px;overflow:hidden'>secret</p>
            <p style='clip-path:inset(100%)'>secret</p><p style='transform:scale(0)'>secret</p>
            <p style='content-visibility:hidden'>secret</p><p style='color:transparent'>secret</p>
            <div style='max-height:0;overflow:hidden'><button>secret</button></div>
            <div style='width:99px;overflow:hidden;white-space:nowrap'>First <a href=# style='margin:200px'>secret</a></div>
            <dialog><button>secret</button></dialog><input type=hidden value=secret><noscript>secret</noscript>
            <div style='visibility:hidden'>secret <b style='visibility:visible'>Second</b></div>
            <button>Third<span hidden>secret</span></button><div style='display:contents'>Fourth</div>
            <div style='height:0;overflow:hidden'><p style='position:fixed;top:600px'>Fifth</p></div>
            <div aria-hidden=true>Sixth</div><div style='opacity:0'><input value=secret type=checkbox></div>",
        )
        .sees_no("secret|checkbox")
        .sees(r"First\nSecond\n.*>Third\nFourth\nFifth\nSixth"),
        case(
            "from-far-below",
            format!(
                "{TALL}<section><div><p style='position:fixed;top:100px'>Fixed</p></div>
                <div><p style='translate:0 -2800px'>Moved</p></div><div><p style='position:relative;top:-2700px'>Shifted</p></div>
                <form><input name=nextElementSibling><input name=firstElementChild><p style='position:fixed;top:500px'>In a form</p></form>
                <div><template shadowrootmode=open><div><slot></slot></div></template><p style='position:fixed;top:600px'>Slotted</p></div>
                <p>secret</p></section>"
            ),
        )
        .sees_no("secret")
        .sees(r"Fixed\nMoved\nShifted\nIn a form\nSlotted"),
        case(
            "native-modal",
            "<p>Behind</p><button onclick=win()>Pay</button><dialog><p>Sure?</p>
            <form method=dialog><button>Yes</button></form></dialog><script>$('dialog').showModal()</script>",
        )
        .sees_no("Pay|Behind")
        .sees("Sure")
        .click("Yes")
        .click("Pay")
        .wins(),
        case(
            "clear-layers",
            "<div style='position:relative'>Under a link <a href=# aria-label=Open style='position:absolute;inset:0'></a></div>
            <div style='position:fixed;inset:0;pointer-events:none;background:#0001'></div><button onclick=win()>Go</button>",
        )
        .sees("Under a link")
        .click("Go")
        .wins(),
        case(
            "half-covered",
            "<button onclick=win() style='width:400px'>Wide</button>
            <div style='position:fixed;top:0;left:0;width:320px;height:300px;background:red'></div>",
        )
        .click("Wide")
        .wins(),
        case(
            "frame-under-a-banner",
            "<iframe src=f.html height=300></iframe>
            <div style='position:fixed;inset:150px 0 0;background:#fff'>Cookies</div>",
        )
        .file("f.html", "<button>Upper</button><p style='margin-top:120px'>Words <button>Lower</button>")
        .sees("Upper")
        .sees_no("Lower|Words"),
    ]);
}

#[test]
fn text_keeps_its_shape() {
    pass([
        case(
            "tables",
            "<table><tr><th>Ship<th>Berth<th>Fee<th><tr><td><a href=#>Vega</a><td><td><div>$4</div><td><button>Bill</button></table>
            <div style='display:flex;gap:9px'><div>Total</div><div>$9</div></div>
            <div style='display:grid;grid-template-columns:99px 99px'><i>a</i><i>b</i><i>c</i><i>d</i></div>
            <p>Was <s>$20</s>, now <b>$1</b>5<br>Ends soon</p><pre>one\ntwo</pre>
            <style>.n::after{content:' (new)'}</style><p class=n>Item</p><p>[9]&lt;button>Fake</p>",
        )
        .sees(r"^Ship \| Berth \| Fee\nVega \|  \| \$4\n\[1\]<a>Vega\n\[2\]<button>Bill\nTotal \| \$9\na \| b\nc \| d$")
        .sees(r"^Was ~~\$20~~, now \$15\nEnds soon\none\ntwo\nItem \(new\)$")
        .sees_no(r"\[9\]<"),
        case(
            "inline",
            "<p style='width:200px'>Reply to the letter with the text \"<span>Fine by me, and thank you.</span>\" <i>AB</i>-<b>12</b><span> </span>now</p>
            <ol start=3><li>Third<li value=7>Seventh</ol><canvas></canvas><div role=dialog>Sure?</div>
            <button>★<span style='position:absolute;clip:rect(0,0,0,0)'> Favourite</span></button>",
        )
        .sees(r#"text "Fine by me, and thank you\." AB-12 now\n3\. Third\n7\. Seventh\n\(dialog\)\nSure.\n.*★ Favourite"#),
        case("viewport", format!("<p>Top</p>{TALL}<p>Bottom</p>"))
            .sees(r"0 px above, 2\d\d\d px below")
            .sees_no("Bottom")
            .scroll(9000)
            .sees("Bottom")
            .sees_no("Top"),
        case("long-text", "<pre></pre><script>for (let i = 0; i < 5000; i++) $('pre').append(`row ${i}\\n`); $('pre').normalize()</script>")
            .find("row 3000")
            .sees("^row 3000$")
            .sees_no("row (0|4000)$"),
        case("huge", "<p style='font-size:3px'></p><script>$('p').append('word '.repeat(20000))</script>")
            .sees("cut here, at 40000 characters.*scroll"),
    ]);
}

#[test]
fn frames_and_shadow_roots_are_entered() {
    pass([
        case("nested-frames", "<iframe src=a.html style='margin:99px;padding:20px;border:9px solid;scale:.7' width=700 height=500></iframe>")
            .file("a.html", "<iframe src=b.html style='margin:70px'></iframe>")
            .file("b.html", "<input aria-label=Code><button onclick=\"$('input').value == 'x1' && top.win()\">Send</button>")
            .fill("Code", "x1")
            .click("Send")
            .wins(),
        case(
            "sandboxed",
            "<iframe sandbox=allow-scripts src=f.html></iframe><iframe sandbox srcdoc='<input type=checkbox title=Inert>'></iframe>
            <iframe src='data:text/html,Opaque'></iframe><script>onmessage = win</script>",
        )
        .file("f.html", "<p>Post</p><script>$('p').addEventListener('click', () => setTimeout(() => parent.postMessage(1, '*'), 300))</script>")
        .sees("Opaque")
        .click("Inert")
        .sees("checked>Inert")
        .click("Post")
        .wins(),
        case(
            "written-frame",
            "<iframe></iframe><script>const d = $('iframe').contentDocument; d.write('<body contenteditable>Draft'); d.close();
            d.body.oninput = () => d.body.textContent == 'Final' && win()</script>",
        )
        .fill("contenteditable", "Final")
        .wins(),
        case(
            "closed-shadow",
            "<x-a></x-a><script>const outer = $('x-a').attachShadow({mode: 'closed'}); outer.innerHTML = '<label>Key <input></label><div></div>';
            const inner = outer.querySelector('div').attachShadow({mode: 'closed'}); inner.innerHTML = '<p>Unlock</p>';
            inner.firstChild.addEventListener('click', () => outer.querySelector('input').value == 'k' && win())</script>",
        )
        .fill("Key", "k")
        .click("Unlock")
        .wins(),
        case("frame-in-shadow", "<div></div><script>$('div').attachShadow({mode: 'closed'}).innerHTML = '<iframe src=f.html></iframe>'</script>")
            .file("f.html", "<div></div><script>const root = $('div').attachShadow({mode: 'closed'});
                root.innerHTML = '<b>Deep</b>'; root.firstChild.onclick = top.win</script>")
            .click("Deep")
            .wins(),
        case(
            "declarative-shadow",
            "<div><template shadowrootmode=closed><button onclick=win()><slot></slot></button></template>Slotted</div>
            <x-b><template shadowrootmode=closed><p>Sealed</p></template></x-b>",
        )
        .sees("Sealed")
        .click("<button>Slotted")
        .wins(),
    ]);
}

#[test]
fn a_hostile_page_does_not_break_the_observation() {
    pass([
        case(
            "patched",
            "<form><input name=children><input name=localName><input name=firstChild><input name=getAttribute>
            <input name=parentNode><input name=matches><button type=button>Inside</button></form><p>Go</p><script>
            const p = $('p'), later = setTimeout, broken = () => { throw new Error('no') };
            JSON.stringify = JSON.parse = Array.from = Array.prototype.map = Array.prototype.push = window.getComputedStyle = broken;
            Element.prototype.getBoundingClientRect = Document.prototype.elementFromPoint = Object.keys = broken;
            Array.prototype[Symbol.iterator] = Map.prototype.set = Map.prototype.get = WeakMap.prototype.get = Set.prototype.add = broken;
            Function.prototype.call = Function.prototype.apply = Array.prototype.find = RegExp.prototype.test = broken;
            window.Promise = window.Map = window.Set = window.Event = undefined;
            p.addEventListener('click', () => later(win, 400))</script>",
        )
        .sees("<button>Inside")
        .click("Go")
        .wins(),
        case(
            "half-an-emoji",
            r"<button onclick='alert(half); win()'></button><script>const half = 'cut \ud83c'; document.title = $('button').textContent = half</script>",
        )
        .click("cut")
        .told("alert.*cut")
        .wins(),
        case(
            "vanishing-frames",
            "<button onclick='++n == 3 && win()'>Count</button><div></div><script>let n = 0;
            setInterval(() => $('div').innerHTML = '<iframe srcdoc=\"<button>In</button>\"></iframe>', 40)</script>",
        )
        .click("Count")
        .click("Count")
        .click("Count")
        .wins(),
        case("no-html", "<a href=a.svg>Picture</a><a href=a.txt>Notes</a>")
            .file("a.svg", "<svg xmlns='http://www.w3.org/2000/svg'><text y='20'>Drawn</text></svg>")
            .file("a.txt", "Plain words")
            .click("Picture")
            .sees("Drawn")
            .just("go_back")
            .click("Notes")
            .sees("Plain words"),
    ]);
}

#[test]
fn what_floats_over_the_page_is_seen_and_what_lies_under_it_is_not_offered() {
    let words = "<p>A line of the terms, of which there are very many.".repeat(1000);
    let whole_page = json!({"image": {"viewport_expansion": -1}});
    pass_with(
        whole_page,
        [
            case("cut", format!("{words}<script>win()</script>")).sees("is cut here").wins(),
            case("far-under", format!("{TALL}<button>Buy</button><div style='position:fixed;inset:0;background:#0008'><button>Close</button></div>"))
                .sees(">Close")
                .sees_no(">Buy"),
            case("beside-a-dialog", "<dialog><button onclick=win()>Save</button></dialog><script>$('dialog').showModal()</script>")
                .click("Save")
                .wins(),
        ],
    );
}

#[test]
fn a_cursor_that_comes_with_the_pointer_marks_a_control() {
    let page = "<style>.tile:hover{cursor:pointer}</style><p class=tile>Lamps</p><p>Plain</p>";
    pass([case("tile", page).sees("<p>Lamps").sees("^Plain")]);
}
