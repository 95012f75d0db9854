//! What is done to a run after it has ended: labels, exclusions and reruns, and how reports disclose them.

mod disclosure;
mod exclusions;
mod labels;
mod manual;
mod reruns;

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::support::{FakeModel, Finished, Workspace, terminate};

/// Tasks whose operation code follows from their id, and a model that knows the codes of some.
struct Study {
    workspace: Workspace,
    model: FakeModel,
    known: Arc<Mutex<Vec<String>>>,
}

impl Study {
    fn new(ids: &[&str], known: &[&str]) -> Self {
        let known = Arc::new(Mutex::new(Vec::from_iter(known.iter().map(|id| id.to_string()))));
        let model = FakeModel::start({
            let known = Arc::clone(&known);
            move |request| {
                let (text, known) = (request.text(), known.lock().unwrap());
                let id = known.iter().find(|id| text.contains(&format!("<{id}>")));
                terminate(&id.map_or("No idea.".into(), |id| code(id)))
            }
        });
        let workspace = Workspace::with_model(&model);
        for id in ids {
            workspace.add_row(json!({
                "id": id, "task_prompt": format!("Do task <{id}>."), "ground_truth": code(id),
                "answer_type": "operation_code", "level": 1,
            }));
            workspace.add_page(id, "index.html", "<button>Press</button>");
        }
        Self { workspace, model, known }
    }

    /// Of tasks `a` to `d`, only `a` is correct.
    fn judged() -> Self {
        let study = Self::new(&["a", "b", "c", "d"], &["a"]);
        study.eval(&[]).exits(0);
        study.judge(&[]).exits(0).prints("Accuracy: 25.0% (1/4)");
        study
    }

    fn learns(&self, id: &str) {
        self.known.lock().unwrap().push(id.into());
    }

    fn eval(&self, flags: &[&str]) -> Finished {
        self.workspace.eval(flags)
    }

    fn judge(&self, flags: &[&str]) -> Finished {
        self.workspace.run(&[&["judge"], flags].concat())
    }

    fn label(&self, table: impl AsRef<[u8]>) -> Finished {
        self.workspace.write("labels.csv", table);
        self.judge(&["--labels", "labels.csv"])
    }

    fn figures(&self) -> Value {
        let report = self.workspace.run(&["report", "--format", "json", "--no-html"]).exits(0);
        serde_json::from_str::<Value>(&report.stdout).unwrap()["runs"][0].take()
    }

    /// The headline, and the best with reruns.
    fn accuracies(&self) -> (f64, Option<f64>) {
        let (figures, percent) = (self.figures(), |of: &Value| of["accuracy"]["percent"].as_f64());
        (percent(&figures["overall"]).unwrap(), percent(&figures["best_with_reruns"]))
    }

    fn calls(&self) -> usize {
        self.model.requests().len()
    }
}

fn code(id: &str) -> String {
    format!("ORD-7K2Q{}", id.to_uppercase())
}
