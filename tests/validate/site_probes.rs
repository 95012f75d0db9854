//! Links that do nothing, and a code that is spread over files.

use super::planted::{Planted, expect};

/// What makes a page look busy whichever link is clicked.
const RESTLESS: &str = "<p id=clock></p><ul id=menu class=menu></ul><script>
setInterval(() => (clock.textContent = Date.now()), 500);
document.addEventListener('click', () => { menu.classList.remove('open'); localStorage.clicks = Math.random() });
</script>";

#[test]
fn a_link_that_does_nothing_is_named_once() {
    let header =
        "<a href=#>Sale</a> <a href=#returns>Returns</a> <a href=index.html>Home</a> <a href=b.html>B</a>";
    let repeated = Planted::unsolved().markup(header).file(
        "b.html",
        format!("{header} <a href='javascript:void(0)'>Help</a> <a href=''><img alt=Feed></a>"),
    );
    let handled = Planted::unsolved().markup(RESTLESS).markup(
        "<a href=# onclick='event.preventDefault()'>Top sellers</a>
        <a href=# onclick=\"menu.classList.toggle('open'); event.stopPropagation()\">Menu</a>
        <details><summary>More</summary><a href=#jobs class=smooth>Jobs</a></details>
        <script>addEventListener('click', (event) => {
          if (!event.target.matches('.smooth')) return;
          event.preventDefault();
          document.querySelector(event.target.hash)?.scrollIntoView();
        })</script>",
    );
    expect(
        0,
        vec![
            (
                repeated,
                "unproven",
                &[
                    "warning: index.html: the link \"Sale\" does nothing when it is clicked (href=\"#\")",
                    "warning: index.html: the link \"Returns\" does nothing",
                    "warning: b.html: the link \"Help\" does nothing",
                    "warning: b.html: the link \"Feed\" does nothing",
                ],
            ),
            (
                handled,
                "unproven",
                &[
                    "warning: index.html: the link \"Top sellers\" does nothing",
                    "warning: index.html: the link \"Jobs\" does nothing",
                ],
            ),
        ],
    );
}

#[test]
fn a_link_that_works_or_rightly_rests_is_left_alone() {
    let unscripted =
        "<style>li ul, .box { display: none } li:hover > ul, .box:target { display: block }</style>
        <a href=#out>Result</a> <a href=#>Back to top</a> <a href=# aria-current=page>Shop</a>
        <ul><li class=disabled><a href=#>Previous</a><li><a href=#>Products</a><ul><li>Lamps</ul></ul>
        <div id=terms class=box>Terms <a href=#>Close</a></div>";
    let scripted = [
        "setTimeout(() => out.append('Saved'), 3000)",
        "alert('Hello')",
        "print()",
        "location.href = 'index.html?page=2'",
        "wrap.checked = false",
        "localStorage.theme = 'dark'",
        "navigator.clipboard.writeText('x')",
        "out.scrollIntoView()",
    ];
    let scripted =
        (1..).zip(scripted).map(|(n, code)| format!("<a href=# onclick=\"{code}; return false\">{n}</a>"));
    let router = "<a href=#/>Start</a> <a href=#/cart>Cart</a> <a href='javascript:history.back()'>Back</a>
        <div id=offer style='display: none'><a href=# onclick=\"offer.style.display = 'none'\">No thanks</a></div>
        <script>onhashchange = () => (out.textContent = location.hash)</script>";
    let pager = "<nav><a href=# data-to=0>Previous</a> <a href=# data-to=1>1</a> <a href=# data-to=2>2</a>
        <a href=# data-to=3>Next</a></nav><script>let page = 1;
        document.querySelector('nav').onclick = ({ target }) => {
          const next = [page - 1, 1, 2, page + 1][target.dataset.to];
          if (next !== page && next >= 1 && next <= 2) out.textContent = page = next;
          return false;
        }</script>";
    let pages = [unscripted, &String::from_iter(scripted), router, pager];
    expect(0, Vec::from(pages.map(|markup| (Planted::unsolved().markup(markup), "unproven", &[][..]))));
}

#[test]
fn a_code_in_pieces_is_found_across_files() {
    let spread = Planted::unsolved()
        .key("ground_truth", "ORD-7K2M-X9QD")
        .markup("<p hidden>ORD-7K</p>")
        .file("data.json", "{\n\"part\": \"Mk0tWA==\"}")
        .file("site.css", "p::after { content: 'DQ9' }");
    let finding = "error: index.html:3: the operation code ORD-7K2M-X9QD stands in served files, in pieces: ORD-7K in \
                   index.html:3, Mk0tWA in data.json:2, DQ9 in site.css:1.";
    expect(1, vec![(spread, "unsound", &[finding])]);
}
