//! The shape of the source: which module may import which, and that a type's name stands for one type.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use walkdir::WalkDir;

/// Each module, with all that it may import. Only `env` reaches the browser, and scoring knows no agent.
const ALLOWED: [(&str, &str); 22] = [
    (
        "cli",
        "agent config dataset env eval files forge jobs judge replay report scoring server site store types validate",
    ),
    ("server", "agent config env eval remote scoring store types"),
    ("eval", "agent config dataset env jobs llm scoring site store types"),
    ("judge", "config files jobs scoring store types"),
    ("replay", "config dataset env files jobs scoring site store types"),
    ("report", "config files scoring store types"),
    ("forge", "agent config dataset env files jobs llm scoring types validate"),
    ("validate", "agent dataset env scoring site types"),
    ("agent", "config dataset env jobs llm remote types"),
    ("remote", "config env llm types"),
    ("scoring", "config jobs llm store types"),
    ("env", "browser config http jobs llm site store types"),
    ("browser", "config http site types"),
    ("site", "config store types"),
    ("store", "config dataset files types"),
    ("dataset", "config files http types"),
    ("llm", "config files http types"),
    ("jobs", "config types"),
    ("config", "files types"),
    ("files", "types"),
    ("http", ""),
    ("types", ""),
];

fn source_dir() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// What the pattern's first group matches in the Rust files under `dir`, with the files in which it does.
fn matches(dir: &Path, pattern: &str) -> BTreeMap<String, Vec<PathBuf>> {
    let (pattern, mut found) = (Regex::new(pattern).unwrap(), BTreeMap::<_, Vec<_>>::new());
    let files = WalkDir::new(dir).into_iter().map(|entry| entry.unwrap().into_path());
    for file in files.filter(|path| path.extension().is_some_and(|ending| ending == "rs")) {
        for groups in pattern.captures_iter(&fs::read_to_string(&file).unwrap()) {
            found.entry(groups[1].to_owned()).or_default().push(file.clone());
        }
    }
    found
}

#[test]
fn a_module_imports_just_what_its_list_names() {
    let allowed = BTreeMap::from(ALLOWED);
    for entry in fs::read_dir(source_dir()).unwrap().map(Result::unwrap).filter(|it| it.path().is_dir()) {
        let module = entry.file_name().into_string().unwrap();
        // `crate::{…}` matches as `{`, and so cannot hide an import.
        let mut imports = matches(&entry.path(), r"\bcrate::(\w+|\{)");
        imports.remove(&module);
        let listed: BTreeSet<_> = allowed.get(module.as_str()).unwrap_or(&"").split_whitespace().collect();
        let unlisted: Vec<_> = imports.iter().filter(|(name, _)| !listed.contains(name.as_str())).collect();
        assert!(unlisted.is_empty(), "{module} may not import {unlisted:#?}");
        assert_eq!(listed, imports.keys().map(String::as_str).collect(), "{module} no longer needs them all");
    }
}

#[test]
fn the_lists_allow_no_cycle() {
    for (place, (module, imports)) in ALLOWED.iter().enumerate() {
        let is_above = |name: &&str| ALLOWED[..=place].iter().any(|(above, _)| above == name);
        assert_eq!(imports.split_whitespace().find(is_above), None, "{module} imports from above");
    }
}

#[test]
fn no_two_public_types_share_a_name() {
    let mut types = matches(&source_dir(), r"(?m)^pub(?:\(\w+\))? (?:struct|enum|trait|type) (\w+)");
    types.retain(|_, files| files.len() > 1);
    assert!(types.is_empty(), "{types:#?}");
}
