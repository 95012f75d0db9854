//! Listing and choosing options.

use serde_json::json;

use super::script::{case, pass};

#[test]
fn options_are_listed_and_chosen() {
    pass([
        case(
            "native",
            "<select title=Size><option value=2>1<optgroup label=Big><option value=x>2<option disabled>Huge</select>
            <select title=Stuck onchange='selectedIndex = 0'><option>A<option>B</select>
            <select title=Tags multiple><option>Red<option>Green<option>Blue</select>
            <input title=Port list=l><datalist id=l><option>Oslo<option>Kiel</datalist>",
        )
        .act("get_dropdown_options", json!({"index": "Size"}))
        .told(r#""1" \(selected\)\n"2" \(Big\)\n"Huge" \(Big, disabled\)"#)
        .choose("Size", "2")
        .sees(r#"value="2" options="1 \| 2 \| Huge \(disabled\)">Size"#)
        .choose("Size", "Huge")
        .refused("disabled")
        .choose("Size", "Tiny")
        .refused("no option")
        .click("Size")
        .told("select_dropdown_option")
        .choose("Stuck", "B")
        .refused("did not keep")
        .choose("Tags", "red")
        .choose("Tags", "Blue")
        .sees(r#"value="Red, Blue""#)
        .choose("Port", "kiel")
        .sees(r#"value="Kiel""#),
        case(
            "aria",
            "<button role=combobox aria-controls=l aria-expanded=false onclick=\"setTimeout(() => $('#l').hidden = false, 200)\">Fruit</button>
            <ul role=listbox id=l hidden style='height:30px;overflow:auto'><li role=option>Fig<li role=option>Kiwi<li role=option onclick=win()>Plum</ul>",
        )
        .act("get_dropdown_options", json!({"index": "Fruit"}))
        .told("Kiwi")
        .choose("Fruit", "Plum")
        .wins(),
        case(
            "suggestions",
            "<input title=City oninput=\"clearTimeout(this.t); this.t = setTimeout(() => $('p').hidden = false, 300)\"
            onblur=\"$('p').hidden = true\"><p hidden onmousedown=win()>Porto</p>",
        )
        .fill("City", "Por")
        .click("Porto")
        .wins(),
    ]);
}

#[test]
fn a_list_is_opened_searched_and_scrolled_before_an_option_is_missing() {
    let searchable = "<input role=combobox aria-expanded=false aria-controls=l title=Author><ul role=listbox id=l></ul><script>
        const names = ['Austen', 'Borges', 'Calvino', 'Woolf'], field = $('input');
        const draw = () => l.innerHTML = names.filter((it) => it.startsWith(field.value)).slice(0, 2)
          .map((it) => `<li role=option onclick='say(`.concat('`Chose ', it, '`)\\'>', it)).join('');
        field.onclick = () => { field.ariaExpanded = true; draw() }; field.oninput = () => setTimeout(draw, 200)</script>";
    pass([
        case(
            "shows-its-choice",
            "<div role=combobox aria-label=Unit aria-expanded=false onclick='l.hidden = false; this.ariaExpanded = true'>
            <p role=option>Metre</p><div role=listbox id=l hidden><p role=option>Metre<p role=option onclick=win()>Furlong</div></div>",
        )
        .choose("Unit", "furlong")
        .not_told("went away")
        .wins(),
        case("searchable", searchable)
            .choose("Author", "Zola")
            .refused("no option \"Zola\"")
            .told("Austen")
            .sees_no("Zola")
            .choose("Author", "Woolf")
            .sees("Chose Woolf")
            .choose("Author", "Zola")
            .refused("no option")
            .sees(r#"value="Woolf""#),
        case("no-list", "<div onclick='$(`p`).remove()'>Archive</div><p>One<p>Two")
            .act("get_dropdown_options", json!({"index": "Archive"}))
            .refused("was clicked")
            .sees("Two"),
        case(
            "virtual",
            "<button aria-haspopup=listbox aria-expanded=false onclick='l.hidden = false; this.ariaExpanded = true; draw()'>Floor</button>
            <div id=l role=listbox hidden style='height:100px;overflow:auto'><div style='height:1200px;position:relative'></div></div><script>
            const draw = l.onscroll = () => l.firstChild.innerHTML = [0, 1, 2, 3, 4, 5].map((n) => n + Math.floor(l.scrollTop / 20)).filter((n) => n < 60)
              .map((n) => `<div role=option style='position:absolute;top:${20 * n}px;height:20px' onclick='${n == 41} && win()'>Level ${n}</div>`).join('')</script>",
        )
        .act("get_dropdown_options", json!({"index": "Floor"}))
        .told("\"Level 0\"(?s:.*)\"Level 59\"")
        .choose("Floor", "Level 41")
        .wins(),
        case(
            "no-roles",
            "<div style=cursor:pointer onclick='l.hidden = !l.hidden'>Colour</div>
            <form id=l hidden style='position:absolute'><p onclick=0>Teal<p onclick=win()>Ochre</form><button>Pay</button>",
        )
        .choose("Pay", "Ochre")
        .refused("no list of options")
        .click("Colour")
        .choose("Colour", "Ochre")
        .wins(),
        case(
            "several",
            "<div role=combobox aria-controls=l aria-label=Days>Mon</div><div role=listbox id=l><p role=option>Mon<p role=option>Tue<p role=option>Sun</div><script>
            const chosen = new Set(['Mon']); l.onclick = ({target: {textContent: day}}) => {
              if (day != 'Sun' && !chosen.delete(day)) chosen.add(day); $('div').textContent = [...chosen].sort() }</script>",
        )
        .choose("Days", "Tue")
        .choose("Days", "Mon")
        .sees("Days: Mon,Tue")
        .choose("Days", "Sun")
        .not_told("Selected")
        .told("still shows \"Mon,Tue\""),
        case("many", format!("<select title=Year>{}</select>", String::from_iter((1..=40).map(|n| format!("<option>{n}")))))
            .sees(r#"options="1 \| 2 .* 12 \| … \(40 in all\)">Year"#),
    ]);
}
