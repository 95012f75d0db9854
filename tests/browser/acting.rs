//! The pointer and the wheel.

use serde_json::json;

use super::script::{TALL, case, pass};

#[test]
fn a_click_lands_on_its_element_or_says_why_not() {
    pass([
        case(
            "real-input",
            "<button onclick=\"say(seen.join() + ' ' + event.isTrusted)\">Go</button><script>const seen = [];
            for (const type of ['mouseover', 'pointerdown', 'focus', 'mouseup']) $('button').addEventListener(type, () => seen.push(type))</script>",
        )
        .click("Go")
        .sees("mouseover,pointerdown,focus,mouseup true"),
        case(
            "causes",
            "<button onclick=\"$('#b').remove()\">Drop</button><button id=b>Dropped</button><button disabled>Off</button>
            <button onclick=\"$('#h').hidden = true\">Hide</button><button id=h>Hidden</button>
            <button onclick=\"$('#m').hidden = false\">Cover</button><div id=m hidden style='position:fixed;inset:0'>Survey</div>",
        )
        .click(">Drop$")
        .click("Dropped")
        .in_the_same_turn()
        .refused("gone")
        .click("Off")
        .refused("disabled")
        .click("Hide")
        .click("Hidden")
        .in_the_same_turn()
        .refused("hidden")
        .act("click_element", json!({"index": 99}))
        .refused("no element")
        .click("Cover")
        .click("Hide")
        .in_the_same_turn()
        .refused("covered by <div> \"Survey\""),
        case("old-index", "<a href=b.html>Leave</a><button>Stay</button>")
            .file("b.html", "<a href=#>One</a><button onclick=win()>Delete all</button>")
            .click("Leave")
            .click("Stay")
            .in_the_same_turn()
            .refused("another page")
            .sees(r"\[1\]<a>One")
            .sees_no("You won"),
        case(
            "indexes-hold",
            "<button onclick=\"this.before(Object.assign(document.createElement('button'), {textContent: 'New'}))\">Add</button>",
        )
        .click("Add")
        .sees(r"\[2\]<button>New\n\[1\]<button>Add"),
        case(
            "redrawn",
            "<div></div><script>let rows = ['Ash', 'Fir', 'Yew']; const draw = () => $('div').innerHTML =
            rows.map((row) => `<p>${row} <button onclick='drop(this)'>Cut</button>`).join('') + '<p><button onclick=draw()>Refresh</button>';
            const drop = (button) => { rows = rows.filter((row) => !button.parentNode.textContent.includes(row)); draw() }; draw()</script>",
        )
        .click("Refresh")
        .click(r"\[1\]")
        .in_the_same_turn()
        .click(r"\[2\]")
        .in_the_same_turn()
        .click(r"\[2\]")
        .in_the_same_turn()
        .refused("gone")
        .sees("Yew")
        .sees_no("Ash|Fir"),
        case(
            "pager",
            "<div></div><script>let month = 0; const draw = () => $('div').innerHTML =
            `<p><button onclick=draw()>Next</button> Month ${++month}`; draw()</script>",
        )
        .click("Next")
        .click("Next")
        .in_the_same_turn()
        .click("Next")
        .in_the_same_turn()
        .sees("Month 4"),
        case(
            "picture-swapped-on-hover",
            "<style>#like { content: url(a.svg); height: 20px } #like:hover { content: url(b.svg) }</style>
            <p>Post <span id=like title=Like onclick=win()></span>",
        )
        .file("a.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='20' height='20'/>")
        .file("b.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='20' height='20'/>")
        .click("Like")
        .wins(),
        case(
            "sticky-bars",
            format!(
                "<header style='position:fixed;inset:0 0 auto;height:200px;background:#eee'></header>
                <button style='margin-top:300px' onclick=win()>Save</button>{TALL}"
            ),
        )
        .scroll(250)
        .click("Save")
        .in_the_same_turn()
        .wins(),
        case("dodges", "<div></div><input title=Count onblur=\"$('div').style.height = '60px'\"><br><button onclick=win()>Pay</button>")
            .fill("Count", "4")
            .click("Pay")
            .wins(),
        case("turned-frame", "<div style='transform:rotate(35deg);scale:.6;zoom:1.4;margin:200px'><iframe src=f.html></iframe></div>")
            .file("f.html", "<button onclick=top.win()>Sign</button>")
            .click("Sign")
            .wins(),
        case("double", "<p ondblclick=win()>Rename</p>").click("Rename").wins(),
        case("canvas", "<canvas style='position:fixed;top:200px;left:300px' onclick=\"say(event.offsetX + ',' + event.offsetY)\"></canvas>")
            // In the screenshot, which is four fifths of the page's size.
            .act("click_at", json!({"x": 272, "y": 180}))
            .sees("^40,25")
            .act("click_at", json!({"x": 5000, "y": 5}))
            .refused("outside"),
    ]);
}

