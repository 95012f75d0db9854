//! Each format, with names that try to be more than text.

use std::process::Command;

use serde_json::json;

use super::report;
use super::runs::RunFolder;
use crate::support::Workspace;

const NAME: &str = "=my_model 50% & #1 {$x^2} \\input|<b>\u{1b}[31m é 模型";

fn two_runs() -> Workspace {
    let workspace = Workspace::new();
    let mut run = RunFolder::new(&workspace, "a", NAME);
    for n in 0..120 {
        let metadata = json!({"level": n % 3 + 1, "domain": "domain_2", "risk_factor": 1});
        run.task(&format!("t{n}"), metadata, ["cw", "cc", "we"][n % 3]);
    }
    run.save();
    RunFolder::new(&workspace, "b", "[b]").with_tasks("c w c");
    workspace
}

fn printed(workspace: &Workspace, format: &str) -> String {
    let out = report(workspace, &["a", "b", "--published", "--by", "id", "--format", format]).exits(0).stdout;
    assert!(format == "csv" || !out.contains('\u{1b}'), "{out}");
    out
}

#[test]
fn names_stay_text_in_every_format() {
    let workspace = two_runs();
    assert!(printed(&workspace, "table").contains("=my_model 50% & #1"));
    assert!(printed(&workspace, "latex").contains(r"=my\_model 50\% \& \#1 \{\$x"));

    let beside_published =
        report(&workspace, &["b", "a", "--published", "--format", "latex"]).exits(0).stdout;
    assert!(beside_published.contains("86.4 & 82.1 & 58.0 & 75.9 & 72.2"), "the first table is in one piece");

    let markdown = printed(&workspace, "markdown");
    assert!(!markdown.contains("<b>"));
    for table in markdown.split("\n\n").filter(|block| block.starts_with('|')) {
        let widths: Vec<usize> =
            table.lines().map(|line| line.replace("\\|", "").matches('|').count()).collect();
        assert!(widths.iter().all(|&width| width == widths[0]), "{table}");
    }

    let csv = printed(&workspace, "csv");
    let records: Vec<_> = csv::Reader::from_reader(csv.as_bytes()).records().map(Result::unwrap).collect();
    assert!(records.iter().flatten().all(|field| !field.starts_with('=')));
    let overall = records.iter().find(|record| &record[1] == "[b]" && &record[3] == "Overall").unwrap();
    assert_eq!(Vec::from_iter(overall)[4..], ["66.7", "66.7", "2", "0", "3", "20.8", "93.9"]);
    assert!(records.iter().any(|record| &record[0] == "warning" && record[4].contains("934")));
}

#[test]
#[ignore = "needs pdflatex, which scripts/test-latex installs"]
fn latex_compiles_alone_and_inside_a_paper() {
    let workspace = two_runs();
    workspace.write("tables.tex", printed(&workspace, "latex"));
    workspace.write(
        "paper.tex",
        r"\documentclass{article}\begin{document}\input{tables}\typeout{READ ON}\end{document}",
    );
    for (file, expected) in [("tables.tex", "Output written"), ("paper.tex", "READ ON")] {
        let mut pdflatex = Command::new("pdflatex");
        pdflatex.args(["-interaction=nonstopmode", "-halt-on-error", file]).current_dir(workspace.root());
        let output = pdflatex.output().expect("this test needs pdflatex: install texlive-latex-base");
        let log = String::from_utf8_lossy(&output.stdout);
        assert!(
            output.status.success() && log.contains(expected) && !log.contains("Float too large"),
            "{log}"
        );
    }
}
