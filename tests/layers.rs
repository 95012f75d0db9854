//! Imports point one way: down the table of modules in `docs/architecture.md`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

#[test]
fn a_module_imports_only_from_those_below_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let layers: Vec<_> =
        page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    let folders = fs::read_dir(root.join("src")).unwrap().flatten().filter(|entry| entry.path().is_dir());
    let modules: BTreeSet<_> = folders.map(|entry| entry.file_name().into_string().unwrap()).collect();
    assert_eq!(modules, layers.iter().map(|layer| layer.to_string()).collect());

    let import = Regex::new(r"\bcrate::(\w+|\{[^;]*)").unwrap();
    for (depth, layer) in layers.iter().enumerate() {
        let entries = WalkDir::new(root.join("src").join(layer)).into_iter().flatten();
        for file in entries.filter(|entry| entry.path().extension().is_some_and(|ending| ending == "rs")) {
            let source = fs::read_to_string(file.path()).unwrap();
            for found in import.captures_iter(&source) {
                let mut names = found[1].split(|c: char| !c.is_alphanumeric() && c != '_');
                let above = names.find(|name| layers[..depth].contains(name));
                assert_eq!(above, None, "{} imports from above", file.path().display());
            }
        }
    }
}