#[test]
fn hovering_and_dragging_work() {
    pass([
        case(
            "menus",
            "<style>li ul{display:none} li:hover > ul{display:block}</style>
            <ul><li>Shop<ul><li>Tools<ul><li><a href=# onclick=win()>Saws</a></ul></ul></ul>",
        )
        .hover("Shop")
        .hover("<li more-on-hover>Tools")
        .click("Saws")
        .wins(),
        case(
            "native-drag",
            "<p draggable=true ondragstart=\"event.dataTransfer.setData('id', 'c7')\">Card</p><p draggable=true>Bare</p>
            <div style='height:99px' ondragover='event.preventDefault()' ondrop=\"say('Got ' + event.dataTransfer.getData('id'))\">Done</div>",
        )
        .drag("Card", "Done")
        .sees("Got c7")
        .drag("Bare", "Done")
        .sees("Got$"),
        case(
            "mouse-drag",
            "<p style='cursor:grab' onpointerdown='held = true'>Knob</p><button style='margin:200px'>Slot</button><script>let held, moves = 0;
            onpointermove = (e) => moves += e.buttons; onpointerup = (e) => held && moves > 2 && e.target.matches('button') && win()</script>",
        )
        .drag("Knob", "Slot")
        .wins(),
    ]);
}

#[test]
fn scrolling_moves_what_a_wheel_would() {
    let list =
        |end: &str| format!("<div style='height:900px'>Start</div><button onclick=win()>{end}</button>");
    pass([
        case(
            "dialog",
            format!(
                "{TALL}<div style='position:fixed;inset:0;background:#0008'>
                <div style='margin:50px;width:300px;height:300px;overflow:auto;background:#fff'>{}</div></div>",
                list("Agree")
            ),
        )
        .scroll(800)
        .scroll(800)
        .told("Nothing scrolls")
        .sees("Scroll: 0 px above")
        .click("Agree")
        .wins(),
        case(
            "two-panes",
            format!(
                "<style>body{{margin:0!important;display:flex;height:100vh}} body>*{{overflow:auto}}</style>
                <nav style='width:200px'><a href=#>Inbox</a>{TALL}</nav><main style='flex:1'>{TALL}<p>Footer</main>"
            ),
        )
        .click("Inbox")
        .scroll(2500)
        .sees("Inbox")
        .sees("Footer")
        .scroll(100)
        .scroll(9000)
        .scroll(100)
        .told("Nothing scrolls"),
        case("side-panel", format!("<div aria-label=Log style='width:200px;height:200px;overflow:auto'>{}</div>{TALL}", list("End")))
            .click("scrollable.*Log")
            .scroll(800)
            .click("End")
            .wins(),
        case("sideways", "<div style='width:400px;overflow:auto'><p style='width:2000px'>Left<button style='float:right' onclick=win()>End</button></div>")
            .click("scrollable left=\"0px\" right=\"1600px\"")
            .scroll(3000)
            .told("sideways")
            .click("End")
            .wins(),
        case("frame", "<iframe src=f.html></iframe>").file("f.html", list("Sign")).scroll(900).click("Sign").wins(),
        case(
            "virtual-list",
            "<div id=v style='height:400px;overflow:auto'><div style='height:40000px;position:relative'></div></div><script>
            (v.onscroll = () => requestAnimationFrame(() => { const first = Math.floor(v.scrollTop / 40);
              v.firstChild.innerHTML = `<p style='position:absolute;top:${first * 40}px'>Row ${first}` }))()</script>",
        )
        .scroll(8000)
        .sees("Row 200"),
        case(
            "endless",
            format!(
                "{TALL}<p>Loading</p><script>new IntersectionObserver(([it]) => it.isIntersecting &&
                setTimeout(() => $('p').textContent = 'Page two', 300)).observe($('p'))</script>"
            ),
        )
        .scroll(9000)
        .sees("Page two"),
        case(
            "under-a-bar",
            "<div style='position:fixed;inset:0 0 auto;height:100px;background:#eee'></div>
            <p style='position:absolute;top:1120px'>Easily missed</p><div style='height:4000px'></div>",
        )
        .just("scroll_down")
        .sees("Easily missed")
        .just("scroll_up")
        .sees("Scroll: 0 px above"),
        case("text", format!("<p hidden>Fine print</p>{TALL}<p>FINE <b>print</b> one</p>{TALL}<p>Fine print two</p><iframe srcdoc=Framed></iframe>"))
            .find("fine print")
            .sees("print one")
            .find("fine print")
            .sees("print two")
            .find("absent")
            .refused("does not show")
            .find("fine print")
            .find("framed")
            .sees("Framed"),
    ]);
}

