//! What varying a replay finds, and what it must leave alone.

use serde_json::json;

use super::planted::{Planted, expect};
use super::shop::{LAMPS, pick_the_cheapest, rated, shop};

const UNCHECKED: &str = "nothing checks what it chooses";

/// One page, on which `fields` are filled in by `steps`. The answer is 131.45 wherever the expression `is_right` holds.
fn form(prompt: &str, fields: &str, is_right: &str, steps: serde_json::Value) -> Planted {
    let page = format!(
        "{fields}<button onclick=\"out.textContent = 'Total: ' + (({is_right}) ? 131 + .45 : 9)\">Go</button><p id=out>"
    );
    let end = json!([{"do": "click", "label": "Go"}, {"do": "read", "pattern": "Total: (?<answer>.+)"}]);
    let task = Planted::sound().page(&page).steps(end).insert(1, steps);
    task.key("task_prompt", prompt).key("answer_type", "direct_answer").key("ground_truth", "131.45")
}

/// A page for each lamp, which `steps` may filter for first. The Wren weighs 1375 g.
fn catalogue(prompt: &str, other_weight: &str, steps: serde_json::Value) -> Planted {
    let page = "<label>Kind <select onchange='floor.hidden = true'><option>All<option>Desk</select></label>
        <p><a href=wren.html>Wren</a><p id=floor><a href=heron.html>Heron</a>";
    let end = json!([{"do": "click", "label": "Wren"}, {"do": "read", "pattern": "Grams: (?<answer>.+)"}]);
    let task =
        form(prompt, "", "", json!([])).page(page).steps(end).insert(1, steps).key("ground_truth", 1375);
    task.file("wren.html", "Grams: 1375").file("heron.html", format!("Grams: {other_weight}"))
}

#[test]
fn each_value_must_change_the_answer() {
    let radios = "<p><label><input type=radio name=a id=slow>Slow</label><label><input type=radio name=a id=fast>Fast</label>";
    let click = |label: &str| json!([{"do": "click", "label": label}]);
    let typed = |text: &str| json!([{"do": "type", "label": "Name", "text": text}]);
    let field = "<label>Name <input id=who></label>";
    let chips = "<p><button onclick=\"window.way = 1\">Slow</button><button onclick=\"window.way = 2\">Fast</button></p>";
    let without =
        format!("error: step 1: {UNCHECKED} (click \"Wrap\"): the truth is also reached without this step.");
    let with = |deed: &str, other: &str| {
        format!("error: step 1: {UNCHECKED} ({deed}): the truth is also reached with \"{other}\"")
    };
    let three_ways =
        "<label>Way <select id=way><option>Slow<option>Night<option>Fast<option>Air</select></label>";
    let date = "<label>Name <input type=date></label>";
    let default = format!(
        "error: step 1: {UNCHECKED} (type \"Ann\" into \"Name\"): the truth is also reached without this step, since"
    );
    expect(
        1,
        vec![
            (
                form("Wrap it.", "<label><input type=checkbox>Wrap</label>", "true", click("Wrap")),
                "unsound",
                &[&without],
            ),
            (
                form("Send it fast.", radios, "slow.checked || fast.checked", click("Fast")),
                "unsound",
                &[&with("click \"Fast\"", "Slow")],
            ),
            (
                form("Send it fast.", chips, "window.way", click("Fast")),
                "unsound",
                &[&with("click \"Fast\"", "Slow")],
            ),
            (
                form("For Ann.", field, "who.value", typed("Ann")),
                "unsound",
                &[&with("type \"Ann\" into \"Name\"", "Anq")],
            ),
            (
                form(
                    "For Ann.",
                    "<label>Name <input id=who value=Ann></label>",
                    "who.value == 'Ann'",
                    typed("Ann"),
                ),
                "unsound",
                &[&default],
            ),
            (
                form("On 5 March.", date, "true", typed("2031-03-05")),
                "unsound",
                &[&format!("error: step 1: {UNCHECKED}")],
            ),
            (
                form(
                    "Pick the usual way.",
                    three_ways,
                    "way.selectedIndex",
                    json!([{"do": "select", "label": "Way", "option": "Fast"}]),
                ),
                "sound",
                &[&format!("warning: step 1: {UNCHECKED}")],
            ),
            (catalogue("Order the Wren.", "1375", json!([])), "unsound", &[&with("click \"Wren\"", "Heron")]),
            (
                form("Use the voucher.", field, "who.value == 'LUX15'", typed("LUX15")),
                "unsound",
                &["error: step 1: it types \"LUX15\", but neither the prompt nor an earlier page shows"],
            ),
        ],
    );
}

