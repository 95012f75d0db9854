//! Typing into editors, cells, code boxes and chips, and saying truly what came of it.

use super::script::{case, pass};

/// Draws its own text, takes keys through an unseen text area, and closes the brackets that are typed.
fn editor(is_locked: bool) -> String {
    format!(
        "<div id=e style='height:90px' onmousedown='event.preventDefault(); k.focus()'>
        <textarea id=k style='position:absolute;opacity:0;width:1px'></textarea><pre style=cursor:text>old line\nother line</pre></div><script>
        let isAll = false;
        const put = (text) => {{ if (!{is_locked}) $('pre').textContent = (isAll ? '' : $('pre').textContent) + text; isAll = false }};
        k.onkeydown = (e) => e.ctrlKey && e.key == 'a' ? isAll = true : e.key == 'Backspace' && put('');
        k.oninput = () => {{ put(k.value.replace('(', '()')); k.value = '' }};
        k.onpaste = (e) => {{ e.preventDefault(); put(e.clipboardData.getData('text/plain')) }}</script>"
    )
}

#[test]
fn an_editors_text_is_replaced() {
    pass([
        case("code", editor(false))
            .sees("<div editor>old line\nother line")
            .fill("editor", "run(\n  fast)")
            .sees(r">run\(\n  fast\)\z")
            .sees_no("old line")
            .fill("editor", "")
            .sees_no("fast"),
        case("locked", editor(true)).fill("editor", "new").refused("holds \"old line"),
        case(
            "edit-context",
            "<div id=e aria-label=Sum style='height:40px'>1+1</div><script>const model = e.editContext = new EditContext({text: '1+1'});
            model.ontextupdate = () => e.textContent = model.text</script>",
        )
        .fill("Sum", "2*3")
        .sees(r"Sum: 2\*3$"),
        case(
            "cell",
            "<table role=grid ondblclick=\"event.target.cellIndex && (event.target.innerHTML = '<input value=4>', $('input').focus())\"><tr><td>Nuts<td>4</table>",
        )
        .fill(">Nuts", "Bolts")
        .refused("not a text field")
        .fill(">4", "9")
        .sees(r#"value="9""#),
    ]);
}

#[test]
fn typing_keeps_step_with_the_page() {
    let boxes =
        "<input title=Digit value=0 maxlength=1 oninput='setTimeout(() => nextElementSibling?.focus(), 40)'>"
            .repeat(4);
    let chips = "<span></span><input title=Tags oninput=\"if (value.endsWith(';')) {
        value.includes('!') ? $('p').innerHTML = `<b>${value}</b> is no tag` : $('span').innerHTML += `<b>${value.slice(0, -1)}</b> `; value = '' }\"><p></p>";
    pass([
        case("late-boxes", boxes).fill("Digit", "5731").sees(r#""5".*\n.*"7".*\n.*"3".*\n.*"1""#),
        case("chips", chips)
            .fill("Tags", "red;sky blue;gre")
            .sees("red sky blue")
            .fill("Tags", "no!;")
            .refused("did not keep"),
        case(
            "suggestions",
            "<div><input title=Port onchange=0></div><ul></ul><script>
            $('div').oninput = () => $('ul').innerHTML = '<li onmousedown=win()>Kiel';
            $('div').addEventListener('focusout', () => $('ul').innerHTML = '')</script>",
        )
        .fill("Port", "Ki")
        .click("Kiel")
        .wins(),
        case(
            "redrawn-at-each-key",
            "<div></div><script>const draw = (text) => $('div').innerHTML = `<p>Results for ${text}</p><input placeholder=Find value='${text}'>`;
            draw(''); oninput = (e) => draw(e.target.value); onkeydown = (e) => { e.target == document.body && say('Shortcut') }</script>",
        )
        .fill("Find", "oval")
        .sees("Results for oval")
        .sees_no("Shortcut"),
        case(
            "boxes-that-are-read-at-once",
            "<form oninput=\"event.target.nextSibling ? event.target.nextSibling.focus() : (say('Wrong code'), reset())\"><input type=password title=Digit maxlength=1><input type=password maxlength=1></form>",
        )
        .fill("Digit", "73")
        .not_told("73")
        .sees("Wrong code"),
        case("date", "<input title=Due oninput=\"value == '2031-03-09' && (value = '9 March 2031')\">")
            .fill("Due", "2031-03-09")
            .told("shows it as \"9 March"),
    ]);
}
