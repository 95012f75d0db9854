//! Answers that lie in a PDF, and PDFs that are bad.

use pdf_extract::{Document, Object, Stream, dictionary};
use regex::Regex;

use super::{say, workspace};
use crate::support::{FakeModel, Reply, Request, Workspace};

/// Draws a form that draws itself, which overflows the parser's stack.
const ENDLESS: &str = "/Self Do";
/// Names a font that the file lacks, on which the parser panics.
const NO_FONT: &str = "BT /Missing 12 Tf (x) Tj ET";

fn line(text: &str) -> String {
    format!("BT /F 12 Tf 50 700 Td ({text}) Tj ET")
}

/// A PDF whose pages have these content streams.
fn pdf(pages: &[String]) -> Vec<u8> {
    let mut file = Document::with_version("1.5");
    let tree = file.new_object_id();
    let font =
        file.add_object(dictionary! {"Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica"});
    let form = file.add_object(Stream::new(dictionary! {"Subtype" => "Form"}, ENDLESS.into()));
    let mut page = |content: &String| {
        let contents = file.add_object(Stream::new(dictionary! {}, content.clone().into()));
        Object::from(
            file.add_object(dictionary! {"Type" => "Page", "Parent" => tree, "Contents" => contents}),
        )
    };
    let kids: Vec<_> = pages.iter().map(&mut page).collect();
    let root = dictionary! {
        "Type" => "Pages",
        "Count" => kids.len() as i64,
        "Kids" => kids,
        "MediaBox" => [0, 0, 595, 842].map(Object::from).to_vec(),
        "Resources" => dictionary! {"Font" => dictionary! {"F" => font}, "XObject" => dictionary! {"Self" => form}},
    };
    file.objects.insert(tree, root.into());
    let catalogue = file.add_object(dictionary! {"Type" => "Catalog", "Pages" => tree});
    file.trailer.set("Root", catalogue);
    let mut bytes = Vec::new();
    file.save_to(&mut bytes).unwrap();
    bytes
}

/// Some 30,000 characters, with the code on the last page.
fn long_pdf() -> Vec<u8> {
    let mut pages = vec![line(&"Nothing of note. ".repeat(60)); 30];
    pages.push(line("The code is KEY-LONG."));
    pdf(&pages)
}

fn add_task(workspace: &Workspace, id: &str, pdf: &[u8]) {
    workspace.add_task(id, "", "<a href=report.pdf>Report</a>");
    workspace.write(&format!("websites/{id}/report.pdf"), pdf);
}

fn is_for_the_reader(request: &Request) -> bool {
    request.text().starts_with("Someone downloaded")
}

/// Opens the report, and answers with all that it is told of it.
fn download_and_repeat(request: &Request) -> Reply {
    match request.turn() {
        0 => say(&format!("Click [{}]", request.index("Report"))),
        _ => say(&format!("ANSWER; {}", request.page().split_once("Observation:").unwrap().0)),
    }
}

#[test]
fn a_pdf_is_read_as_far_as_it_can_be_and_a_bad_one_harms_nothing() {
    let model = FakeModel::start(|request| match request.text() {
        _ if !is_for_the_reader(request) => download_and_repeat(request),
        text if text.len() > 20_000 => Reply::error(400, "context_length_exceeded", "Too long."),
        text => {
            Reply::text(Regex::new(r"KEY-\w+").unwrap().find(&text).map_or("Nothing.", |code| code.as_str()))
        }
    });
    let workspace = workspace(&model);
    let cases = [
        ("short", pdf(&[line("The code is KEY-SHORT.")]), "KEY-SHORT", false),
        ("long", long_pdf(), "KEY-LONG", false),
        ("panics", pdf(&[NO_FONT.into(), line("KEY-AFTER")]), "KEY-AFTER", true),
        ("overflows", pdf(&[line("KEY-BEFORE"), ENDLESS.into()]), "KEY-BEFORE", true),
        (
            "shifted",
            [b"%PDF-1.5\n% moves every object\n", &pdf(&[line("KEY-SHIFTED")])[9..]].concat(),
            "no text that can be read",
            false,
        ),
        ("damaged", b"%PDF-1.5 and no more".to_vec(), "no text that can be read", false),
    ];
    for (id, pdf, ..) in &cases {
        add_task(&workspace, id, pdf);
    }
    let finished = workspace.eval(&[]).exits(0);

    assert!(!finished.stderr.contains("panicked"), "{}", finished.stderr);
    for (id, _, told, is_partial) in cases {
        let answer = workspace.result(id)["answer"].to_string();
        assert!(answer.contains(told) && answer.len() < 1000, "{id}: {answer}");
        assert_eq!(answer.contains("Only a part"), is_partial, "{id}: {answer}");
    }
    assert_eq!(workspace.result("long")["usage_by_role"][1]["role"], "pdf");
}

#[test]
fn an_outage_while_a_pdf_is_read_is_no_wrong_answer() {
    let model = FakeModel::start(|request| {
        if is_for_the_reader(request) {
            Reply::error(503, "down", "Down.")
        } else {
            download_and_repeat(request)
        }
    });
    let workspace = workspace(&model);
    add_task(&workspace, "t", &long_pdf());
    workspace.eval(&[]).exits(3);
    assert_eq!(workspace.json("output/t/error.json")["cause"], "provider");
    assert!(!workspace.exists("output/t/result.json"));
}

#[test]
fn downloads_are_kept_with_the_attempt_each_once_and_under_a_safe_name() {
    let links = ["Paper", "Paper", "First", "Second"];
    let model = FakeModel::start(move |request| match links.get(request.turn()) {
        Some(label) => say(&format!("Click [{}]", request.index(label))),
        None => say("ANSWER; Done."),
    });
    let (workspace, paper) = (workspace(&model), pdf(&[line("Abstract")]));
    let page = "<a href=paper.pdf>Paper</a> <a href='data:,one' download=result.json>First</a>
        <a href='data:,sk-test-0123456789abcdef' download=paper.pdf>Second</a>";
    workspace.add_task("t", "", page);
    workspace.write("websites/t/paper.pdf", &paper);
    workspace.eval(&[]).exits(0);
    assert_eq!(std::fs::read(workspace.path("output/t/downloads/paper.pdf")).unwrap(), paper);
    assert_eq!(
        ["2-result.json", "3-paper.pdf"].map(|it| workspace.read(&format!("output/t/downloads/{it}"))),
        ["one", "[redacted]"]
    );
    assert_eq!(std::fs::read_dir(workspace.path("output/t/downloads")).unwrap().count(), 3);
}