#[test]
fn a_value_that_need_not_matter_is_no_fault() {
    let typed = |label: &str, text: &str| json!([{"do": "type", "label": label, "text": text}]);
    let field = "<label>Name <input id=who></label>";
    let voucher = format!("{field}<p style='position: absolute; top: 3000px'>Voucher: LUX15</p>");
    let quote = |weight: &str, name: &str| {
        json!([
            {"do": "type", "label": "Kilos", "text": weight},
            {"do": "read", "pattern": format!("Costs (?<{name}>.+)")},
        ])
    };
    let lowest = json!([{"do": "compute", "name": "answer", "value": "[one, other] | min"}]);
    let calculator = "<label>Kilos <input oninput=\"out.textContent = 'Costs ' + (value * 2 + .25)\"></label><p id=out>Costs 99";
    let compared = form("Is 4 kg or 9 kg cheaper, and at what price?", "", "", json!([]))
        .page(calculator)
        .key("ground_truth", "8.25")
        .steps(lowest)
        .insert(1, quote("4", "one"))
        .insert(1, quote("9", "other"));
    let cases = [
        form("Give any name.", field, "who.value", typed("Name", "Ann")),
        form("Find the Wren.", "<label>Search <input></label>", "true", typed("Search", "Wren")),
        form("It weighs 3 kg.", field, "who.value > 0 && who.value < 10", typed("Name", "3")),
        form("Use the voucher.", &voucher, "who.value == 'LUX15'", typed("Name", "LUX15")),
        compared,
        catalogue(
            "Weigh the Wren desk lamp.",
            "2210",
            json!([{"do": "select", "label": "Kind", "option": "Desk"}]),
        ),
        form(
            "On 14 July 2031.",
            "<label>Day <input type=date id=day></label>",
            "/-0[678]-/.test(day.value)",
            typed("Day", "2031-07-14"),
        ),
    ];
    expect(0, cases.into_iter().map(|task| (task, "sound", &[][..])).collect());
}

#[test]
fn a_later_page_must_not_stand_in_for_the_work() {
    let sample = "localStorage.order || 'Wren,3'";
    let shortcut =
        |page: &str| format!("error: {page}: a new visitor who opens this page and goes on after step");
    let flagged = shop()
        .edit("'done.html'", "'done.html?sent'")
        .edit("placed || ''", "placed || location.search && 'Wren,3'");
    let links = "<p><a href=?id=1>Case 1</a> <a href=?id=2>Case 2</a><script>document.write(`<p>Fee ${location.search.slice(-1) * 7}`)</script>";
    let there_and_back = json!([
        {"do": "click", "label": "Case 2"},
        {"do": "click", "label": "Case 1"},
        {"do": "click", "label": "Case {{ 1 + 1 }}"},
        {"do": "read", "pattern": "Fee (?<answer>.+)"},
    ]);
    let by_link = shop().page(links).steps(there_and_back).key("ground_truth", 14);
    let in_address = shop()
        .edit(
            "localStorage.order = [lamp.value, count.value]; location = 'review.html'",
            "location = 'review.html#' + [lamp.value, count.value]",
        )
        .edit("= localStorage.order", "= location.hash.slice(1)");
    expect(
        1,
        vec![
            (
                shop().edit("= localStorage.order", &format!("= {sample}")),
                "unsound",
                &[&shortcut("review.html")],
            ),
            (flagged, "unsound", &[&shortcut("done.html?sent")]),
            (in_address, "sound", &[]),
            (by_link, "sound", &[]),
        ],
    );
}

