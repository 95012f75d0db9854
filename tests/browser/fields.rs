//! Filling fields.

use super::script::{case, pass};

/// As React does: a change counts only if it did not go through the element's own setter.
const TRACKER: &str = "<script>const state = {};
    for (const field of document.querySelectorAll('input')) {
      const native = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value');
      let known = field.value;
      Object.defineProperty(field, 'value', {get: native.get, set(value) { known = value; native.set.call(this, value) }});
      field.addEventListener('input', () => field.value != known && (state[field.type] = known = field.value));
    }</script>";

#[test]
fn every_input_type_can_be_filled() {
    let values = [
        ("text", "Łódź 東京 مرحبا 👩‍🚀", "Łódź 東京 مرحبا 👩‍🚀"),
        ("email", "a+b@c.de", "a+b@c.de"),
        ("number", "-1.5", "-1.5"),
        ("password", "S3cret!", "S3cret!"),
        ("date", "March 9, 2031", "2031-03-09"),
        ("time", "2:30 PM", "14:30"),
        ("datetime-local", "2031-03-09 14:30", "2031-03-09T14:30"),
        ("month", "2031-03", "2031-03"),
        ("week", "2031-W10", "2031-W10"),
        ("color", "#FF8800", "#ff8800"),
        ("range", "73", "73"),
        ("file", "/etc/notes.txt", r"C:\\fakepath\\notes.txt"),
    ];
    let fields: String =
        values.iter().map(|(kind, ..)| format!("<input type={kind} title=a-{kind}>")).collect();
    let page =
        format!("{fields}<button onclick=\"say(Object.values(state).join('|'))\">Show</button>{TRACKER}");
    let mut filled = case("types", page).click("Show");
    for (kind, typed, _) in values {
        filled = filled.fill(&format!("a-{kind}$"), typed).in_the_same_turn();
    }
    let held = values.map(|(.., held)| regex::escape(&held.replace(r"\\", r"\"))).join(r"\|");
    pass([
        filled.not_told("S3cret").click("Show").sees(&held),
        case("lines", "<textarea title=Body onkeydown=\"event.key == 'Enter' && say('Sent')\">old</textarea>")
            .fill("Body", "one\ntwo")
            .sees(r#"value="one\\ntwo""#)
            .sees_no("Sent")
            .fill("Body", &"long ".repeat(100))
            .fill("Body", "")
            .sees("<textarea>Body"),
        case("editor", "<div contenteditable role=textbox aria-label=Post><p>Old <b>words</b></p><p>More</p></div>")
            .fill("Post", "New\nlines")
            .sees(r#"value="New(\\n)+lines""#)
            .sees_no("Old|More"),
        case(
            "code-boxes",
            "<div oninput=\"event.target.nextSibling?.focus()\"><input title=First maxlength=1><input maxlength=1><input maxlength=1></div>",
        )
        .fill("First", "472")
        .sees(r#""4".*\n.*"7".*\n.*"2""#),
        case(
            "stand-in",
            "<input title=Search onfocus=\"$('dialog').showModal()\"><dialog><input oninput=\"value == 'tea' && win()\"></dialog>",
        )
        .fill("Search", "tea")
        .sees(r#"value="tea""#),
        case(
            "floating-label",
            "<div style='position:relative;width:200px'><input id=i style='width:100%'>
            <span style='position:absolute;inset:0'>Nickname</span></div>",
        )
        .fill("<input", "Bo")
        .sees(r#"value="Bo""#),
    ]);
}

#[test]
fn a_value_that_the_page_does_not_keep_is_an_error() {
    pass([
        case(
            "refusals",
            "<input title=Short maxlength=3><input title=Digits oninput=\"value = value.replace(/\\D/g, '')\">
            <input title=Undone value=kept oninput=\"setTimeout(() => value = 'kept', 200)\"><input title=Locked readonly>
            <input title=Frozen value=Adam oninput=\"value = 'Adam'\">
            <input title=Off disabled><input type=number title=Count max=9><input type=date title=Day>
            <input type=range title=Level max=10><input type=checkbox title=Tick><button>Press</button>
            <input title=Phone oninput=\"value = value.replace(/\\D/g, '').replace(/^(...)(.+)/, '($1) $2')\">",
        )
        .fill("Short", "abcdef")
        .refused("holds \"abc\"")
        .fill("Digits", "abc")
        .refused("did not keep")
        .fill("Undone", "new")
        .refused("holds \"kept\"")
        .fill("Frozen", "Ada")
        .refused("holds \"Adam\"")
        .fill("Locked", "x")
        .refused("read-only")
        .fill("Off", "x")
        .refused("disabled")
        .fill("Count", "lots")
        .refused("only a number")
        .fill("Count", "12")
        .told("^Typed .* invalid.*less than or equal to 9")
        .sees(r#"value="12".*>Count"#)
        .fill("Day", "2031-02-30")
        .refused("like \"YYYY-MM-DD\"")
        .fill("Level", "50")
        .refused("holds \"10\"")
        .fill("Tick", "yes")
        .refused("Click it instead")
        .fill("Press", "x")
        .refused("not a text field")
        .fill("Phone", "5551234")
        .told(r#"shows it as "\(555\) 1234""#),
    ]);
}

#[test]
fn keys_do_what_they_do_for_a_person() {
    pass([case(
        "keys",
        "<form onsubmit=\"event.preventDefault(); say('Sent ' + a.value + b.value)\"><input id=a title=One><input id=b value=old><button>Go</button></form>",
    )
    .fill("One", "abc")
    .keys("Control+A")
    .keys("x")
    .keys("Tab End Backspace")
    .keys("Control+Nonsense")
    .refused("names no key")
    .keys("enter")
    .sees("Sent xol$")]);
}

#[test]
fn a_value_is_read_back_once_the_page_has_had_its_say() {
    let boxes = "<input title=Digit maxlength=1 oninput=nextElementSibling.focus()>".repeat(4);
    pass([
        case("code-boxes", format!("{boxes}<button>Verify</button>")).fill("Digit", "4821").sees(r#"value="1""#),
        case(
            "drawn-by-the-widget",
            "<div style=cursor:pointer onclick=$('input').focus()>Shell $ <b></b><input style='opacity:0;width:0'
            onkeydown=\"$('b').append(event.key); value = ''\"></div>",
        )
        .fill("Shell", "ls")
        .told("Typed"),
        case("undone-on-change", "<input title=Count value=1 onchange='value = 1'>")
            .fill("Count", "5")
            .refused("did not keep"),
        case(
            "changed-once",
            "<form onsubmit='event.preventDefault(); say(`Sent ${n}`)'><input title=Count onchange='p.append(`Changed ${++n}`)'></form>
            <p id=p></p><script>let n = 0</script>",
        )
        .fill("Count", "5")
        .sees("Changed 1")
        .keys("Enter")
        .sees("Sent 1"),
    ]);
}
