//! Attaching made-up files.

use super::script::{case, pass};

/// Says what arrived, and empties the field as uploaders do.
const TAKE: &str = "<script>const take = (files) => say('Got ' + [...files].map((it) => `${it.name} ${it.type}`).join(' and '));
    const pick = (multiple) => { const field = Object.assign(document.createElement('input'), {type: 'file', multiple});
      field.onchange = () => { take(field.files); field.value = '' }; field.click() }</script>";

#[test]
fn a_file_can_be_attached_behind_any_button() {
    let page = |body: &str| format!("{TAKE}{body}");
    pass([
        case("button", page("<button onclick=pick(true)>Browse</button>"))
            .fill("Browse", "/home/me/a.png, b.pdf")
            .sees("Got a.png image/png and b.pdf application/pdf"),
        case("one-only", page("<button onclick=pick(false)>Browse</button>")).fill("Browse", "a.png, b.png").refused("takes one file"),
        case("menu-item", page("<p onclick='this.remove(); setTimeout(pick, 100)'>From disk</p>"))
            .click("From disk")
            .told("file chooser opened")
            .keys("notes.md")
            .sees("Got notes.md"),
        case("picker", page("<button onclick='showOpenFilePicker().then(([it]) => it.getFile()).then((it) => take([it]))'>Open</button>"))
            .fill("Open", "a.csv")
            .sees("Got a.csv text/csv"),
        case("framed", "<iframe src=f.html></iframe>")
            .file("f.html", page("<button onclick=pick()>Browse</button>"))
            .fill("Browse", "a.txt")
            .sees("Got a.txt"),
        case("drop-zone", page("<p ondragover=event.preventDefault() ondrop=take(event.dataTransfer.files)>Drop here</p>"))
            .fill("Drop here", "a.json")
            .sees("Got a.json"),
        case("wrong-kind", "<input type=file accept='.pdf, text/*' title=Pick>").fill("Pick", "a.png").refused("only .pdf, text").fill("Pick", "a.csv"),
        case("no-chooser", "<button>Send</button>").fill("Send", "a.png").refused("was clicked, but opened no file chooser"),
    ]);
}

#[test]
fn made_up_pictures_and_pdfs_are_valid() {
    let pictures = "<input type=file multiple title=Pick><script>$('input').onchange = async ({target}) => {
        const read = (file) => new Promise((done) => Object.assign(new Image, {src: window.URL.createObjectURL(file),
          onload() { done(this.width) }, onerror() { done('broken') }}));
        const widths = Promise.all([...target.files].map(read)), wait = setInterval(() => widths.then((all) => { if (all) clearInterval(wait); say(all) }), 50) }</script>";
    // Every offset in the table must lead to its object.
    let pdf = r"<input type=file title=Pick><script>$('input').onchange = async ({target}) => {
        const text = await target.files[0].text(), table = text.slice(+/startxref\n(\d+)\n%%EOF/.exec(text)[1]);
        const offsets = [...table.matchAll(/(\d{10}) 00000 n \n/g)];
        text.startsWith('%PDF-') && table.startsWith('xref') && offsets.length == 5 &&
          offsets.every(([, at], n) => text.startsWith(`${n + 1} 0 obj`, +at)) && win() }</script>";
    pass([
        case("pictures", pictures)
            .fill("Pick", "a.png, b.JPG, c.webp, d.gif, e.svg")
            .sees("^800,800,800,1,800"),
        case("pdf", pdf).fill("Pick", "Ünï (final).pdf").wins(),
    ]);
}
