//! `Scroll` moves what it names, and nothing else.

use super::{say, workspace};
use crate::support::FakeModel;

const PANEL: &str = "<div id=p style='height:600px;margin:60px;overflow:auto'><p style=height:3000px><button>Inside</button></div>";
const WIDE: &str =
    "<div id=p style='margin:60px;overflow-x:auto'><p style=width:3000px><button>Inside</button></div>";
const LISTENING: &str = "<div id=p style='margin:60px;height:300px' onwheel=0><button>Inside</button></div>";
const FRAME: &str = "<iframe id=p srcdoc='<body style=height:3000px onscroll=parent.show(scrollY)><button>Inside</button>'></iframe>";

const PROSE: &str =
    "<iframe id=p srcdoc='<body style=height:3000px onscroll=parent.show(scrollY)>Text'></iframe>";
const SLIDES: &str = "<p id=p><script>addEventListener('wheel', (it) => (it.preventDefault(), show(1)), {passive: false})</script>";

#[test]
fn the_window_and_a_panel_never_stand_in_for_each_other() {
    let cases = [
        ("window", PANEL, 4000, "WINDOW", "Window moved, panel still", "Scrolled the page"),
        ("short", PANEL, 0, "WINDOW", "Window still, panel still", "A panel in it does"),
        ("panel", PANEL, 4000, "Inside", "Window still, panel moved", "Scrolled a panel"),
        ("frame", FRAME, 4000, "Inside", "Window still, panel moved", "Scrolled a frame"),
        ("wide", WIDE, 4000, "Inside", "Window still, panel still", "in no panel"),
        ("listening", LISTENING, 4000, "Inside", "Window still, panel still", "name the window"),
        ("prose", PROSE, 0, "WINDOW", "Window still, panel moved", "Scrolled a frame"),
        ("slides", SLIDES, 0, "WINDOW", "Window still, panel moved", "Turned the wheel"),
    ];
    let model = FakeModel::start(move |request| {
        let target = cases.iter().find(|case| request.text().contains(&format!("<{}>", case.0))).unwrap().3;
        match (request.turn(), target) {
            (0, "WINDOW") => say("Scroll [WINDOW]; down"),
            (0, label) => say(&format!("Scroll [{}]; down", request.index(&format!("<button>{label}")))),
            _ => say(&format!("ANSWER; {}", request.page())),
        }
    });
    let workspace = workspace(&model);
    for (id, panel, height, ..) in cases {
        let script = "const word = (by) => by ? 'moved' : 'still';
            function show(inner) { o.textContent = `Window ${word(scrollY)}, panel ${word(inner)}` }
            (onscroll = p.onscroll = () => show(p.scrollTop))()";
        let out = "<p id=o style='position:fixed;top:0;right:9px'></p>";
        workspace.add_task(
            id,
            "",
            &format!("{panel}<div style=height:{height}px></div>{out}<script>{script}</script>"),
        );
    }
    workspace.eval(&["--workers", "2"]).exits(0);
    for (id, .., state, told) in cases {
        let seen = workspace.result(id)["answer"].as_str().unwrap().to_owned();
        assert!(seen.contains(state) && seen.contains(told), "{id}: {seen}");
    }
}