#[test]
fn neither_date_nor_chance_nor_a_tie_may_decide() {
    let lamps = || form("Order the cheapest lamp.", LAMPS, "lamp.value == 'Wren'", pick_the_cheapest());
    let form = |is_right: &str| form("Go.", "", is_right, json!([]));
    let next_year = (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24 * 365)).as_millisecond();
    let expires = format!("Date.now() < {next_year}");
    let draws_until_new = "(() => { const seen = new Set(); while (seen.size < 3) seen.add(Math.floor(Math.random() * 5)); return true })()";
    let chance =
        |end: &str| format!("error: solution: the task depends on chance: when random numbers fall {end}");
    let tie = lamps().edit("$47.25", "$41.5");
    let more = json!([{"do": "read_all", "name": "more", "pattern": r"^(?<name>\w+): \$(?<price>[\d.]+)"}]);
    let of_both =
        json!({"do": "compute", "name": "lamp", "value": "(lamps + more) | sort(attribute='price') | first"});
    let tie_of_two_lists = lamps().markup("<p>Heron: $41.50").step(2, of_both).insert(2, more);
    expect(
        1,
        vec![
            (
                form(&expires),
                "unsound",
                &["error: solution: the task depends on the date: 400 days on, the replay answers \"9\""],
            ),
            (form(&expires).key("start_time", "2020-01-01"), "sound", &[]),
            // By themselves, three draws fall so once in a hundred million times.
            (
                form("Math.max(Math.random(), Math.random(), Math.random()) > .002"),
                "unsound",
                &[&chance("low")],
            ),
            (
                form("[1, 2, 3, 4].some(() => crypto.getRandomValues(new Uint8Array(1))[0] < 255)"),
                "unsound",
                &[&chance("high")],
            ),
            (form(draws_until_new), "sound", &[]),
            (tie, "unsound", &["error: step 1: a tie decides the answer"]),
            (tie_of_two_lists, "unsound", &["error: step 2: a tie decides the answer"]),
            (lamps().edit("$47.25", "$58.00"), "sound", &[]),
        ],
    );
}

#[test]
fn an_answer_may_be_on_the_start_page_only_among_others() {
    let lookup = |page: &str| {
        let steps =
            json!([{"do": "click", "label": "Awards"}, {"do": "read", "pattern": "Won by (?<answer>.+)"}]);
        let task = Planted::sound()
            .page(&format!("{page}<p><a href=won.html>Awards</a>"))
            .file("won.html", "Won by Wren");
        task.steps(steps).key("answer_type", "direct_answer").key("ground_truth", "Wren")
    };
    let price_list =
        format!("{LAMPS}<label>Quantity <input id=count></label><table><tr><td>Set of 3<td>131.45</table>");
    let three = json!([{"do": "type", "label": "Quantity", "text": "3"}]);
    let on_show = |answer: &str| format!("warning: index.html: the answer \"{answer}\" is on the start page");
    expect(
        1,
        vec![
            (lookup("<p>This year our Wren took the prize."), "sound", &[&on_show("Wren")]),
            (lookup("<ul><li>Heron<li>Wren</ul><p>This year our Wren is on sale."), "sound", &[]),
            (lookup("<p>We make the Heron, the Wren and the Plover by hand."), "sound", &[]),
            (
                lookup("").key("task_prompt", "I like the Wren. Who won?"),
                "sound",
                &["warning: task_prompt: the answer \"Wren\" stands in the prompt"],
            ),
            (
                form("What do three cost?", &price_list, "count.value == 3", three),
                "sound",
                &[&on_show("131.45")],
            ),
            (
                lookup("").key("task_prompt", "Name the winner, such as Wren."),
                "unsound",
                &["error: task_prompt: the answer \"Wren\" stands in the prompt"],
            ),
        ],
    );
}