#[test]
fn the_wheel_is_real_and_turns_where_the_pointer_is() {
    let slides = format!(
        "<div id=s style='height:200px'><button>Slide 1</button></div>{TALL}<script>let n = 1;
        s.onwheel = (e) => {{ e.preventDefault(); if (e.isTrusted && n < 2) $('button').textContent = 'Slide ' + ++n }}</script>"
    );
    pass([
        case("slides", &slides)
            .hover("Slide")
            .scroll(50)
            .told("over a widget")
            .sees("0 px above(?s:.*)Slide 2")
            .scroll(50)
            .told("the page down by 50"),
        case("not-pointed-at", &slides).scroll(50).told("the page down by 50").sees("Slide 1"),
        case(
            "own-scroll-bar",
            "<div style='height:99px;overflow:hidden' onwheel='event.preventDefault(); this.scrollTop += event.deltaY'>
            <p style='height:400px'>Top</p><button onclick=win()>End</button></div>",
        )
        .click("scrollable")
        .scroll(900)
        .told("a panel down.*bottom")
        .click("End")
        .wins(),
        case("only-listens", format!("<div onwheel=0><button>Here</button></div>{TALL}")).hover("Here").just("scroll_down").sees("1100 px above"),
        case("scrolled-by-a-search", format!("<div style='height:99px;overflow:hidden'>Top{TALL}End</div>"))
            .find("End")
            .act("scroll_up", json!({"scroll_amount": 9000}))
            .sees("Top"),
        case("whole-page", "<p>One</p><script>onwheel = () => $('p').textContent = 'Two'</script>")
            .scroll(50)
            .not_told("Nothing")
            .sees("Two"),
        case("wheel-is-blocked", format!("{TALL}<script>addEventListener('wheel', (e) => e.preventDefault(), {{passive: false}})</script>"))
            .scroll(300)
            .sees("300 px above"),
    ]);
}

#[test]
fn layers_over_the_page_are_reckoned_with() {
    let backdrop = "<div id=b style='position:fixed;inset:0;background:#0008'></div>";
    let drawer = "<aside style='position:fixed;inset:0 0 0 auto;width:300px;overflow:auto;background:#fff'>
        <div style='height:1800px'>Cart</div><button>Pay</button></aside>";
    let bar = "<div style='position:fixed;inset:0 0 40%;background:#eee'></div>";
    pass([
        case("drawer", format!("{TALL}{backdrop}{drawer}")).scroll(2000).sees(">Pay").scroll(500).sees("Scroll: 0 px above"),
        case("find-in-a-dialog", format!("{TALL}Pay{backdrop}{drawer}")).find("Pay").sees("0 px above(?s:.*)>Pay"),
        case("tall-bar", format!("{bar}{TALL}<button>Far</button>{TALL}")).find("Far").sees(">Far"),
        case("raised", format!("<button onmouseenter='b.hidden = false'>Buy</button>{backdrop}<script>b.hidden = true</script>"))
            .click("Buy")
            .told("click landed on"),
    ]);
}
