//! A page, the steps that a model takes on it, and what it must be shown on the way.
//!
//! The model never waits or tries twice. An action must succeed unless `refused` follows it.

use std::sync::Arc;

use regex::Regex;
use serde_json::{Value, json};

use crate::support::{FakeModel, Reply, Request, Workspace, terminate};

const HELPERS: &str = "<style>body{font:16px sans-serif;margin:40px 24px}</style><script>
    const $ = (selector) => document.querySelector(selector);
    const say = (text) => {
      const note = document.createElement('div');
      note.style.cssText = 'position:fixed;top:0;right:0;z-index:99999;background:#cfc';
      note.textContent = text;
      document.body.append(note);
    };
    function win() { say('You won') }
    </script>";
const PASSED: &str = "passed";

/// A gap that is taller than the window.
pub const TALL: &str = "<div style='height:3000px'></div>";

enum Step {
    /// Its arguments have patterns in place of indexes.
    Act {
        function: &'static str,
        arguments: Value,
        starts_turn: bool,
    },
    Page {
        pattern: String,
        is_wanted: bool,
    },
    Results {
        pattern: String,
        is_wanted: bool,
    },
    Refused(String),
}

pub struct Case {
    name: &'static str,
    files: Vec<(&'static str, String)>,
    steps: Vec<Step>,
}

pub fn case(name: &'static str, body: impl Into<String>) -> Case {
    Case { name, files: vec![("index.html", body.into())], steps: Vec::new() }
}

impl Case {
    pub fn file(mut self, name: &'static str, contents: impl Into<String>) -> Self {
        self.files.push((name, contents.into()));
        self
    }

    fn step(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }

    pub fn act(self, action: &str, mut arguments: Value) -> Self {
        arguments["action"] = action.into();
        self.call("browser_use", arguments)
    }

    pub fn call(self, function: &'static str, arguments: Value) -> Self {
        self.step(Step::Act { function, arguments, starts_turn: true })
    }

    /// Puts the last action into the same turn as the one before it.
    pub fn in_the_same_turn(mut self) -> Self {
        if let Some(Step::Act { starts_turn, .. }) = self.steps.last_mut() {
            *starts_turn = false;
        }
        self
    }

    pub fn click(self, element: &str) -> Self {
        self.act("click_element", json!({"index": element}))
    }

    pub fn hover(self, element: &str) -> Self {
        self.act("hover", json!({"index": element}))
    }

    pub fn drag(self, element: &str, goal: &str) -> Self {
        self.act("drag", json!({"index": element, "target_index": goal}))
    }

    pub fn fill(self, element: &str, text: &str) -> Self {
        self.act("input_text", json!({"index": element, "text": text}))
    }

    pub fn choose(self, element: &str, text: &str) -> Self {
        self.act("select_dropdown_option", json!({"index": element, "text": text}))
    }

    pub fn keys(self, keys: &str) -> Self {
        self.act("send_keys", json!({"keys": keys}))
    }

    pub fn go(self, url: &str) -> Self {
        self.act("go_to_url", json!({"url": url}))
    }

    pub fn find(self, text: &str) -> Self {
        self.act("scroll_to_text", json!({"text": text}))
    }

    pub fn scroll(self, pixels: u32) -> Self {
        self.act("scroll_down", json!({"scroll_amount": pixels}))
    }

    pub fn wait(self, seconds: u32) -> Self {
        self.act("wait", json!({"seconds": seconds}))
    }

    /// An action with no arguments.
    pub fn just(self, action: &str) -> Self {
        self.act(action, json!({}))
    }

    pub fn sees(self, pattern: &str) -> Self {
        self.step(Step::Page { pattern: pattern.into(), is_wanted: true })
    }

    pub fn sees_no(self, pattern: &str) -> Self {
        self.step(Step::Page { pattern: pattern.into(), is_wanted: false })
    }

    pub fn told(self, pattern: &str) -> Self {
        self.step(Step::Results { pattern: pattern.into(), is_wanted: true })
    }

    pub fn not_told(self, pattern: &str) -> Self {
        self.step(Step::Results { pattern: pattern.into(), is_wanted: false })
    }

    pub fn refused(self, cause: &str) -> Self {
        self.step(Step::Refused(format!("^Error:.*{cause}")))
    }

    pub fn wins(self) -> Self {
        self.sees("You won")
    }

    /// The steps that begin with a turn's calls. Turn 0 has only what the start page must show.
    fn steps_of(&self, wanted: usize) -> impl Iterator<Item = &Step> {
        let mut turn = 0;
        self.steps.iter().filter(move |step| {
            turn += usize::from(matches!(step, Step::Act { starts_turn: true, .. }));
            turn == wanted
        })
    }

    /// Checks what the request's last turn led to.
    fn check(&self, request: &Request, page: &str) -> Result<(), String> {
        let results = request.results().join("\n");
        let is_error_expected = self.steps_of(request.turn()).any(|step| matches!(step, Step::Refused(_)));
        let mut steps = self.steps_of(request.turn());
        let checked = steps.try_for_each(|step| match step {
            Step::Page { pattern, is_wanted } => expect(page, pattern, *is_wanted),
            Step::Results { pattern, is_wanted } => expect(&results, pattern, *is_wanted),
            Step::Refused(pattern) => expect(&results, pattern, true),
            Step::Act { .. } => Ok(()),
        });
        checked.and_then(|()| expect(&results, "^Error:", is_error_expected))
    }

    /// None are left at the end.
    fn next_calls(&self, request: &Request) -> Result<Vec<(&str, Value)>, String> {
        let calls = self.steps_of(request.turn() + 1).filter_map(|step| match step {
            Step::Act { function, arguments, .. } => Some((*function, arguments)),
            _ => None,
        });
        calls.map(|(function, arguments)| Ok((function, with_indexes(arguments, &request.page())?))).collect()
    }