#[test]
fn difficulty_is_counted_with_ceilings_and_without_detours() {
    let round_trip = json!([{"do": "click", "label": "About"}, {"do": "read", "pattern": "(?<unused>Old)"}, {"do": "back"}]);
    let padded =
        shop().markup("<a href=about.html>About</a>").file("about.html", "Old firm").insert(1, round_trip);
    let pages =
        json!([{"do": "click", "label": "Lamp 5"}, {"do": "read", "pattern": "Number (?<answer>.+)"}]);
    let links: String = (1..=7).map(|n| format!("<p><a href='lamp.html?{n}'>Lamp {n}</a>")).collect();
    let list = form("Go.", "", "", json!([])).page(&links).steps(pages).key("ground_truth", 5);
    let list =
        list.file("lamp.html", "<script>document.write('Number ' + location.search.slice(1))</script>");
    expect(
        0,
        vec![
            (
                rated(padded, 3, [3, 3, 3, 1, 3, 1, 1]),
                "sound",
                &[
                    "warning: jump_depth: it is 3, which means 6 or more pages, but the solution needs 3 pages (steps 1, 3 are detours",
                    "warning: page_interaction: it is 3, which means 6 or more actions, but the solution needs 4 actions",
                    "warning: jump_breadth: it is 3, which means 6 or more links, but its widest choice has 3 links",
                    "warning: info_complexity: it is 3, which needs at least 400 words",
                ],
            ),
            (
                rated(shop(), 1, [1, 1, 1, 2, 1, 1, 1]),
                "sound",
                &[
                    "warning: visual_complexity: it is 2, but the solution gets by with the pages' text",
                    "warning: jump_depth: it is 1, which means 1 or 2 pages, but the solution needs 3 pages.",
                    "warning: page_interaction: it is 1, which means 1 or 2 actions, but the solution needs 4 actions.",
                ],
            ),
            (
                rated(list, 1, [1; 7]),
                "sound",
                &[
                    "warning: jump_breadth: it is 1, which means 1 or 2 links, but its widest choice has 7 links",
                ],
            ),
        ],
    );
}

#[test]
fn a_chart_must_be_needed_and_legible() {
    let chart = |values: &str, beside: &str, rating| {
        let page = format!(
            "<script src=chart.js></script>{beside}<canvas id=sales style='margin-top: 2000px; width: 600px'></canvas><script>
             drawChart(sales, {{type: 'bar', title: 'Sales', labels: ['Heron', 'Wren'], series: {{Sold: {values}}}}})</script>"
        );
        let steps = json!([
            {"do": "read_chart", "name": "rows", "title": "sales"},
            {"do": "compute", "name": "answer", "value": "(rows | most('value')).label"},
        ]);
        let task =
            form("Which sold best?", "", "", json!([])).page(&page).steps(steps).key("ground_truth", "Wren");
        rated(
            task.file("chart.js", include_str!("../../benchmark_data/demo/shared/chart.js")),
            1,
            [1, 1, 1, rating, 1, 1, 1],
        )
    };
    expect(
        1,
        vec![
            (chart("[512, 893]", "<p>Our year", 2), "sound", &[]),
            (
                chart("[891, 893]", "<p>Our year", 2),
                "unsound",
                &["error: step 1: the chart must be read more finely than the eye can"],
            ),
            (
                chart("[512, 893]", "<p>Heron 512, Wren 893", 2),
                "sound",
                &["warning: visual_complexity: it is 2, but the values of the chart"],
            ),
            (
                chart("[512, 893]", "<p>Our year", 1),
                "sound",
                &["warning: visual_complexity: it is 1, but step 1 needs a picture"],
            ),
        ],
    );
}

#[test]
fn a_click_that_is_repeated_is_one_choice_of_many_actions() {
    let stepper =
        "<label>Cups <input id=cups value=0 readonly></label><button onclick=cups.value++>More</button>";
    let steps = json!([
        {"do": "read", "from": "prompt", "pattern": "(?<cups>[0-9]+) cups"},
        {"do": "click", "label": "More", "times": "{{ cups }}"},
        {"do": "click", "label": "Nowhere", "times": 0},
    ]);
    let order =
        |is_right| rated(form("Order 5 cups.", stepper, is_right, steps.clone()), 2, [1, 1, 3, 1, 1, 1, 1]);
    let unchecked = format!("error: step 2: {UNCHECKED} (click \"More\" 5 times)");
    expect(1, vec![(order("cups.value == 5"), "sound", &[]), (order("true"), "unsound", &[&unchecked])]);
}