    fn is_asked_in(&self, request: &Request) -> bool {
        request.text().contains(&format!("task <{}>", self.name))
    }
}

fn matches(text: &str, pattern: &str) -> bool {
    Regex::new(&format!("(?m){pattern}")).unwrap().is_match(text)
}

fn expect(text: &str, pattern: &str, is_wanted: bool) -> Result<(), String> {
    let verb = if is_wanted { "is missing" } else { "should not be there" };
    if matches(text, pattern) == is_wanted { Ok(()) } else { Err(format!("/{pattern}/ {verb}")) }
}

fn with_indexes(arguments: &Value, page: &str) -> Result<Value, String> {
    let mut arguments = arguments.clone();
    for key in ["index", "target_index"] {
        if let Some(pattern) = arguments[key].as_str() {
            let mut lines = page.lines().filter(|line| matches(line, pattern));
            let index =
                lines.find_map(|line| line.strip_prefix('[')?.split_once("]<")?.0.parse::<u32>().ok());
            arguments[key] = index.ok_or(format!("no element matches /{pattern}/"))?.into();
        }
    }
    Ok(arguments)
}

fn miss(request: &Request, page: &str, problem: &str) -> String {
    format!("after {} turns, {problem}\n{}\n{page}", request.turn(), request.results().join("\n"))
}

fn answer(case: &Case, request: &Request) -> Reply {
    let page = request.page();
    match case.check(request, &page).and_then(|()| case.next_calls(request)) {
        Ok(calls) if calls.is_empty() => terminate(PASSED),
        Ok(calls) => Reply::calls(&calls),
        Err(problem) => terminate(&miss(request, &page, &problem)),
    }
}

pub fn pass(cases: impl Into<Vec<Case>>) {
    pass_with(json!({}), cases);
}

pub fn pass_with(settings: Value, cases: impl Into<Vec<Case>>) -> FakeModel {
    let (cases, model, workspace) = run(&[settings], cases.into(), answer);
    assert_no_miss(&cases, |case| {
        Some(workspace.result(case.name)["answer"].as_str().unwrap().to_owned()).filter(|it| it != PASSED)
    });
    model
}

/// With the `computer` agent, whose points are then CSS pixels. It is shown no text, so the steps are checked
/// afterwards, against the pages in the trace.
pub fn pass_by_pixels(settings: Value, cases: impl Into<Vec<Case>>) -> FakeModel {
    let agent = json!({
        "agent": {"type": "computer", "dialect": "generic", "extra_actions": false},
        "image": {"resize_width": 0, "max_height": 0},
        "browser": {"viewport": {"width": 800, "height": 600}},
    });
    let (cases, model, workspace) = run(&[agent, settings], cases.into(), |case, request| {
        let calls = case.next_calls(request).unwrap();
        let finish = [("finish", json!({"answer": PASSED, "success": true}))];
        Reply::calls(if calls.is_empty() { &finish } else { &calls })
    });
    let requests = model.requests();
    assert_no_miss(&cases, |case| {
        let answer = &workspace.result(case.name)["answer"];
        assert_eq!(answer, PASSED, "{} did not get to its end", case.name);
        let trace = workspace.trace(case.name);
        let mut pages = trace.iter().filter_map(|event| event["page_text"].as_str());
        requests.iter().filter(|request| case.is_asked_in(request)).find_map(|request| {
            let page = pages.next().unwrap();
            case.check(request, page).err().map(|problem| miss(request, page, &problem))
        })
    });
    model
}

fn assert_no_miss(cases: &[Case], miss_of: impl Fn(&Case) -> Option<String>) {
    let misses = cases.iter().filter_map(|case| Some(format!("### {}: {}", case.name, miss_of(case)?)));
    let misses: Vec<_> = misses.collect();
    assert!(misses.is_empty(), "\n{}", misses.join("\n\n"));
}

/// Runs all the cases in one `eval`.
///
/// `WEBFORGE_TEST_BROWSER` names another browser, `WEBFORGE_TEST_CLOCK` another clock, and `WEBFORGE_TEST_CASE` the only
/// case to run.
fn run(
    settings: &[Value],
    mut cases: Vec<Case>,
    answer: fn(&Case, &Request) -> Reply,
) -> (Arc<Vec<Case>>, FakeModel, Workspace) {
    cases.retain(|case| std::env::var("WEBFORGE_TEST_CASE").map_or(true, |only| only == case.name));
    let cases = Arc::new(cases);
    let scripts = Arc::clone(&cases);
    let model = FakeModel::start(move |request| {
        answer(scripts.iter().find(|case| case.is_asked_in(request)).unwrap(), request)
    });
    let workspace = Workspace::with_model(&model);
    workspace.configure(json!({"agent": {"extra_actions": true}, "pipeline": {"max_workers": 2}}));
    if let Ok(executable) = std::env::var("WEBFORGE_TEST_BROWSER") {
        workspace.configure(json!({"browser": {"executable": executable}}));
    }
    if let Ok(clock) = std::env::var("WEBFORGE_TEST_CLOCK") {
        workspace.configure(json!({"browser": {"clock": clock}}));
    }
    settings.iter().for_each(|it| workspace.configure(it.clone()));
    for case in cases.iter() {
        workspace.add_task(case.name, PASSED, "");
        for (name, contents) in &case.files {
            if name.ends_with(".html") {
                workspace.add_page(case.name, name, &format!("{HELPERS}{contents}"));
            } else {
                workspace.write(&format!("websites/{}/{name}", case.name), contents);
            }
        }
    }
    workspace.eval(&[]).exits(0);
    (cases, model, workspace)
}
